import { expect, test } from 'vitest';
import { deliver, expectReady, jobsOf, logsOf } from '../support/act/scene.ts';
import { setScene } from '../support/scene/index.ts';
import { BRANCH, call, commit, done, FIXED, TEST_WITH_REGRESSION } from '../support/scene/project.ts';

/** A runner ends a step with SIGINT, on cancellation and at its time limit. act kills it, so its own command sends that. */
const INTERRUPT = 'grep -qa actions/implement /proc/$PPID/cmdline && kill -INT $PPID && sleep 60';

test('commits and a review outlive runs that are cancelled, die or are refused, and are paid for once', async () => {
  const scene = await setScene({
    config: { approval: 'none', review: 'correctness' },
    settings: { actionsCanCreatePulls: false },
  });
  const { github } = scene;
  /** Continues the work in a run whose `dying` jobs cannot reach GitHub. */
  async function resume({ dying = [] as string[] } = {}) {
    const revive = github.beforeRequest(({ job }) => (dying.includes(job) ? { status: 403 } : undefined));
    return deliver(scene, scene.say('/fix-issue continue')).finally(revive);
  }

  // A cancelled implementer keeps its commit and its spend.
  scene.script.implement = [commit({ 'mean.js': FIXED }), [call('shell', { command: INTERRUPT })]];
  const cancelled = await deliver(scene, scene.label());
  expect(scene.status(), logsOf(cancelled)).toMatch(/The run was cancelled.*commits are kept.*\| implement \| claude/s);

  // The next run adds a commit, and dies before it can record it. The one after finds it among the artifacts.
  scene.script.implement = [commit({ 'test.js': TEST_WITH_REGRESSION }), done()];
  await resume({ dying: ['publish', 'finalize'] });
  const paid = scene.asked('implement').length;
  const refused = await resume();
  expect(refused.map(jobsOf), logsOf(refused)).toEqual(['route validate publish! finalize']);
  expect(scene.status()).toContain('create and approve pull requests');
  expect(scene.status()).not.toContain('did not report');
  expect([github.pulls, github.readFile('test.js', BRANCH)]).toEqual([[], TEST_WITH_REGRESSION]);

  // Without the branch, the bundle is the only place that has the commits.
  const head = github.head(BRANCH);
  github.deleteBranch(BRANCH);
  github.settings.actionsCanCreatePulls = true;
  const reviewed = await resume({ dying: ['finalize'] });
  expect(reviewed.map(jobsOf), logsOf(reviewed)).toEqual(['route validate publish review finalize!']);
  expect(github.pulls).toMatchObject([{ headSha: head, draft: true }]);

  // The review outlives its `finalize`.
  const finished = await resume();
  expect(finished.map(jobsOf), logsOf(finished)).toEqual(['route finalize']);
  expect([scene.asked('implement').length, scene.asked('correctness').length]).toEqual([paid, 1]);
  expectReady(scene);
});
