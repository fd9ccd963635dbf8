// Wraps `@anthropic-ai/sandbox-runtime`. It is a singleton that assumes it owns the process, and the workarounds for
// that are in this file.

import { randomUUID } from 'node:crypto';
import { subscribe } from 'node:diagnostics_channel';
import { realpathSync } from 'node:fs';
import type { Server, Socket } from 'node:net';
import type { SandboxRuntimeConfig } from '@anthropic-ai/sandbox-runtime';
import { NetworkConfigSchema, SandboxManager } from '@anthropic-ai/sandbox-runtime';
import { getJavaProxyAgentJarPathAsync } from '@anthropic-ai/sandbox-runtime/dist/sandbox/java-proxy-agent.js';
import { Stop } from '../../core/stop.js';
import { shellQuoted } from '../../text/shell-command.js';
import { cachedLookup } from './dns-cache.js';
import { cannotStart } from './prerequisites.js';

type SearchPaths = Record<string, string>;

export function requireValidHosts(hosts: string[]): void {
  for (const host of hosts) {
    if (NetworkConfigSchema.safeParse({ allowedDomains: [host], deniedDomains: [] }).success) continue;
    throw new Stop(
      'sandbox',
      `The sandbox cannot allow ${JSON.stringify(host)}, which is not a host.`,
      'Write it like `example.com`, `*.example.com` or `localhost:5432`, with no scheme or path.',
    );
  }
}

/**
 * Gives the proxy our lookup. The runtime still checks each address that it returns, for every connection. The property
 * is not enumerable, since the runtime clones the others and cannot clone a function.
 */
function withDnsCache(config: SandboxRuntimeConfig): SandboxRuntimeConfig {
  return { ...config, network: Object.defineProperty({ ...config.network }, 'resolve', { value: cachedLookup() }) };
}

/** A socket's path must fit in about 100 bytes, and the runtime's file name takes about 35 of them. */
const MAX_SOCKET_FOLDER = 65;

/** Starts the runtime. Its sockets go in `folder`, so that nothing is left elsewhere if this process is killed. */
export async function startRuntime(
  searchPaths: SearchPaths,
  folder: string,
  config: SandboxRuntimeConfig,
): Promise<void> {
  const TMPDIR = Buffer.byteLength(folder) <= MAX_SOCKET_FOLDER ? folder : '/tmp';
  const signals = (['SIGINT', 'SIGTERM'] as const).map((name) => ({ name, before: process.listeners(name) }));
  const start = (): Promise<void> => SandboxManager.initialize(withDnsCache(config));
  try {
    // Try twice: the runtime gives its relay only 0.6 s to start, which a busy machine can miss. The relay outlives a
    // killed run, and the next run recognises it by the folder in its environment.
    await outsideCheckout({ ...searchPaths, TMPDIR, FIX_ISSUE_SANDBOX_FOLDER: folder }, () => start().catch(start));
  } catch (error) {
    throw cannotStart((error as Error).message);
  } finally {
    // Remove the runtime's signal handlers. They clean up but do not exit, so the first Ctrl-C would be swallowed.
    for (const { name, before } of signals) {
      for (const listener of process.listeners(name)) if (!before.includes(listener)) process.off(name, listener);
    }
  }
}

/** Replaces the hosts that the proxy lets through. From then on, no command has hosts of its own. */
export function restrictHosts(allowedDomains: string[]): void {
  const config = SandboxManager.getConfig();
  if (!config) throw new Error('The sandbox has not been started.');
  const network = { ...config.network, allowedDomains, strictAllowlist: true };
  SandboxManager.updateConfig(withDnsCache({ ...config, network }));
}

/** The connections of the runtime's HTTP proxy, which listens on a Unix socket. */
const proxyConnections = new Set<Socket>();
subscribe('net.server.socket', (message) => {
  const { socket } = message as { socket: Socket & { server: Server } };
  if (!String(socket.server.address()).includes('/srt-mux-')) return;
  proxyConnections.add(socket.once('close', () => proxyConnections.delete(socket)));
});

export function stopRuntime(): Promise<void> {
  // The runtime waits for every tunnel to end, which is never if a remote server keeps its side open.
  for (const socket of proxyConnections) socket.destroy();
  return SandboxManager.reset();
}

