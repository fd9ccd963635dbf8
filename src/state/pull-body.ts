import type { AnyContext } from '../context/context.js';
import { basisKey, isOtherBasis } from '../core/ledger/basis.js';
import type { Work } from '../core/ledger/ledger.js';
import { resultOf } from '../core/results/index.js';
import type { Forge, Pull } from '../forge/forge.js';
import { bodiesWithEvidence, bodyWithoutEvidence, evidenceStampOf } from '../render/pull-evidence.js';

/** Keeps what our pull request's body says of checks and proof in line with the ledger. */

const MAX_PULL_BODY = 65_536;

/** Writes the first of the bodies that fits. A person's words may leave no room for a longer one. */
export async function editBody(forge: Forge, number: number, edit: (body: string) => string[]): Promise<Pull> {
  // Read at the last moment, since the whole body has to be written back.
  const pull = await forge.pull(number);
  const body = edit(pull.body).find(({ length }) => length <= MAX_PULL_BODY);
  if (body !== undefined && body !== pull.body) await forge.editPull(number, body);
  return pull;
}

/** Takes the checks and the proof out of the body when they were for another head or base. */
export async function withdrawOutdatedEvidence(forge: Forge, pull: Pull | undefined, work: Work): Promise<void> {
  if (pull?.state !== 'open' || !work.pull?.ours || !work.head) return;
  if (work.validation && !isOtherBasis(work.validation, work)) return;
  // The ledger may hold the checks of unpublished commits, or none, while the body is still right.
  const withdrawn = (body: string): string =>
    evidenceStampOf(body)?.basis === basisKey(work) ? body : bodyWithoutEvidence(body, work);
  if (withdrawn(pull.body) !== pull.body) await editBody(forge, pull.number, (body) => [withdrawn(body)]);
}

/** Puts a recheck's results into the body, whether it passed or not. */
export async function publishRecheck({ forge, route, results, store }: AnyContext, work: Work): Promise<void> {
  const { value: validation, stop } = resultOf(results, 'validate') ?? {};
  if (!validation?.diff || !work.pull) return;
  const facts = {
    basis: work,
    contract: route.order?.contract ?? null,
    change: { files: validation.diff.files, extras: work.extras },
    dependencies: validation.diff.dependencies,
    validation,
    logUrl: store.locate(validation.log),
    failure: stop?.message,
  };
  await editBody(forge, work.pull.number, (body) => bodiesWithEvidence(body, facts));
}
