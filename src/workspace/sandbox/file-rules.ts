// Decides which of the machine's files sandboxed commands can read and write. `mounts.ts` applies the rules on Linux,
// and `seatbelt.ts` on macOS.

import { existsSync, rmSync } from 'node:fs';
import { userInfo } from 'node:os';
import { basename, dirname, join, relative } from 'node:path';
import { type Caches, machineCachesIn } from './caches.js';
import { credentialPaths, findToolchainSecrets } from './credential-paths.js';
import type { Folders } from './folders.js';
import { findCredentialStores, findMachineGitSettings, findRepositoryGitSettings } from './git-settings.js';
import { contains, homeOf, listPaths, listSymlinksOnPath, toRealPath, toRealPaths, tryLstat } from './paths.js';
import { addMavenProxy } from './proxy-settings.js';
import { rewriteEditableInstalls } from './python-packages.js';
import { addRootSettings } from './root-settings.js';
import { shadowablePaths } from './search-paths.js';
import { readMaskedCopy, systemToolSettings, toolSettingsFiles } from './settings-files.js';
import { findPrivateSystemPaths, SYSTEM_FOLDERS } from './system-paths.js';
import { rustupHome } from './toolchain-paths.js';
import { findProgramDependencies, findToolchains } from './toolchains.js';
import type { ShellOptions } from './types.js';

/** What commands see at a path and under it, unless a deeper rule overrides it. */
export type Rule =
  /** The machine's own file or folder, or `source` in its place. */
  | { kind: 'read-only' | 'writable'; source?: string }
  /** A writable folder that starts empty, or with copies of these files from the real one. */
  | { kind: 'private'; files?: string[] }
  | { kind: 'hidden' }
  | { kind: 'copy'; content: Buffer };

/** The rules by real path. Symlinks are resolved once, so that no command can redirect a rule by creating one. */
export class FileRules {
  readonly rules = new Map<string, Rule>();
  /** The symlinks that lead to visible paths, with their targets. */
  readonly links = new Map<string, string>();
  /** Read-only paths in the checkout. Whether they exist may depend on the commit. */
  guarded: string[] = [];
  /** Paths that are hidden on purpose, and must never be suggested for `allow.paths`. */
  secret: string[] = [];

  constructor(
    readonly root: string,
    readonly home: string,
  ) {}

  /**
   * The deepest rule that covers a path, and the path that it is set on. A path with no rule does not exist for
   * commands.
   */
  at(path: string): { path: string; rule: Rule } | undefined {
    const rule = this.rules.get(path);
    return rule ? { path, rule } : this.above(path);
  }

  above(path: string): { path: string; rule: Rule } | undefined {
    return path === '/' ? undefined : this.at(dirname(path));
  }

  /** Whether commands see the machine's own file at this real path. */
  shows(path: string): boolean {
    const rule = this.at(path)?.rule;
    return (rule?.kind === 'read-only' || rule?.kind === 'writable') && !rule.source;
  }

  pathsOf(kind: Rule['kind']): string[] {
    return [...this.rules].flatMap(([path, rule]) => (rule.kind === kind ? path : []));
  }

  /** Sets a rule on the path's real location, and records the symlinks that lead there. */
  set(path: string, rule: Rule): void {
    const real = toRealPath(path);
    if (real !== path) for (const [link, target] of listSymlinksOnPath(path)) this.links.set(link, target);
    this.rules.set(real, rule);
  }
}

const READ_ONLY: Rule = { kind: 'read-only' };
const HIDDEN: Rule = { kind: 'hidden' };
const FALLBACK_HOME = '/home/sandbox';

interface SandboxResources {
  folders: Folders;
  caches: Caches;
  /** The programs and files that the sandbox itself needs. */
  programs: string[];
  files: string[];
  proxyPort: number;
}

