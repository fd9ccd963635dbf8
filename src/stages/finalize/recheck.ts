// How `finalize` ends a recheck pass, which has no `publish` to record and show its results.
import type { AnyContext } from '../../context/context.js';
import type { Ledger, Work } from '../../core/ledger/ledger.js';
import { haltFor, withHalt, withValidation } from '../../core/ledger/record-pass.js';
import { resultOf } from '../../core/results/index.js';
import type { LedgerDraft } from '../../state/ledger-draft.js';
import { publishRecheck } from '../../state/pull-body.js';

export function recordRecheck({ route, results, store }: AnyContext, { work }: Ledger): Work {
  const { value, stop } = resultOf(results, 'validate') ?? {};
  if (!value || !route.order?.from) return withHalt(work, haltFor(route, results));
  // Failed checks are a result for this head, and do not halt the work: the next push is checked again.
  return withValidation(work, value, { log: store.locate(value.log), mergeBase: route.order.from.base, failure: stop });
}

export async function reportRecheck(context: AnyContext, draft: LedgerDraft): Promise<void> {
  await publishRecheck(context, draft.ledger.work).catch((error) => {
    // The ledger must not hold results that the pull request does not show.
    draft.ledger = { ...draft.ledger, work: { ...draft.ledger.work, validation: null } };
    throw error;
  });
}
