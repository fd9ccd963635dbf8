// Gives sandboxed tools their own caches, one set per repository. The user's caches stay hidden, because they hold code
// that tools later run unchecked: unpacked crates, npx packages and build output.

import { existsSync, mkdirSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { basename, delimiter, dirname, join } from 'node:path';
import { digestOf } from '../../core/digest.js';
import { copyEntry, walk } from '../tree/ignored-files.js';
import { type Folders, removeFolder } from './folders.js';
import { cacheHomeOf, cargoHomeOf, contains, listPaths, splitWords, toRealPath, tryLstat } from './paths.js';
import { linkUserPackages } from './python-packages.js';
import { readFreeBytes } from './resource-usage.js';
import { copyRestoredCaches } from './restored-caches.js';
import { rootVariables } from './root-settings.js';
import { readMaskedCopy } from './settings-files.js';
import type { ShellOptions } from './types.js';

const CACHE_VARIABLES = splitWords(`
  npm_config_cache YARN_GLOBAL_FOLDER BUN_INSTALL_CACHE_DIR PIP_CACHE_DIR UV_CACHE_DIR GOPATH GOCACHE GRADLE_USER_HOME
  MAVEN_USER_HOME NUGET_PACKAGES BUNDLE_USER_CACHE COMPOSER_CACHE_DIR HEX_HOME PUB_CACHE
`);

/**
 * The download caches under `$XDG_CACHE_HOME`. The rest of that folder is not kept, since a test may store state there.
 */
const XDG_CACHES = splitWords(`
  yarn node pnpm node-gyp deno electron prisma pypoetry/cache pypoetry/artifacts pipenv pdm pre-commit coursier
  rattler zig ccache sccache rebar3
`);
const CARGO_DOWNLOADS = ['registry', 'git'];

/** Installed browsers, which tools would no longer find once `XDG_CACHE_HOME` is changed. */
const BROWSERS = { PLAYWRIGHT_BROWSERS_PATH: 'ms-playwright', CYPRESS_CACHE_FOLDER: 'Cypress' };

const MAX_UNUSED_MS = 30 * 24 * 3_600_000;

export interface Caches {
  /** The folder that holds every repository's caches. */
  all: string;
  /** This repository's cache folder, which is kept between shells. */
  folder: string;
  /** False if `folder` is the tools folder, which is emptied before each setup. */
  isKept: boolean;
  variables: Record<string, string>;
  /** Fills the empty tools folder, which holds what must not be kept as a cache: settings and installed packages. */
  fillTools(): void;
}

export async function prepareCaches(options: ShellOptions, { tools, scratch }: Folders): Promise<Caches> {
  const { environment, root } = options;
  const machineCache = cacheHomeOf(environment);
  const all = join(machineCache, 'fix-issue/sandbox');
  const name = digestOf(options.repository ?? toRealPath(root)).slice(0, 16);
  const kept = options.privateCaches ? undefined : tryMakeFolder(join(all, name));
  const folder = kept ?? tryMakeFolder(join(dirname(scratch), 'cache')) ?? tools;
  await removeUnused(all);
  if (options.install && !options.privateCaches && folder !== tools) await copyRestoredCaches(environment, folder);

  const variables = Object.fromEntries(CACHE_VARIABLES.map((name) => [name, join(folder, name.toLowerCase())]));
  variables.MAVEN_OPTS = `-Dmaven.repo.local=${join(folder, 'maven')}`;
  variables.XDG_CACHE_HOME = join(tools, 'cache');
  variables.CARGO_HOME = join(tools, 'cargo');
  // npm warns about these settings, so they are set only for repositories that use pnpm.
  if (existsSync(join(root, 'pnpm-lock.yaml'))) {
    variables.npm_config_store_dir = variables.pnpm_config_store_dir = join(folder, 'pnpm');
  }
  Object.assign(variables, installVariables(options, tools), rootVariables());
  for (const [name, usual] of Object.entries(BROWSERS)) {
    if (!environment[name] && existsSync(join(machineCache, usual))) variables[name] = join(machineCache, usual);
  }
  // A variable that is listed in `allow.variables` keeps pointing at the machine's own cache, which is read-only.
  for (const name of options.variables) delete variables[name];
  const isKept = folder !== tools;
  return { all: toRealPath(all), folder, isKept, variables, fillTools: () => fillTools(environment, folder, tools) };
}

/** Copies a cache folder. A cache for which there is no room starts empty, and its tool downloads what it needs. */
export async function copyCaches(folder: string, copy: string): Promise<void> {
  mkdirSync(copy);
  // Most are empty, and need no program to copy them.
  const isEmpty = (path: string): boolean => Boolean(tryLstat(path)?.isDirectory()) && listPaths(path).length === 0;
  for (const path of listPaths(folder)) {
    const name = basename(path);
    try {
      const fits = (): boolean => sizeOf(path) < readFreeBytes(copy) / 2;
      if (!isEmpty(path) && fits() && (await copyEntry(name, folder, copy))) continue;
    } catch {
      await removeFolder(join(copy, name));
    }
    if (tryLstat(path)?.isDirectory()) mkdirSync(join(copy, name));
  }
}

function sizeOf(path: string): number {
  let bytes = 0;
  for (const [, { size }] of walk(path)) bytes += size;
  return bytes;
}

/** Sends packages to the tools folder when they would be installed outside the checkout, where all is read-only. */
function installVariables({ environment, root }: ShellOptions, tools: string): Record<string, string> {
  const { PATH = '/usr/bin:/bin', PYTHONUSERBASE, GEM_HOME, GEM_PATH = '' } = environment;
  const variables: Record<string, string> = {};
  const folders = [PATH];
  // With no virtual environment, pip falls back to the user's packages.
  if (!contains(root, PYTHONUSERBASE ?? '/')) {
    variables.PYTHONUSERBASE = join(tools, 'python');
    folders.push(join(tools, 'python/bin'));
  }
  if (!contains(root, GEM_HOME ?? '/')) {
    variables.GEM_HOME = join(tools, 'gems');
    // The installed gems stay visible. A path that ends in a separator also has Ruby's default folders.
    if (GEM_HOME) variables.GEM_PATH = [GEM_HOME, GEM_PATH].join(delimiter);
    folders.push(join(tools, 'gems/bin'));
  }
  return { ...variables, PATH: folders.join(delimiter) };
}

/** The machine's own cache folders whose variables are listed in `allow.variables`. */
export function machineCachesIn({ variables, environment }: ShellOptions): string[] {
  const named = variables.filter((name) => [...CACHE_VARIABLES, 'XDG_CACHE_HOME', 'CARGO_HOME'].includes(name));
  return named.flatMap((name) => environment[name] ?? []);
}

/** Creates the folder and marks it as recently used. Returns undefined if that fails, as in a read-only home. */
function tryMakeFolder(folder: string): string | undefined {
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    utimesSync(folder, new Date(), new Date());
    return toRealPath(folder);
  } catch {
    return undefined;
  }
}

