import {
  type HunkReport,
  notKnownByReason,
  placeText,
  shortenHunkReport,
  unlistedHunks,
} from '../core/hunks/schema.js';
import { codeSpan, inline } from '../text/escape.js';
import { blocks, bullets, counted } from './markdown.js';

const MAX_LISTED = 50;

/** Which parts of a change its tests notice. Empty if it changes no source. */
export function hunksText(whole: HunkReport | null | undefined, maxListed = MAX_LISTED): string {
  if (!whole?.total) return '';
  const report = shortenHunkReport(whole, maxListed);
  const { total, noticed, untested, commands, explanation } = report;
  if (noticed === total) {
    const which = total === 1 ? "this change's one hunk" : `each of this change's ${total} hunks`;
    return `**The tests notice ${which} of source:** they fail, or do not build, without it. A branch inside a hunk may still be untested.`;
  }
  const unlisted = unlistedHunks(report);
  const ran = commands.map(codeSpan).join(' and ');
  return blocks(
    `${untested.length > 0 ? '⚠️ ' : ''}**The tests notice ${noticed} of this change's ${counted(total, 'hunk')} of source.**`,
    bullets([
      untested.length > 0 &&
        `Untested or needless, since ${ran} still passed without each: ${untested.map(placeText).map(codeSpan).join(', ')}`,
      untested.length > 0 && explanation && `The implementer says: ${inline(explanation)}`,
      ...notKnownByReason(report).map(
        ({ reason, places }) => `Not known, because ${reason}: ${places.map(codeSpan).join(', ')}`,
      ),
      unlisted > 0 && `${unlisted} more are untested or not known.`,
    ]),
  );
}
