import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { finding, submit } from '../support/scene/project.ts';
import { commitAs } from '../unit/cli/backtest/history.ts';
import { newRepository } from '../unit/workspace/clone.ts';
import { fixIssue, scriptedModels } from './terminal.ts';

const GAP = 'pad();\n'.repeat(6);
const stats = (mean, max) => `mean(${mean});\n${GAP}max(${max});\n${GAP}min(0);\n`;

/** Two bugs come in with one commit, and are then reformatted, moved and fixed. */
function projectWithBugs() {
  const project = newRepository({ 'first.js': 'first(1);\n', '.github/fix-issue.yml': 'no-such-setting: 1\n' });
  const blamed = commitAs(project, 'Add statistics', { 'stats.js': stats("'n - 1'", 0) });
  commitAs(project, 'Use double quotes', { 'stats.js': `// Statistics.\n${stats('"n - 1"', 0)}` });
  project.git('mv', 'stats.js', 'lib.js');
  commitAs(project, 'Rename it', {});
  const mean = commitAs(project, 'Fix the mean, says the future', { 'lib.js': `// Statistics.\n${stats('"n"', 0)}` });
  project.git('tag', 'v-future');
  const max = commitAs(project, 'Fix the maximum', { 'lib.js': `// Statistics.\n${stats('"n"', 1)}` });
  commitAs(project, 'Fix a comment', { 'lib.js': `// Some statistics.\n${stats('"n"', 1)}` });
  commitAs(project, 'Fix the first', { 'first.js': 'first(2);\n' });
  commitAs(project, 'Set up', { '.github/fix-issue.yml': 'review: correctness\nsandbox: none\nbudget: 2\n' });
  return { ...project, blamed, mean, max };
}

test('--review --list blames each fix past reformatting and renames, with no key', async () => {
  const { root, blamed, mean, max } = projectWithBugs();
  const ran = await fixIssue(['backtest', '--review', '--list', '--json'], { cwd: root });
  expect(ran.code, ran.said).toBe(0);
  expect(ran.json().cases).toMatchObject([
    { fix: max, blamed: { commit: blamed }, lines: [{ file: 'stats.js', line: 8 }] },
    { fix: mean, blamed: { commit: blamed }, lines: [{ file: 'stats.js', line: 1 }] },
  ]);
  expect(ran.json().passedOver.map(({ title }) => title)).toEqual(['Fix the first', 'Fix a comment']);
});

test('--review reviews a commit once, without its future, and counts the findings at the fixed lines', async () => {
  const project = projectWithBugs();
  const script = { run: 'git log --all --format=%s; git tag; ls; exit 1', shows: 'Add statistics' };
  const findings = [
    finding({ title: 'Off by one', file: 'stats.js', quote: "mean('n - 1')", script }),
    finding({ title: 'Zero is no minimum', file: 'stats.js', line: 15, quote: 'min(0)' }),
  ];
  const { env, requests, asked } = await scriptedModels({ correctness: [submit({ findings })] });
  const review = (more = {}) =>
    fixIssue(['backtest', '--review', '--budget', '3', '--json'], { cwd: project.root, env: { ...env, ...more } });

  const refused = await review({ ANTHROPIC_API_KEY: 'a-wrong-dummy-key' });
  expect(refused.json().configurations).toMatchObject([{ reviewed: 0, unfinished: 2 }]);

  const ran = await review();
  expect(ran.code, ran.said).toBe(0);
  const { cases, configurations, cost } = ran.json();
  expect(cases.map(({ results }) => results[0].found)).toEqual([false, true]);
  expect(configurations).toMatchObject([{ reviewed: 2, found: 1, otherFindings: [{ title: 'Zero is no minimum' }] }]);
  expect(cost).toBeGreaterThan(0);
  expect(ran.said).toContain('Found 1 of 2 bugs');
  expect(readFileSync(cases[1].results[0].report, 'utf8')).toContain('Off by one');
  expect(asked('correctness')).toHaveLength(1);
  expect(asked('triage')[0].briefing).toContain('Result: reproduced.');
  expect(JSON.stringify(asked())).not.toMatch(/says the future|v-future|lib\.js|double quotes/);

  const paid = requests.length;
  expect((await review()).json()).toEqual(ran.json());
  expect(requests).toHaveLength(paid);
  expect(existsSync(join(project.root, '.git/fix-issue/backtest/backtest.json'))).toBe(false);
});

test('a commit that only renames is not blamed, but one that swaps a function is', async () => {
  const code = (name, round, by) => `const ${name} = read();\nuse(${name} / ${by});\npad();\nshow(${round}(x));\n`;
  const project = newRepository({ 'README.md': 'A.\n' });
  const first = commitAs(project, 'Add it', { 'a.js': code('n', 'floor', 3) });
  const swap = commitAs(project, 'Tidy up', { 'a.js': code('count', 'ceil', 3) });
  commitAs(project, 'Fix the divisor', { 'a.js': code('count', 'ceil', 2) });
  commitAs(project, 'Fix the rounding', { 'a.js': code('count', 'floor', 2) });
  const ran = await fixIssue(['backtest', '--review', '--list', '--json'], { cwd: project.root });
  expect(ran.json().cases.map(({ blamed }) => blamed.commit)).toEqual([swap, first]);
});
