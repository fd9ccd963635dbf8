// Finds the files that the machine's programs need, so that the sandbox can show those and nothing else.

import { existsSync } from 'node:fs';
import { basename, dirname, isAbsolute, join } from 'node:path';
import {
  isProject,
  isToolchain,
  listPrefixFolders,
  listPrefixPackages,
  prefixOf,
  readProgram,
} from './installations.js';
import { contains, homeOf, listEntries, searchPathOf, splitWords, toRealPath, toRealPaths, tryLstat } from './paths.js';
import { findPathsInRegistrySettings } from './settings-files.js';
import { toolchainPaths } from './toolchain-paths.js';

/** Folders with all sorts of content. Neither they nor any folder above them is treated as a toolchain. */
const MIXED_FOLDERS = splitWords('/tmp /var/tmp /var/lib /opt/src /srv /mnt /media /data /work /Volumes');
const MIXED_IN_HOME = splitWords('.local/share .local/state .config .cache .cargo .m2 .gradle Library');
const USER_HOME = /^\/(root|(home|Users)(\/[^/]+)?)(\/\.local)?$/;

/**
 * The distribution's own programs need nothing outside the system's folders, though symlinks among them may lead out.
 */
const PACKAGED_PROGRAMS = splitWords('/usr/bin /usr/sbin /bin /sbin');
/** Under WSL the PATH includes Windows' folders, which are large, slow to read and useless in the sandbox. */
const WINDOWS_DRIVE = /^\/mnt\/[a-z]\//;
/** With more programs than this, their folder is shown whole, since each visible path slows every command a little. */
const MAX_SINGLE_PROGRAMS = 40;

export interface Toolchains {
  /** The paths to make visible, as they were found, so they may contain symlinks. */
  shown: string[];
  /** Paths inside those that are not needed. */
  hidden: string[];
}

interface Search {
  environment: NodeJS.ProcessEnv;
  /** The real paths of the system's folders, which are always visible. */
  system: string[];
  /** The parts of those folders that are hidden. */
  privateInSystem: string[];
  /** Real paths that are never searched. */
  offLimits: string[];
}

/** Finds what the programs on the PATH and the usual version managers need, and no more. */
export function findToolchains(search: Search, programs: string[]): Toolchains {
  const finder = new ToolchainFinder(search);
  const { environment } = search;
  const known = toolchainPaths(environment);
  for (const path of [...known.whole, ...findPathsInRegistrySettings(environment)]) finder.show(path);
  for (const prefix of known.prefixes) finder.addFolderOfPrograms(join(prefix, 'bin'));
  for (const prefix of known.prefixes) finder.addPrefix(toRealPath(prefix));
  for (const folder of known.libraries) finder.addLibraries(folder);
  for (const folder of searchPathOf(environment)) {
    if (!(environment.WSL_DISTRO_NAME && WINDOWS_DRIVE.test(folder))) finder.addFolderOfPrograms(folder);
  }
  for (const program of [...known.programs, ...programs]) finder.addProgram(program);
  return finder.found();
}

/** Finds what these programs need, whether or not they are on the PATH. */
export function findProgramDependencies(search: Search, programs: string[]): Toolchains {
  const finder = new ToolchainFinder(search);
  for (const program of programs) finder.addProgram(program);
  return finder.found();
}

class ToolchainFinder {
  readonly #shown = new Set<string>();
  readonly #hidden: string[] = [];
  readonly #visited = new Set<string>();
  readonly #mixed: string[];

  constructor(private readonly search: Search) {
    const { TMPDIR, RUNNER_TEMP, RUNNER_WORKSPACE } = search.environment;
    const inHome = MIXED_IN_HOME.map((path) => join(homeOf(search.environment), path));
    this.#mixed = toRealPaths([...MIXED_FOLDERS, ...inHome, TMPDIR, RUNNER_TEMP, RUNNER_WORKSPACE]);
  }

