// Undoes what commands do to a tree's preexisting untracked files, so that one run cannot affect the next.

import { access, constants, lstat, readdir, realpath, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { IgnoredFilesBackup } from './ignored-backup.js';
import type { Tree } from './tree.js';

/** The limits up to which an entry is backed up. */
const BACKUP_LIMIT = { files: 1000, bytes: 50_000_000 };

/**
 * Calls `visit` for each entry of a folder, and enters the subfolders for which it returns true. Never follows
 * symlinks.
 */
async function walk(folder: string, visit: (path: string) => Promise<boolean> | boolean): Promise<void> {
  for (const entry of await readdir(folder, { withFileTypes: true }).catch(() => [])) {
    const path = join(folder, entry.name);
    if ((await visit(path)) && entry.isDirectory()) await walk(path, visit);
  }
}

async function listPreexistingFolders({ root, preexisting }: Tree): Promise<string[]> {
  const folders: string[] = [];
  for (const entry of preexisting.filter((path) => path.endsWith('/'))) {
    const names = entry.split('/').filter(Boolean);
    // A command may have replaced the folder, or one above it, with a symlink.
    const stats = await Promise.all(
      names.map((_, index) => lstat(join(root, ...names.slice(0, index + 1))).catch(() => undefined)),
    );
    if (stats.every((stat) => stat?.isDirectory())) folders.push(join(root, ...names));
  }
  return folders;
}

/** Throws for an unreadable file, and returns Infinity for a socket, since neither can be copied. */
async function readSize(path: string): Promise<number> {
  const stats = await lstat(path);
  if (!stats.isSymbolicLink()) await access(path, constants.R_OK);
  return stats.isSocket() ? Infinity : stats.size;
}

/** The preexisting files and folders that are quick to copy, such as a database or a cache, but not `node_modules`. */
async function listSmallEntries(tree: Tree): Promise<string[]> {
  const small: string[] = [];
  const folders = await listPreexistingFolders(tree);
  for (const entry of tree.preexisting) {
    const path = join(tree.root, entry).replace(/\/$/, '');
    // The setup may have removed it, or replaced a folder above it with a symlink that leads out of the tree.
    if ((await realpath(dirname(path)).catch(() => '')) !== dirname(path)) continue;
    let [files, bytes] = [0, 0];
    const add = async (file: string): Promise<boolean> => {
      if (++files <= BACKUP_LIMIT.files) bytes += await readSize(file).catch(() => Infinity);
      return files <= BACKUP_LIMIT.files && bytes <= BACKUP_LIMIT.bytes;
    };
    if ((await add(path)) && folders.includes(path)) await walk(path, add);
    if (files <= BACKUP_LIMIT.files && bytes <= BACKUP_LIMIT.bytes) small.push(entry);
  }
  return small;
}

/**
 * Runs `work`, then undoes its changes to the untracked files that the tree was opened with. Small entries are restored
 * from a backup in `folder`. In large folders, only the added files are removed.
 */
export async function withoutLeftovers<T>(tree: Tree, folder: string, work: () => Promise<T>): Promise<T> {
  const backup = await IgnoredFilesBackup.create({ ...tree, preexisting: await listSmallEntries(tree) }, folder);
  const before = new Set<string>();
  for (const preexistingFolder of await listPreexistingFolders(tree))
    await walk(preexistingFolder, (path) => Boolean(before.add(path)));
  const result = await work();
  for (const preexistingFolder of await listPreexistingFolders(tree)) {
    await walk(preexistingFolder, async (path) => {
      if (!before.has(path)) await rm(path, { recursive: true, force: true });
      return before.has(path);
    });
  }
  await backup.close();
  return result;
}
