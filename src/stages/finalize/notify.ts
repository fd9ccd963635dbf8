import type { AnyContext } from '../../context/context.js';
import { endingOf } from '../../core/diagnose/outcome.js';
import type { Ledger, Work } from '../../core/ledger/ledger.js';
import { vulnerabilityNotice } from '../../render/comments.js';
import { diagnosisComment, saysWhatIsNext } from '../../render/diagnosis-report.js';
import type { IssueState } from '../../state/issue-state.js';
import { mentionRequester, type News } from '../../state/notifications.js';

/** Endings that the reporter must hear of too. */
async function endingComment({ forge }: AnyContext, work: Work): Promise<News['ending']> {
  if (work.halt?.reason === 'vulnerability') {
    const policy = await forge.repository().then(
      ({ policyUrl }) => policyUrl,
      () => null,
    );
    return { kind: 'notice', body: vulnerabilityNotice(policy) };
  }
  const ended = endingOf(work, forge.local);
  return (
    ended && {
      kind: 'diagnosis',
      body: diagnosisComment(work, ended, forge.wording),
      saysNext: saysWhatIsNext(work, ended),
    }
  );
}

/** Says in a comment what an edit of the status comment would tell nobody. */
export async function tellPeople(context: AnyContext, state: IssueState, ledger: Ledger): Promise<void> {
  // At a terminal, posting takes a yes.
  if (context.mode.kind === 'terminal') return;
  const ending = await endingComment(context, ledger.work);
  // Whoever cancelled the run knows, and its last seconds are for the ledger.
  if (ending || !context.signal.aborted)
    await mentionRequester(context, { state, ledger, config: context.route.config, ending });
}
