// A private project on the GitLab test double, under a path prefix, with a maintainer's clone and scripted models.
import { expect, onTestFinished } from 'vitest';
import { type GitLabOptions, startGitLab } from '../support/gitlab/index.ts';
import { FILES, ISSUE } from '../support/scene/project.ts';
import type { Script } from '../support/scene/script.ts';
import { checkoutAt, GIT_ONLY, PRODUCT, temporaryFolder } from '../unit/workspace/clone.ts';
import { scriptedModels } from './terminal.ts';

export const CONFIG = '.gitlab/fix-issue.yml';

/** What only makes sense on GitHub. */
export const OF_GITHUB = /github|pull request|\bPRs?\b|\bActions\b|workflow|setup action|\bgh\b|GH_TOKEN/i;

export async function onGitLab({ script, files, settings }: GitLabOptions & { script?: Script } = {}) {
  const gitlab = await startGitLab({
    prefix: '/code',
    files: {
      ...FILES,
      '.gitlab-ci.yml': 'test: { script: node test.js }\n',
      [CONFIG]: 'sandbox: none\nreview: correctness\n',
      ...files,
    },
    settings: { visibility: 'private', diffDelay: 0, mergeStatusDelay: 0, ...settings },
  });
  onTestFinished(async () => {
    await gitlab.close();
    expect(gitlab.violations).toEqual([]);
  });
  gitlab.openIssue({ title: ISSUE.title, description: ISSUE.body });
  const models = await scriptedModels(script);
  const env = { ...models.env, GITLAB_HOST: gitlab.host, GITLAB_TOKEN: gitlab.token() };

  /** Its remote is an SSH address, as most people's is. Nothing connects to that. */
  function clone() {
    const checkout = checkoutAt(gitlab.clone().path);
    checkout.git('remote', 'set-url', 'origin', `ssh://git@127.0.0.1:2222/${gitlab.path}.git`);
    return checkout;
  }

  return {
    ...models,
    gitlab,
    env,
    clone,
    /** Names the same server in another way, so that the clone's remote is not on the named host. */
    otherHost: { GITLAB_HOST: gitlab.host.replace('127.0.0.1', 'localhost') },
    writes: () => gitlab.requests.filter(({ write }) => write),
    /** For a command that runs in the test's own process. */
    inProcess: (cwd: string, more: NodeJS.ProcessEnv = {}) => ({
      cwd,
      product: PRODUCT,
      environment: { ...GIT_ONLY, HOME: temporaryFolder(), ...env, ...more },
    }),
  };
}
