import type { Services } from '../context/context.js';
import { ObjectId } from '../core/digest.js';
import type { ProofOrder, Route } from '../core/results/index.js';
import { Stop } from '../core/stop.js';
import type { Event } from './event.js';
import { input } from './inputs.js';

async function resolveRedCommit({ forge }: Services, ref: string, base: string): Promise<ProofOrder['red']> {
  const commit = ObjectId.safeParse(ref).data ?? (await forge.readBranchHead(ref));
  if (!commit) throw new Stop('usage', `There is no branch \`${ref}\`.`, 'Give `red` a branch or a full commit id.');
  return { commit, base: (await forge.compare(base, commit)).mergeBase };
}

/** Builds the order for `validate` from its inputs, when it runs without `route`. */
export async function readProofOrder(services: Services, { reviewOrder }: Route, event: Event): Promise<ProofOrder> {
  if (!reviewOrder) {
    throw new Stop('usage', 'There is no pull request to prove.', 'Run this on a `pull_request` event.');
  }
  // Any other event has access to the repository's secrets and cache.
  if (!reviewOrder.exam && event.name !== 'pull_request') {
    throw new Stop(
      'usage',
      `A fork's code is not run on a ${event.name} event.`,
      'Run this on a `pull_request` event.',
    );
  }
  const run = input('test');
  if (!run) throw new Stop('usage', 'There is no test to run.', 'Give the `test` input, or the result of `route`.');
  const { base, head } = reviewOrder;
  const red = input('red');
  return {
    base,
    head,
    run,
    symptom: input('symptom') ?? null,
    testFiles: (input('test-files') ?? '').split('\n').flatMap((glob) => glob.trim() || []),
    red: red ? await resolveRedCommit(services, red, base) : null,
  };
}
