import type { Services } from '../context/context.js';
import { isApprovalValid } from '../core/delegate/rules.js';
import type { Work } from '../core/ledger/ledger.js';
import { readMarker } from '../core/ledger/markers.js';
import { APPROVAL_OUTDATED, approvalNotDismissed } from '../render/delegation.js';
import { postOnce } from './issue-state.js';
import type { Survey } from './survey.js';

/** Dismisses our approving reviews of Copilot's pull request that no longer hold. By default GitHub keeps them. */
export async function dismissStaleApprovals({ forge }: Services, survey: Survey, work: Work): Promise<void> {
  const { pull, reviews, pullComments } = survey;
  if (pull?.state !== 'open' || !work.delegation || !forge.copilot) return;
  for (const review of reviews) {
    const fields = review.approves ? readMarker(review.body, 'verdict') : undefined;
    if (!fields || isApprovalValid(work, fields.head)) continue;
    if (!(await forge.copilot.dismissReview(pull.number, review.id, APPROVAL_OUTDATED)))
      await postOnce(forge, pull, 'stale-approval', approvalNotDismissed(review.id), pullComments);
  }
}
