import type { Context } from '../../context/context.js';
import { forbiddenBy } from '../../core/config/paths.js';
import type { Change } from '../../core/results/index.js';
import { readCommits, readEntriesBetween } from '../../workspace/history/commits.js';
import { touchesSubmodule } from '../../workspace/history/inspect.js';
import { formatPaths } from '../../workspace/history/violation.js';
import { withProtectedPaths } from '../../workspace/project/protected-paths.js';

/**
 * Says what is wrong with the commits' ancestry, if anything.
 *
 * Only the commits after `start` and `base` are inspected, and those two ids come from the job that ran untrusted code.
 * Any commit of a fork can be fetched by its id, so both must be found on the branch or on its base.
 */
export async function findAncestryProblem(
  { forge, workspace, route }: Context<'publish'>,
  { start, base, head }: Change,
  target: { base: string; exists: boolean },
): Promise<string | undefined> {
  const wrongStart = `These commits do not start from \`${target.base}\` as it stands.`;
  const comparison = await forge.compare(target.base, start);
  if (!target.exists && comparison.ahead > 0) return wrongStart;

  // What a merge takes from a parent is not inspected, so merging an old commit or a second root could undo any file.
  const { repository } = workspace;
  const commits = await readCommits(repository.git, { head, known: [start, base] });
  const wrongMerge = `These commits merge in something other than a newer \`${target.base}\`.`;
  if (commits.some(({ parents }) => parents.length === 0)) return wrongMerge;
  const ours = new Set([start, ...commits.map(({ id }) => id)]);
  for (const merged of new Set(commits.flatMap(({ parents }) => parents).filter((id) => !ours.has(id)))) {
    const isNewer = merged !== comparison.mergeBase && (await forge.compare(merged, comparison.mergeBase)).ahead === 0;
    if (!isNewer || (await forge.compare(target.base, merged)).ahead > 0) return wrongMerge;
  }
  if (base === comparison.mergeBase) return undefined;
  if ((await forge.compare(target.base, base)).ahead > 0) return wrongStart;

  // A merge that keeps the branch's side of a file shows no change in any commit, yet undoes the base's change to it.
  await repository.fetchCommit(comparison.mergeBase);
  const isForbidden = forbiddenBy(await withProtectedPaths(route, repository, { base, start }), []);
  const forbiddenChanges = async (from: string, to: string): Promise<string[]> =>
    (await readEntriesBetween(repository.git, from, to))
      .filter((entry) => isForbidden(entry.path) || touchesSubmodule(entry))
      .map(({ path }) => path);
  const changedOnBranch = await forbiddenChanges(comparison.mergeBase, start);
  const undone = (await forbiddenChanges(base, head)).filter((path) => !changedOnBranch.includes(path));
  return undone.length > 0 ? `The change touches ${formatPaths(undone)}, which only a person may push.` : undefined;
}
