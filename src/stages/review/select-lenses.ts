import { closest } from 'fastest-levenshtein';
import type { Config } from '../../core/config/config.js';
import type { ReviewOrder } from '../../core/results/index.js';
import type { CustomLens } from '../../core/review/lens-file.js';
import { BUILT_IN_LENSES, type Lens, lensNamed, TESTER } from '../../core/review/lenses.js';
import { hasTester } from '../../core/review/tester-selection.js';
import { Stop } from '../../core/stop.js';
import { LENSES, phrase } from '../../core/wording.js';

/**
 * The lenses that read the diff: those that were requested, or else the configured ones and all the repository's own.
 * The tester is not among them, unless the repository has a lens of that name.
 */
export function selectLenses(
  order: Pick<ReviewOrder, 'lenses' | 'tester'>,
  config: Pick<Config, 'review' | 'tester'>,
  own: CustomLens[],
): Lens[] {
  if (!order.lenses && config.review.length === 0) {
    const remedy = 'Name the lenses for this review, or change the setting.';
    throw new Stop('usage', 'Reviews are turned off by `review: none` in the configuration.', remedy);
  }
  const ownNames = own.map(({ name }) => name);
  const listed = (order.lenses ?? [...config.review, ...ownNames]).filter(
    (name) => name.toLowerCase() !== TESTER || ownNames.includes(TESTER),
  );
  const panel = [...new Set(listed.map(lensNamed))];
  if (panel.length === 0 && !hasTester(order, config)) {
    const remedy = 'Add another lens to `review`, or set `tester: all`.';
    throw new Stop('usage', "The only lens is the tester, and it is kept to fix-issue's own changes.", remedy);
  }
  const known = [...BUILT_IN_LENSES, ...ownNames];
  const unknown = panel.find((lens) => !known.includes(lens));
  if (unknown !== undefined) {
    const remedy = phrase`The nearest is "${closest(unknown, [...known, TESTER])}". A lens of your own must be in ${LENSES} on the base branch.`;
    throw new Stop('usage', `There is no lens "${unknown}".`, remedy);
  }
  // The scope lens goes last. Its briefing differs from the others', so it cannot fill the prompt cache for them.
  return panel.toSorted((a, b) => Number(a === 'scope') - Number(b === 'scope'));
}
