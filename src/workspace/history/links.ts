import type { Git } from '../git/git.js';
import { type Commit, LINK, readObjectsById } from './commits.js';
import { formatPaths, type Violation } from './violation.js';

/** Linux follows at most this many symlinks. */
const MAX_HOPS = 40;

/**
 * Whether a symlink leads out of the repository or into `.git`, through other links too. `links` maps each link to its
 * target.
 */
export function escapesRepository(path: string, links: Map<string, string>): boolean {
  // Some file systems ignore case, so there `LINK/..` goes through `link`.
  const folded = new Map([...links].map(([name, target]) => [name.toLowerCase(), target]));
  const resolved: string[] = [];
  const remaining = path.split('/');
  let hops = 0;
  for (let part = remaining.shift(); part !== undefined; part = remaining.shift()) {
    if (part === '' || part === '.') continue;
    if (part.toLowerCase() === '.git') return true;
    if (part === '..') {
      if (resolved.pop() === undefined) return true;
      continue;
    }
    const here = [...resolved, part].join('/');
    const target = links.get(here) ?? folded.get(here.toLowerCase());
    if (target === undefined) resolved.push(part);
    else if (/^([/\\]|[a-z]:)/i.test(target)) return true;
    else if (++hops > MAX_HOPS) return false;
    else remaining.unshift(...target.split(/[/\\]/));
  }
  return false;
}

/** Maps each symlink of the commit that leaves the repository to its target. */
async function findEscapingLinks(git: Git, commit: string): Promise<Map<string, string>> {
  const listed = (await git.list(['ls-tree', '-r', '-z', '--full-tree', commit])).flatMap((line) => {
    const [, id, path] = new RegExp(`^${LINK} blob (\\w+)\t(.*)$`, 's').exec(line) ?? [];
    return id && path ? { id, path } : [];
  });
  const targets = await readObjectsById(
    git,
    listed.map(({ id }) => id),
  );
  const links = new Map(listed.map(({ id, path }) => [path, String(targets.get(id))]));
  return new Map([...links].filter(([path]) => escapesRepository(path, links)));
}

/**
 * Refuses a symlink that newly leaves the repository. One link can redirect another, so all are checked when any
 * changes.
 */
export async function findLinkViolation(git: Git, commit: Commit): Promise<Violation | undefined> {
  if (!commit.entries.some((entry) => [entry, ...entry.before].some(({ mode }) => mode === LINK))) return undefined;
  const escaping = await findEscapingLinks(git, commit.id);
  for (const parent of escaping.size > 0 ? commit.parents : []) {
    for (const [path, target] of await findEscapingLinks(git, parent))
      if (escaping.get(path) === target) escaping.delete(path);
  }
  const [path] = escaping.keys();
  if (path === undefined) return undefined;
  return { kind: 'link', commit, cause: `The link ${formatPaths([path])} leads out of the repository's files.` };
}
