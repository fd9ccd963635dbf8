import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { Config } from '../../../../src/core/config/config.ts';
import { makeMachine } from './machine.js';

// Each program here uses a bounded amount, and only waits once it is over the limit.

const { limits } = Config.parse({ limits: { memory: '150MB', processes: 60, disk: '8MB' } });
const WAIT = 'sleep 60';

test.each([
  ['memory', '150MB', `node -e 'globalThis.held = Buffer.alloc(200 * 2 ** 20, 1); setTimeout(() => {}, 60000)'`],
  ['processes', '60', `for n in $(seq 80); do (setsid ${WAIT} &); done; ${WAIT}`],
  [
    'disk',
    '8MB',
    `for at in . ~ /tmp /dev/shm $npm_config_cache; do mkdir -p $at; head -c 2000000 /dev/urandom > $at/big; done; ${WAIT}`,
  ],
])('a command is stopped at the limit on %s, and the next one runs', async (kind, value, command) => {
  const machine = makeMachine();
  const { run } = await machine.open({ limits });
  const stopped = await run(`echo work > kept.txt; ${command}`);
  expect(stopped).toMatchObject({ exitCode: 137, timedOut: false, denied: [{ kind, value }] });
  expect(stopped.output).toContain(`limit of ${value}; the \`limits.${kind}\` setting`);
  expect(await run('cat kept.txt')).toMatchObject({ exitCode: 0, output: 'work\n', denied: [] });
  expect(existsSync(machine.at('repo/big'))).toBe(false);
});

test('reserved address space, sparse files and files that were there before do not count', async () => {
  const machine = makeMachine();
  machine.write('repo/old', Buffer.alloc(12 * 2 ** 20, 1));
  const { run } = await machine.open({ limits });
  const reserve = 'globalThis.held = [1, 2, 3].map(() => new WebAssembly.Memory({ initial: 16384 }))';
  const honest = await run(
    `truncate -s 1G sparse; mv old moved; ln moved linked; node -e '${reserve}; setTimeout(() => {}, 1500)'`,
  );
  expect(honest).toMatchObject({ exitCode: 0, output: '', denied: [] });
});

test.each([{ memory: 8 }, { disk: '10' }, { disk: '0GB' }, { processes: 1 }])('%j is refused as a limit', (limits) => {
  expect(Config.safeParse({ limits }).success).toBe(false);
});

test.each(['/', '../sdk', 'sdk', '~other/sdk', '/opt/*', '/proc/1', '~/..'])(
  '%s is refused in `allow.paths`',
  (path) => {
    expect(Config.safeParse({ allow: { paths: [path] } }).success).toBe(false);
    expect(Config.parse({ allow: { paths: '~/sdk' } }).allow.paths).toEqual(['~/sdk']);
  },
);
