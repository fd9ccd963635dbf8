import { expect, test } from 'vitest';
import { setGitLabScene } from '../support/scene/gitlab.ts';
import { TWO_PASS_SCRIPT } from '../support/scene/maintainer.ts';

test('an issue that is made confidential during the review gets no findings on its merge request', async () => {
  const scene = await setGitLabScene({ script: { ...TWO_PASS_SCRIPT } });
  const { gitlab } = scene;
  const after = () => {
    if (scene.progress.stage === 'publish') gitlab.issue(1).confidential = true;
  };
  await scene.run({ after });
  expect(scene.status()).toContain('Issue 1 is confidential');
  expect(gitlab.threads(1)).toEqual([]);
  expect(gitlab.commentsOn('!1').filter(({ body }) => body.includes('fix-issue:review'))).toEqual([]);

  gitlab.issue(1).confidential = false;
  expect((await scene.run()).conclusion?.outcome).toBe('ready');
  expect(gitlab.threads(1)).toHaveLength(1);
});
