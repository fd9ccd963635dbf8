import { expect, test } from 'vitest';
import { jobsOf, outputsOf, runOnce } from '../support/act/scene.ts';
import { example, setScene } from '../support/scene/index.ts';

test.each([
  ['the reusable workflow', 'fix-issue.yml', 'route publish', 'publish'],
  ['the root action', 'single-job.yml', 'fix-issue', 'run'],
])('%s opens the pull request for a note, with no model and no ledger', async (_, caller, jobs, step) => {
  const scene = await setScene({ caller: example(caller) });
  const { github } = scene;
  const run = await runOnce(scene, scene.say('/fix-issue remember In `mean.js`: an empty list gives `NaN`.'));
  expect(jobsOf(run), run.log).toBe(jobs);
  expect(outputsOf(run, step)?.['pull-request-url'], run.log).toMatch(/\/pull\/2$/);
  expect(github.readFile('.github/fix-issue/notes.md', github.pull(2).head)).toContain('- In `mean.js`: an empty list');
  expect(github.commentsOn(1).at(-1)?.body).toContain('The note is in pull request #2');
  expect([scene.asked(), scene.status(), github.dispatches]).toEqual([[], '', []]);
});
