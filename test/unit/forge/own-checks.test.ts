import { expect, test } from 'vitest';
import { setScene } from '../../support/scene/index.ts';
import { connect } from './connect.ts';

test("the review workflow's check is no CI to wait for or to fix, even where it is required", async () => {
  const { github } = await setScene();
  const head = github.commit('topic', { 'note.txt': 'More.\n' });
  const calls = 'octo/fix-issue/.github/workflows/review.yml@v1';
  const run = github.startRun({ path: '.github/workflows/review.yml', event: 'pull_request', sha: head, calls });
  github.finishRun(run.id, 'failure', [{ name: 'review / check', conclusion: 'failure' }]);
  github.requireChecks(['review / check', 'test']);
  expect(await connect(github).ci.read({ head, branch: 'topic', base: 'main' })).toEqual({
    checks: [],
    required: ['test'],
  });
});
