// Keeps the checks, the proof and the criteria in our pull request's body in line with the ledger.

import type { AnyContext } from '../context/context.js';
import { basisKey, isOtherBasis } from '../core/ledger/basis.js';
import type { Work } from '../core/ledger/ledger.js';
import { currentReview } from '../core/ledger/work.js';
import { resultOf } from '../core/results/index.js';
import type { Forge } from '../forge/forge.js';
import type { Pull } from '../forge/pulls.js';
import {
  bodiesWithEvidence,
  bodyWithCriteria,
  bodyWithoutEvidence,
  evidenceStampOf,
  hasCriteria,
} from '../render/pull-evidence.js';

/**
 * Edits the body. `edit` returns versions from longest to shortest, and the first that fits is written, since text that
 * people added may leave little room.
 */
export async function editPullBody(forge: Forge, number: number, edit: (body: string) => string[]): Promise<Pull> {
  // Read it just before writing, because the forge replaces the whole body.
  const pull = await forge.readPull(number);
  const body = edit(pull.body).find(({ length }) => length <= forge.capabilities.maxTextLength);
  if (body !== undefined && body !== pull.body) await forge.editPull(number, body);
  return pull;
}

/** Removes the checks and the proof from the body if they were for another head or base. */
export async function removeOutdatedEvidence(forge: Forge, pull: Pull | undefined, work: Work): Promise<void> {
  if (pull?.state !== 'open' || !work.pull?.ours || !work.head) return;
  if (work.validation && !isOtherBasis(work.validation, work)) return;
  // Go by the body's own stamp: it can be right while the ledger has no checks, or those of unpublished commits.
  const updated = (body: string): string =>
    evidenceStampOf(body)?.basis === basisKey(work) ? body : bodyWithoutEvidence(body, work);
  if (updated(pull.body) !== pull.body) await editPullBody(forge, pull.number, (body) => [updated(body)]);
}

/** The body with what the tester's tests showed on this head. Undefined if it needs no edit, or has no room for one. */
export function withCurrentCriteria({ capabilities }: Forge, body: string, work: Work): string | undefined {
  const report = currentReview(work)?.tester;
  if (!report || !work.pull?.ours || evidenceStampOf(body)?.basis !== basisKey(work)) return undefined;
  const edited = bodyWithCriteria(body, report);
  return edited !== body && edited.length <= capabilities.maxTextLength ? edited : undefined;
}

/**
 * Brings the criteria up to date. A draft that we may still mark ready gets them with that request instead, which saves
 * two. The review lists them too, so a failure is only a warning.
 */
export async function publishCriteria(
  { forge, progress }: AnyContext,
  pull: Pull | undefined,
  { work, mayMarkReady }: { work: Work; mayMarkReady: boolean },
): Promise<void> {
  if (pull?.state !== 'open' || !withCurrentCriteria(forge, pull.body, work)) return;
  if (pull.draft && mayMarkReady && !hasCriteria(pull.body)) return;
  await editPullBody(forge, pull.number, (body) => [withCurrentCriteria(forge, body, work) ?? body]).catch(
    (error: Error) =>
      progress.warn(
        `The criteria could not be added to the ${forge.wording.pullRequest}'s description. ${error.message}`,
      ),
  );
}

/** Puts a recheck's results into the body, whether it passed or not. */
export async function publishRecheck({ forge, route, results, store }: AnyContext, work: Work): Promise<void> {
  const { value: validation, stop } = resultOf(results, 'validate') ?? {};
  if (!validation?.diff || !work.pull) return;
  const facts = {
    basis: work,
    pictures: work.pictures,
    contract: route.order?.contract ?? null,
    change: { files: validation.diff.files, extras: work.extras },
    dependencies: validation.diff.dependencies,
    validation,
    logUrl: store.locate(validation.log),
    failure: stop?.message,
  };
  await editPullBody(forge, work.pull.number, (body) => bodiesWithEvidence(body, facts));
}
