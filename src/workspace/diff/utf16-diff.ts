import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Patch } from '../../text/diff-parts.js';
import { ENCODING_NAMES, type TextFile, textFileOf } from '../../text/encoding.js';
import type { Git } from '../git/git.js';

const isUtf16 = (file: TextFile | undefined): boolean => file?.encoding === 'utf-16le' || file?.encoding === 'utf-16be';

/**
 * Turns a binary patch into a text diff if the file is UTF-16 before or after the change, and otherwise returns
 * undefined. The result is UTF-8 with one character per byte. `scratch` is a folder for two temporary files.
 */
export async function diffUtf16File(
  git: Git,
  { path, oldPath = path, text }: Patch,
  { base, head, scratch }: { base: string; head: string; scratch: string },
): Promise<string | undefined> {
  const sides = [await git.readBytes(base, oldPath), await git.readBytes(head, path)];
  const files = sides.map((bytes) => bytes && textFileOf(bytes));
  if (!files.some(isUtf16)) return undefined;

  const copies = ['before', 'after'].map((name) => join(scratch, name));
  for (const [side, copy] of copies.entries()) {
    const file = files[side];
    await writeFile(copy, file && isUtf16(file) ? file.text : (sides[side] ?? ''));
  }
  const flags = ['--no-index', '--text', '--no-ext-diff', '--no-textconv', '--no-color', '--unified=3'];
  const settings = ['core.autocrlf=false', 'diff.suppressBlankEmpty=false'].flatMap((setting) => ['-c', setting]);
  const { exitCode, stdout } = await git.exec([...settings, 'diff', ...flags, ...copies], { encoding: 'latin1' });
  if (exitCode > 1) return undefined;

  const encodings = files.flatMap((file, side) =>
    sides[side] ? (file ? ENCODING_NAMES[file.encoding] : 'binary') : [],
  );
  const header = text.replace(
    /^Binary files ("?a\/.*|\/dev\/null) and ("?b\/.*|\/dev\/null) differ\n?/m,
    (_line, from: string, to: string) => `encoding ${[...new Set(encodings)].join(', now ')}\n--- ${from}\n+++ ${to}\n`,
  );
  const hunks = stdout.slice(stdout.indexOf('\n@@ ') + 1);
  return Buffer.from(header).toString('latin1') + hunks;
}
