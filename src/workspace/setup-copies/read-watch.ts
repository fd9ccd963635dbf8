// Finds out which of a commit's files a setup reads, from their access times. What it builds can depend only on those.

import { constants, copyFileSync, lutimesSync, mkdtempSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import type { Git } from '../git/git.js';
import { DIFF_TREE } from '../git/repository.js';
import { removeFolder } from '../sandbox/folders.js';
import { tryLstat } from '../sandbox/paths.js';
import type { Tree } from '../tree/tree.js';

/** The tracked files that a setup did not read, and the folders that it did not list. */
export type UnreadPaths = Set<string>;

/** Every git command reads these. */
const GIT_FILES = ['HEAD', 'config'];

/**
 * Whether reading a file, copying one and listing a folder all update access times here. A `noatime` mount does none of
 * that. On a file system that can clone files, such as Btrfs or APFS, a copy may leave no trace.
 */
async function recordsReads(root: string): Promise<boolean> {
  const folder = mkdtempSync(join(root, '.fix-issue-read-probe-'));
  try {
    const [read, copied] = [join(folder, 'read'), join(folder, 'copied')];
    for (const file of [read, copied]) writeFileSync(file, 'probe');
    for (const path of [read, copied, folder]) lutimesSync(path, 0, new Date());
    readFileSync(read);
    copyFileSync(copied, join(folder, 'copy'), constants.COPYFILE_FICLONE);
    readdirSync(folder);
    return [read, copied, folder].every((path) => (tryLstat(path)?.atimeMs ?? 0) > 0);
  } finally {
    await removeFolder(folder);
  }
}

/**
 * Starts watching a tree that has just been checked out. Call the result when the setup has ended, before anything else
 * looks at the tree. It gives nothing if reads cannot be seen, or if the setup ran git, which has its own copy of the files.
 */
export async function watchReads(tree: Tree, gitFolder: string): Promise<() => UnreadPaths | undefined> {
  const { root, git } = tree;
  // A build that was there before may be judged up to date without a file being read.
  if (tree.preexisting.length > 0 || !(await recordsReads(root).catch(() => false))) return () => undefined;
  const files = await git.list(['ls-files', '-z']);
  const folders = new Set(files.map((path) => posix.dirname(path)));
  const now = new Date();
  const clearedAt = new Map<string, number | undefined>();
  for (const path of [...files, ...folders]) {
    if (!tryLstat(join(root, path))) continue;
    lutimesSync(join(root, path), 0, now);
    clearedAt.set(path, tryLstat(join(root, path))?.ctimeMs);
  }
  const gitFiles = GIT_FILES.map((name) => join(gitFolder, name));
  for (const file of gitFiles) {
    const stats = tryLstat(file);
    if (stats) lutimesSync(file, 0, stats.mtime);
  }

  return () => {
    if (gitFiles.map(tryLstat).some((stats) => !stats || stats.atimeMs > stats.mtimeMs)) return undefined;
    const isUnread = (path: string): boolean => {
      const stats = tryLstat(join(root, path));
      // A file's change time shows that it was linked or moved, or that its access time was set back.
      return stats?.atimeMs === 0 && (folders.has(path) || stats.ctimeMs === clearedAt.get(path));
    };
    return new Set([...clearedAt.keys()].filter(isUnread));
  };
}

/**
 * The paths that differ between two commits, if the setup of the first saw none of them: it neither read the file nor
 * listed its folder. A listing shows which files exist, and their sizes and times. Nearly every tool lists the root, so
 * for an edit there it is enough that the file was not read.
 */
export async function listUnseenChanges(
  git: Git,
  unread: UnreadPaths,
  { from, to }: { from: string; to: string },
): Promise<string[] | undefined> {
  const fields = await git.list([...DIFF_TREE, '-z', '--no-renames', from, to]);
  const paths: string[] = [];
  for (let index = 0; index < fields.length; index += 2) {
    const [modes = '', path = ''] = fields.slice(index, index + 2);
    const folder = posix.dirname(path);
    const isUnseenEdit = /^:(100\d+) \1 /.test(modes) && unread.has(path) && (folder === '.' || unread.has(folder));
    const isUnseenAddition = /^:0+ 100\d+ /.test(modes) && unread.has(folder);
    const isUnseenDeletion = /^:100\d+ 0+ /.test(modes) && unread.has(path) && unread.has(folder);
    if (!isUnseenEdit && !isUnseenAddition && !isUnseenDeletion) return undefined;
    paths.push(path);
  }
  return paths;
}
