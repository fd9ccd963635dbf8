// Reads and writes the extra comments that hold findings for which the status comment has no room.

import type { Services } from '../context/context.js';
import type { Ledger } from '../core/ledger/ledger.js';
import { joinWork, splitWork } from '../core/ledger/overflow.js';
import type { Comment } from '../forge/threads.js';
import type { IssueState } from './issue-state.js';

/** The ledger with its overflow merged in, or undefined if an overflow comment is missing or was edited. */
export function withOverflowRead(ledger: Ledger, comments: Pick<Comment, 'id' | 'body'>[]): Ledger | undefined {
  const { overflow } = ledger;
  if (!overflow?.digest) return ledger;
  const bodies = overflow.comments.map((id) => comments.find((comment) => comment.id === id)?.body ?? '');
  const work = joinWork(ledger.work, bodies, overflow.digest);
  return work && { ...ledger, work };
}

/**
 * The ledger after its overflow was lost. The placeholder for those findings stays. Unjudged findings may be among
 * them, so every lens has to run again.
 */
export function withOverflowLost({ overflow, ...ledger }: Ledger): Ledger {
  const spare = [...(overflow?.comments ?? []), ...(overflow?.spare ?? [])];
  const work = { ...ledger.work, keptPanel: null, completeReview: undefined };
  return { ...ledger, overflow: { digest: null, comments: [], spare }, work };
}

/**
 * Writes the overflow comments, and returns the ledger to store in the status comment. The comments that the status
 * comment currently points to are not touched, so nothing is lost if the run dies before saving. The next save reuses
 * them.
 */
export async function writeOverflow(
  { forge, latestSave }: Services,
  state: IssueState,
  ledger: Ledger,
): Promise<Ledger> {
  const thread = state.issue;
  const { work, overflow: excess } = splitWork(ledger.work);
  const current = latestSave?.overflow ?? state.ledger?.overflow;
  if ((excess?.digest ?? null) === (current?.digest ?? null)) return { ...ledger, work, overflow: current };

  const spare = [...(current?.spare ?? [])];
  const comments: number[] = [];
  for (const body of excess?.bodies ?? []) {
    const id = spare.shift();
    const reusable = id !== undefined && (await forge.readComment({ thread, id })) !== undefined;
    if (reusable) await forge.editComment({ thread, id }, body);
    comments.push(reusable ? id : (await forge.addComment(thread, body)).id);
  }
  const overflow = { digest: excess?.digest ?? null, comments, spare: [...spare, ...(current?.comments ?? [])] };
  return { ...ledger, work, overflow };
}
