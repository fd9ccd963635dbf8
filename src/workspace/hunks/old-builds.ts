// Keeps a checkout's old build output from standing in for a hunk that has been taken out.

import { lstatSync } from 'node:fs';
import { mkdtemp, realpath, rm } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { removeFolder } from '../sandbox/folders.js';
import { copyEntry } from '../tree/ignored-files.js';
import type { Tree } from '../tree/tree.js';

const BUILD_OUTPUT = /\.(?:[cm]?js|pyc|py|class|o|obj|beam)$/;
const DEPENDENCIES = /(?:^|\/)(?:node_modules|site-packages|vendor|\.?venv|\.yarn|\.pnpm-store)\//;

/** `Parser$1.class`, `parser.c.o` and `parser.cpython-312.pyc` are all named for their source. */
const stemOf = (path: string): string => posix.basename(path).replace(/(?<=.)[.$].*/, '');

/** The files that the tree was opened with, and that look as if they were built from one of the sources. */
function listBuiltFrom({ git, preexisting }: Tree, sources: string[]): Promise<string[]> {
  const entries = preexisting.filter((entry) => !DEPENDENCIES.test(entry));
  const stems = new Set(sources.map(stemOf));
  if (entries.length === 0) return Promise.resolve([]);
  return git.listWhere(
    ['ls-files', '-z', '--others', '--', ...entries],
    (path) => BUILD_OUTPUT.test(path) && stems.has(stemOf(path)) && !DEPENDENCIES.test(path),
  );
}

/**
 * Runs `work`, which calls `remove` before each build, and then puts the files back. A test command must then build
 * them again or fail, whatever their modification times say.
 */
export async function withoutOldBuilds<T>(
  tree: Tree,
  { sources, folder }: { sources: string[]; folder: string },
  work: (remove: () => Promise<void>) => Promise<T>,
): Promise<T> {
  const backup = await realpath(await mkdtemp(join(folder, 'builds-')));
  const original = (await listBuiltFrom(tree, sources)).filter((path) => lstatSync(join(tree.root, path)).isFile());
  for (const path of original) await copyEntry(path, tree.root, backup);
  const remove = async (): Promise<void> => {
    for (const path of await listBuiltFrom(tree, sources)) await rm(join(tree.root, path), { force: true });
  };
  try {
    return await work(remove);
  } finally {
    await remove();
    for (const path of original) await copyEntry(path, backup, tree.root);
    await removeFolder(backup);
  }
}
