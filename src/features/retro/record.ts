// Records a retro's result and cost in the ledger.

import { type AnyContext, loadJson, type Services } from '../../context/context.js';
import type { Ledger, Work } from '../../core/ledger/ledger.js';
import { firstFailure } from '../../core/ledger/record-pass.js';
import { settle } from '../../core/ledger/spend.js';
import { resultOf } from '../../core/results/index.js';
import { withRetroFiling } from '../../core/retro/rules.js';
import { RetroRecord, retroRecordName } from '../../core/retro/schema.js';
import { cutEnd } from '../../text/cut.js';

/** Adds the retro result that the ledger's owner saved as an artifact, so that it is not paid for again. */
export async function recoverSavedRetro(services: Services, { owner, work }: Ledger): Promise<Work> {
  if (!owner || work.retro?.state !== 'asked') return work;
  const record = await services.store.find(owner.id, `${retroRecordName(owner.claim)}.json`);
  const saved = record && (await loadJson(services, record, RetroRecord));
  if (!record || !saved) return work;
  const account = settle(work.account, 'plan', saved.charges);
  return withRetroFiling({ ...work, account }, { read: saved.digest, proposals: record });
}

/** Records a retro pass. A failed retro gets a note, and is retried only on request. */
export async function recordRetro(context: AnyContext, ledger: Ledger): Promise<Work> {
  const { route, results } = context;
  const result = resultOf(results, 'retro');
  const work = result ? ledger.work : await recoverSavedRetro(context, ledger);
  if (work.retro?.state !== 'asked') return work;
  const settled = {
    ...work,
    account: settle(work.account, 'plan', results.retro === 'skipped' ? [] : result?.charges),
  };
  if (result?.value)
    return withRetroFiling(settled, { read: route.retro?.digest ?? null, proposals: result.value.record });
  const stop = firstFailure(route, results)?.stop;
  const options = stop?.reason === 'budget' ? { budget: Math.ceil(work.account.budget * 2) } : {};
  const retryCommand = context.forge.wording.instruction({ verb: 'retro', ...options });
  const remedy = stop?.reason === 'vulnerability' ? '' : `To try again, ${retryCommand}.`;
  return withRetroFiling(settled, { note: `It did not finish. ${cutEnd(stop?.message ?? '', 500)} ${remedy}`.trim() });
}
