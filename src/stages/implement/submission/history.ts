import { findPolicyViolation, plannedFiles } from '../../../context/commit-policy.js';
import type { AnyContext } from '../../../context/context.js';
import type { ImplementSession } from '../../../context/implement-session.js';
import { Stop } from '../../../core/stop.js';
import { thenResume } from '../../../core/wording.js';
import { readCommits } from '../../../workspace/history/commits.js';

/**
 * Undoes unpushed commits that break the commit policy, and leaves their files as they are. A later commit could not
 * fix that. The commit tool refuses such commits, but kept commits can be older than a rule, and without the sandbox a
 * command can commit too.
 */
export async function precheckHistory(
  context: AnyContext,
  { runner, order, start }: ImplementSession,
  range: { base: string; head: string },
): Promise<string | undefined> {
  const { git } = runner.tree;
  const violation = await findPolicyViolation(context, { start, ...range }, plannedFiles(order));
  if (!violation) return undefined;
  const [parent = start] = violation.commit.parents;
  const undone = await readCommits(git, { head: range.head, known: [parent, start, range.base] });
  if (undone.some(({ parents }) => parents.length !== 1)) {
    const remedy = thenResume('Merge the base yourself');
    throw new Stop('blocked', `The base could not be merged in. ${violation.cause}`, remedy);
  }
  await git.run(['reset', '--quiet', parent]);
  return (
    `${violation.cause} So the commits after ${parent.slice(0, 7)} have been undone, and their files left as they were. ` +
    'Fix that, commit the work again with the tool, and submit.'
  );
}
