// The crash test's scene on GitLab, where a run is one pass at a terminal.
// The fix's pipeline passes on its retry.
import { readMarker } from '../../../src/core/ledger/markers.ts';
import type { CrashScene } from './crash.ts';
import { setGitLabScene, USER } from './gitlab.ts';
import { TWO_PASS_SCRIPT } from './maintainer.ts';
import { BRANCH } from './project.ts';

export async function onGitLab(): Promise<CrashScene> {
  const scene = await setGitLabScene({ script: TWO_PASS_SCRIPT });
  const { gitlab, progress, asked, close } = scene;
  gitlab.setCi(({ read }) => [
    read('mean.js')?.includes('// fixed') ? { name: 'test', status: 'running' } : { name: 'test' },
  ]);
  // It fails only during the second review. Otherwise a resumed run may retry it first, and write in another order.
  gitlab.beforeRequest(() => {
    const isRunning = gitlab.pipelines[1]?.jobs[0]?.script.status === 'running';
    if (isRunning && asked('correctness').some(({ briefing }) => briefing.includes('// fixed')))
      gitlab.finishJob('test', { status: 'failed', onRetry: {} });
  });
  const outcome = () => (scene.status() && !scene.ledger().owner ? scene.ledger().work.outcome : undefined);
  const notesOn = (on: '#1' | '!1') => gitlab.commentsOn(on).map(({ body }) => body);
  const reviews = () => notesOn('!1').flatMap((body) => readMarker(body, 'review')?.round ?? []);
  const hasRequest = () => gitlab.mergeRequests.length > 0;
  let approve = false;

  return {
    traffic: gitlab,
    asked,
    close,
    sourceOf: () => ({ run: progress.passes, job: progress.stage }),
    passDue() {
      if (!scene.status()) return 'planning';
      const { owner, work } = scene.ledger();
      if (work.round === 1 && work.review?.posted && !owner) return 'fix pass';
      return approve && !work.approval ? 'first pass' : undefined;
    },
    reached: () => ({
      pushes: gitlab.pushes.length,
      reviews: hasRequest() ? reviews().length : 0,
      isFindingResolved: hasRequest() && gitlab.threads(1).some(({ resolved }) => resolved),
    }),
    async seeItThrough(maxNudges) {
      for (let runs = 0; outcome() !== 'ready'; runs++) {
        if (runs > maxNudges) throw new Error(`The work does not end:\n${scene.status()}`);
        const { stop } = await scene.run({ approve });
        approve ||= stop?.reason === 'gate';
      }
    },
    finalState: () => ({
      pulls: gitlab.mergeRequests.map(({ title, state }) => ({ title, draft: title.startsWith('Draft:'), state })),
      branches: gitlab.branches(),
      commits: gitlab.log(`main..${BRANCH}`).map(({ tree, message }) => ({ tree, message })),
      comments: (['#1', '!1'] as const).flatMap((on) => notesOn(on).map((body) => `${on} ${body.split(/\s/)[1]}`)),
      reviews: reviews(),
      threads: gitlab.threads(1).map(({ resolved }) => resolved),
      jobs: gitlab.pipelines.map(({ jobs }) => jobs.length),
      effects: gitlab.effectsOf(USER),
    }),
  };
}
