import { mkdirSync, readdirSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { removeFolder } from '../sandbox/folders.js';
import { runSystemProgram } from '../system-program.js';
import { computeFingerprint } from '../tree/ignored-files.js';

/** Few enough for one command line. */
const ENTRIES_PER_CALL = 200;

/** A folder's entries, without a repository at its top. */
export const listContents = (folder: string): string[] => readdirSync(folder).filter((name) => name !== '.git');

/**
 * A copy of a folder's contents. It is only ever restored to the same place, because virtual environments and build
 * folders hold absolute paths.
 */
export class FolderCopy {
  readonly #fingerprints = new Map<string, string>();

  private constructor(
    private readonly original: string,
    private readonly copy: string,
  ) {}

  static async create(original: string, copy: string): Promise<FolderCopy> {
    const created = new FolderCopy(original, copy);
    mkdirSync(copy);
    await created.#copy(listContents(original), original, copy);
    return created;
  }

  /** Makes the folder as it was. An entry in which nothing has changed, as is usual for dependencies, stays in place. */
  async restore(): Promise<void> {
    const { original, copy } = this;
    if (realpathSync(original) !== original) throw new Error(`${original} is no longer a folder.`);
    for (const name of listContents(original)) {
      if (!this.#fingerprints.has(name)) await removeFolder(join(original, name));
    }
    const changed = [...this.#fingerprints].filter(([name, old]) => computeFingerprint(join(original, name)) !== old);
    await this.#copy(
      changed.map(([name]) => name),
      copy,
      original,
    );
  }

  async #copy(names: string[], from: string, to: string): Promise<void> {
    for (const name of names) await removeFolder(join(to, name));
    for (let start = 0; start < names.length; start += ENTRIES_PER_CALL) {
      const sources = names.slice(start, start + ENTRIES_PER_CALL).map((name) => join(from, name));
      await runSystemProgram('cp', ['-RPp', ...sources, to]);
    }
    for (const name of names) this.#fingerprints.set(name, computeFingerprint(join(this.original, name)));
  }
}
