// A git server on loopback that wants a token, and records what it was asked.
import { spawn } from 'node:child_process';
import type { RequestListener } from 'node:http';
import { type Checkout, GIT_ONLY } from './clone.ts';
import { serve } from './sandbox/machine.ts';

export const TOKEN = 'dummy-job-token';
export const AUTHORIZATION = `Basic ${Buffer.from(`x-access-token:${TOKEN}`).toString('base64')}`;

/** Serves each repository at `/acme/NAME`, with or without `.git`. `other` answers what is not git's protocol. */
export async function serveGit(
  repositories: Record<string, Checkout>,
  { isPublic = false, other = undefined as RequestListener | undefined } = {},
) {
  const logins: (string | undefined)[] = [];
  const { port, visits } = await serve(undefined, (request, reply) => {
    const { authorization } = request.headers;
    logins.push(authorization);
    const [, name = '', path, query = ''] =
      /^\/acme\/(\w+)(?:\.git)?(\/info\/refs|\/git-upload-pack)(?:\?(.*))?$/.exec(request.url ?? '') ?? [];
    if (!isPublic && authorization !== AUTHORIZATION) return reply.writeHead(401).end();
    if (!repositories[name]) return other ? other(request, reply) : reply.writeHead(404).end();
    const env = {
      ...GIT_ONLY,
      ...{ GIT_PROJECT_ROOT: repositories[name].root, GIT_HTTP_EXPORT_ALL: '1', GIT_PROTOCOL: 'version=2' },
      ...{ PATH_INFO: `/.git${path}`, QUERY_STRING: query, REQUEST_METHOD: request.method },
      ...{ CONTENT_TYPE: request.headers['content-type'], HTTP_CONTENT_ENCODING: request.headers['content-encoding'] },
    };
    const backend = spawn('git', ['-c', 'uploadpack.allowFilter=true', 'http-backend'], { env });
    const chunks: Buffer[] = [];
    request.pipe(backend.stdin.on('error', () => undefined));
    backend.stdout.on('data', (chunk) => chunks.push(chunk));
    backend.on('close', () => {
      const output = Buffer.concat(chunks);
      const end = output.indexOf('\r\n\r\n');
      reply.setHeader(
        'content-type',
        /Content-Type: (.*)/.exec(output.toString('latin1', 0, end))?.[1] ?? 'text/plain',
      );
      reply.end(output.subarray(end + 4));
    });
  });
  return { url: `http://127.0.0.1:${port}/acme`, visits, logins };
}

/** Commits a submodule as `git submodule add` would, and leaves its folder empty. */
export function addSubmodule(parent: Checkout, path: string, url: string, commit: string): string {
  parent.git('config', '--file=.gitmodules', `submodule.${path}.path`, path);
  parent.git('config', '--file=.gitmodules', `submodule.${path}.url`, url);
  parent.git('update-index', '--add', '.gitmodules', '--cacheinfo', `160000,${commit},${path}`);
  parent.git('commit', '--quiet', '--message', `Set ${path}`);
  parent.git('reset', '--quiet', '--hard');
  return parent.git('rev-parse', 'HEAD');
}
