// A repository that has the review workflow, and a maintainer's branch to open pull request 2 from.
import type { WebhookEvent } from '../github/index.ts';
import { REVIEW_WORKFLOW, type RunOptions, runOnce } from './in-process.ts';
import { example, type SceneOptions, setScene } from './index.ts';
import { FIXED } from './project.ts';

export async function reviewScene({ config, files, ...options }: SceneOptions = {}) {
  const scene = await setScene({
    ...options,
    config: { review: 'correctness', ...config },
    files: { [REVIEW_WORKFLOW]: example('review.yml'), ...files },
  });
  const { github } = scene;
  github.commit('topic', { 'mean.js': FIXED });
  let pushes = 0;

  return {
    ...scene,
    open: (more: object = {}) => github.openPull({ head: 'topic', user: 'maintainer', ...more }),
    push() {
      github.commit('topic', { [`push-${++pushes}.txt`]: 'More.\n' }, { user: 'maintainer' });
      return github.pullEvent(2, 'synchronize', { user: 'maintainer' });
    },
    /** A run of the review workflow, in this process. */
    review: (event: WebhookEvent, more: RunOptions = {}) => runOnce(scene, event, { review: {}, ...more }),
    labels: () => github.pull(2).labels,
  };
}
