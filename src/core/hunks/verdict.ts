// The rules that say whether the tests notice a hunk, from a run without it and a baseline run with the whole change.

import type { ObservedRun } from '../checks/proof-verdict.js';
import { namesEveryTest } from '../checks/test-results.js';
import type { WhyNotKnown } from './schema.js';

export type HunkVerdict = 'noticed' | 'untested' | WhyNotKnown;

/** The exit codes of a command that was not found, could not be started, or was killed. */
const DID_NOT_RUN = [126, 127, 137];

const namesWith = (wanted: string, { results }: ObservedRun): Set<string> =>
  new Set(results.tests.filter(({ outcome }) => outcome === wanted).map(({ name }) => name));

/** Whether a run with the whole change shows tests that pass. Others may fail, if the runner went through them all. */
export function isBaseline({ exitCode, timedOut, results, signs }: ObservedRun): boolean {
  if (timedOut) return false;
  if (!results.counts) return exitCode === 0 && !signs.nothingRan;
  return results.counts.passed > 0 && (exitCode === 0 || results.finished.is === 'yes');
}

function hasNewFailure(run: ObservedRun, baseline: ObservedRun): boolean {
  const [now, before] = [run.results, baseline.results];
  const passedBefore = namesWith('passed', baseline);
  return (
    (now.counts?.failed ?? 0) > (before.counts?.failed ?? 0) ||
    now.loadFailures.length > before.loadFailures.length ||
    [...namesWith('failed', run)].some((name) => passedBefore.has(name))
  );
}

export function hunkVerdict(run: ObservedRun, baseline: ObservedRun): HunkVerdict {
  const { exitCode, results, signs } = run;
  if (run.timedOut) return 'timed-out';
  if (DID_NOT_RUN.includes(exitCode)) return 'unclear';
  const before = baseline.results.counts;
  // A bare script has only its exit code.
  if (!before) return exitCode !== 0 ? 'noticed' : signs.nothingRan ? 'unclear' : 'untested';
  if (hasNewFailure(run, baseline)) return 'noticed';
  if (exitCode !== baseline.exitCode) {
    // Without such a sign, what failed may be a linter or a coverage limit in the same command.
    const isBroken = signs.broken ?? signs.buildError ?? signs.asserted;
    return exitCode !== 0 && isBroken ? 'noticed' : 'unclear';
  }
  const passed = namesWith('passed', run);
  const sameTests = !namesEveryTest(results) || [...namesWith('passed', baseline)].every((name) => passed.has(name));
  return sameTests && (results.counts?.passed ?? 0) >= before.passed ? 'untested' : 'unclear';
}
