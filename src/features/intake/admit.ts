import { includesLabel, TRIAGE_LABELS } from '../../core/ledger/labels.js';
import { Stop } from '../../core/stop.js';
import { requireTracker } from '../../forge/tracker.js';
import { replyComment } from '../../render/comments.js';
import { postOnce } from '../../state/issue-state.js';
import { syncLabels } from '../../state/labels.js';
import type { AdmitSidePass } from '../../state/pass-input.js';
import { answersRequest, findReasonToSkip, readLastIntake } from './record.js';

/** Decides whether a triage is due. A maintainer's command also reopens the issue, and clears the last triage's label. */
export const admitIntake: AdmitSidePass = async ({ forge, mode, progress }, state, { request, config }) => {
  const { issue } = state;
  const earlier = (await readLastIntake(forge, state.comments))?.record;
  const repeated = earlier !== undefined && answersRequest(earlier, request, state);
  const reopening = request.cause === 'command' && !repeated;
  const expectedState = reopening ? { ...state, issue: { ...issue, open: true } } : state;
  const reason = await findReasonToSkip(forge, expectedState, { request, config, earlier });
  if (reason && mode.kind === 'terminal') throw new Stop('usage', reason, '');
  if (reason && reopening) await postOnce(forge, issue, 'reply', replyComment(request.comment, reason));
  if (reason) return { refusal: reason };

  if (reopening) {
    // A reaction is optional, so its failure must not stop the triage.
    if (request.comment)
      await forge
        .react?.({ thread: issue, id: request.comment }, 'eyes')
        .catch(({ message }) => progress.warn(message));
    if (!issue.open) await requireTracker(forge).reopen(issue.number);
    await syncLabels(forge, config, issue, { family: TRIAGE_LABELS, wanted: null });
  } else if (repeated) {
    const done = includesLabel(issue.labels, config.labels[earlier.outcome]) && !earlier.original?.close;
    if (done) return { refusal: 'Nothing has been said since the last triage.' };
  }
  return { route: { intake: request } };
};
