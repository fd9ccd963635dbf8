// A package registry on loopback, which commands reach as they reach a public one: by name, over HTTPS, and only through
// the sandbox's proxy.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { PUBLIC_REGISTRIES, SETUP_HOSTS } from '../../src/workspace/sandbox/hosts.ts';
import { checkoutAt, type Files, newRepository, temporaryFolder } from '../unit/workspace/clone.ts';
import { inSandbox } from '../unit/workspace/in-sandbox.ts';

/** These take the place of a public registry, and of a host such as GitHub that only the setup may reach. */
export const [REGISTRY, DOWNLOADS] = ['https://registry.test', 'https://downloads.test'];
const HOSTS = ['registry.test', 'downloads.test'];
PUBLIC_REGISTRIES.push('registry.test');
SETUP_HOSTS.push('downloads.test');

export const hashOf = (algorithm: string, content: string | Buffer) =>
  createHash(algorithm).update(content).digest('hex');

/** Runs a shell command in a new folder with these files, and returns its output. */
export function outputOf(command: string, files: Files = {}): Buffer {
  const { root, write } = checkoutAt(temporaryFolder());
  write(files);
  return execFileSync('sh', ['-ec', command], { cwd: root, maxBuffer: Infinity, stdio: 'pipe' });
}

export const tarOf = (files: Files) => outputOf('tar czf - *', files);
export const zipOf = (files: Files) => outputOf('zip -qrD ../$$.zip *; cat ../$$.zip; rm ../$$.zip', files);

function makeCertificates(): string {
  const folder = temporaryFolder();
  const request = 'openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2';
  outputOf(`cd ${folder}
    ${request} -subj /CN=Tests -addext keyUsage=critical,keyCertSign -keyout ca.key -out ca.pem
    ${request} -subj /CN=registry.test -CA ca.pem -CAkey ca.key -keyout server.key -out server.pem \\
      -addext basicConstraints=CA:FALSE -addext subjectAltName=${HOSTS.map((host) => `DNS:${host}`)}`);
  return folder;
}

/** What a URL answers: content, a redirect, or anything else as JSON. A URL that ends in `/*` serves a folder. */
type Served = Record<string, string | Buffer | URL | object>;

function findAnswer(served: Served, url: string) {
  const folder = Object.keys(served).find((key) => key.endsWith('/*') && url.startsWith(key.slice(0, -1)));
  const file = folder && join(String(served[folder]), url.slice(folder.length - 1));
  return served[url] ?? (file && existsSync(file) ? readFileSync(file) : undefined);
}

/** The machine's proxy setting leads to the registry, so its names need no DNS. It refuses every other name. */
export async function startRegistry(served: Served) {
  const certificates = makeCertificates();
  const [key, cert, authority] = ['server.key', 'server.pem', 'ca.pem'].map((name) => join(certificates, name));
  const [downloaded, refused]: string[][] = [[], []];
  const server = createTlsServer({ key: readFileSync(key), cert: readFileSync(cert) }, (request, reply) => {
    const url = `https://${request.headers.host?.replace(/:443$/, '')}${request.url}`;
    const answer = findAnswer(served, url);
    if (answer === undefined) return reply.writeHead(404).end();
    if (answer instanceof URL) return reply.writeHead(302, { location: answer.href }).end();
    downloaded.push(url);
    const isJson = typeof answer === 'object' && !Buffer.isBuffer(answer);
    reply.setHeader(
      'content-type',
      isJson ? 'application/json' : url.endsWith('/') ? 'text/html' : 'application/octet-stream',
    );
    reply.end(isJson ? JSON.stringify(answer) : answer);
  });
  const proxy = createServer().on('connect', ({ url = '' }, socket) => {
    if (!HOSTS.includes(url.replace(/:443$/, ''))) return refused.push(url) && socket.destroy();
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    server.emit('connection', socket);
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void proxy.close());
  const trusting = [
    'SSL_CERT_FILE',
    'NODE_EXTRA_CA_CERTS',
    'REQUESTS_CA_BUNDLE',
    'CARGO_HTTP_CAINFO',
    'NPM_CONFIG_CAFILE',
  ];
  const variables = Object.fromEntries(trusting.map((name) => [name, authority]));
  const environment = { ...variables, https_proxy: `http://127.0.0.1:${proxy.address().port}` };

  return {
    authority,
    downloaded,
    /** Runs a project's setup and then its test, with no other configuration. The test must print `answer 42`. */
    async expectWorks({ files, home = {}, variables = {}, setup, test, downloads }: Project) {
      const HOME = checkoutAt(temporaryFolder());
      HOME.write(home);
      const clone = newRepository(files);
      const options = { config: { setup }, environment: { ...environment, ...variables, HOME: HOME.root } };
      await inSandbox(clone, options, async (_run, runner) => {
        const { failure } = await runner.prepare(clone.git('rev-parse', 'HEAD'), setup);
        const ran = failure ?? (await runner.run(test));
        const log = readFileSync(ran.logFile, 'utf8');
        expect(ran, log.slice(-2500)).toMatchObject({ command: test, exitCode: 0 });
        expect(log).toContain('answer 42');
        expect([...runner.blockedHosts, ...refused]).toEqual([]);
      });
      expect(downloaded).toEqual(expect.arrayContaining(downloads));
      return clone;
    },
  };
}

interface Project {
  files: Files;
  /** The machine's own settings files and variables. */
  home?: Files;
  variables?: Record<string, string>;
  setup: string[];
  test: string;
  /** URLs that must have been downloaded. */
  downloads: string[];
}
