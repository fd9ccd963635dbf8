// Reviews one past commit, in a clone that holds nothing later.
import { rmSync } from 'node:fs';
import { basename } from 'node:path';
import { totalCost } from '../../../core/ledger/spend.js';
import type { ReviewOrder } from '../../../core/results/index.js';
import { type StopRecord, stopRecord } from '../../../core/stop.js';
import { reviewText } from '../../../render/review.js';
import { redact } from '../../../text/redact.js';
import { writeAtomically } from '../../../workspace/storage/atomic-write.js';
import { requireClone } from '../../project/context.js';
import { runLensesAndJudge } from '../../review/lenses-and-judge.js';
import { openBranchForReview } from '../../review/subject.js';
import { stateAfter } from '../attempt.js';
import type { BacktestContext, Variant } from '../context.js';
import { BASE_BRANCH, makePastClone } from '../past-clone.js';
import { createIsolatedServices } from '../services.js';
import { type PastReview, type ReviewStore, reviewName } from './record.js';
import type { ReviewCase } from './search.js';

/** Reviews the blamed commit and records the result. Returns the stop if the review did not finish. */
export async function reviewBlamedCommit(
  context: BacktestContext,
  reviews: ReviewStore,
  { blamed: { commit, base } }: ReviewCase,
  variant: Variant,
): Promise<StopRecord | undefined> {
  const { cli, store, signal } = context;
  const name = reviewName(commit, variant);
  const costBefore = reviews.reviews[name]?.cost ?? 0;
  const save = (cost: number, review: Pick<PastReview, 'state' | 'why'> & Partial<PastReview>): void =>
    reviews.save(name, { models: [], findings: [], ...review, why: redact(review.why), cost: costBefore + cost });
  const clone = requireClone(cli);
  const past = { source: clone.folder, token: undefined, name: basename(clone.folder), lenses: variant.lenses };
  let [cost, folder] = [0, undefined as string | undefined];
  try {
    const git = await makePastClone(clone, store.cloneFolder(name), { ...past, commit: base, change: commit });
    const isolated = await createIsolatedServices(context, { git, name, variant });
    folder = isolated.workspace.folder;
    const subject = await openBranchForReview({ ...cli, clone: git }, BASE_BRANCH, folder);
    // The old commit's own configuration is not used.
    const services = { ...isolated, forge: { ...subject.forge, readFile: async () => undefined } };
    const route = await subject.route(services);
    const reviewOrder = { ...(route.reviewOrder as ReviewOrder), allowance: variant.config.budget };

    cost = variant.config.budget;
    save(cost, { state: 'started', why: 'It was killed, so its whole budget counts.' });
    const result = await runLensesAndJudge(services, { ...route, reviewOrder, discreet: false });
    const { value, charges } = result;
    // A lens that the network or the key let down has missed nothing, so such a review is made again.
    const stop = [result.stop, ...result.lensStops].find((each) => stateAfter(each) !== 'ended');
    if (value) writeAtomically(store.reportFile(name), redact(`${reviewText(value, [])}\n`));
    const findings = (stop ? [] : (value?.findings ?? [])).map(({ title, file, line, quote, weight }) => {
      return { title, file, line, lastLine: line + quote.trim().split('\n').length - 1, weight };
    });
    save(totalCost(charges), {
      state: stateAfter(stop),
      why: (stop ?? result.stop)?.message ?? value?.gaps.join(' ') ?? '',
      models: [...new Set(charges.flatMap(({ model }) => model ?? []))],
      findings,
    });
    return stop;
  } catch (error) {
    const stop = stopRecord(signal.aborted ? signal.reason : error);
    save(cost, { state: stop.reason === 'cancelled' ? 'interrupted' : 'errored', why: stop.message });
    return stop;
  } finally {
    for (const path of [store.cloneFolder(name), folder])
      if (path) rmSync(path, { recursive: true, force: true, maxRetries: 3 });
  }
}
