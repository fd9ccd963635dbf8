import { mkdirSync, mkdtempSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { runSystemProgram } from '../system-program.js';
import type { ShellOptions } from './contract.js';
import { contains, realLocation, realLocations, statOf } from './paths.js';

/** The folders that last as long as one shell. */
export interface Folders {
  scratch: string;
  /** What package managers install outside the checkout. */
  tools: string;
  /** The root of the file system that commands see. It holds their private home and `/tmp`. */
  view: string;
  /** The harness's own, hidden from commands. */
  private: string;
  remove(): Promise<void>;
}

export function makeFolders({ root, folder, environment }: ShellOptions): Folders {
  const temporary = realLocations([folder, environment.TMPDIR]).find((path) => !contains(realLocation(root), path));
  // The names are short because a socket's whole path must fit in about a hundred bytes.
  const parent = realLocation(mkdtempSync(join(temporary ?? '/tmp', folder ? 's' : 'fix-issue-')));
  const make = (name: string) => {
    mkdirSync(join(parent, name));
    return join(parent, name);
  };
  return {
    scratch: make('tmp'),
    tools: make('tools'),
    view: make('view'),
    private: make('own'),
    // What will not go is no reason to fail the work.
    remove: () => removeFolder(parent).catch(() => undefined),
  };
}

/** Removes a folder, also when commands left read-only folders in it, as Go and many test suites do. */
export async function removeFolder(folder: string): Promise<void> {
  const remove = () => rm(folder, { recursive: true, force: true, maxRetries: 3 });
  await remove().catch(async (error) => {
    // chmod would follow a symlink that is named to it.
    if (!statOf(folder)?.isDirectory()) throw error;
    await runSystemProgram('chmod', ['-R', 'u+rwX', folder]);
    await remove();
  });
}

/** Replaces a folder with an empty one. */
export async function emptyFolder(folder: string): Promise<void> {
  await removeFolder(folder);
  mkdirSync(folder);
}
