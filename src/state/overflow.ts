import type { Services } from '../context/context.js';
import type { Ledger } from '../core/ledger/ledger.js';
import { joinWork, splitWork } from '../core/ledger/overflow.js';
import type { Comment } from '../forge/forge.js';
import type { IssueState } from './issue-state.js';

/** Reads and writes the comments that hold what the status comment has no room for. */

/** The whole ledger, or undefined when one of its comments is missing or altered. */
export function withOverflowRead(ledger: Ledger, comments: Comment[]): Ledger | undefined {
  const { overflow } = ledger;
  if (!overflow?.digest) return ledger;
  const bodies = overflow.comments.map((id) => comments.find((comment) => comment.id === id)?.body ?? '');
  const work = joinWork(ledger.work, bodies, overflow.digest);
  return work && { ...ledger, work };
}

/** The placeholder for the lost findings stays. Unjudged ones may be lost too, so every lens has to read again. */
export function withOverflowLost({ overflow, ...ledger }: Ledger): Ledger {
  const spare = [...(overflow?.comments ?? []), ...(overflow?.spare ?? [])];
  return { ...ledger, overflow: { digest: null, comments: [], spare }, work: { ...ledger.work, keptPanel: null } };
}

/**
 * Writes the further comments, and returns the ledger for the status comment. The comments that the status comment
 * names now are left alone, so a run that dies before it saves loses nothing. They are reused by the save after this.
 */
export async function writeOverflow({ forge, seen }: Services, state: IssueState, ledger: Ledger): Promise<Ledger> {
  const { work, overflow: rest } = splitWork(ledger.work);
  const current = seen?.overflow ?? state.ledger?.overflow;
  if ((rest?.digest ?? null) === (current?.digest ?? null)) return { ...ledger, work, overflow: current };

  const spare = [...(current?.spare ?? [])];
  const comments: number[] = [];
  for (const body of rest?.bodies ?? []) {
    const id = spare.shift();
    const reusable = id !== undefined && (await forge.comment(id)) !== undefined;
    if (reusable) await forge.editComment(id, body);
    comments.push(reusable ? id : (await forge.addComment(state.issue.number, body)).id);
  }
  const overflow = { digest: rest?.digest ?? null, comments, spare: [...spare, ...(current?.comments ?? [])] };
  return { ...ledger, work, overflow };
}