async function removeUnused(all: string): Promise<void> {
  for (const folder of listPaths(all)) {
    const lastUsed = tryLstat(folder)?.mtimeMs ?? Date.now();
    if (Date.now() - lastUsed > MAX_UNUSED_MS) await removeFolder(folder).catch(() => undefined);
  }
}

/**
 * Links the kept caches into the tools folder, and adds Cargo's settings and the user's Python packages. Cargo keeps
 * programs, settings and downloads under one home, so it gets a new home with only the last two.
 */
function fillTools(environment: NodeJS.ProcessEnv, cacheFolder: string, tools: string): void {
  const persistent = [...XDG_CACHES.map((name) => `cache/${name}`), ...CARGO_DOWNLOADS.map((name) => `cargo/${name}`)];
  for (const path of persistent) {
    // Commands can write in the cache folder, so create only direct children: a deeper path could pass through their
    // symlink.
    const target = join(cacheFolder, path.replaceAll('/', '-'));
    if (!tryLstat(target)) mkdirSync(target, { recursive: true });
    mkdirSync(dirname(join(tools, path)), { recursive: true });
    symlinkSync(target, join(tools, path));
  }
  for (const name of ['config.toml', 'config']) {
    const copy = readMaskedCopy(toRealPath(join(cargoHomeOf(environment), name)));
    if (copy) writeFileSync(join(tools, 'cargo', name), copy.content);
  }
  linkUserPackages(environment, join(tools, 'python'));
}
