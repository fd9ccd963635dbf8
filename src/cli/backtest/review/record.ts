// What `backtest --review` stores. It has a file of its own, which releases without this mode never read or rewrite.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { parseJson } from '../../../core/packing.js';
import { Weight } from '../../../core/review/findings.js';
import { Stop } from '../../../core/stop.js';
import { writeAtomically } from '../../../workspace/storage/atomic-write.js';
import { systemName, type VariantSettings } from '../names.js';
import { Attempt } from '../record.js';

const VERSION = 1;

/** A finding that the judge upheld. It quotes the lines from `line` to `lastLine`. */
export const PastFinding = z.object({
  title: z.string(),
  file: z.string(),
  line: z.int(),
  lastLine: z.int(),
  weight: Weight,
});
export type PastFinding = z.infer<typeof PastFinding>;

/** One commit's review. Its `cost` includes earlier tries that did not end. */
export const PastReview = Attempt.pick({ state: true, why: true, cost: true, models: true }).extend({
  findings: z.array(PastFinding),
});
export type PastReview = z.infer<typeof PastReview>;

const ReviewsFile = z.object({ version: z.literal(VERSION), reviews: z.record(z.string(), PastReview) });

/** A commit is reviewed once for each configuration, however many fixes blame it. */
export const reviewName = (commit: string, settings: VariantSettings): string =>
  `review-${commit.slice(0, 10)}-${systemName(settings)}`;

/** The reviews in a backtest's folder. The caller holds that folder's lock. */
export class ReviewStore {
  readonly reviews: Record<string, PastReview> = {};
  readonly #file: string;

  constructor(folder: string) {
    this.#file = join(folder, 'reviews.json');
    if (!existsSync(this.#file)) return;
    const { data } = ReviewsFile.safeParse(parseJson(readFileSync(this.#file, 'utf8')));
    const remedy = 'Upgrade, or start over in another folder with `--state`.';
    if (!data) throw new Stop('usage', `${this.#file} is damaged, or from a newer fix-issue.`, remedy);
    this.reviews = data.reviews;
  }

  get spent(): number {
    return Object.values(this.reviews).reduce((sum, { cost }) => sum + cost, 0);
  }

  save(name: string, review: PastReview): void {
    this.reviews[name] = review;
    writeAtomically(this.#file, JSON.stringify({ version: VERSION, reviews: this.reviews }, null, 2));
  }
}
