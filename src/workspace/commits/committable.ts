// Decides whether the files that the implementer names may be committed.

import type { Stats } from 'node:fs';
import { lstat, readFile } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { looksLikeScratch } from '../../core/config/paths.js';
import type { Tree } from '../tree/tree.js';

export interface PathRules {
  /** Files with merge conflicts. */
  conflicts: string[];
  /** New files that the plan names. They are allowed even if they look like scratch files. */
  planned: string[];
  isForbidden(path: string): boolean;
}

type FileStats = Map<string, Stats | undefined>;

const CONFLICT_MARK = /^(<{7}|>{7}) /m;
const PATHS_PER_CALL = 500;

/** Maps each path that may not be committed to the reason, worded to follow the path: "is a folder." */
export async function findUncommittable(tree: Tree, paths: string[], rules: PathRules): Promise<Map<string, string>> {
  const reasons = new Map<string, string>();
  const files: FileStats = new Map();
  for (const path of paths) {
    const file = await lstat(join(tree.root, path)).catch(() => undefined);
    if (path.startsWith('../') || /(^|\/)\.git(\/|$)/i.test(path)) reasons.set(path, 'is not in the checkout.');
    else if (file?.isDirectory()) reasons.set(path, 'is a folder. Name each file.');
    else if (rules.isForbidden(path))
      reasons.set(path, 'is protected: only a person may change it. Say so in `leftOut`.');
    else files.set(path, file);
  }

  // Each git call reads the whole index, so we ask about all the paths at once.
  const tracked = await listFiles(tree, [], [...files.keys()]);
  const present = [...files.keys()].filter((path) => files.get(path));
  const inLfs = await findLfsFiles(tree, present);
  const added = present.filter((path) => !tracked.has(path));
  const notIgnored = await listFiles(tree, ['--others', '--exclude-standard'], added);

  async function findReason(path: string): Promise<string | undefined> {
    if (!files.get(path)) return tracked.has(path) ? undefined : 'does not exist.';
    if (inLfs.has(path)) return 'is stored in Git LFS, whose files cannot be changed.';
    if (rules.conflicts.includes(path) && CONFLICT_MARK.test(await readFile(join(tree.root, path), 'utf8')))
      return 'still has conflict markers.';
    if (tracked.has(path)) return undefined;
    if (!notIgnored.has(path)) return 'is ignored by git, or lies in a submodule or behind a link.';
    if (!looksLikeScratch(path) || rules.planned.includes(path)) return undefined;
    if (await hasTrackedSibling(tree, path)) return undefined;
    return 'looks like a scratch file, and the plan does not name it. Scratch files belong in $TMPDIR.';
  }
  for (const path of files.keys()) {
    const reason = await findReason(path);
    if (reason) reasons.set(path, reason);
  }
  return reasons;
}

/** Whether a similar tracked file is beside it, as with a log in `testdata/`, or `debug_test.go` beside `debug.go`. */
async function hasTrackedSibling({ git }: Tree, path: string): Promise<boolean> {
  const { dir, name, ext } = posix.parse(path);
  const siblings = await git.list(['ls-tree', '-z', '--name-only', 'HEAD', ...(dir ? ['--', `${dir}/`] : [])]);
  const tested = name.replace(/[._-](?:test|spec)$/, '');
  return siblings.some((sibling) => (dir ? ext !== '' && sibling.endsWith(ext) : sibling === tested + ext));
}

async function listFiles({ git }: Tree, flags: string[], paths: string[]): Promise<Set<string>> {
  const found = new Set<string>();
  for (let start = 0; start < paths.length; start += PATHS_PER_CALL) {
    const batch = paths.slice(start, start + PATHS_PER_CALL);
    for (const path of await git.list(['ls-files', '-z', ...flags, '--', ...batch])) found.add(path);
  }
  return found;
}

async function findLfsFiles({ git }: Tree, paths: string[]): Promise<Set<string>> {
  if (paths.length === 0) return new Set();
  const input = paths.map((path) => `${path}\0`).join('');
  const fields = (await git.run(['check-attr', '-z', '--stdin', 'filter'], { input })).split('\0');
  return new Set(paths.filter((_path, at) => fields[3 * at + 2] === 'lfs'));
}
