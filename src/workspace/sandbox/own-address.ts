// Gives a Linux sandbox an address besides loopback, since tests look for one and browsers are "offline" without it.
// bubblewrap cannot add an interface, so we make the network namespace in its place. The interface is a veth pair with
// both ends inside, so it leads nowhere. Commands run in a user namespace further in, and cannot change the network.

import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { shellQuoted } from '../../text/shell-command.js';
import { cannotStart, findProgram } from './prerequisites.js';

/** From a range that is reserved for documentation, so no real host has it. */
export const OWN_ADDRESS = '203.0.113.1';

const SYSTEM = { PATH: '/usr/bin:/bin:/usr/sbin:/sbin' };
const OWN_NETWORK = ' --unshare-net ';
const PROBE_TIMEOUT_MS = 10_000;

const INTERFACES = [
  'link set lo up',
  'link add eth0 type veth peer name eth0-peer',
  `address add ${OWN_ADDRESS}/32 dev eth0`,
  // An automatic IPv6 address would come two seconds late, and Chromium drops its requests when the network changes.
  'link set eth0 addrgenmode none',
  'link set eth0-peer addrgenmode none',
  'link set eth0-peer up',
  'link set eth0 up',
  'address add fe80::1/64 dev eth0 nodad',
];

let working: string[] | undefined;

/**
 * The words to put before bubblewrap's, or undefined if this machine cannot do it. Only success is remembered, since
 * a hosted runner's restriction on namespaces is lifted after the first try.
 */
export async function findNetworkWrapper(bwrap: string): Promise<string[] | undefined> {
  const [unshare, ip] = ['unshare', 'ip'].map((name) => findProgram(name, SYSTEM));
  if (working || !unshare || !ip) return working;
  const configure = `printf '%s\\n' ${INTERFACES.map(shellQuoted).join(' ')} | ${ip} -batch - && exec "$@"`;
  const words = [
    ...['--user', '--map-root-user', '--net', '/bin/sh', '-c', configure, 'sh'],
    ...[unshare, '--user', `--map-user=${process.geteuid?.()}`, `--map-group=${process.getegid?.()}`],
  ];
  const trial = [...words, bwrap, '--unshare-user', '--ro-bind', '/', '/', 'true'];
  working = await promisify(execFile)(unshare, trial, { env: SYSTEM, timeout: PROBE_TIMEOUT_MS }).then(
    () => [unshare, ...words],
    () => undefined,
  );
  return working;
}

/** Starts a wrapped command in the wrapper's network namespace, instead of bubblewrap's own. */
export function withOwnAddress(script: string, wrapper: string[]): string {
  const [before = '', after, ...more] = script.split(OWN_NETWORK);
  if (!before.startsWith('exec ') || after === undefined || more.length > 0)
    throw cannotStart('its runtime produced an unexpected command');
  return `exec ${wrapper.map(shellQuoted).join(' ')}${before.slice('exec'.length)} ${after}`;
}
