import { closeSync, existsSync, openSync, readSync } from 'node:fs';
import { basename, dirname, isAbsolute, join } from 'node:path';
import { pathsIn, statOf, words } from './paths.js';

// Tells programs from other files, and a toolchain's folder from somebody's project.

const BINARY_MAGIC = /^(7f454c46|c[ef]faedfe|cafebabe)/;

/** Undefined unless the file is an executable binary or script. On some file systems every file counts as executable. */
export function readProgram(file: string): { interpreter?: string } | undefined {
  const found = statOf(file);
  if (!found?.isFile() || (found.mode & 0o111) === 0) return undefined;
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
  // For a long path, or one with spaces, pip and uv name the interpreter in the second line.
  const [, ...named] = /^'''exec' (?:"([^"]+)"|'([^']+)'|(\S+))/m.exec(text) ?? /^#!\s*([^\s\0]+)/.exec(text) ?? [];
  return { interpreter: named.find((path) => path && isAbsolute(path) && !path.includes('\0')) };
}

/** Files by which conda, a JDK, Go, Maven, .NET, Flutter, Dart, Zig and version managers are known. */
const TOOLCHAIN_MARKS = words(`
  conda-meta lib/jvm.cfg jre/lib/rt.jar pkg/include/textflag.h bin/m2.conf host/fxr bin/internal/engine.version bin/dartaotruntime
  lib/std/std.zig Library/Homebrew
`);
const PROJECT_MARKS = words(`
  .git .hg .svn package.json pyproject.toml setup.py Gemfile composer.json go.mod Cargo.toml pom.xml build.gradle
  build.gradle.kts mix.exs CMakeLists.txt Makefile
`);

const hasAny = (folder: string, names: string[]): boolean => names.some((name) => existsSync(join(folder, name)));

/** Whether the folder holds one toolchain, or a version manager, and nothing else. */
export function isToolchain(folder: string): boolean {
  const isVersionManager = hasAny(folder, ['shims']) && hasAny(folder, ['versions', 'installs']);
  return isVersionManager || hasAny(folder, TOOLCHAIN_MARKS);
}

export function isProject(folder: string): boolean {
  return hasAny(folder, PROJECT_MARKS);
}

const PREFIX_PARTS = /^(lib(32|64|exec)?|include|share|.*-(linux|apple|none)-.*)$/;
const INSTALLED_PACKAGES = /^(python\d.*|pypy.*|node_modules|rustlib|perl5|.*\.(so(\.\d+)*|dylib))$/;

/** What the programs in a prefix's `bin` need beside them, as under `/usr/local`. */
export function partsOfPrefix(prefix: string): string[] {
  return pathsIn(prefix).filter((path) => PREFIX_PARTS.test(basename(path)) || basename(path) === 'pyvenv.cfg');
}

/** The same for a prefix that is also a home or a project, whose `lib` and `share` may hold anything. */
export function packagesOfPrefix(prefix: string): string[] {
  const libraries = ['lib', 'lib64'].flatMap((name) => pathsIn(join(prefix, name)));
  return [join(prefix, 'pyvenv.cfg'), ...libraries.filter((path) => INSTALLED_PACKAGES.test(basename(path)))];
}

/** The prefix that a folder of programs belongs to, if it has the usual name. */
export function prefixOf(folder: string): string | undefined {
  return /^(s?bin|shims|condabin|libexec)$/.test(basename(folder)) ? dirname(folder) : undefined;
}
