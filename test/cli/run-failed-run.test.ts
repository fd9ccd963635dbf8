import { expect, test } from 'vitest';
import { setScene } from '../support/scene/index.ts';
import { CI_FILE, logOf, push } from '../support/scene/red-branch.ts';
import { fixIssue, KEY } from './terminal.ts';

test("a failed run's URL opens one issue after a yes, and the work then waits at the gate", async () => {
  const { github, models, marked } = await setScene({ files: CI_FILE });
  const green = push(github, 'Last good');
  const red = push(github, 'Tidy up', logOf('mean of two'));
  const { path: cwd, token } = github.clone({ user: 'maintainer' });
  const env = { ...github.env, GH_TOKEN: token, ANTHROPIC_API_KEY: KEY, ANTHROPIC_BASE_URL: models.url };
  const run = (args: string[], input = '') => fixIssue(['run', ...args], { cwd, env, input });

  expect(await run([green.url])).toMatchObject({ code: 2, said: expect.stringContaining('That run passed.') });
  expect((await run([red.url.replace('github.localhost', 'other.localhost')])).said).toContain(
    'is not github.localhost',
  );
  const declined = await run([red.url], 'n\n');
  expect(declined.said).toMatch(/CI fails on main: test.*✖ mean of two.*Tidy up.*Nothing was written to GitHub/);
  expect(github.requests.filter(({ write }) => write)).toEqual([]);

  const filed = await run([`${red.url}/job/${github.jobs.at(-1).id}`], 'y\n');
  expect(filed.said).toContain('Filed as');
  expect([marked('fix-issue:plan').map(({ issue }) => issue), github.pulls]).toEqual([[2], []]);

  expect([(await run([red.url])).said, github.issues.length]).toEqual([expect.stringContaining('Working on'), 2]);
});
