// Finds the hosts that the sandbox allows, but that this machine cannot connect to. A command sees only an error from
// the sandbox's proxy, which looks as if the sandbox were at fault.

import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import type { Socket } from 'node:net';

const CHANNEL = 'net.client.socket';

/**
 * Runs `work`, and lists the hosts to which no connection succeeded meanwhile. The proxy reports no such failure, but it
 * runs in this process, so its sockets can be watched. Nothing else in the process should connect at the same time.
 */
export async function withUnreachableHosts<Result>(
  work: () => Promise<Result>,
): Promise<{ result: Result; unreachableHosts: string[] }> {
  const [failed, reached] = [new Set<string>(), new Set<string>(['localhost'])];
  const watch = (message: unknown): void => {
    const { socket } = message as { socket: Socket };
    socket.once('lookup', (_error, _address, _family, host) => {
      socket.once('connect', () => reached.add(host)).once('close', () => failed.add(host));
    });
  };
  subscribe(CHANNEL, watch);
  try {
    const result = await work();
    return { result, unreachableHosts: [...failed].filter((host) => !reached.has(host)).sort() };
  } finally {
    unsubscribe(CHANNEL, watch);
  }
}