/** Builds the rules for a shell. The order matters: a later rule for the same path replaces an earlier one. */
export function buildFileRules(
  options: ShellOptions,
  { folders, caches, programs, files, proxyPort }: SandboxResources,
): FileRules {
  const { environment } = options;
  const root = toRealPath(options.root);
  const homes = privateHomes(environment, root);
  const view = new FileRules(root, homes[0] ?? FALLBACK_HOME);
  const rustup = rustupHome(environment).filter((folder) => !contains(root, toRealPath(folder)));
  const privateFolders = [view.home, ...homes, '/tmp', '/var/tmp', ...rustup];
  const isPrivate = (path: string) => toRealPaths(privateFolders).includes(toRealPath(path));

  const machineGit = findMachineGitSettings(environment);
  const repositoryGit = findRepositoryGitSettings(environment, [join(root, '.git'), ...options.readOnly]);
  const stores = toRealPaths(findCredentialStores(environment, [...machineGit, ...repositoryGit]));
  const credentials = [...credentialPaths(environment), ...stores];
  // Never hide the whole home. It is a repository for some users, and their toolchains are still needed.
  const hidden = toRealPaths([...options.hidden, caches.all, dirname(folders.private)]).filter(
    (path) => !contains(path, toRealPath(view.home)),
  );

  for (const folder of SYSTEM_FOLDERS.filter((path) => existsSync(path))) view.set(folder, READ_ONLY);
  const system = view.pathsOf('read-only');
  const privateInSystem = toRealPaths(findPrivateSystemPaths());
  for (const path of privateInSystem) view.set(path, HIDDEN);
  const search = { environment, system, privateInSystem };
  const found = [
    findToolchains({ ...search, offLimits: [root, ...hidden, ...credentials] }, findVenvPythons(root)),
    findProgramDependencies({ ...search, offLimits: [] }, programs),
  ];
  for (const path of found.flatMap(({ shown }) => shown)) view.set(path, READ_ONLY);
  const toolchains = view.pathsOf('read-only').filter((path) => !view.shows(dirname(path)) && !system.includes(path));
  const inToolchains = toolchains.map(findToolchainSecrets);
  view.secret = [...hidden, ...credentials, ...inToolchains.flatMap(({ credentials }) => credentials)];
  for (const path of [...view.secret, ...found.flatMap(({ hidden }) => hidden)]) view.rules.set(path, HIDDEN);

  // The home and /tmp must stay private and writable, so allowing one of them makes its entries visible one by one.
  for (const path of [...allowedPaths(options), ...machineCachesIn(options)]) {
    const entries = isPrivate(path)
      ? listPaths(path).filter((entry) => !view.secret.includes(toRealPath(entry)))
      : [path];
    for (const entry of entries)
      if (existsSync(entry) && !hidden.includes(toRealPath(entry))) view.set(entry, READ_ONLY);
  }
  for (const path of [...options.readOnly, ...files]) {
    if (existsSync(path) && !contains(root, toRealPath(path))) view.set(path, READ_ONLY);
  }
  for (const folder of privateFolders) view.set(folder, { kind: 'private' });
  for (const folder of [options.root, folders.scratch, folders.tools, caches.folder])
    view.set(folder, { kind: 'writable' });

  const machineSettings = [...toolSettingsFiles(environment), ...machineGit];
  const otherSettings = [
    ...repositoryGit,
    ...systemToolSettings(environment),
    ...inToolchains.flatMap(({ settings }) => settings),
  ];
  for (const file of [...machineSettings, ...otherSettings]) {
    const isShown = view.shows(toRealPath(file));
    const copy = (isShown || machineSettings.includes(file)) && readMaskedCopy(toRealPath(file), options.variables);
    if (copy && (copy.isChanged || !isShown)) view.set(file, { kind: 'copy', content: copy.content });
    else if (copy && !contains(root, toRealPath(file))) view.set(file, READ_ONLY);
  }
  addMavenProxy(view, { homes, files: otherSettings }, proxyPort);
  addRootSettings(view, options);
  const originals = hidden.filter((path) => toRealPaths(options.originals ?? []).includes(path));
  for (const { file, content } of rewriteEditableInstalls(environment, originals, root)) {
    if (view.shows(file) && !contains(root, file)) view.set(file, { kind: 'copy', content });
  }
  if (process.platform === 'linux') for (const toolchain of toolchains) copyShims(view, join(toolchain, 'shims'));

  // Protect git's settings and the PATH's folders, because git and later steps run programs from them outside the
  // sandbox.
  const guarded = [...options.readOnly, ...machineGit, ...repositoryGit, ...shadowablePaths(root, environment)];
  view.guarded = toRealPaths(guarded).filter((path) => contains(root, path) && path !== root);
  if (options.gitFolder && process.platform === 'linux') replaceGitFolder(view, options.gitFolder);
  return view;
}

