import { constants } from 'node:fs';
import { lstat, open, readdir, realpath } from 'node:fs/promises';
import { join, relative, resolve } from 'node:path';
import picomatch from 'picomatch';
import { decodeText } from '../../text/decode.js';
import { contains } from '../sandbox/paths.js';
import type { Tree } from '../tree/tree.js';

const MAX_FILE_BYTES = 64 * 2 ** 20;
const MAX_RUN_BYTES = 512 * 2 ** 20;
const NEVER_SEARCHED = ['.git', 'node_modules'];

/** Reads the files of one run safely. Untrusted code wrote them, so any of them may be a symlink, a pipe or huge. */
export class ReportFiles {
  #bytesLeft = MAX_RUN_BYTES;

  constructor(
    private readonly tree: Pick<Tree, 'root' | 'git'>,
    private readonly scratch: string,
  ) {}

  /**
   * Reads a regular file in the tree or the scratch folder. Returns undefined for any other file, or one that is too
   * large.
   */
  async read(path: string): Promise<string | undefined> {
    const real = await this.#resolveInside(path);
    const flags = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;
    const file = real && (await open(real, flags).catch(() => undefined));
    if (!file) return undefined;
    try {
      const stats = await file.stat();
      if (!stats.isFile() || stats.size > Math.min(MAX_FILE_BYTES, this.#bytesLeft)) return undefined;
      this.#bytesLeft -= stats.size;
      const { buffer, bytesRead } = await file.read(Buffer.alloc(stats.size), 0, stats.size, 0);
      return decodeText(buffer.subarray(0, bytesRead));
    } finally {
      await file.close();
    }
  }

  /** The joined text of a folder's files whose names match, for finding a setting. */
  async readJoined(folder: string, name: RegExp): Promise<string> {
    return (await this.readAll(folder, name)).join('\n');
  }

  /** The joined text of the files that match a glob, at any depth. */
  async readMatching(folder: string, pattern: string): Promise<string> {
    const texts: string[] = [];
    for (const path of (await this.#find(folder, pattern)).keys()) texts.push((await this.read(path)) ?? '');
    return texts.join('\n');
  }

  /** The texts of a folder's files whose names match, oldest first. A file that cannot be read gives an empty text. */
  async readAll(folder: string, name: RegExp): Promise<string[]> {
    const found: { text: string; time: number }[] = [];
    for (const entry of await readdir(folder).catch(() => [])) {
      const stats = name.test(entry) && (await lstat(join(folder, entry)).catch(() => undefined));
      if (stats) found.push({ text: (await this.read(join(folder, entry))) ?? '', time: stats.mtimeMs });
    }
    return found.sort((a, b) => a.time - b.time).map(({ text }) => text);
  }

  /** Records the files that match now. The returned function lists those that were written since. */
  async watch(folder: string, pattern: string): Promise<() => Promise<string[]>> {
    const before = await this.#find(folder, pattern);
    return async () => {
      const after = await this.#find(folder, pattern);
      const written = [...after.keys()].filter((path) => before.get(path) !== after.get(path)).sort();
      if (written.length === 0) return [];
      // A committed report that the command only touched, or checked out again, is still an old report.
      const { git, root } = this.tree;
      const committed = new Set(await git.list(['ls-files', '-z']));
      if (written.some((path) => committed.has(relative(root, path)))) {
        for (const path of await git.list(['ls-files', '-z', '--modified'])) committed.delete(path);
      }
      return written.filter((path) => !committed.has(relative(root, path)));
    };
  }

  /** Maps each matching file to a stamp that changes when the file is written. */
  async #find(folder: string, pattern: string): Promise<Map<string, string>> {
    const { base, glob } = picomatch.scan(pattern, { unescape: true });
    const start = resolve(folder, base);
    const matches = picomatch(glob || '**', { dot: true });
    const found = new Map<string, string>();
    const visit = async (path: string, isFolder: boolean): Promise<void> => {
      if (isFolder) {
        for (const entry of await readdir(path, { withFileTypes: true }).catch(() => [])) {
          if (!NEVER_SEARCHED.includes(entry.name)) await visit(join(path, entry.name), entry.isDirectory());
        }
      } else if (path === start || matches(relative(start, path))) {
        const stats = await lstat(path, { bigint: true }).catch(() => undefined);
        if (stats?.isFile()) found.set(path, `${stats.ino} ${stats.mtimeNs} ${stats.size}`);
      }
    };
    if (await this.#resolveInside(start)) await visit(start, (await lstat(start)).isDirectory());
    return found;
  }

  async #resolveInside(path: string): Promise<string | undefined> {
    const real = await realpath(path).catch(() => undefined);
    return real && [this.tree.root, this.scratch].some((folder) => contains(folder, real)) ? real : undefined;
  }
}
