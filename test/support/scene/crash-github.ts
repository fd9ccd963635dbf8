// The crash test's scene on GitHub.
import type { LoggedRequest } from '../github/index.ts';
import type { CrashScene } from './crash.ts';
import { deliver } from './in-process.ts';
import { seeItThrough, twoPassScene } from './maintainer.ts';
import { BRANCH } from './project.ts';

export async function onGitHub(): Promise<CrashScene<LoggedRequest>> {
  const scene = await twoPassScene();
  const { github, asked, close } = scene;
  return {
    traffic: github,
    asked,
    close,
    sourceOf: ({ runId, job }) => ({ run: runId, job }),
    passDue() {
      if (!scene.status()) return 'planning';
      const { owner, work } = scene.ledger();
      if (work.round === 1 && work.review?.posted && !owner) return 'fix pass';
      const approved = github.comments.at(-1)?.body === '/fix-issue approve';
      return approved && !work.approval ? 'first pass' : undefined;
    },
    reached: () => ({
      pushes: github.pushes.length,
      reviews: github.reviews.length,
      isFindingResolved: github.threads.some(({ resolved }) => resolved),
    }),
    async seeItThrough(maxNudges) {
      await deliver(scene, scene.label());
      await seeItThrough(scene, maxNudges);
    },
    finalState: () => ({
      pulls: github.pulls.map(({ head, draft, state }) => ({ head, draft, state })),
      branches: github.branches(),
      commits: github.log(`main..${BRANCH}`).map(({ tree, message }) => ({ tree, message })),
      comments: github.comments.flatMap(({ issue, body, minimized }) =>
        body.startsWith('<!--') ? `${issue} ${body.split(/\s/)[1]} ${minimized ?? ''}` : [],
      ),
      reviews: github.reviews.map(({ body }) => body.split('\n')[0]),
      threads: github.threads.map(({ resolved }) => resolved),
    }),
  };
}
