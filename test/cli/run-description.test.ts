import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { interview } from '../../src/cli/run/interview.ts';
import { parseIssue } from '../../src/text/issue.ts';
import { titleSimilarity } from '../../src/text/similarity.ts';
import { setScene } from '../support/scene/index.ts';
import { fixIssue, KEY } from './terminal.ts';

test('a description reaches GitHub only with a yes and only once, and a plan file is revised only when asked', async () => {
  const { github, models, asked, marked } = await setScene();
  const { path: cwd, token } = github.clone({ user: 'maintainer' });
  const env = { ...github.env, GH_TOKEN: token, ANTHROPIC_API_KEY: KEY, ANTHROPIC_BASE_URL: models.url };
  const run = (args: string[], input = '', more = {}) =>
    fixIssue(['run', ...args], { cwd, env: { ...env, ...more }, input });
  const description = 'Sorting ignores case';

  expect(await run([description])).toMatchObject({
    code: 2,
    said: expect.stringContaining('Nothing was written to GitHub.'),
  });
  expect((await run([description, '--github'], '', { ANTHROPIC_API_KEY: '' })).said).toContain('no model key');
  const local = await run(['mean too high'], 'local\n');
  expect(local.said).toMatch(/#1 The mean is too high \(by stranger\).*Plan: Fix the mean.*Work on #1\?/);
  expect(github.requests.filter(({ write }) => write)).toEqual([]);

  writeFileSync(
    join(cwd, 'my plan.md'),
    `\ufeff---\nowner: me\n---\n# ${description}\n\nCompare with \`localeCompare\`.\n`,
  );
  const planned = asked('plan').length;
  expect((await run(['my plan.md'], 'y\n')).said).toContain(`Filed as ${github.serverUrl}/octo/demo/issues/2`);
  expect(marked('fix-issue:plan')).toMatchObject([{ issue: 2, body: expect.stringContaining('`localeCompare`') }]);
  expect(asked('plan')).toHaveLength(planned);

  await run(['my plan.md'], 'n Use a collator\n');
  expect(asked('plan').at(-1)).toMatchObject({
    briefing: expect.stringMatching(/<earlier-plan.*localeCompare/s),
    instruction: expect.stringContaining('Use a collator'),
  });
  expect([github.issues.map(({ title }) => title), github.pulls]).toEqual([['The mean is too high', description], []]);
});

test('the answers to the four questions make a report, and a pasted empty line ends no answer', async () => {
  const typed = ['Ran it', '', 'It gives 2', '', 'TypeError: x', '', '    at mean.js:1', '', ''];
  const pasted = new Set([6]);
  const questions: string[] = [];
  const terminal = {
    show() {},
    ask: async (question: string) => typed[questions.push(question) - 1],
    hasPendingInput: async () => pasted.has(questions.length),
  };
  const description = await interview(terminal, new AbortController().signal);
  expect(questions.join('')).toMatch(/did you do.*did you expect.*did you see.*Where/s);
  expect(description).toMatch(/^TypeError: x\n\n## Steps.*## Actual behavior\n\nTypeError: x\n\n {4}at mean.js:1$/s);
  expect(parseIssue(description).criteria).toEqual(['It gives 2']);
  await expect(interview(terminal, new AbortController().signal)).rejects.toThrow('nothing to work on');
});

test.each([
  ['sorting ignores case', 'Sort ignored the case of names', 'same'],
  ['fix the CSV export crash', '[Bug]: CSV export crashes', 'same'],
  ['export crashes on an empty table in Safari', 'Export crashes on empty tables', 'same'],
  ['导出文件失败', '[Bug] 导出文件失败', 'same'],
  ['import crashes on an empty table', 'Export crashes on an empty table', 'near'],
  ['error 404 on login', 'Error 500 on login', 'near'],
  ['crash', 'Crash on start', 'near'],
  ['export crashes', 'export import login logout sort search crashes hangs leaks', 'near'],
  ['Implementation plan', 'Implementation plan', 'unlike'],
  ['sorting ignores case', 'Dark mode hides the cursor', 'unlike'],
])('%j and the issue %j are: %s', (description, title, expected) => {
  expect(titleSimilarity(description, { title, body: '' })).toBe(expected);
});
