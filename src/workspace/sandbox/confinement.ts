import { randomUUID } from 'node:crypto';
import { existsSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { SandboxRuntimeConfig } from '@anthropic-ai/sandbox-runtime';
import type { Denial } from '../../core/checks/denial.js';
import { copyCaches, prepareCaches } from './caches.js';
import { findDeniedPaths } from './denied-paths.js';
import { buildFileRules, removePlanted } from './file-rules.js';
import { emptyFolder, type Folders, removeFolder } from './folders.js';
import { localServicesIn, PUBLIC_REGISTRIES, readConfiguredRegistries } from './hosts.js';
import { limitLines, Watchdog } from './limits.js';
import { relayLines } from './local-services.js';
import { buildRoot, mountArguments } from './mounts.js';
import { findNetworkWrapper, OWN_ADDRESS, withOwnAddress } from './own-address.js';
import { toRealPaths } from './paths.js';
import { findProgram } from './prerequisites.js';
import { LAUNCH } from './process-group.js';
import { EXPORT_PROXY_SETTINGS } from './proxy-settings.js';
import {
  proxyFiles,
  proxyPort,
  proxyToken,
  requireValidHosts,
  restrictHosts,
  startRuntime,
  stopRuntime,
  type Wrapped,
  withMounts,
  wrap,
} from './runtime.js';
import { launchVariables, RESTORE_SEARCH_PATHS, searchPathsOutside } from './search-paths.js';
import { buildHome, homeVariables, seatbeltRules } from './seatbelt.js';
import type { ShellOptions } from './types.js';

/** The sandbox as a shell uses it: the rules and wrappers that isolate its commands from the machine. */
export interface Confinement {
  variables: Record<string, string>;
  /** Folders that commands may write to, besides the shell's own. */
  writable: string[];
  /** Those of them that hold download caches. */
  caches: string[];
  readOnly: string[];
  /** Prepares the launch of one command with these variables, and with hosts that only it may reach. */
  prepare(
    variables: Record<string, string>,
    extraHosts: string[],
  ): Promise<Wrapped & { variables: Record<string, string>; watchdog?: Watchdog }>;
  /** Finds the hidden paths that errors in a command's log mention. */
  findDeniedPaths(logFile: string, cwd: string): Denial[];
  useCopyOfCaches(): Promise<void>;
  /** Empties the private folders. */
  clear(): Promise<void>;
  restrictHosts(hosts: string[]): void;
  close(): Promise<void>;
}

const LINUX = process.platform === 'linux';

const NO_PROXY = `localhost,127.0.0.1,::1,${OWN_ADDRESS}`;

const BEFORE_LAUNCH = [
  // Override two of the runtime's settings. Its NO_PROXY includes private networks, to which the sandbox has no route.
  `export TMPDIR="$FIX_ISSUE_SCRATCH" NO_PROXY=${NO_PROXY} no_proxy=${NO_PROXY}`,
  'unset FIX_ISSUE_SCRATCH',
  ...EXPORT_PROXY_SETTINGS,
];

/** Turns off the runtime's file rules. On Linux we supply our own mounts. */
const NO_FILE_RULES = { disabled: true, allowWrite: [], denyWrite: [], denyRead: [] };

export async function confine(options: ShellOptions, folders: Folders): Promise<Confinement> {
  requireValidHosts(options.hosts);
  const { root, limits } = options;
  const searchPaths = searchPathsOutside(root, options.environment);
  const environment = { ...options.environment, ...searchPaths };
  const hosts = [...PUBLIC_REGISTRIES, ...readConfiguredRegistries(options.environment), ...options.hosts];
  const [bash = 'bash', bwrapPath, socatPath] = ['bash', 'bwrap', 'socat'].map((name) =>
    findProgram(name, environment),
  );
  const caches = await prepareCaches(options, folders);
  const writable = [caches.folder, folders.view, ...toRealPaths([options.gitFolder])];
  const allWritable = [...toRealPaths([root]), folders.scratch, folders.tools, ...writable];

  await startRuntime(searchPaths, folders.private, {
    network: {
      allowedDomains: hosts,
      deniedDomains: [],
      parentProxy: parentProxyOf(environment),
      allowLocalBinding: true,
      // On Linux, Unix sockets are all allowed or all blocked, and test runners need their own. The file rules hide the
      // others.
      ...(LINUX ? { allowAllUnixSockets: true } : { allowUnixSockets: allWritable }),
    },
    filesystem: { allowWrite: [], denyWrite: [], denyRead: [] },
    bwrapPath,
    socatPath,
    // The runtime would only use ripgrep to find dotfiles to protect in the working directory, where nothing is
    // writable.
    ripgrep: { command: findProgram('true', environment) ?? '/usr/bin/true' },
    // The socket filter is off, but naming one stops the runtime from running npm to look for it.
    seccomp: { argv0: 'unused', applyPath: '/bin/false' },
  });

  const files = await proxyFiles();
  const proxy = { port: proxyPort(), token: proxyToken() };
  const programs = [bash, socatPath ?? bash];
  const view = buildFileRules(options, { folders, caches, programs, files, proxyPort: proxy.port });
  const fillFolders = (): void => {
    caches.fillTools();
    (LINUX ? buildRoot : buildHome)(view, folders.view);
  };
  fillFolders();

  const relays = LINUX && socatPath ? relayLines(localServicesIn(hosts), socatPath, proxy) : [];
  const script = [
    ...BEFORE_LAUNCH,
    ...relays,
    ...(limits ? limitLines(limits) : []),
    ...RESTORE_SEARCH_PATHS,
    ...LAUNCH,
  ].join('\n');
  const home = LINUX ? { HOME: view.home } : homeVariables(view, folders.view, environment);
  const rules = {
    filesystem: LINUX ? NO_FILE_RULES : seatbeltRules(view, folders.view),
    credentials: credentialsOf(options),
  };
  const cacheCopy = join(folders.private, 'caches');
  let copying: Promise<void> | undefined;
  return {
    variables: { ...caches.variables, ...home, ...safeDirectoryVariables(root), FIX_ISSUE_SCRATCH: folders.scratch },
    writable,
    caches: [caches.folder],
    readOnly: view.guarded,
    async prepare(variables, extraHosts) {
      // bubblewrap could protect a missing path only by creating a file there. So we remove it afterwards if it
      // appears.
      const absent = LINUX ? view.guarded.filter((path) => !existsSync(path)) : [];
      const mounts = join(folders.private, randomUUID());
      if (LINUX) writeFileSync(mounts, `${mountArguments(view, folders.view, toRealPaths(files)).join('\0')}\0`);
      const wrapper = LINUX && bwrapPath ? await findNetworkWrapper(bwrapPath) : undefined;
      const wrapped = await wrap({ script, bash, searchPaths, extraHosts }, rules);
      const mounted = LINUX ? withMounts(wrapped.script, mounts) : wrapped.script;
      return {
        script: wrapper ? withOwnAddress(mounted, wrapper) : mounted,
        variables: launchVariables(root, variables),
        watchdog: limits && new Watchdog(limits, copying ? [...allWritable, cacheCopy] : allWritable),
        finish() {
          rmSync(mounts, { force: true });
          for (const path of absent) removePlanted(view.root, path);
          return wrapped.finish();
        },
      };
    },
    findDeniedPaths: (logFile, cwd) => findDeniedPaths(view, logFile, cwd),
    async useCopyOfCaches() {
      if (!LINUX || !caches.isKept) return;
      copying ??= copyCaches(caches.folder, cacheCopy);
      await copying;
      view.rules.set(caches.folder, { kind: 'writable', source: cacheCopy });
    },
    async clear() {
      if (copying) view.rules.set(caches.folder, { kind: 'writable' });
      copying = undefined;
      await Promise.all([emptyFolder(folders.tools), emptyFolder(folders.view), removeFolder(cacheCopy)]);
      fillFolders();
    },
    restrictHosts,
    close: stopRuntime,
  };
}

/** Lets the commands' git use a checkout that belongs to another user. */
function safeDirectoryVariables(root: string): Record<string, string> {
  if (statSync(root).uid === process.getuid?.()) return {};
  return { GIT_CONFIG_COUNT: '1', GIT_CONFIG_KEY_0: 'safe.directory', GIT_CONFIG_VALUE_0: '*' };
}

/** The machine's proxy settings. Empty strings keep the runtime from looking in `process.env`. */
function parentProxyOf(environment: NodeJS.ProcessEnv): { http: string; https: string; noProxy: string } {
  const setting = (name: string) => environment[name.toUpperCase()] || environment[name] || '';
  return { http: setting('http_proxy'), https: setting('https_proxy'), noProxy: setting('no_proxy') };
}

/**
 * Blocks `JAVA_TOOL_OPTIONS` unless it is allowed. The runtime would otherwise copy it from our process, past the
 * allow-list.
 */
function credentialsOf({ variables }: ShellOptions): SandboxRuntimeConfig['credentials'] {
  return { envVars: variables.includes('JAVA_TOOL_OPTIONS') ? [] : [{ name: 'JAVA_TOOL_OPTIONS', mode: 'deny' }] };
}