  found(): Toolchains {
    return { shown: [...this.#shown], hidden: this.#hidden };
  }

  show(path: string): void {
    if (!isAbsolute(path) || !existsSync(path)) return;
    const real = toRealPath(path);
    if (!this.#isOffLimits(real) && !this.#isMixed(real)) this.#shown.add(path);
  }

  addLibraries(folder: string): void {
    const isInstalled = /^(node_modules|(site|dist)-packages)$/.test(basename(folder));
    if (isAbsolute(folder) && (isInstalled || !this.#isInProject(toRealPath(folder)))) this.show(folder);
  }

  /** Shows the programs in a folder on the PATH, but not its other files. */
  addFolderOfPrograms(folder: string): void {
    const real = toRealPath(folder);
    if (!isAbsolute(folder) || this.#isOffLimits(real) || !this.#isFirstVisit(`programs in ${folder}`)) return;
    if (real !== folder && this.#isSystem(real)) {
      this.show(folder);
      this.addFolderOfPrograms(real);
      return;
    }
    const isPackaged = PACKAGED_PROGRAMS.includes(real);
    const entries = listEntries(real).filter((entry) => !isPackaged || entry.isSymbolicLink());

    // A virtual environment may have no programs of its own, only symlinks to a Python.
    if (tryLstat(join(real, '../pyvenv.cfg'))) this.addPrefix(dirname(real));

    const others: string[] = [];
    const programs: string[] = [];
    for (const entry of entries) {
      const path = join(folder, entry.name);
      if (!this.addProgram(path)) {
        if (!entry.isSymbolicLink()) others.push(join(real, entry.name));
      } else if (entry.isFile()) programs.push(path);
    }
    const isMostlyPrograms = programs.length > MAX_SINGLE_PROGRAMS && programs.length > others.length;
    if (isMostlyPrograms && !this.#isShown(real) && !this.#isMixed(real)) {
      this.show(folder);
      this.#hidden.push(...others);
    }
  }

  /**
   * Shows a program, the symlinks to it, its interpreter and its installation. Returns false if it is not a program.
   */
  addProgram(path: string): boolean {
    if (!isAbsolute(path)) return false;
    const real = toRealPath(path);
    const folder = dirname(real);
    const isFromSystem = this.#isSystem(path);
    if (this.#isOffLimits(real)) return false;
    // Most symlinks among the system's programs stay inside the system, and need not be read.
    if (isFromSystem && real !== path && this.#isSystem(real)) return true;
    const program = readProgram(real);
    if (!program) return false;
    if (!this.#isShown(path) || (real !== path && dirname(path) !== folder)) this.#shown.add(path);
    const { interpreter } = program;
    if (interpreter && this.#isFirstVisit(`interpreter ${interpreter}`)) this.#addInterpreter(interpreter);
    if (this.#isSystem(real)) return true;

    // A package such as a browser is installed in a folder under /opt, with a symlink to it.
    if (isFromSystem && /^\/opt\//.test(folder) && !this.#isInProject(folder)) this.show(folder);
    if (this.#isFirstVisit(`installation of ${folder}`)) this.#addInstallation(folder);
    return true;
  }

  addPrefix(prefix: string): void {
    if (!isAbsolute(prefix) || this.#isSystem(prefix) || this.#isOffLimits(prefix)) return;
    if (!this.#isFirstVisit(`prefix ${prefix}`)) return;
    const bin = join(prefix, 'bin');
    if (!this.#isMixed(prefix) && isToolchain(prefix)) {
      this.show(prefix);
    } else if (this.#isMixed(prefix) || isProject(prefix)) {
      for (const path of listPrefixPackages(prefix)) this.show(path);
    } else {
      const parts = listPrefixFolders(prefix);
      // With no libraries beside it, a folder named `bin` is just a user's folder of scripts.
      if (parts.length === 0) return;
      for (const path of [...parts, bin]) this.show(path);
    }
    // A virtual environment's Python is a symlink to the real one.
    if (tryLstat(join(prefix, 'pyvenv.cfg'))) this.addProgram(join(bin, 'python'));
  }

  /**
   * Shows an interpreter and the prefix of its unresolved path, since Python finds its virtual environment from that.
   */
  #addInterpreter(interpreter: string): void {
    const prefix = this.addProgram(interpreter) && prefixOf(toRealPath(dirname(interpreter)));
    if (prefix) this.addPrefix(prefix);
  }

  #addInstallation(folder: string): void {
    // A Node program loads its dependencies from anywhere in the outermost node_modules.
    const modules = /^.*?\/node_modules(?=\/|$)/.exec(folder)?.[0];
    if (modules) {
      this.show(modules);
      this.#hidden.push(join(modules, '.cache'));
    }
    const prefix = prefixOf(folder);
    if (prefix && !modules) this.addPrefix(prefix);
    else if (isToolchain(folder)) this.show(folder);
  }

  #isFirstVisit(key: string): boolean {
    return !this.#visited.has(key) && Boolean(this.#visited.add(key));
  }

  #isSystem(path: string): boolean {
    const isIn = (folder: string) => contains(folder, path);
    return this.search.system.some(isIn) && !this.search.privateInSystem.some(isIn);
  }

  #isShown(path: string): boolean {
    for (let above = path; above !== '/'; above = dirname(above)) if (this.#shown.has(above)) return true;
    return this.#isSystem(path);
  }

  #isOffLimits(real: string): boolean {
    return this.search.offLimits.some((folder) => contains(folder, real));
  }

  #isMixed(real: string): boolean {
    return USER_HOME.test(real) || this.#mixed.some((folder) => contains(real, folder));
  }

  #isInProject(real: string): boolean {
    return !this.#isMixed(real) && (isProject(real) || this.#isInProject(dirname(real)));
  }
}
