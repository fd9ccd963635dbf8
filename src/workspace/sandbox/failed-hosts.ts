// Finds the hosts that the sandbox allows, but that its proxy did not connect to. A command sees only an error from the
// proxy, which does not say why.

import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import type { Socket } from 'node:net';
import { isResolvedAddressDenied } from '@anthropic-ai/sandbox-runtime/dist/sandbox/resolved-address-guard.js';

const CHANNEL = 'net.client.socket';

export interface FailedHosts {
  /** No connection from this machine succeeded. */
  unreachable: string[];
  /** Their names resolve to an address that the proxy refuses, such as loopback. */
  refused: string[];
}

/**
 * Runs `work`, and lists the hosts that failed meanwhile. The proxy runs in this process, so its sockets can be watched.
 * Nothing else in the process should connect at the same time.
 */
export async function withFailedHosts<Result>(
  work: () => Promise<Result>,
): Promise<{ result: Result; hosts: FailedHosts }> {
  const [failed, refused, reached] = [new Set<string>(), new Set<string>(), new Set<string>(['localhost'])];
  const watch = (message: unknown): void => {
    const { socket } = message as { socket: Socket };
    socket.once('lookup', (error, _address, _family, host) => {
      if (isResolvedAddressDenied(error)) refused.add(host);
      else socket.once('connect', () => reached.add(host)).once('close', () => failed.add(host));
    });
  };
  subscribe(CHANNEL, watch);
  try {
    const result = await work();
    const unreachable = [...failed].filter((host) => !reached.has(host)).sort();
    return { result, hosts: { unreachable, refused: [...refused].sort() } };
  } finally {
    unsubscribe(CHANNEL, watch);
  }
}
