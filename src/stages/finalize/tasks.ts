// What `finalize` does by itself when `nextStep` names a task. After each, it surveys and asks again.
import type { AnyContext } from '../../context/context.js';
import type { CopilotReview } from '../../core/delegate/schema.js';
import type { Work } from '../../core/ledger/ledger.js';
import type { FinalizeTask } from '../../core/ledger/step.js';
import { postCopilotReview } from '../../features/delegate/post-review.js';
import { fileProposals } from '../../features/retro/file-proposals.js';
import type { LedgerDraft } from '../../state/ledger-draft.js';
import type { Survey } from '../../state/survey.js';
import type { CiWatch } from './await-ci.js';

/** A task leaves the changed work in `draft`. */
type Task = (context: AnyContext, turn: { draft: LedgerDraft; survey: Survey; watch: CiWatch }) => Promise<void>;

function reviewForCopilot(kind: CopilotReview['kind']): Task {
  return async (context, { draft, survey }) => {
    context.signal.throwIfAborted();
    const work = await postCopilotReview(context, survey, draft, kind);
    draft.ledger = { ...draft.ledger, work };
  };
}

export const TASKS: Record<FinalizeTask, Task> = {
  'watch-ci': async ({ signal }, { draft, survey, watch }) => {
    signal.throwIfAborted();
    const work = await watch.turn(survey, draft.ledger.work);
    draft.ledger = { ...draft.ledger, work };
  },
  demote: (context, { draft }) => demote(context, draft, draft.ledger.work),
  'approve-copilot': reviewForCopilot('approve'),
  'ask-copilot-for-changes': reviewForCopilot('changes'),
  'file-proposals': async (context, { draft }) => draft.save(await fileProposals(context, draft.ledger.work)),
};

/** Puts a pull request that we marked ready back to draft. */
export async function demote({ forge }: AnyContext, draft: LedgerDraft, work: Work): Promise<void> {
  if (!work.pull) return;
  await draft.save({ ...work, demoting: true });
  await forge.setDraft(work.pull.number, true);
  // `markedReady: 'earlier'` keeps a stale read of "not a draft" from being taken for a person marking it ready.
  draft.ledger = { ...draft.ledger, work: { ...work, promoted: null, demoting: false, markedReady: 'earlier' } };
}
