import { digestCiFailure } from '../../context/ci-logs.js';
import type { AnyContext } from '../../context/context.js';
import { withCopilotReviewBegun } from '../../core/delegate/rules.js';
import type { CopilotReview } from '../../core/delegate/schema.js';
import { currentCiVerdict, withCiVerdict } from '../../core/ledger/ci-state.js';
import type { Work } from '../../core/ledger/ledger.js';
import { Stop } from '../../core/stop.js';
import { CONTINUE, phrase } from '../../core/wording.js';
import { copilotReviewBody } from '../../render/delegation.js';
import { isPosted } from '../../state/issue-state.js';
import type { LedgerDraft } from '../../state/ledger-draft.js';
import type { Survey } from '../../state/survey.js';

/** Posts our review of Copilot's pull request: an approval, or a request for changes, which starts Copilot again. */
export async function postCopilotReview(
  context: AnyContext,
  survey: Survey,
  draft: LedgerDraft,
  kind: CopilotReview['kind'],
): Promise<Work> {
  const { forge, progress } = context;
  const { situation } = survey;
  const before = withCiVerdict(draft.ledger.work, currentCiVerdict(draft.ledger.work, situation), situation);
  const work = withCopilotReviewBegun(before, kind, situation.session?.id ?? 0);
  const { delegation, pull, ci } = work;
  if (!delegation?.verdict || !pull || !forge.copilot)
    throw new Error('A verdict is due on work that is not delegated');
  await draft.save(work);

  const failures = [];
  for (const failure of ci?.state === 'red' ? (ci.judged?.failures ?? []) : []) {
    if (failure.caused) failures.push({ ...failure, digest: await digestCiFailure(context, failure) });
  }
  const body = copilotReviewBody(work, delegation.verdict, {
    failures,
    conflicted: situation.pull?.conflicted ?? false,
  });
  if (!(await isPosted(forge, survey.reviews, 'verdict', body))) {
    await forge.copilot.postVerdict(pull.number, { ...delegation.verdict, body }).catch((error) => {
      if (!(error instanceof Stop) || error.reason !== 'usage') throw error;
      const message = `The formal review was not posted. ${error.message}`;
      throw new Stop('usage', message, phrase`${error.remedy} Then ${CONTINUE}.`);
    });
  }
  progress.note(kind === 'approve' ? "approved Copilot's pull request" : 'asked Copilot for changes');
  return { ...work, delegation: { ...delegation, verdict: { ...delegation.verdict, posted: true } } };
}
