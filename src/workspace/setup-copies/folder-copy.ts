import { mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { removeFolder } from '../sandbox/folders.js';
import { computeFingerprint, copyEntry } from '../tree/ignored-files.js';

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
    for (const name of listContents(original)) await created.#copy(name, original, copy);
    return created;
  }

  /** Makes the folder as it was. An entry in which nothing has changed, as is usual for dependencies, stays in place. */
  async restore(): Promise<void> {
    const { original, copy } = this;
    for (const name of listContents(original)) {
      if (!this.#fingerprints.has(name)) await removeFolder(join(original, name));
    }
    for (const [name, fingerprint] of this.#fingerprints) {
      if (computeFingerprint(join(original, name)) !== fingerprint) await this.#copy(name, copy, original);
    }
  }

  async #copy(name: string, from: string, to: string): Promise<void> {
    if (!(await copyEntry(name, from, to))) throw new Error(`${to} is no longer a folder.`);
    this.#fingerprints.set(name, computeFingerprint(join(this.original, name)));
  }
}
