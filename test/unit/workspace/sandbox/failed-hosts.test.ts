import dns from 'node:dns';
import { connect } from 'node:net';
import { expect, onTestFinished, test, vi } from 'vitest';
import { withFailedHosts } from '../../../../src/workspace/sandbox/failed-hosts.js';
import { makeMachine, serve } from './machine.js';

/** Connects to a name that resolves to this address. */
function dial(host: string, address: string, port: number) {
  const lookup = (_host, _options, answer) => setImmediate(answer, null, [{ address, family: 4 }]);
  const socket = connect({ host, port, lookup, autoSelectFamily: true });
  socket.on('connect', () => socket.destroy()).on('error', () => {});
  return new Promise((resolve) => socket.on('close', () => setImmediate(resolve)));
}

test('a host is unreachable only if no connection to it succeeded', async () => {
  const { port } = await serve();
  const { hosts } = await withFailedHosts(async () => {
    await dial('refusing.test', '127.0.0.2', port);
    await dial('flaky.test', '127.0.0.2', port);
    await dial('flaky.test', '127.0.0.1', port);
    await dial('working.test', '127.0.0.1', port);
  });
  expect(hosts).toEqual({ unreachable: ['refusing.test'], refused: [] });
});

test('an allowed name that resolves to loopback is refused, and not unreachable', async () => {
  const { port, visits } = await serve();
  const { run } = await makeMachine().open({ hosts: ['app.test'] });
  const lookup = vi
    .spyOn(dns, 'lookup')
    .mockImplementation((_host, _options, done) => setImmediate(done, null, [{ address: '127.0.0.1', family: 4 }]));
  onTestFinished(() => lookup.mockRestore());
  const { hosts } = await withFailedHosts(() => run(`curl -sf http://app.test:${port}/`));
  expect(hosts).toEqual({ unreachable: [], refused: ['app.test'] });
  expect(visits).toEqual([]);
});
