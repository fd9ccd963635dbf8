import type { AnyContext } from '../../context/context.js';
import { diagnosisEndingOf } from '../../core/diagnose/outcome.js';
import type { Ledger, Work } from '../../core/ledger/ledger.js';
import { vulnerabilityNotice } from '../../render/comments.js';
import { diagnosisComment, reportHasNextStep } from '../../render/diagnosis-report.js';
import type { IssueState } from '../../state/issue-state.js';
import { type MentionInput, mentionRequester } from '../../state/notifications.js';

/** The comment for an outcome that the issue's author needs to see too: a suspected vulnerability, or a diagnosis. */
async function endingComment({ forge }: AnyContext, work: Work): Promise<MentionInput['ending']> {
  if (work.halt?.reason === 'vulnerability') {
    const policy = await forge.readRepository().then(
      ({ policyUrl }) => policyUrl,
      () => null,
    );
    return { kind: 'notice', body: vulnerabilityNotice(policy) };
  }
  const ended = diagnosisEndingOf(work, !forge.capabilities.hostsPulls);
  return (
    ended && {
      kind: 'diagnosis',
      body: diagnosisComment(work, ended, forge.wording),
      hasNextStep: reportHasNextStep(work, ended),
    }
  );
}

/** Posts the comments that notify people, since an edit of the status comment notifies nobody. */
export async function postNotifications(context: AnyContext, state: IssueState, ledger: Ledger): Promise<void> {
  // At a terminal, nothing is posted without asking the user.
  if (context.mode.kind === 'terminal') return;
  const ending = await endingComment(context, ledger.work);
  // Whoever cancelled the run needs no mention, and the job's last seconds are needed for saving the ledger.
  if (ending || !context.signal.aborted)
    await mentionRequester(context, { state, ledger, config: context.route.config, ending });
}
