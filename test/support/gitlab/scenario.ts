// For the test double's own tests: a test double that closes with the test, and the real client to call it with.
import { Gitlab } from '@gitbeaker/rest';
import { expect, onTestFinished } from 'vitest';
import type { Json } from '../forge/http.ts';
import { BOT, type GitLabOptions, startGitLab } from './index.ts';

/** The test fails if it leaves a violation in `gitlab.violations`. */
export async function startScenario(options?: GitLabOptions) {
  const gitlab = await startGitLab(options);
  onTestFinished(async () => {
    await gitlab.close();
    expect(gitlab.violations).toEqual([]);
  });
  const clientOf = (user: string) => new Gitlab({ host: gitlab.host, token: gitlab.token(user) });

  /** `GET /issues`, under the project unless the path starts with `/api`. */
  async function call(request: string, { user = BOT, token = gitlab.token(user), body }: Json = {}) {
    const [method, path = ''] = request.split(' ');
    const base = path.startsWith('/api') ? '' : `/api/v4/projects/${encodeURIComponent(gitlab.path)}`;
    const headers = { 'content-type': 'application/json', ...(token && { 'private-token': token }) };
    const response = await fetch(gitlab.host + base + path, { method, headers, body: JSON.stringify(body) });
    const text = await response.text();
    const isJson = response.headers.get('content-type')?.includes('json');
    return { status: response.status, headers: response.headers, body: isJson ? JSON.parse(text) : text };
  }

  const query = async (query: string, user = BOT) => (await call('POST /api/graphql', { user, body: { query } })).body;

  return { gitlab, api: clientOf(BOT), id: gitlab.path, clientOf, call, query };
}
