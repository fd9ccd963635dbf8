import type { Context } from '../../context/context.js';
import { forbiddenBy } from '../../core/config/paths.js';
import type { Change } from '../../core/results/index.js';
import { entriesBetween, readCommits } from '../../workspace/history/commits.js';
import { named } from '../../workspace/history/fault.js';
import { isAboutSubmodules } from '../../workspace/history/inspect.js';

/**
 * Only the commits after `start` and `base` are inspected, and both are the word of the job that ran the code. Any
 * commit of a fork can be fetched by its id, so each must be found on the branch or on its base.
 */
export async function objectionToOrigin(
  { forge, workspace, route }: Context<'publish'>,
  { start, base, head }: Change,
  target: { base: string; exists: boolean },
): Promise<string | undefined> {
  const foreign = `These commits do not start from \`${target.base}\` as it stands.`;
  const before = await forge.compare(target.base, start);
  if (!target.exists && before.ahead > 0) return foreign;

  // What a merge takes from a parent is not inspected, so merging the past, or a second root, could undo any file.
  const { repository } = workspace;
  const commits = await readCommits(repository.git, { head, known: [start, base] });
  const stray = `These commits merge in something other than a newer \`${target.base}\`.`;
  if (commits.some(({ parents }) => parents.length === 0)) return stray;
  const ours = new Set([start, ...commits.map(({ id }) => id)]);
  for (const merged of new Set(commits.flatMap(({ parents }) => parents).filter((id) => !ours.has(id)))) {
    const isNewer = merged !== before.mergeBase && (await forge.compare(merged, before.mergeBase)).ahead === 0;
    if (!isNewer || (await forge.compare(target.base, merged)).ahead > 0) return stray;
  }
  if (base === before.mergeBase) return undefined;
  if ((await forge.compare(target.base, base)).ahead > 0) return foreign;

  // A merge that keeps the branch's side of a file changes nothing in any commit, and yet undoes the base's change to it.
  await repository.obtain(before.mergeBase);
  const isForbidden = forbiddenBy(route.config, []);
  const changed = async (from: string, to: string): Promise<string[]> =>
    (await entriesBetween(repository.git, from, to))
      .filter((entry) => isForbidden(entry.path) || isAboutSubmodules(entry))
      .map(({ path }) => path);
  const theirs = await changed(before.mergeBase, start);
  const undone = (await changed(base, head)).filter((path) => !theirs.includes(path));
  return undone.length > 0 ? `The change touches ${named(undone)}, which only a person may push.` : undefined;
}
