import type { getOctokit } from '@actions/github';

export type Octokit = ReturnType<typeof getOctokit>;

const silent = (): void => undefined;

/** Loaded for the first request, which several actions never make. */
export async function octokitFor({ token, apiUrl }: { token: string; apiUrl: string }): Promise<Octokit> {
  const { getOctokit } = await import('@actions/github');
  const hasProxy = ['https_proxy', 'http_proxy'].some((name) => process.env[name] || process.env[name.toUpperCase()]);
  return getOctokit(token, {
    baseUrl: apiUrl,
    userAgent: 'fix-issue',
    log: { debug: silent, info: silent, warn: silent, error: silent },
    // The toolkit's own `fetch` is a second copy of Node's, and differs only in following those variables.
    ...(!hasProxy && { request: { fetch } }),
  });
}
