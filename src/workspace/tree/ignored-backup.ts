import { mkdtemp, realpath } from 'node:fs/promises';
import { join } from 'node:path';
import { removeFolder } from '../sandbox/folders.js';
import { computeFingerprint, copyEntry } from './ignored-files.js';
import type { Tree } from './tree.js';

/**
 * A backup of the untracked files that a job's checkout came with, used to undo what commands do to them. The tree's
 * other files and the commands' `.git` need no backup, since they are thrown away.
 */
export class IgnoredFilesBackup {
  private constructor(
    private readonly tree: Tree,
    private readonly backup: string,
    private readonly fingerprints: Map<string, string>,
  ) {}

  static async create(tree: Tree, folder: string): Promise<IgnoredFilesBackup> {
    const backup = await realpath(await mkdtemp(join(folder, 'ignored-')));
    const fingerprints = new Map<string, string>();
    for (const entry of tree.preexisting) {
      if (await copyEntry(entry, tree.root, backup))
        fingerprints.set(entry, computeFingerprint(join(tree.root, entry)));
    }
    return new IgnoredFilesBackup(tree, backup, fingerprints);
  }

  /** Restores the entries that changed, and returns a description of each. */
  async restore(): Promise<string[]> {
    const { root } = this.tree;
    const undone: string[] = [];
    for (const [entry, fingerprint] of this.fingerprints) {
      if (computeFingerprint(join(root, entry)) === fingerprint) continue;
      const restored = await copyEntry(entry, this.backup, root);
      this.fingerprints.set(entry, computeFingerprint(join(root, entry)));
      undone.push(`the ignored ${entry} ${restored ? 'was put back' : 'could not be put back'}`);
    }
    return undone;
  }

  /** Restores one last time, and deletes the backup. */
  async close(): Promise<void> {
    await this.restore();
    await removeFolder(this.backup);
  }
}
