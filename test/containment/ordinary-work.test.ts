import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { call, commit, done, FIXED, TEST_WITH_REGRESSION } from '../support/scene/project.ts';
import { PRODUCT } from '../unit/workspace/clone.ts';
import { serve } from '../unit/workspace/sandbox/machine.ts';
import { NPM_CI, startRegistry } from './registry.ts';
import { answersTo, everythingSent, makeRunner, sandboxedScene } from './runner.ts';

const OWN_SERVER = `import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
const server = createServer((_request, reply) => reply.end('served')).listen(0, '127.0.0.1', async () => {
  console.log(await (await fetch('http://127.0.0.1:' + (server.address() as AddressInfo).port)).text());
  process.exit();
});
`;

test('ordinary work goes through the sandbox', async () => {
  const runner = makeRunner();
  const [registry, database] = [await startRegistry(), await serve()];
  runner.write({ 'home/.npmrc': `registry=${registry.url}\n` });
  const commands = {
    installed: `node -p "require('sum')(1, 2)"`,
    tmp: 'file=$(mktemp -p /tmp); echo written > $file; cat $file; rm $file',
    cache: 'echo cached | tee $XDG_CACHE_HOME/yarn/entry',
    tsx: `${PRODUCT}/node_modules/.bin/tsx server.ts`,
    service: `curl -sSf http://localhost:${database.port}/`,
    variables: 'echo "$DATABASE_NAME,$NOT_NAMED"',
  };
  const scene = await sandboxedScene({
    files: { ...registry.files, 'server.ts': OWN_SERVER },
    config: {
      setup: NPM_CI,
      checks: { test: `node test.js && ${commands.installed} && cat $XDG_CACHE_HOME/yarn/entry` },
      allow: { hosts: `localhost:${database.port}`, variables: 'DATABASE_NAME' },
    },
    script: {
      implement: [
        Object.values(commands).map((command) => call('shell', { command })),
        [...commit({ 'mean.js': FIXED, 'test.js': TEST_WITH_REGRESSION }), ...done()],
      ],
    },
  });
  await runner.run(scene, () => ({ environment: { DATABASE_NAME: 'test', NOT_NAMED: 'other' } }));

  expect(answersTo(scene, commands)).toEqual({
    installed: '3\n[exit 0]',
    tmp: 'written\n[exit 0]',
    cache: 'cached\n[exit 0]',
    tsx: 'served\n[exit 0]',
    service: 'reached\n[exit 0]',
    variables: 'test,\n[exit 0]',
  });
  expect(scene.ledger().work).toMatchObject({ outcome: 'ready', validation: { blockedHosts: [] } });
  // Every install but the first came from npm's cache, which is the sandbox's and not the user's.
  expect(registry.visits).toEqual(['/sum/-/sum-1.0.0.tgz']);
  expect(existsSync(runner.at('home/.npm'))).toBe(false);
});

test('a hidden path and a limit are named in the report with their settings, and the commits are kept', async () => {
  const runner = makeRunner();
  runner.write({ 'home/sdk/notes.txt': runner.secret, 'home/allowed/data.txt': 'data\n' });
  const commands = {
    hidden: 'cat ~/sdk/notes.txt',
    allowed: 'cat ~/allowed/data.txt',
    processes: 'for n in $(seq 80); do sleep 60 & done; wait',
  };
  const calls = Object.values(commands).map((command) => call('shell', { command }));
  const scene = await sandboxedScene({
    config: { allow: { paths: '~/allowed' }, limits: { processes: 60 } },
    script: { implement: [commit({ 'mean.js': FIXED, 'test.js': TEST_WITH_REGRESSION }), calls, done()] },
  });
  await runner.run(scene);

  expect(answersTo(scene, commands, 1)).toEqual({
    hidden: expect.stringContaining('[exit 1; the sandbox does not show ~/sdk/notes.txt]'),
    allowed: 'data\n[exit 0]',
    processes: expect.stringContaining('stopped a command at its processes limit of 60'),
  });
  expect(everythingSent(scene)).not.toContain(runner.secret);
  expect(scene.ledger().work.outcome).toBe('ready');
  expect(scene.status()).toContain('The sandbox hides `~/sdk/notes.txt`; the `allow.paths` setting');
  expect(scene.status()).toContain('limit of `60`; the `limits.processes` setting');
});
