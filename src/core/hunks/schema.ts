// What was learned by taking each hunk of a change out again and running the change's own tests.

import { z } from 'zod';
import { cutEnd } from '../../text/cut.js';

/** Where a hunk is in the head's file. A deleted file has line 1. */
export const HunkPlace = z.object({ file: z.string(), line: z.int() });
export type HunkPlace = z.infer<typeof HunkPlace>;

export const WhyNotKnown = z.enum(['out-of-time', 'timed-out', 'setup-failed', 'no-baseline', 'too-slow', 'unclear']);
export type WhyNotKnown = z.infer<typeof WhyNotKnown>;

export const WHY_NOT_KNOWN: Record<WhyNotKnown, string> = {
  'out-of-time': 'the time limit (`deadlines.hunks`) was reached',
  'timed-out': 'the tests did not end without it',
  'setup-failed': 'the setup failed without it',
  'no-baseline': 'no test was seen to pass on a fresh build of the whole change',
  'too-slow': 'the checks are too slow to repeat for each hunk, and the implementer gave no quicker test command',
  unclear: 'the tests were seen neither to fail nor all to pass without it',
};

export const HunkReport = z.object({
  total: z.int(),
  /** How many hunks the tests failed or did not build without. */
  noticed: z.int(),
  /** The tests were seen to run and pass without each of these. */
  untested: z.array(HunkPlace),
  notKnown: z.array(HunkPlace.extend({ why: WhyNotKnown })),
  /** The test commands. */
  commands: z.array(z.string()),
  /** What the implementer says about the untested hunks. It is no evidence. */
  explanation: z.string().optional(),
});
export type HunkReport = z.infer<typeof HunkReport>;

/** How many hunks were cut from the report's lists. */
export const unlistedHunks = ({ total, noticed, untested, notKnown }: HunkReport): number =>
  total - noticed - untested.length - notKnown.length;

export function shortenHunkReport(report: HunkReport, maxListed: number): HunkReport {
  return {
    ...report,
    untested: report.untested.slice(0, maxListed),
    notKnown: report.notKnown.slice(0, maxListed),
    commands: report.commands.slice(0, 5).map((command) => cutEnd(command, 200)),
  };
}

export const placeText = ({ file, line }: HunkPlace): string => `${file}:${line}`;

/** The hunks that are not known, grouped by reason. */
export function notKnownByReason({ notKnown }: HunkReport): { reason: string; places: string[] }[] {
  return WhyNotKnown.options
    .map((why) => ({ reason: WHY_NOT_KNOWN[why], places: notKnown.filter((hunk) => hunk.why === why).map(placeText) }))
    .filter(({ places }) => places.length > 0);
}
