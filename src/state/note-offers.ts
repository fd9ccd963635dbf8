import type { Services } from '../context/context.js';
import type { Work } from '../core/ledger/ledger.js';
import { pullThread } from '../core/thread.js';
import { dismissalOfferComment } from '../render/note-offer.js';
import { postOnce } from './issue-state.js';

/** Offers a note for each finding that has just been dismissed with a reason. */
export async function offerNotes({ forge, progress }: Services, before: Work, after: Work): Promise<void> {
  const accepted = (before.review?.findings ?? []).flatMap(({ id, file, title, test }) => {
    const reason = after.dismissed?.findLast((dismissed) => dismissed.id === id)?.reason;
    return reason ? [{ id, file: test ? undefined : file, title, reason }] : [];
  });
  if (!accepted[0] || !after.pull) return;
  const body = dismissalOfferComment(accepted[0].id, accepted, forge.wording);
  // An offer is optional, so its failure must not keep the dismissal from being saved.
  await postOnce(forge, pullThread(after.pull.number), 'note-offer', body).catch(({ message }) =>
    progress.warn(message),
  );
}
