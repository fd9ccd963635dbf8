import type { AnyContext } from '../../context/context.js';
import { jobsThatRan } from '../../core/delegate/rules.js';
import { MAX_COMMAND_LENGTH } from '../../core/ledger/command.js';
import type { Ledger, Work } from '../../core/ledger/ledger.js';
import { chargesOf, firstFailure, recordPass } from '../../core/ledger/record-pass.js';
import type { PaidJob } from '../../core/ledger/spend.js';
import { withPlanRejected } from '../../core/ledger/work.js';
import { resultOf } from '../../core/results/index.js';
import { findGateDecision } from '../../state/consent.js';
import { keepFinishedLenses, recoverSavedChange, withMarginsReserved } from '../../state/saved-results.js';
import { cutEnd } from '../../text/cut.js';
import { workPassCode } from '../pass-code.js';

/** Adds this pass's results to the work, even if some of its jobs failed. */
export async function recordResults(context: AnyContext, ledger: Ledger): Promise<Work> {
  const { pass } = context.route;
  const record = workPassCode(pass).record ?? recordJobs;
  const hasReported = (job: PaidJob): boolean => chargesOf(job, context.results, pass) !== undefined;
  return record(context, { ...ledger, work: await withMarginsReserved(context, ledger, hasReported) });
}

/** Records the results of the stages' usual code. */
async function recordJobs(context: AnyContext, ledger: Ledger): Promise<Work> {
  const { results, store, run } = context;
  const route = { ...context.route, jobs: jobsThatRan(context.route, results) };
  const before = results.implement ? ledger.work : await recoverSavedChange(context, ledger);
  const work = recordPass(before, route, results, (stored) => store.locate(stored));

  if (firstFailure(route, results)?.job === 'approve') {
    // A job that was rejected at the environment runs no step, so only GitHub's record says why it failed.
    const atEnvironment = route.gate === 'environment' ? await findGateDecision(context, run.id) : undefined;
    const decision = atEnvironment ?? resultOf(results, 'approve')?.value;
    if (decision && !decision.approved)
      return withPlanRejected(work, { by: decision.by, words: cutEnd(decision.words, MAX_COMMAND_LENGTH) });
  }

  return keepFinishedLenses(context, work, results);
}
