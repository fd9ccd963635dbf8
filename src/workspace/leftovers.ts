import { access, constants, lstat, readdir, realpath, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { Tidiness } from './ignored-backup.js';
import type { Tree } from './tree.js';

const SMALL = { files: 1000, bytes: 50_000_000 };

/** Calls `visit` for all below a path, and enters the folders for which it says so. Links are never followed. */
async function walk(folder: string, visit: (path: string) => Promise<boolean> | boolean): Promise<void> {
  for (const entry of await readdir(folder, { withFileTypes: true }).catch(() => [])) {
    const path = join(folder, entry.name);
    if ((await visit(path)) && entry.isDirectory()) await walk(path, visit);
  }
}

async function sparedFolders({ root, spared }: Tree): Promise<string[]> {
  const folders: string[] = [];
  for (const entry of spared.filter((path) => path.endsWith('/'))) {
    const names = entry.split('/').filter(Boolean);
    // A command may have put a link in the place of the folder, or of one above it.
    const stats = await Promise.all(
      names.map((_, index) => lstat(join(root, ...names.slice(0, index + 1))).catch(() => undefined)),
    );
    if (stats.every((stat) => stat?.isDirectory())) folders.push(join(root, ...names));
  }
  return folders;
}

/** Throws for what cannot be copied. */
async function sizeOf(path: string): Promise<number> {
  const stats = await lstat(path);
  if (!stats.isSymbolicLink()) await access(path, constants.R_OK);
  return stats.isSocket() ? Infinity : stats.size;
}

/** The spared files and folders that are quick to copy, such as a database or a cache, and unlike `node_modules`. */
async function smallEntries(tree: Tree): Promise<string[]> {
  const small: string[] = [];
  const folders = await sparedFolders(tree);
  for (const entry of tree.spared) {
    const path = join(tree.root, entry).replace(/\/$/, '');
    // The set-up may have removed it, or put a link above it that leads out of the tree.
    if ((await realpath(dirname(path)).catch(() => '')) !== dirname(path)) continue;
    let [files, bytes] = [0, 0];
    const add = async (file: string): Promise<boolean> => {
      if (++files <= SMALL.files) bytes += await sizeOf(file).catch(() => Infinity);
      return files <= SMALL.files && bytes <= SMALL.bytes;
    };
    if ((await add(path)) && folders.includes(path)) await walk(path, add);
    if (files <= SMALL.files && bytes <= SMALL.bytes) small.push(entry);
  }
  return small;
}

/**
 * Runs some work, and then undoes what it did to the untracked files that the tree was opened with. Small entries are put
 * back from a copy, which is kept in `folder`. Large folders only lose what was added to them.
 */
export async function undoingLeftovers<T>(tree: Tree, folder: string, work: () => Promise<T>): Promise<T> {
  const tidiness = await Tidiness.of({ ...tree, spared: await smallEntries(tree) }, folder);
  const before = new Set<string>();
  for (const spared of await sparedFolders(tree)) await walk(spared, (path) => Boolean(before.add(path)));
  const result = await work();
  for (const spared of await sparedFolders(tree)) {
    await walk(spared, async (path) => {
      if (!before.has(path)) await rm(path, { recursive: true, force: true });
      return before.has(path);
    });
  }
  await tidiness.close();
  return result;
}
