import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { type Command, openShell, type ShellOptions } from '../../../../src/workspace/sandbox/shell.js';

/** Creates a home and a repository for one test. They are in /tmp, the hardest case, since commands can write there. */
export function makeMachine() {
  const base = realpathSync(mkdtempSync('/tmp/sandbox-test-'));
  onTestFinished(() => rmSync(base, { recursive: true, force: true }));
  const at = (path: string) => join(base, path);
  const write = (path: string, content: string | Buffer, mode?: number) => {
    mkdirSync(dirname(at(path)), { recursive: true });
    writeFileSync(at(path), content, { mode });
    return at(path);
  };
  const environment: NodeJS.ProcessEnv = { PATH: process.env.PATH, HOME: at('home') };
  const git = (...args: string[]) => execFileSync('git', args, { cwd: at('repo'), env: environment }).toString();

  write('home/.gitconfig', '[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n');
  write('repo/file.txt', 'one\n');
  git('init', '-q');
  git('add', '.');
  git('commit', '-qm', 'First');

  async function open(options: Partial<ShellOptions> = {}) {
    const shell = await openShell({
      sandbox: 'required',
      root: at('repo'),
      readOnly: [at('repo/.git')],
      hidden: [],
      hosts: [],
      variables: [],
      install: false,
      ...options,
      environment: { ...environment, ...options.environment },
    });
    onTestFinished(() => shell.close());
    let count = 0;
    async function run(text: string, command: Partial<Command> = {}) {
      const logFile = command.logFile ?? at(`logs/${count++}.log`);
      const result = await shell.run({ run: text, timeoutMs: 100_000, ...command, logFile });
      return { ...result, output: readFileSync(logFile, 'utf8') };
    }
    return { shell, run };
  }

  return { base, at, write, read: (path: string) => readFileSync(at(path), 'utf8'), git, environment, open };
}

/** An HTTP server on a loopback port, or on the given socket. */
export async function serve(socket?: string, listener: RequestListener = (_request, reply) => reply.end('reached')) {
  const visits: string[] = [];
  const server = createServer((request, reply) => {
    visits.push(request.url ?? '');
    listener(request, reply);
  });
  await once(socket ? server.listen(socket) : server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  return { visits, port: (server.address() as AddressInfo).port };
}
