// Git's smart HTTP protocol, answered by `git http-backend`.
import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { launch } from '../launcher.ts';
import { type GitRepository, gitEnvironment } from './git-repository.ts';
import type { HttpRequest, Reply } from './http.ts';

export const NO_COMMIT = '0'.repeat(40);

export interface RefUpdate {
  ref: string;
  before: string;
  after: string;
}

/** `step` is the URL's last part, such as `info/refs`. The repository's pre-receive hook gets `variables`. */
export async function runGitBackend(
  git: GitRepository,
  { method, url, headers, body }: HttpRequest,
  step: string,
  variables: Record<string, string>,
): Promise<Reply> {
  const { stdout: output } = await launch(['git', 'http-backend'], {
    cwd: git.path,
    input: body,
    env: {
      ...gitEnvironment,
      GIT_PROJECT_ROOT: git.path,
      GIT_HTTP_EXPORT_ALL: '1',
      PATH_INFO: `/${step}`,
      REQUEST_METHOD: method,
      QUERY_STRING: url.search.slice(1),
      CONTENT_TYPE: headers['content-type'],
      CONTENT_LENGTH: String(body.length),
      HTTP_CONTENT_ENCODING: headers['content-encoding'],
      HTTP_GIT_PROTOCOL: headers['git-protocol'] as string | undefined,
      ...variables,
    },
  });
  const end = output.indexOf('\r\n\r\n');
  const lines = output.subarray(0, end).toString().split('\r\n');
  const { Status = '200', ...fields } = Object.fromEntries(lines.map((line) => line.split(': ')));
  return { status: Number.parseInt(Status, 10), headers: fields, body: output.subarray(end + 4) };
}

/** What the body of a push asks for. */
export function requestedUpdates(body: Buffer): RefUpdate[] {
  const commands = body.toString('utf8', 0, 65_536).split('0000PACK')[0] ?? '';
  const matches = commands.matchAll(/([0-9a-f]{40}) ([0-9a-f]{40}) (refs\/.+?)(?=\0|[0-9a-f]{44} |0000$|$)/g);
  return [...matches].map(([, before = '', after = '', ref = '']) => ({ ref, before, after }));
}

/** What git has made of them. */
export function acceptedUpdates(git: GitRepository, body: Buffer): (RefUpdate & { forced: boolean })[] {
  return requestedUpdates(body)
    .filter(({ ref, after }) => (git.ref(ref) ?? NO_COMMIT) === after)
    .map((update) => ({
      ...update,
      forced: update.before !== NO_COMMIT && !git.isAncestor(update.before, update.after),
    }));
}

/** Makes a working copy in `folder`, whose `origin` is `url` and whose credential helper gives the token. */
export function cloneWithToken(
  git: GitRepository,
  folder: string,
  { url, user, token }: { url: string; user: string; token: string },
): string {
  const path = mkdtempSync(join(folder, 'clone-'));
  git.run(['clone', '--quiet', git.path, path]);
  const config = { 'remote.origin.url': url, 'user.name': user, 'user.email': git.emailOf(user) };
  for (const [key, value] of Object.entries(config)) git.run(['-C', path, 'config', key, value]);
  // The empty entry sets aside the machine's own helpers, which would store the token.
  for (const helper of ['', `!f() { echo username=x-access-token; echo password=${token}; }; f`]) {
    git.run(['-C', path, 'config', '--add', 'credential.helper', helper]);
  }
  return path;
}
