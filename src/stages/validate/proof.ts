import type { AnyContext, Context } from '../../context/context.js';
import { moveSnapshotToBase, restoreSnapshot, SNAPSHOT_DOES_NOT_APPLY, testToWatch } from '../../context/snapshots.js';
import { notProven, type Proof } from '../../core/checks/proof.js';
import type { Change, Order, ProofOrder, Validation } from '../../core/results/index.js';
import { Stop } from '../../core/stop.js';
import { setupOf } from '../../workspace/checks/check-runner.js';
import type { CommandRunner } from '../../workspace/commands/command-runner.js';
import { Prover } from '../../workspace/proof/prover.js';
import { proveBranch } from './prove-branch.js';

/** Runs a bug's regression test without and with the fix, or says why there is no test. Null for other work. */
export async function proveFix(
  context: AnyContext,
  { order, change, runner, fullLog }: { order: Order; change: Change; runner: CommandRunner; fullLog: string },
): Promise<Proof | null> {
  if (order.contract?.type !== 'bug') return null;
  const { red, noProofBecause } = change.extras;
  if (!red && noProofBecause)
    return notProven(`The implementer says that no test can reach this bug: ${noProofBecause}`);
  const restored = red && (await restoreSnapshot(context, red));
  if (!restored) {
    const why = red ? 'The snapshot in which the test failed has expired.' : 'No regression test was seen to fail.';
    return { ...notProven(why), verdict: 'refused' };
  }
  const snapshot = await moveSnapshotToBase(context, restored, change);
  if (!snapshot) return { ...notProven(SNAPSHOT_DOES_NOT_APPLY), verdict: 'refused' };
  const { repository, tempCommits } = context.workspace;
  const prover = new Prover(runner, { repository, tempCommits, fullLog, note: (line) => context.progress.note(line) });
  const test = { ...snapshot, ...testToWatch(snapshot, order) };
  const setup = setupOf({ exam: order.exam ?? change.exam, extras: change.extras });
  return prover.prove({ test, red: snapshot, base: change.base, head: change.head, setup });
}

/** The `validate` action used by itself on any pull request. It runs only the proof, since CI runs the checks. */
export async function validateBranch(context: Context<'validate'>, order: ProofOrder): Promise<Validation> {
  const { route, workspace, store } = context;
  const { proof, hunks, testChanges, fullLog, blockedHosts } = await proveBranch(context, route.config, order);
  const validation = {
    head: order.head,
    tree: await workspace.repository.readTreeId(order.head),
    passed: proof.verdict === 'proven',
    checks: [],
    proof,
    hunks,
    testChanges,
    digest: (proof.red ?? proof.green)?.digest ?? '',
    log: await store.put('validate.log', fullLog),
    sandboxed: route.config.sandbox !== 'none',
    blockedHosts,
  };
  if (validation.passed) return validation;
  context.setPartialResult(validation);
  const remedy =
    proof.refusal === 'no-symptom'
      ? 'Here that is the `symptom` input.'
      : 'Add a test that fails without the fix, or say where it is with the `test-files` or `red` input.';
  throw new Stop('checks', `The fix is not proven. ${proof.why}`, remedy);
}
