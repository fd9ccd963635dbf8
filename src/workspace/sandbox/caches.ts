import { existsSync, mkdirSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { digestOf } from '../../core/digest.js';
import type { ShellOptions } from './contract.js';
import { type Folders, removeFolder } from './folders.js';
import { cacheHomeOf, cargoHomeOf, contains, pathsIn, realLocation, statOf, words } from './paths.js';
import { linkUserPackages } from './python-packages.js';
import { maskedCopy } from './settings-files.js';

// A tool's own cache holds code that it later runs unchecked: unpacked crates, npx packages, build output.
// So sandboxed code sees none of those, and its tools are pointed at caches that serve only this repository's sandboxes.

const CACHE_VARIABLES = words(`
  npm_config_cache YARN_GLOBAL_FOLDER BUN_INSTALL_CACHE_DIR PIP_CACHE_DIR UV_CACHE_DIR GOPATH GOCACHE GRADLE_USER_HOME
  MAVEN_USER_HOME NUGET_PACKAGES DOTNET_CLI_HOME BUNDLE_USER_CACHE COMPOSER_CACHE_DIR HEX_HOME PUB_CACHE
`);

/** The download caches under `$XDG_CACHE_HOME`. The rest of it does not last, since a test may keep its state there. */
const XDG_CACHES = words(`
  yarn node pnpm node-gyp deno electron prisma pypoetry/cache pypoetry/artifacts pipenv pdm pre-commit coursier
  rattler zig ccache sccache rebar3
`);
const CARGO_DOWNLOADS = ['registry', 'git'];

/** Browsers that are installed already, and that moving `XDG_CACHE_HOME` would lose. */
const BROWSERS = { PLAYWRIGHT_BROWSERS_PATH: 'ms-playwright', CYPRESS_CACHE_FOLDER: 'Cypress' };

const UNUSED_FOR_MS = 30 * 24 * 3_600_000;

export interface Caches {
  /** The folder with every repository's caches. */
  all: string;
  /** This repository's, which lasts from one shell to the next. */
  folder: string;
  variables: Record<string, string>;
  /** Fills the empty tools folder, which takes what is more than a cache: settings and installed packages. */
  fillTools(): void;
}

export async function prepareCaches(options: ShellOptions, { tools, scratch }: Folders): Promise<Caches> {
  const { environment, root } = options;
  const machineCache = cacheHomeOf(environment);
  const all = join(machineCache, 'fix-issue/sandbox');
  const name = digestOf(options.repository ?? realLocation(root)).slice(0, 16);
  const folder = usableFolder(join(all, name)) ?? usableFolder(join(dirname(scratch), 'cache')) ?? tools;
  await removeUnused(all);

  const variables = Object.fromEntries(CACHE_VARIABLES.map((name) => [name, join(folder, name.toLowerCase())]));
  variables.MAVEN_OPTS = `-Dmaven.repo.local=${join(folder, 'maven')}`;
  variables.XDG_CACHE_HOME = join(tools, 'cache');
  variables.CARGO_HOME = join(tools, 'cargo');
  // npm warns of these settings, so they are only for repositories that need them.
  if (existsSync(join(root, 'pnpm-lock.yaml'))) {
    variables.npm_config_store_dir = variables.pnpm_config_store_dir = join(folder, 'pnpm');
  }
  // With no virtual environment, pip falls back to the user's packages, which are read-only outside the checkout.
  if (!contains(root, environment.PYTHONUSERBASE ?? '/')) {
    variables.PYTHONUSERBASE = join(tools, 'python');
    variables.PATH = [environment.PATH ?? '/usr/bin:/bin', join(tools, 'python/bin')].join(delimiter);
  }
  for (const [name, usual] of Object.entries(BROWSERS)) {
    if (!environment[name] && existsSync(join(machineCache, usual))) variables[name] = join(machineCache, usual);
  }
  // Naming a variable in the configuration keeps the machine's own cache, read-only.
  for (const name of options.variables) delete variables[name];
  return { all: realLocation(all), folder, variables, fillTools: () => fillTools(environment, folder, tools) };
}

/** The machine's own caches that the configuration asks for, by naming their variables. */
export function machineCachesIn({ variables, environment }: ShellOptions): string[] {
  const named = variables.filter((name) => [...CACHE_VARIABLES, 'XDG_CACHE_HOME', 'CARGO_HOME'].includes(name));
  return named.flatMap((name) => environment[name] ?? []);
}

/** Makes the folder, and notes that it is in use. Undefined if that cannot be done, as in a read-only home. */
function usableFolder(folder: string): string | undefined {
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    utimesSync(folder, new Date(), new Date());
    return realLocation(folder);
  } catch {
    return undefined;
  }
}

async function removeUnused(all: string): Promise<void> {
  for (const folder of pathsIn(all)) {
    const lastUsed = statOf(folder)?.mtimeMs ?? Date.now();
    if (Date.now() - lastUsed > UNUSED_FOR_MS) await removeFolder(folder).catch(() => undefined);
  }
}

/** Cargo keeps programs, settings and downloads under one home. This one has the settings, and links to the downloads. */
function fillTools(environment: NodeJS.ProcessEnv, cacheFolder: string, tools: string): void {
  const lasting = [...XDG_CACHES.map((name) => `cache/${name}`), ...CARGO_DOWNLOADS.map((name) => `cargo/${name}`)];
  for (const path of lasting) {
    // Commands can write in the cache folder, so nothing is made beneath what they may have left there.
    const target = join(cacheFolder, path.replaceAll('/', '-'));
    if (!statOf(target)) mkdirSync(target, { recursive: true });
    mkdirSync(dirname(join(tools, path)), { recursive: true });
    symlinkSync(target, join(tools, path));
  }
  for (const name of ['config.toml', 'config']) {
    const copy = maskedCopy(realLocation(join(cargoHomeOf(environment), name)));
    if (copy) writeFileSync(join(tools, 'cargo', name), copy.content);
  }
  linkUserPackages(environment, join(tools, 'python'));
}
