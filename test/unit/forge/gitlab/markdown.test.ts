import { expect, test } from 'vitest';
import { issueThread } from '../../../../src/core/thread.ts';
import { fillTemplateVariables, strikeInapplicableTasks } from '../../../../src/forge/gitlab/markdown.ts';
import { parseIssue, parseUmbrellaItems } from '../../../../src/text/issue.ts';
import { startProject } from './connect.ts';

test('an inapplicable task is no open item of an umbrella', async () => {
  const { gitlab, forge } = await startProject();
  gitlab.openIssue({
    title: 'Sizes',
    description: '- [~] #4+\n- [ ] !5\n- [ ] Crash on start #6+s\n- [ ] Write the docs',
  });
  expect(parseUmbrellaItems((await forge.readIssue(issueThread(2))).body)).toEqual([
    { text: '#4+', done: true },
    { text: '!5', done: false },
    { text: 'Crash on start #6+s', done: false },
    { text: 'Write the docs', done: false },
  ]);
});

test('an inapplicable task is no criterion, and the same mark in code or prose stays', () => {
  const rest = '\n\nUse [~] here.\n\n```\n- [~] a\n```\n';
  const read = strikeInapplicableTasks(
    `## Acceptance criteria\r\n\r\n- [~] It works\r\n  offline\r\n- [ ] It is fast\r\n- [~] It is blue\n\n## Notes${rest}`,
  );
  expect([parseIssue(read).criteria, read.endsWith(rest)]).toEqual([['It is fast'], true]);
});

test("a template's variables do not show, and other braces do", () => {
  const template = '%{first_multiline_commit}\n%{source_branch} into %{target_branch}, 5%{x}';
  expect(fillTemplateVariables(template, { branch: 'fix/1', base: 'main' })).toBe('\nfix/1 into main, 5%{x}');
});
