import { expect, test } from 'vitest';
import { deliver } from '../support/scene/in-process.ts';
import { setScene } from '../support/scene/index.ts';
import { finding, ruling, submit } from '../support/scene/project.ts';
import { findingIds } from '../support/scene/script.ts';

const LENSES = '.github/fix-issue/lenses';
const QUOTE = 'assert.equal(mean([0, 0]), 0);\nassert.equal(mean([1, 3]), 2);';
const SUGGESTION = QUOTE.replaceAll('equal', 'strictEqual');

test("own lenses keep to their paths, only scope reads the author's claims, and a suggestion that the judge confirmed can be applied", async () => {
  const loose = finding({ title: 'Loose', file: 'test.js', line: 3, quote: QUOTE, suggestion: SUGGESTION });
  const scene = await setScene({
    config: { approval: 'none', review: ['scope', 'performance'] },
    files: {
      [`${LENSES}/tests.md`]: '---\npaths: "test.*"\n---\nAssertions are strict.',
      [`${LENSES}/sql.md`]: '---\npaths: db\n---\nMigrations can be undone.',
    },
    script: {
      own: [submit({ findings: [finding()] }), submit({ findings: [loose, { ...loose, title: 'Unvouched' }] })],
      triage: (asked) =>
        submit({
          rulings: findingIds(asked).map((id, index) =>
            ruling(id, 'CONFIRMED', { severity: 'LOW', suggestionIsRight: index === 0 }),
          ),
        }),
    },
  });
  await deliver(scene, scene.label());

  const [first, second, ...others] = scene.asked('own');
  expect([first?.instruction, second?.results, others]).toEqual([
    expect.stringContaining('Assertions are strict.'),
    expect.stringContaining('does not cover'),
    [],
  ]);
  expect(scene.asked('triage')[0]?.instruction).toContain('Assertions are strict.');
  expect(scene.asked('scope')[0]?.briefing).toMatch(/Fixes #1.*last push.*Fixed the divisor.*merging would close/s);
  expect(scene.asked('performance')[0]?.briefing).not.toContain('Fixed the divisor');
  expect(scene.github.threads).toMatchObject([
    { startLine: 3, line: 4, comments: [{ body: expect.stringContaining(`\`\`\`suggestion\n${SUGGESTION}\n\`\`\``) }] },
    { startLine: undefined, line: 3, comments: [{ body: expect.not.stringContaining('strictEqual') }] },
  ]);
  expect(scene.github.reviews[0]?.body).toContain('Lenses: performance, tests, scope.');
});
