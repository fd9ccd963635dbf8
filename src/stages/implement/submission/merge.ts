import type { AnyContext } from '../../../context/context.js';
import type { ImplementSession } from '../../../context/implement-session.js';
import { protectedBy } from '../../../core/config/paths.js';
import { Stop } from '../../../core/stop.js';
import { thenResume } from '../../../core/wording.js';
import { withProtectedPaths } from '../../../workspace/project/protected-paths.js';

/** Extra commits to fetch, in case the base has moved since `behind` was counted. */
const EXTRA_DEPTH = 50;

/** Starts merging the base's tip. `conflicts` is null when git completed the merge by itself. */
export async function startMerge(
  { workspace, route }: AnyContext,
  { order, runner, committer, start }: ImplementSession,
  divergence: { ahead: number; behind: number },
): Promise<{ tip: string; conflicts: string[] | null }> {
  const { repository } = workspace;
  const tip = await repository.fetchBranch(order.base);
  await repository.fetchCommit(tip, divergence.behind + EXTRA_DEPTH);
  await repository.fetchCommit(start, divergence.ahead + 1);
  const flags = ['--no-ff', '--no-verify', ...(route.config['sign-off'] ? ['--signoff'] : [])];
  const merged = await runner.tree.git.exec(['merge', ...flags, '-m', `Merge ${order.base}`, tip]);
  if (merged.exitCode === 0) return { tip, conflicts: null };

  const conflicts = await committer.listConflicts();
  const isProtected = protectedBy(await withProtectedPaths(route, repository, { base: tip, start }));
  if (conflicts.length > 0 && !conflicts.some(isProtected)) return { tip, conflicts };
  const cause =
    conflicts.length > 0
      ? `it conflicts in ${conflicts.join(', ')}, some of which only a person may change`
      : merged.stderr.trim();
  const remedy = thenResume('Merge it yourself');
  throw new Stop('blocked', `The base could not be merged in: ${cause}.`, remedy);
}
