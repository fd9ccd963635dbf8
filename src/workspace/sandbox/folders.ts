import { mkdirSync, mkdtempSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { runSystemProgram } from '../system-program.js';
import { contains, listEntries, toRealPath, toRealPaths, tryLstat } from './paths.js';
import type { ShellOptions } from './types.js';

/** The temporary folders of one shell. */
export interface Folders {
  /** The commands' `$TMPDIR`. */
  scratch: string;
  /** Holds what package managers install outside the checkout. */
  tools: string;
  /** The root of the file system that commands see. It holds their private home and `/tmp`. */
  view: string;
  /** For our own use, and hidden from commands. */
  private: string;
  remove(): Promise<void>;
}

export function makeFolders({ root, folder, environment }: ShellOptions): Folders {
  const temporary = toRealPaths([folder, environment.TMPDIR]).find((path) => !contains(toRealPath(root), path));
  // The names are short because a socket's whole path must fit in about a hundred bytes.
  const parent = toRealPath(mkdtempSync(join(temporary ?? '/tmp', folder ? 's' : 'fix-issue-')));
  const make = (name: string) => {
    mkdirSync(join(parent, name));
    return join(parent, name);
  };
  return {
    scratch: make('tmp'),
    tools: make('tools'),
    view: make('view'),
    private: make('own'),
    // A folder that cannot be removed should not fail the work.
    remove: () => removeFolder(parent).catch(() => undefined),
  };
}

/** Removes one subfolder at a time. `rm` alone starts on every file at once, which takes 250 MB for 100,000 files. */
async function removeFromBottom(path: string): Promise<void> {
  if (tryLstat(path)?.isDirectory()) {
    for (const entry of listEntries(path)) if (entry.isDirectory()) await removeFromBottom(join(path, entry.name));
  }
  await rm(path, { recursive: true, force: true, maxRetries: 3 });
}

/** Removes a folder, even if commands left read-only folders in it, as Go and many test suites do. */
export async function removeFolder(folder: string): Promise<void> {
  await removeFromBottom(folder).catch(async (error) => {
    // chmod would follow a symlink that is given as its argument.
    if (!tryLstat(folder)?.isDirectory()) throw error;
    await runSystemProgram('chmod', ['-R', 'u+rwX', folder]);
    await removeFromBottom(folder);
  });
}

/** Replaces a folder with an empty one. */
export async function emptyFolder(folder: string): Promise<void> {
  await removeFolder(folder);
  mkdirSync(folder);
}
