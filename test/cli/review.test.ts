import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { expectValidSarif } from '../support/sarif.ts';
import { setScene } from '../support/scene/index.ts';
import { FIXED, finding, submit } from '../support/scene/project.ts';
import { temporaryFolder } from '../unit/workspace/clone.ts';
import { fixIssue, KEY, localProject } from './terminal.ts';

test("a branch is reviewed by its base's settings, and the checkout is left alone", async () => {
  const script = { run: 'cat installed/word; rm -r mean.js installed; git branch stray; exit 1', shows: 'present' };
  const project = await localProject(
    {
      correctness: [submit({ findings: [finding({ script })] })],
      coverage: () => ({ fault: 'refusal' }),
    },
    { '.gitignore': 'installed\n', 'installed/word': 'present\n' },
  );
  project.git('checkout', '--quiet', '-b', 'topic');
  project.commit({ 'mean.js': FIXED, '.github/fix-issue.yml': 'review: none\n' });
  project.write({ 'mean.js': 'Not committed.\n' });
  const state = () => [project.state(), project.git('for-each-ref')];
  const before = state();
  const review = (...flags: string[]) => fixIssue(['review', ...flags], { cwd: project.root, env: project.env });

  const sarif = join(temporaryFolder(), 'review.sarif');
  const found = await review('--base', 'main', '--json', '--sarif', sarif);
  expect(found.code, found.said).toBe(1);
  const findings = [{ weight: 'must-fix', file: 'mean.js', line: 1, reproduced: true }];
  expect(found.json()).toMatchObject({ complete: true, clean: false, lenses: ['correctness'], findings, error: null });
  expectValidSarif(JSON.parse(readFileSync(sarif, 'utf8')));
  expect(found.said).toContain('uncommitted changes');

  const [clean, partial] = [await review('--lenses', 'security'), await review('--lenses', 'security,coverage')];
  expect([clean.code, clean.said]).toEqual([0, expect.stringContaining('nothing to fix')]);
  expect([partial.code, partial.said]).toEqual([1, expect.stringContaining('The coverage lens did not finish')]);
  const misspelt = await review('--lenses', 'securty', '--json');
  expect(misspelt.code).toBe(2);
  expect(misspelt.json()).toMatchObject({
    clean: false,
    cost: 0,
    error: { mend: expect.stringContaining('"security"') },
  });
  expect(state()).toEqual(before);
});

test("a fork's pull request is read with a read-only token, and none of its code runs even without the sandbox", async () => {
  const trace = join(temporaryFolder(), 'ran');
  const script = { run: `touch ${trace}`, shows: 'never' };
  const { github, models } = await setScene({
    config: { review: 'correctness', setup: [`touch ${trace}`] },
    script: { correctness: [submit({ findings: [finding({ script })] })] },
  });
  const { number } = github.openPull({ user: 'stranger', head: 'topic', fork: { 'mean.js': FIXED } });
  const { path: cwd, token } = github.clone({ user: 'stranger' });
  const { GITHUB_API_URL, GITHUB_SERVER_URL } = github.env;
  const env = {
    GITHUB_API_URL,
    GITHUB_SERVER_URL,
    GH_TOKEN: token,
    ANTHROPIC_API_KEY: KEY,
    ANTHROPIC_BASE_URL: models.url,
  };

  const ran = await fixIssue(['review', `${number}`, '--sandbox', 'none'], { cwd, env });
  expect([ran.code, ran.stdout]).toEqual([1, expect.stringContaining('An empty list gives NaN')]);
  expect(ran.stderr).toContain('none of its code is run');
  expect(existsSync(trace)).toBe(false);
  expect(github.requests.filter(({ write }) => write)).toEqual([]);
  const issue = await fixIssue(['review', '1'], { cwd, env });
  expect([issue.code, issue.said]).toEqual([2, expect.stringContaining('has no pull request #1')]);
});
