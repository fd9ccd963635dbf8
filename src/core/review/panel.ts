// Summarises the results of a review's lenses: which finished, and what is missing.

import { codeSpan } from '../../text/escape.js';
import type { Panel } from '../results/index.js';
import { isSameStop } from '../stop.js';
import { type Lens, lensNamed, TESTER } from './lenses.js';

/**
 * Lists paths, given in git's order. If they do not all fit, the last is still named, to show how far the list reaches.
 */
export function fileList(paths: string[], maxLength = 400): string {
  let length = 0;
  const fitting = paths.filter((path, index) => {
    length += path.length + 4;
    return index === 0 || length <= maxLength;
  });
  const rest = paths.length - fitting.length;
  if (rest <= 1) return paths.map(codeSpan).join(', ');
  return `${fitting.map(codeSpan).join(', ')} and ${rest} more, up to ${codeSpan(paths.at(-1) as string)}`;
}

/** The lenses that read all that they were given. */
export function finishedLenses({ lenses }: Panel): Lens[] {
  const failed = lenses.filter(({ stop }) => stop).map(({ lens }) => lens);
  return [...new Set(lenses.map(({ lens }) => lens))].filter((lens) => !failed.includes(lens));
}

/**
 * One sentence for each expected lens that has no result. Job outputs keep only one leg of a matrix, which must not be
 * mistaken for the whole review.
 */
export function missingLensGaps({ order, lenses, idle }: Panel, expected: string[] = []): string[] {
  if (order.only) return [`Only the ${order.only} leg of a matrix was judged. Give \`triage\` \`from-matrix: true\`.`];
  const reported = [...lenses.map(({ lens }) => lens), ...idle, TESTER];
  return expected.map(lensNamed).flatMap((lens) => (reported.includes(lens) ? [] : `The ${lens} lens did not run.`));
}

/** Why a panel's review is incomplete. Lenses that failed alike on one part of a large diff share a sentence. */
export function panelGaps({ lenses, unseen }: Panel): string[] {
  const gaps = lenses.flatMap(({ lens, scope, stop }) => {
    if (!stop) return [];
    if (!scope) return `The ${lens} lens did not finish. ${stop.message}`;
    const alike = lenses.filter((other) => other.scope === scope && isSameStop(other.stop, stop));
    return `Not reviewed for ${alike.map((other) => other.lens).join(', ')}, ${scope}. ${stop.message}`;
  });
  return [...new Set(gaps), ...unseen];
}
