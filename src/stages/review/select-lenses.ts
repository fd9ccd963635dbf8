import { closest } from 'fastest-levenshtein';
import type { Config } from '../../core/config/config.js';
import type { ReviewOrder } from '../../core/results/index.js';
import type { CustomLens } from '../../core/review/lens-file.js';
import { BUILT_IN_LENSES, LENS_FOLDER, type Lens, lensNamed } from '../../core/review/lenses.js';
import { Stop } from '../../core/stop.js';

/** The lenses of a review: those that were requested, or else the configured ones and all the repository's own. */
export function selectLenses(
  order: Pick<ReviewOrder, 'lenses'>,
  config: Pick<Config, 'review'>,
  own: CustomLens[],
): Lens[] {
  if (!order.lenses && config.review.length === 0) {
    const remedy = 'Name the lenses for this review, or change the setting.';
    throw new Stop('usage', 'Reviews are turned off by `review: none` in the configuration.', remedy);
  }
  const ownNames = own.map(({ name }) => name);
  const panel = [...new Set((order.lenses ?? [...config.review, ...ownNames]).map(lensNamed))];
  const known = [...BUILT_IN_LENSES, ...ownNames];
  const unknown = panel.find((lens) => !known.includes(lens));
  if (unknown !== undefined) {
    const remedy = `The nearest is "${closest(unknown, known)}". A lens of your own must be in ${LENS_FOLDER} on the base branch.`;
    throw new Stop('usage', `There is no lens "${unknown}".`, remedy);
  }
  // The scope lens goes last. Its briefing differs from the others', so it cannot fill the prompt cache for them.
  return panel.toSorted((a, b) => Number(a === 'scope') - Number(b === 'scope'));
}
