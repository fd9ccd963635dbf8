import { createHash } from 'node:crypto';
import { existsSync, lstatSync, readdirSync, type Stats } from 'node:fs';
import { mkdir, readFile, readlink, realpath, rm, symlink, utimes, writeFile } from 'node:fs/promises';
import { basename, delimiter, dirname, isAbsolute, join, relative, sep } from 'node:path';
import { Stop } from '../core/stop.js';
import type { Git } from './git.js';
import { removeSecrets } from './ignored-secrets.js';
import { removeFolder } from './sandbox/folders.js';
import { contains, realLocation } from './sandbox/paths.js';
import { submodulesOf } from './submodules.js';
import { runSystemProgram } from './system-program.js';

/** What a checkout holds beside its commit: installed dependencies and build output. */

/** A virtual environment names its project by absolute path, and would go on importing the original. */
const NAMES_ITS_PLACE = /\.(?:pth|egg-link)$|\/__editable__[^/]*\.py$|\/\.?bin\/[^/]+$/;
/** So does the build folder that CMake generates. */
const GENERATED_BY_CMAKE = /\/(?:CMakeCache\.txt|Makefile2?|link\.txt|[^/]+\.(?:cmake|make|ninja|o\.d|tcl))$/;
const DEPENDENCIES_AT_ROOT = ['node_modules', '.venv', 'venv', 'vendor'];
const LARGEST_SCRIPT = 100_000;
const LARGEST_BUILD_FILE = 50_000_000;

function* walk(path: string): Generator<[string, Stats]> {
  const found = lstatSync(path, { throwIfNoEntry: false });
  if (!found) return;
  yield [path, found];
  if (found.isDirectory()) for (const name of readdirSync(path).sort()) yield* walk(join(path, name));
}

/** Changes when anything under the path is written, added or removed. */
export function fingerprintOf(path: string): string {
  const hash = createHash('sha256');
  for (const [file, found] of walk(path)) {
    hash.update(`${file}\0${found.mode}\0${found.isDirectory() ? '' : `${found.size} ${found.ctimeMs}`}\0`);
  }
  return hash.digest('hex');
}

/** Replaces one entry under `to` with a copy, links and times kept. False if a link on the way leads out of `to`. */
export async function copyEntry(entry: string, from: string, to: string, source = join(from, entry)): Promise<boolean> {
  const target = join(to, entry).replace(/\/$/, '');
  let reached = dirname(target);
  while (!lstatSync(reached, { throwIfNoEntry: false })) reached = dirname(reached);
  if ((await realpath(reached).catch(() => '')) !== reached || !lstatSync(reached).isDirectory()) return false;
  await mkdir(dirname(target), { recursive: true });
  await removeFolder(target);
  await runSystemProgram('cp', ['-RPp', source.replace(/\/$/, ''), target]).catch((error: Error) => {
    const cause = `${entry} could not be copied: ${error.message.slice(0, 300)}`;
    throw new Stop('usage', cause, 'Make it readable, or free some space in the temporary folder.');
  });
  return true;
}

function namesItsPlace(path: string, { size }: Stats): boolean {
  return (
    (size < LARGEST_SCRIPT && NAMES_ITS_PLACE.test(path)) ||
    (size < LARGEST_BUILD_FILE && GENERATED_BY_CMAKE.test(path))
  );
}

async function repoint(entry: string, from: string, to: string): Promise<void> {
  for (const [path, found] of walk(entry)) {
    if (found.isSymbolicLink()) {
      const target = await readlink(path);
      if (target !== from && !target.startsWith(from + sep)) continue;
      await rm(path);
      await symlink(to + target.slice(from.length), path);
    } else if (found.isFile() && namesItsPlace(path, found)) {
      const text = await readFile(path, 'utf8');
      if (!text.includes(from) || text.includes('\0')) continue;
      await writeFile(
        path,
        text.replaceAll(from, () => to),
      );
      // A build goes by these times to tell what is out of date.
      await utimes(path, found.atime, found.mtime);
    }
  }
}

/** Where a linked `node_modules` leads, as a worktree's often does to the main checkout's. The link would not work in a copy. */
function sharedModules(entry: string, from: string): string | undefined {
  const real = realLocation(join(from, entry));
  const isModules = [entry, real].every((path) => basename(path) === 'node_modules');
  return isModules && !contains(from, real) ? real : undefined;
}

/**
 * Copies a checkout's ignored files and its submodules, without their secrets. Copies, so that a test can write to
 * them, and so that links into the project lead to the copy's code.
 */
export async function copyInstalled(source: Git, to: string, home: string): Promise<void> {
  const from = await realpath(source.folder);
  // A home that is a repository ignores all else that the user has.
  const isHome = contains(from, realLocation(home));
  const ignored = await source.list(['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory']);
  const submodules = (await submodulesOf(source)).filter((path) => existsSync(join(from, path, '.git')));
  const wanted = ignored
    .map((entry) => entry.replace(/\/$/, ''))
    .filter((entry) => !isHome || DEPENDENCIES_AT_ROOT.includes(entry))
    .filter((entry) => !existsSync(join(from, entry, '.git')) && !to.startsWith(join(from, entry, sep)));
  const copied: string[] = [];
  for (const entry of [...wanted, ...submodules]) {
    // git lists a folder that holds only ignored files, and then those files too.
    if (entry.startsWith(`${copied.at(-1)}/`)) continue;
    if (!(await copyEntry(entry, from, to, sharedModules(entry, from)))) continue;
    if (submodules.includes(entry)) await rm(join(to, entry, '.git'), { recursive: true, force: true });
    copied.push(entry);
  }
  await removeSecrets(to, copied, [source, ...submodules.map((path) => source.at(join(from, path)))]);
  for (const entry of copied) await repoint(join(to, entry), from, to);
}

/** Points an active virtual environment, and other programs that are installed in a checkout, at its copy. */
export function movedToCopy(environment: NodeJS.ProcessEnv, from: string, to: string): NodeJS.ProcessEnv {
  const move = (path: string): string =>
    isAbsolute(path) && contains(from, realLocation(path)) && existsSync(join(to, relative(from, realLocation(path))))
      ? join(to, relative(from, realLocation(path)))
      : path;
  const names = ['PATH', 'VIRTUAL_ENV', 'PYTHONPATH', 'NODE_PATH'].filter((name) => environment[name]);
  return Object.fromEntries(names.map((name) => [name, environment[name]?.split(delimiter).map(move).join(delimiter)]));
}
