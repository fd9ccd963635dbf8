import { lstat, readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Tree } from './tree.js';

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

/** Runs some work, and then removes what it added to the untracked folders that the tree was opened with. */
export async function removingAdditions<T>(tree: Tree, work: () => Promise<T>): Promise<T> {
  const before = new Set<string>();
  for (const folder of await sparedFolders(tree)) await walk(folder, (path) => Boolean(before.add(path)));
  const result = await work();
  for (const folder of await sparedFolders(tree)) {
    await walk(folder, async (path) => {
      if (!before.has(path)) await rm(path, { recursive: true, force: true });
      return before.has(path);
    });
  }
  return result;
}
