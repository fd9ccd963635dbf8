import { expect, test } from 'vitest';
import { DIAGNOSIS_BRANCH, PROBING, theory } from '../support/scene/diagnosis.ts';
import { setScene } from '../support/scene/index.ts';
import { FIXED } from '../support/scene/project.ts';
import { checkoutAt } from '../unit/workspace/clone.ts';
import { fixIssue, KEY } from './terminal.ts';

async function diagnosing() {
  const config = { review: 'none', checks: { test: 'node test.js' } };
  const { github, models, asked } = await setScene({ config, script: { plan: [theory()], implement: PROBING } });
  const { path, token } = github.clone({ user: 'maintainer' });
  const { GITHUB_API_URL, GITHUB_SERVER_URL } = github.env;
  const env = {
    GITHUB_API_URL,
    GITHUB_SERVER_URL,
    GH_TOKEN: token,
    ANTHROPIC_API_KEY: KEY,
    ANTHROPIC_BASE_URL: models.url,
  };
  const run = (input: string, ...flags: string[]) =>
    fixIssue(['run', '1', '--json', '--diagnose', ...flags], { cwd: path, env, input });
  return { github, asked, run, clone: checkoutAt(path) };
}

test('nothing of a diagnosis reaches GitHub without a yes, and the same command later opens a draft', async () => {
  const { github, asked, run, clone } = await diagnosing();
  const local = await run('y\nlocal\nn\n');
  expect(local.code, local.said).toBe(0);
  expect(local.json().diagnosis).toMatchObject({
    ending: 'DONE_WITH_CONCERNS',
    report: expect.stringContaining('The branch is local'),
  });
  expect(`${clone.git('show', `${DIAGNOSIS_BRANCH}:mean.js`)}\n`).toBe(FIXED);
  expect(github.requests.filter(({ write }) => write)).toEqual([]);

  const paid = asked().length;
  const draft = await run('y\ndraft\ny\n');
  expect(draft.json().diagnosis?.ending, draft.said).toBe('DONE');
  expect(github.pulls).toMatchObject([{ head: DIAGNOSIS_BRANCH, draft: true }]);
  expect(github.commentsOn(1).map(({ body }) => body)).toEqual([expect.stringContaining('Status: `DONE`')]);
  expect(asked()).toHaveLength(paid);
});

test('`--land ready` promotes, and `--approve` does not post the report', async () => {
  const { github, run } = await diagnosing();
  const ran = await run('', '--approve', '--land', 'ready');
  expect(github.pulls, ran.said).toMatchObject([{ draft: false }]);
  expect(github.commentsOn(1)).toEqual([]);
});