/**
 * The homes to make private: `$HOME`, and the account's home, which Java uses. Skips one that would hide the system or
 * the checkout.
 */
function privateHomes(environment: NodeJS.ProcessEnv, root: string): string[] {
  const isUsable = (home: string) =>
    home.startsWith('/') &&
    !contains(root, toRealPath(home)) &&
    !toRealPaths(['/dev', '/proc', ...SYSTEM_FOLDERS]).some(
      (folder) => contains(toRealPath(home), folder) || (contains(folder, toRealPath(home)) && !/\/home\//.test(home)),
    );
  const named = homeOf(environment);
  return [isUsable(named) ? named : FALLBACK_HOME, ...accountHome().filter(isUsable)];
}

function accountHome(): string[] {
  try {
    return [userInfo().homedir];
  } catch {
    // A container may run as a user who has no account.
    return [];
  }
}

function allowedPaths({ paths = [], environment }: ShellOptions): string[] {
  return paths.map((path) =>
    join(
      path.replace(/^~(?=\/|$)/, () => homeOf(environment)),
      '.',
    ),
  );
}

/**
 * The Python symlinks of the checkout's virtual environments. Commands can change them, so the target must be named
 * like a Python.
 */
function findVenvPythons(root: string): string[] {
  const links = ['.venv', 'venv'].map((folder) => join(root, folder, 'bin/python'));
  return links.filter((link) => /^(python|pypy)[\d.t]*$/.test(basename(toRealPath(link))));
}

/**
 * Gives commands a writable copy of a shims folder. pyenv, rbenv and others rewrite it after each install, and fail if
 * they cannot.
 */
function copyShims(view: FileRules, folder: string): void {
  if (!tryLstat(folder)?.isDirectory() || !view.shows(folder)) return;
  const files = listPaths(folder).filter((path) => view.shows(path) && !tryLstat(path)?.isDirectory());
  for (const path of files) view.rules.delete(path);
  view.rules.set(folder, { kind: 'private', files });
}

/**
 * Shows a throwaway folder at `.git`. The submodules' repositories stay visible, since their `.git` files point there.
 */
function replaceGitFolder(view: FileRules, folder: string): void {
  const real = join(view.root, '.git');
  const modules = join(real, 'modules');
  view.guarded = view.guarded.filter((path) => !contains(real, path));
  for (const path of view.rules.keys()) if (contains(real, path) && !contains(modules, path)) view.rules.delete(path);
  if (tryLstat(real)?.isDirectory()) {
    view.rules.set(real, { kind: 'writable', source: folder });
    if (tryLstat(modules)?.isDirectory()) view.rules.set(modules, READ_ONLY);
  } else {
    view.rules.set(real, { kind: 'copy', content: Buffer.from(`gitdir: ${folder}\n`) });
    view.set(folder, { kind: 'writable' });
  }
}

/** Removes what a command created at a protected path that did not exist, or the symlink that made the path exist. */
export function removePlanted(root: string, path: string): void {
  if (!tryLstat(path)) return;
  let current = root;
  for (const name of relative(root, path).split('/')) {
    current = join(current, name);
    if (tryLstat(current)?.isSymbolicLink()) break;
  }
  rmSync(current, { recursive: true, force: true });
}
