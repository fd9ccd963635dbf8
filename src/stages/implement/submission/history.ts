import type { Subject } from '../../../context/attempt.js';
import { plannedFiles, unfitIn } from '../../../context/commit-policy.js';
import type { AnyContext } from '../../../context/context.js';
import { Stop } from '../../../core/stop.js';
import { thenResume } from '../../../core/wording.js';
import { readCommits } from '../../../workspace/history/commits.js';

/**
 * The commit tool refuses what may not be pushed, but kept commits can be older than a rule, and without the sandbox a
 * command can commit too. No later commit mends that, so the unpushed ones are undone, and their files left as they are.
 */
export async function precheckHistory(
  context: AnyContext,
  { runner, order, start }: Subject,
  span: { base: string; head: string },
): Promise<string | undefined> {
  const { git } = runner.tree;
  const fault = await unfitIn(context, { start, ...span }, plannedFiles(order));
  if (!fault) return undefined;
  const [parent = start] = fault.commit.parents;
  const undone = await readCommits(git, { head: span.head, known: [parent, start, span.base] });
  if (undone.some(({ parents }) => parents.length !== 1)) {
    const remedy = thenResume('Merge the base yourself');
    throw new Stop('blocked', `The base could not be merged in. ${fault.cause}`, remedy);
  }
  await git.run(['reset', '--quiet', parent]);
  return (
    `${fault.cause} So the commits after ${parent.slice(0, 7)} have been undone, and their files left as they were. ` +
    'Mend that, commit the work again with the tool, and submit.'
  );
}
