import { parseCommand } from '../core/ledger/command.js';
import type { Work } from '../core/ledger/ledger.js';
import { opensWithMarker } from '../core/ledger/markers.js';
import { isOnlyThanks } from '../core/retro/schema.js';
import type { Dismissal } from '../core/review/dismissal.js';
import type { Forge } from '../forge/forge.js';
import { listReviewThreads, type ReviewComment } from '../forge/review-threads.js';
import { visibleText } from '../text/issue/visible.js';
import { findOwnComments } from './issue-state.js';

/** What the person who resolved a thread last said in it. */
function reasonIn(comments: ReviewComment[], by: string): string | undefined {
  const isOwnWords = ({ author, body, edited }: ReviewComment): boolean =>
    author.login === by && !edited && !opensWithMarker(body) && !parseCommand(body);
  const last = comments.findLast(isOwnWords);
  const said =
    last &&
    visibleText(last.body)
      .replace(/^\s*>.*$/gm, '')
      .trim();
  return said && !isOnlyThanks(said) ? said : undefined;
}

/**
 * Reads which open findings a maintainer has dismissed by resolving their threads. Write access is checked because
 * a forge also lets a pull request's author resolve threads.
 */
export async function readDismissals(forge: Forge, { pull, review }: Work): Promise<Dismissal[]> {
  if (!pull || !review || review.findings.length === 0) return [];
  const dismissals: Dismissal[] = [];
  for (const { resolvedBy, comments } of await listReviewThreads(forge, pull.number)) {
    const by = resolvedBy?.login;
    if (!by) continue;
    const id = (await findOwnComments(forge, comments.slice(0, 1), 'finding'))[0]?.fields.id;
    const isOpen = review.findings.some((finding) => finding.id === id);
    if (id && isOpen && (await forge.canWrite(by))) dismissals.push({ id, by, reason: reasonIn(comments, by) });
  }
  return dismissals;
}
