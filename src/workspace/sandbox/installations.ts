// Tells programs from other files, and a toolchain's folder from a user's project.

import { closeSync, existsSync, openSync, readSync } from 'node:fs';
import { basename, dirname, isAbsolute, join } from 'node:path';
import { listPaths, splitWords, tryLstat } from './paths.js';

const BINARY_MAGIC = /^(7f454c46|c[ef]faedfe|cafebabe)/;

/**
 * Returns undefined unless the file is an executable binary or script. It reads the content, because some file systems
 * mark every file executable.
 */
export function readProgram(file: string): { interpreter?: string } | undefined {
  const stats = tryLstat(file);
  if (!stats?.isFile() || (stats.mode & 0o111) === 0) return undefined;
  const head = Buffer.alloc(512);
  try {
    const descriptor = openSync(file, 'r');
    readSync(descriptor, head);
    closeSync(descriptor);
  } catch {
    return undefined;
  }
  if (BINARY_MAGIC.test(head.toString('hex', 0, 4))) return {};
  const text = head.toString();
  if (!text.startsWith('#!')) return undefined;
  // For a long path, or one with spaces, pip and uv put the interpreter on the second line.
  const [, ...candidates] =
    /^'''exec' (?:"([^"]+)"|'([^']+)'|(\S+))/m.exec(text) ?? /^#!\s*([^\s\0]+)/.exec(text) ?? [];
  return { interpreter: candidates.find((path) => path && isAbsolute(path) && !path.includes('\0')) };
}

/** Files that identify an installation of conda, a JDK, Go, Maven, .NET, Flutter, Dart, Zig or Homebrew. */
const TOOLCHAIN_MARKERS = splitWords(`
  conda-meta lib/jvm.cfg jre/lib/rt.jar pkg/include/textflag.h bin/m2.conf host/fxr bin/internal/engine.version bin/dartaotruntime
  lib/std/std.zig Library/Homebrew
`);
const PROJECT_MARKERS = splitWords(`
  .git .hg .svn package.json pyproject.toml setup.py Gemfile composer.json go.mod Cargo.toml pom.xml build.gradle
  build.gradle.kts mix.exs CMakeLists.txt Makefile
`);

const hasAny = (folder: string, names: string[]): boolean => names.some((name) => existsSync(join(folder, name)));

/** Whether the folder holds one toolchain, or a version manager, and nothing else. */
export function isToolchain(folder: string): boolean {
  const isVersionManager = hasAny(folder, ['shims']) && hasAny(folder, ['versions', 'installs']);
  return isVersionManager || hasAny(folder, TOOLCHAIN_MARKERS);
}

export function isProject(folder: string): boolean {
  return hasAny(folder, PROJECT_MARKERS);
}

const PREFIX_PARTS = /^(lib(32|64|exec)?|include|share|.*-(linux|apple|none)-.*)$/;
const INSTALLED_PACKAGES = /^(python\d.*|pypy.*|node_modules|rustlib|perl5|.*\.(so(\.\d+)*|dylib))$/;

/** The folders that the programs in a prefix's `bin` need, such as `lib` and `share` under `/usr/local`. */
export function listPrefixFolders(prefix: string): string[] {
  return listPaths(prefix).filter((path) => PREFIX_PARTS.test(basename(path)) || basename(path) === 'pyvenv.cfg');
}

/**
 * Only the installed packages, for a prefix that is also a home or a project. Its `lib` and `share` may hold anything.
 */
export function listPrefixPackages(prefix: string): string[] {
  const libraries = ['lib', 'lib64'].flatMap((name) => listPaths(join(prefix, name)));
  return [join(prefix, 'pyvenv.cfg'), ...libraries.filter((path) => INSTALLED_PACKAGES.test(basename(path)))];
}

/** The prefix of a folder of programs, if the folder has a usual name such as `bin`. */
export function prefixOf(folder: string): string | undefined {
  return /^(s?bin|shims|condabin|libexec)$/.test(basename(folder)) ? dirname(folder) : undefined;
}
