/** git treats UTF-16 files as binary and does not search them, so `grep` also searches UTF-8 copies of them. */

import { lstat, mkdir, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { textFileOf } from '../../text/encoding.js';
import type { Tree } from '../../workspace/tree/tree.js';
import { confinePath } from './confine.js';

const MAX_FILES = 2_000;
const MAX_FILE_BYTES = 4 * 1024 * 1024;
const BYTE_ORDER_MARK = String.raw`^(\xff\xfe|\xfe\xff)`;

/** Lists the tracked files that may be UTF-16. It reads the whole tree, so cache the result. */
export async function findUtf16Candidates({ git }: Tree): Promise<string[]> {
  const found = await git.tryRun(['grep', '-l', '-z', '--text', '--no-textconv', '-P', '-e', BYTE_ORDER_MARK]);
  return (found ?? '').split('\0').filter(Boolean).slice(0, MAX_FILES);
}

/** Runs `search` in a temporary folder that has a UTF-8 copy of each UTF-16 file, under the same path. */
export async function searchUtf16Copies(
  tree: Tree,
  paths: string[],
  search: (folder: string) => Promise<unknown>,
): Promise<void> {
  if (paths.length === 0) return;
  const folder = await mkdtemp(join(tmpdir(), 'fix-issue-grep-'));
  try {
    for (const path of paths) {
      const real = await confinePath(path, [tree.root]).catch(() => undefined);
      const stats = real ? await lstat(real).catch(() => undefined) : undefined;
      if (!real || !stats?.isFile() || stats.size > MAX_FILE_BYTES) continue;
      const file = textFileOf(await readFile(real));
      if (!file?.encoding.startsWith('utf-16')) continue;
      await mkdir(dirname(join(folder, path)), { recursive: true });
      await writeFile(join(folder, path), file.text);
    }
    await search(folder);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
