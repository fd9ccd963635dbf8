// Copies a checkout's ignored files, such as installed dependencies and build output, into another tree.

import { createHash } from 'node:crypto';
import { existsSync, lstatSync, readdirSync, type Stats } from 'node:fs';
import { mkdir, readFile, readlink, realpath, rm, symlink, utimes, writeFile } from 'node:fs/promises';
import { basename, delimiter, dirname, isAbsolute, join, relative, sep } from 'node:path';
import { Stop } from '../../core/stop.js';
import type { Git } from '../git/git.js';
import { listSubmodules } from '../git/submodules.js';
import { removeFolder } from '../sandbox/folders.js';
import { contains, toRealPath } from '../sandbox/paths.js';
import { runSystemProgram } from '../system-program.js';
import { removeSecrets } from './ignored-secrets.js';

/**
 * Files of a virtual environment that hold the project's absolute path. Unchanged, they would import the original code.
 */
const VIRTUAL_ENV_FILE = /\.(?:pth|egg-link)$|\/__editable__[^/]*\.py$|\/\.?bin\/[^/]+$/;
/** Files in CMake's build folder, which hold absolute paths too. */
const GENERATED_BY_CMAKE = /\/(?:CMakeCache\.txt|Makefile2?|link\.txt|[^/]+\.(?:cmake|make|ninja|o\.d|tcl))$/;
const DEPENDENCIES_AT_ROOT = ['node_modules', '.venv', 'venv', 'vendor'];
const MAX_SCRIPT_BYTES = 100_000;
const MAX_BUILD_FILE_BYTES = 50_000_000;

/** Yields a path and everything under it. Never follows symlinks. */
export function* walk(path: string): Generator<[string, Stats]> {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (!stats) return;
  yield [path, stats];
  if (stats.isDirectory()) for (const name of readdirSync(path).sort()) yield* walk(join(path, name));
}

/** A hash that changes when anything under the path is written, added or removed. */
export function computeFingerprint(path: string): string {
  const hash = createHash('sha256');
  for (const [file, stats] of walk(path)) {
    hash.update(`${file}\0${stats.mode}\0${stats.isDirectory() ? '' : `${stats.size} ${stats.ctimeMs}`}\0`);
  }
  return hash.digest('hex');
}

/**
 * Replaces one entry under `to` with a copy that keeps symlinks and times. Returns false if a symlink in its path leads
 * out of `to`.
 */
export async function copyEntry(entry: string, from: string, to: string, source = join(from, entry)): Promise<boolean> {
  const target = join(to, entry).replace(/\/$/, '');
  let existingParent = dirname(target);
  while (!lstatSync(existingParent, { throwIfNoEntry: false })) existingParent = dirname(existingParent);
  if ((await realpath(existingParent).catch(() => '')) !== existingParent || !lstatSync(existingParent).isDirectory())
    return false;
  await mkdir(dirname(target), { recursive: true });
  await removeFolder(target);
  await runSystemProgram('cp', ['-RPp', source.replace(/\/$/, ''), target]).catch((error: Error) => {
    const cause = `${entry} could not be copied: ${error.message.slice(0, 300)}`;
    throw new Stop('usage', cause, 'Make it readable, or free some space in the temporary folder.');
  });
  return true;
}

function mayHoldAbsolutePath(path: string, { size }: Stats): boolean {
  return (
    (size < MAX_SCRIPT_BYTES && VIRTUAL_ENV_FILE.test(path)) ||
    (size < MAX_BUILD_FILE_BYTES && GENERATED_BY_CMAKE.test(path))
  );
}

/** Changes symlinks and absolute paths under `entry` to point at the copy instead of the original checkout. */
async function rewritePaths(entry: string, from: string, to: string): Promise<void> {
  for (const [path, stats] of walk(entry)) {
    if (stats.isSymbolicLink()) {
      const target = await readlink(path);
      if (target !== from && !target.startsWith(from + sep)) continue;
      await rm(path);
      await symlink(to + target.slice(from.length), path);
    } else if (stats.isFile() && mayHoldAbsolutePath(path, stats)) {
      const text = await readFile(path, 'utf8');
      if (!text.includes(from) || text.includes('\0')) continue;
      await writeFile(
        path,
        text.replaceAll(from, () => to),
      );
      // Keep the file's times, which builds use to decide what is out of date.
      await utimes(path, stats.atime, stats.mtime);
    }
  }
}

/**
 * The target of a `node_modules` symlink that leaves the checkout, as a worktree's often does. That link would not work
 * in a copy.
 */
function linkedModulesTarget(entry: string, from: string): string | undefined {
  const real = toRealPath(join(from, entry));
  const isModules = [entry, real].every((path) => basename(path) === 'node_modules');
  return isModules && !contains(from, real) ? real : undefined;
}

/**
 * Copies a checkout's ignored files and submodules, without their secrets. They are copied rather than linked so that
 * tests can write to them, and so that symlinks into the project lead to the copy's code.
 */
export async function copyInstalled(source: Git, to: string, home: string): Promise<void> {
  const from = await realpath(source.folder);
  // If the home folder is the repository, its ignored files are everything else that the user has.
  const isHome = contains(from, toRealPath(home));
  const ignored = await source.list(['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory']);
  const submodules = (await listSubmodules(source)).filter((path) => existsSync(join(from, path, '.git')));
  const wanted = ignored
    .map((entry) => entry.replace(/\/$/, ''))
    .filter((entry) => !isHome || DEPENDENCIES_AT_ROOT.includes(entry))
    .filter((entry) => !existsSync(join(from, entry, '.git')) && !to.startsWith(join(from, entry, sep)));
  const copied: string[] = [];
  for (const entry of [...wanted, ...submodules]) {
    // git lists a folder that holds only ignored files, and then lists those files too.
    if (entry.startsWith(`${copied.at(-1)}/`)) continue;
    if (!(await copyEntry(entry, from, to, linkedModulesTarget(entry, from)))) continue;
    if (submodules.includes(entry)) await rm(join(to, entry, '.git'), { recursive: true, force: true });
    copied.push(entry);
  }
  await removeSecrets(to, copied, [source, ...submodules.map((path) => source.inFolder(join(from, path)))]);
  for (const entry of copied) await rewritePaths(join(to, entry), from, to);
}

/** Search paths and `VIRTUAL_ENV`, with entries inside the checkout changed to point at its copy. */
export function variablesForCopy(environment: NodeJS.ProcessEnv, from: string, to: string): NodeJS.ProcessEnv {
  const move = (path: string): string =>
    isAbsolute(path) && contains(from, toRealPath(path)) && existsSync(join(to, relative(from, toRealPath(path))))
      ? join(to, relative(from, toRealPath(path)))
      : path;
  const names = ['PATH', 'VIRTUAL_ENV', 'PYTHONPATH', 'NODE_PATH'].filter((name) => environment[name]);
  return Object.fromEntries(names.map((name) => [name, environment[name]?.split(delimiter).map(move).join(delimiter)]));
}
