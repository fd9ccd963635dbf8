import { connect } from 'node:net';
import { expect, test } from 'vitest';
import { withUnreachableHosts } from '../../../../src/workspace/sandbox/unreachable-hosts.js';
import { serve } from './machine.js';

/** Connects to a name that resolves to this address. */
function dial(host: string, address: string, port: number) {
  const lookup = (_host, _options, answer) => setImmediate(answer, null, [{ address, family: 4 }]);
  const socket = connect({ host, port, lookup, autoSelectFamily: true });
  socket.on('connect', () => socket.destroy()).on('error', () => {});
  return new Promise((resolve) => socket.on('close', () => setImmediate(resolve)));
}

test('a host is unreachable only if no connection to it succeeded', async () => {
  const { port } = await serve();
  const { unreachableHosts } = await withUnreachableHosts(async () => {
    await dial('refusing.test', '127.0.0.2', port);
    await dial('flaky.test', '127.0.0.2', port);
    await dial('flaky.test', '127.0.0.1', port);
    await dial('working.test', '127.0.0.1', port);
  });
  expect(unreachableHosts).toEqual(['refusing.test']);
});