export function proxyToken(): string {
  return SandboxManager.getProxyAuthToken() ?? '';
}

/** The port at which commands reach the proxy. A Linux sandbox has its own loopback, with a relay on a fixed port. */
export function proxyPort(): number {
  return process.platform === 'linux' ? 3128 : (SandboxManager.getProxyPort() ?? 0);
}

/** What commands need to reach the proxy: its sockets, and the agent that points a JVM at it. */
export async function proxyFiles(): Promise<string[]> {
  const sockets = [SandboxManager.getLinuxHttpSocketPath(), SandboxManager.getLinuxSocksSocketPath()];
  return [...sockets, await getJavaProxyAgentJarPathAsync()].flatMap((path) => path ?? []);
}

/** The mounts that the runtime gives bubblewrap when its own file rules are off. */
const WHOLE_MACHINE = ' --bind / / --dev /dev ';

/**
 * Replaces the mounts in a wrapped Linux command with ours, which are listed in `file`. The runtime's own rules can
 * only hide parts of the machine. They cannot put one of our folders at `/tmp` or at the home.
 */
export function withMounts(script: string, file: string): string {
  const [before, after, ...more] = script.split(WHOLE_MACHINE);
  if (after === undefined || more.length > 0) throw cannotStart('its runtime produced an unexpected command');
  return `${before} --args 8 ${after} 8<${shellQuoted(file)}`;
}

export interface Wrapped {
  script: string;
  /** Call this once, when the script has ended. Returns the hosts that were blocked. */
  finish(): string[];
}

const MAX_BLOCKED_HOSTS = 50;

interface WrapOptions {
  script: string;
  bash: string;
  searchPaths: SearchPaths;
  extraHosts: string[];
}

export async function wrap(
  { script, bash, searchPaths, extraHosts }: WrapOptions,
  rules: Partial<SandboxRuntimeConfig>,
): Promise<Wrapped> {
  const commandId = randomUUID();
  const wrapped = await outsideCheckout(searchPaths, () =>
    SandboxManager.wrapWithSandbox(script, bash, rules, undefined, { commandId }),
  );

  // The id is part of the command's login for the proxy, and is worthless once the command has ended.
  SandboxManager.registerCommandNetworkLists(commandId, { allowedDomains: extraHosts });

  // The store keeps only its newest entries, so we collect them as they arrive.
  const store = SandboxManager.getSandboxViolationStore();
  const blocked = new Set<string>();
  const unsubscribe = store.subscribe(() => {
    const line = store.getViolationsForCommand(commandId).at(-1)?.line ?? '';
    const host = /^deny network-outbound ([\w.:[\]-]{1,260}) /.exec(line)?.[1];
    if (host && blocked.size < MAX_BLOCKED_HOSTS) blocked.add(host.replace(/:(80|443)$/, ''));
  });
  return {
    script: `exec ${wrapped}`,
    finish() {
      unsubscribe();
      SandboxManager.unregisterCommandNetworkLists(commandId);
      SandboxManager.cleanupAfterCommand();
      return [...blocked].sort();
    },
  };
}

let queue: Promise<unknown> = Promise.resolve();

/**
 * Runs `work` with this process's working directory and PATH outside the checkout. On macOS the runtime write-protects
 * dotfiles and git's hooks and settings anywhere under the working directory, but the throwaway `.git` must stay
 * writable. The runtime also runs programs from our PATH, which may lead into the checkout.
 */
function outsideCheckout<Result>(searchPaths: SearchPaths, work: () => Promise<Result>): Promise<Result> {
  const result = queue.then(async () => {
    const before = workingDirectory();
    const outside = { ...searchPaths, PATH: `${searchPaths.PATH ?? '/usr/bin'}:/usr/bin:/bin` };
    const previous = Object.keys(outside).map((name) => [name, process.env[name]] as const);
    Object.assign(process.env, outside);
    process.chdir('/usr/bin');
    try {
      return await work();
    } finally {
      for (const [name, value] of previous) {
        if (value === undefined) delete process.env[name];
        else process.env[name] = value;
      }
      if (before) process.chdir(before);
    }
  });
  queue = result.catch(() => undefined);
  return result;
}

function workingDirectory(): string | undefined {
  try {
    return realpathSync.native('.');
  } catch {
    return undefined;
  }
}
