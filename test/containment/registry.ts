import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { checkoutAt, temporaryFolder } from '../unit/workspace/clone.ts';
import { serve } from '../unit/workspace/sandbox/machine.ts';

/** An npm registry on loopback with the one package `sum`, and the files of a project that depends on it. */
export async function startRegistry(token?: string) {
  const folder = checkoutAt(temporaryFolder());
  folder.write({
    'package/package.json': '{"name":"sum","version":"1.0.0"}',
    'package/index.js': 'module.exports = (a, b) => a + b;\n',
  });
  const tarball = execFileSync('tar', ['-cz', 'package'], { cwd: folder.root });
  const { port, visits } = await serve(undefined, ({ headers }, reply) => {
    if (token && headers.authorization !== `Bearer ${token}`) reply.writeHead(401).end('{}');
    else reply.end(tarball);
  });
  const url = `http://localhost:${port}/`;
  const manifest = { name: 'mean', dependencies: { sum: '1.0.0' } };
  const integrity = `sha512-${createHash('sha512').update(tarball).digest('base64')}`;
  const sum = { version: '1.0.0', resolved: `${url}sum/-/sum-1.0.0.tgz`, integrity };
  const files = {
    '.gitignore': 'node_modules\n',
    'package.json': JSON.stringify(manifest),
    'package-lock.json': JSON.stringify({ lockfileVersion: 3, packages: { '': manifest, 'node_modules/sum': sum } }),
  };
  return { url, port, visits, manifest, files };
}

export const NPM_CI = 'npm ci --no-audit --no-fund --no-update-notifier';
