import type { Stats } from 'node:fs';
import { lstat, readFile } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { looksLikeScratch } from '../core/config/paths.js';
import type { Tree } from './tree.js';

export interface Terms {
  conflicts: string[];
  /** New files that are wanted whatever they look like. */
  planned: string[];
  isForbidden(path: string): boolean;
}

type Files = Map<string, Stats | undefined>;

const CONFLICT_MARK = /^(<{7}|>{7}) /m;
const PATHS_PER_CALL = 500;

/** For each path that may not be committed, the rest of a sentence that says why. */
export async function objectionsTo(tree: Tree, paths: string[], terms: Terms): Promise<Map<string, string>> {
  const objections = new Map<string, string>();
  const files: Files = new Map();
  for (const path of paths) {
    const file = await lstat(join(tree.root, path)).catch(() => undefined);
    if (path.startsWith('../') || /(^|\/)\.git(\/|$)/i.test(path)) objections.set(path, 'is not in the checkout.');
    else if (file?.isDirectory()) objections.set(path, 'is a folder. Name each file.');
    else if (terms.isForbidden(path))
      objections.set(path, 'is protected: only a person may change it. Say so in `leftOut`.');
    else files.set(path, file);
  }

  // Every call reads the whole index, so git is asked about all the paths at once.
  const tracked = await listed(tree, [], [...files.keys()]);
  const present = [...files.keys()].filter((path) => files.get(path));
  const inLfs = await storedInLfs(tree, present);
  const added = present.filter((path) => !tracked.has(path));
  const wanted = await listed(tree, ['--others', '--exclude-standard'], added);

  async function objectionTo(path: string): Promise<string | undefined> {
    if (!files.get(path)) return tracked.has(path) ? undefined : 'does not exist.';
    if (inLfs.has(path)) return 'is stored in Git LFS, which is not supported.';
    if (terms.conflicts.includes(path) && CONFLICT_MARK.test(await readFile(join(tree.root, path), 'utf8')))
      return 'still has conflict markers.';
    if (tracked.has(path)) return undefined;
    if (!wanted.has(path)) return 'is ignored by git, or lies behind a link.';
    if (!looksLikeScratch(path) || terms.planned.includes(path)) return undefined;
    if (await hasTrackedSibling(tree, path)) return undefined;
    return 'looks like a scratch file, and the plan does not name it. Scratch files belong in $TMPDIR.';
  }
  for (const path of files.keys()) {
    const objection = await objectionTo(path);
    if (objection) objections.set(path, objection);
  }
  return objections;
}

/** A log among the logs in `testdata/`, or `debug_test.go` beside `debug.go`, belongs to the project. */
async function hasTrackedSibling({ git }: Tree, path: string): Promise<boolean> {
  const { dir, name, ext } = posix.parse(path);
  const siblings = await git.list(['ls-tree', '-z', '--name-only', 'HEAD', ...(dir ? ['--', `${dir}/`] : [])]);
  const tested = name.replace(/[._-](?:test|spec)$/, '');
  return siblings.some((sibling) => (dir ? ext !== '' && sibling.endsWith(ext) : sibling === tested + ext));
}

async function listed({ git }: Tree, flags: string[], paths: string[]): Promise<Set<string>> {
  const found = new Set<string>();
  for (let start = 0; start < paths.length; start += PATHS_PER_CALL) {
    const some = paths.slice(start, start + PATHS_PER_CALL);
    for (const path of await git.list(['ls-files', '-z', ...flags, '--', ...some])) found.add(path);
  }
  return found;
}

async function storedInLfs({ git }: Tree, paths: string[]): Promise<Set<string>> {
  if (paths.length === 0) return new Set();
  const input = paths.map((path) => `${path}\0`).join('');
  const fields = (await git.run(['check-attr', '-z', '--stdin', 'filter'], { input })).split('\0');
  return new Set(paths.filter((_path, at) => fields[3 * at + 2] === 'lfs'));
}
