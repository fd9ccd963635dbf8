import type { AnyContext } from '../../context/context.js';
import { moveSnapshotToBase, restoreSnapshot } from '../../context/snapshots.js';
import { type HunksOfChange, hasHunksToTry, tryHunksOfChange } from '../../context/untested-hunks.js';
import type { Proof } from '../../core/checks/proof.js';
import { isCodeFile, isTestFile } from '../../core/checks/test-files.js';
import type { HunkReport } from '../../core/hunks/schema.js';
import type { Change, Order } from '../../core/results/index.js';

interface ValidatedChange extends Pick<HunksOfChange, 'checkResults' | 'runner' | 'fullLog'> {
  order: Order;
  change: Change;
  proof: Proof | null;
  /** What `submit` found for this change, if its checks were final. */
  known: HunkReport | undefined;
}

/** The base with the regression test. It is restored only if the test has lines in a file that looks like source. */
async function restoreRedCommit(context: AnyContext, change: Change): Promise<string | undefined> {
  const { red } = change.extras;
  if (!red?.files.some((path) => isCodeFile(path) && !isTestFile(path))) return undefined;
  const restored = await restoreSnapshot(context, red);
  return restored && (await moveSnapshotToBase(context, restored, change))?.commit;
}

/** Finds which hunks of a change that has passed its checks no test notices. */
export async function validateHunks(
  context: AnyContext,
  { order, change, proof, known, ...running }: ValidatedChange,
): Promise<HunkReport | undefined> {
  const red = proof?.verdict === 'proven' ? change.extras.red : undefined;
  if (!hasHunksToTry(order, red)) return undefined;
  const report =
    known ??
    (await tryHunksOfChange(context, {
      ...running,
      change,
      regression: red && { ...red, commit: await restoreRedCommit(context, change) },
    }));
  return { ...report, explanation: change.extras.hunks?.explanation };
}
