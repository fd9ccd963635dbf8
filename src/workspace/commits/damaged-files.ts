import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type Damage, findDamage } from '../../text/damage.js';
import { patchesOf } from '../../text/diff-parts.js';
import { hasLocalPaths, revealsLocalPath } from '../../text/local-paths.js';
import type { Tree } from '../tree/tree.js';

/** Matches an entry of `git diff-index --raw -z` for a regular file that was added, modified or moved. */
const STAGED_FILE = /:\d+ 100\d+ \w+ \w+ (?:[AM]\0([^\0]+)|R\d+\0([^\0]+)\0([^\0]+))\0/g;

export interface DamagedFile extends Damage {
  path: string;
}

/**
 * Finds staged files that look damaged compared with HEAD. `otherCommits` are more versions to compare with, such as
 * the commit being merged. A file that matches one of them is not damaged, and they are the reference for a file that
 * HEAD has deleted.
 */
export async function findDamagedFiles(tree: Tree, paths: string[], otherCommits: string[]): Promise<DamagedFile[]> {
  const { git, root } = tree;
  const wanted = new Set(paths);
  const staged = await git.run(['diff-index', '--cached', '--raw', '-z', '--find-renames', 'HEAD']);

  async function findDamageIn(path: string, oldPath: string): Promise<Damage | undefined> {
    let after: Buffer | undefined;
    let found: Damage | undefined;
    for (const commit of ['HEAD', ...otherCommits]) {
      const before = await git.readBytes(commit, oldPath);
      if (!before) continue;
      after ??= await git.readBytes(':0', path);
      const damage = after && findDamage(before, after);
      if (!damage) return undefined;
      // If the file on disk kept its line endings, git converted them, as the repository's attributes ask.
      if (damage.kind === 'line-endings' && !findDamage(before, await readFile(join(root, path)))) return undefined;
      found ??= damage;
    }
    return found;
  }

  const damaged: DamagedFile[] = [];
  for (const [, inPlace = '', movedFrom = inPlace, path = inPlace] of staged.matchAll(STAGED_FILE)) {
    const damage = wanted.has(path) ? await findDamageIn(path, movedFrom) : undefined;
    if (damage) damaged.push({ path, ...damage });
  }
  return damaged;
}

/** Finds staged files that gain a line with a path on the user's machine, as a snapshot or a lock file may. */
export async function findAddedLocalPaths({ git }: Tree, paths: string[]): Promise<string[]> {
  if (!hasLocalPaths()) return [];
  const flags = ['--cached', '--patch', '--unified=0', '--no-ext-diff', '--no-textconv', '--find-renames'];
  const holdsPath = (patch: string, sign: string): boolean =>
    patch
      .slice(patch.indexOf('\n@@ '))
      .split('\n')
      .some((line) => line.startsWith(sign) && revealsLocalPath(line));
  return patchesOf(await git.run(['diff-index', ...flags, 'HEAD']))
    .filter(({ path, text }) => paths.includes(path) && holdsPath(text, '+') && !holdsPath(text, '-'))
    .map(({ path }) => path);
}
