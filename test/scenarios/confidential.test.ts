import { expect, test } from 'vitest';
import { advise } from '../support/scene/advice.ts';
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

test('an issue that is made confidential during its triage is not filed upstream', async () => {
  const { gitlab, script, run } = await setGitLabScene({ config: { triage: { upstream: 'up/group/lib' } } });
  const upstream = gitlab.neighbour('up/group/lib');
  const triageWhile = (confidential: boolean) => {
    gitlab.issue(1).confidential = false;
    script.intake = () => {
      gitlab.issue(1).confidential = confidential;
      return advise({ upstream: { repository: 'up/group/lib', title: 'Sums are off', body: 'They are.' } });
    };
    return run({ triage: true });
  };
  expect((await triageWhile(true)).stop?.message).toContain('confidential');
  expect(upstream.issues).toEqual([]);
  await triageWhile(false);
  expect(upstream.issues).toHaveLength(1);
});
