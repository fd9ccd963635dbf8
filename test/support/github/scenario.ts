// For the test double's own tests: a test double that closes with the test, and the real client to call it with.
import { getOctokit } from '@actions/github';
import { onTestFinished } from 'vitest';
import { type GitHub, type GitHubOptions, type Permissions, startGitHub } from './index.ts';

export const repo = { owner: 'octo', repo: 'demo' };

export const everyScope: Permissions = {
  actions: 'write',
  checks: 'read',
  contents: 'write',
  issues: 'write',
  'pull-requests': 'write',
  statuses: 'read',
};

export function clientFor(github: GitHub, token: string) {
  const octokit = getOctokit(token, { baseUrl: github.apiUrl, request: { fetch } });
  octokit.hook.before('request', ({ headers }) => {
    headers['x-github-api-version'] = '2022-11-28';
  });
  return octokit;
}

export async function startScenario(options?: GitHubOptions) {
  const github = await startGitHub(options);
  onTestFinished(() => github.close());
  const octokit = clientFor(github, github.actionsToken(everyScope));
  return { github, octokit, rest: octokit.rest };
}
