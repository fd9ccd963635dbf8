// Records a pass's results in the ledger, shortened to fit in a comment.

import { cutAround, cutEnd } from '../../text/cut.js';
import { listedTests } from '../checks/proof.js';
import { groupByKind } from '../checks/test-changes.js';
import { withProbes, withReproduction } from '../diagnose/rules.js';
import { shortenHunkReport } from '../hunks/schema.js';
import {
  finishedValue,
  type KeptChange,
  type Results,
  type Route,
  resultOf,
  type Validation,
} from '../results/index.js';
import { withReview } from '../review/apply-review.js';
import { newStopRecord, remedyOf, type StopRecord, withRemedy } from '../stop.js';
import type { Stored } from '../store.js';
import { mapText, phrase, START } from '../wording.js';
import { failedAttemptsIfRetried } from './attempts.js';
import type { Work } from './ledger.js';
import { type PassName, stagesOf } from './pass-table.js';
import type { Job } from './sequence.js';
import { type Charge, raiseBudgetRemedy, settle } from './spend.js';

const MAX_TEST_FILES = 6;

const MAX_RECORDED_HUNKS = 20;

/** A job's charges, or undefined when one of its stages may have spent without reporting. */
export function chargesOf(job: Job, results: Results, pass: PassName = 'first'): Charge[] | undefined {
  const reports = stagesOf(job, pass).map((stage) => results[stage]);
  if (reports.includes(undefined)) return undefined;
  return reports.flatMap((report) => (typeof report === 'object' ? report.charges : []));
}

export function withChange(before: Work, change: KeptChange, stop: StopRecord | null): Work {
  const work = change.question ? { ...before, question: before.question ?? change.question } : before;
  if (change.question && !change.bundle) return work;
  const sum = (side: 'added' | 'removed'): number => change.files.reduce((lines, file) => lines + file[side], 0);
  const summary = (work.pull && work.change?.summary) || cutEnd(change.submission?.summary ?? '', 800);
  const finished = (change.submission !== null || change.reproduction !== undefined) && !stop;
  const kept = { record: change.record, bundle: change.bundle, finished, stop };
  if (change.reproduction) return withProbes({ ...work, kept }, change);
  const changed = {
    ...work,
    kept,
    earlierCommits: change.bundle ? undefined : work.earlierCommits,
    extras: change.extras,
    partial: change.submission?.partial ?? work.partial,
    change: {
      summary,
      leftOut: cutEnd(change.submission?.leftOut ?? '', 800),
      files: change.files.length,
      added: sum('added'),
      removed: sum('removed'),
    },
  };
  return withProbes(changed, change);
}

export function withValidation(
  work: Work,
  validation: Validation,
  { log, mergeBase, failure }: { log: string; mergeBase: string; failure?: StopRecord | undefined },
): Work {
  const checks = validation.checks.map((check) => ({ ...check, run: cutEnd(check.run, 200) }));
  const testChanges = groupByKind(validation.testChanges ?? []).map(({ label, places, more }) => ({
    label,
    places: places.slice(0, MAX_TEST_FILES).map((place) => cutEnd(place, 150)),
    more: more + Math.max(0, places.length - MAX_TEST_FILES),
  }));
  const { originalIsGreen = null } = validation;
  const { red = null, green = null } = validation.proof ?? {};
  const proof = validation.proof && {
    ...validation.proof,
    ...listedTests(validation.proof),
    red: red && { ...red, digest: cutAround(red.digest, validation.proof.symptom, 800) },
    green: green && { ...green, digest: '' },
  };
  return {
    ...work,
    diagnosis: work.diagnosis && { ...work.diagnosis, originalIsGreen },
    validation: {
      head: validation.head,
      base: work.base,
      mergeBase,
      failure: failure && { ...failure, message: cutEnd(failure.message, 1000) },
      checks,
      log,
      blockedHosts: validation.blockedHosts.slice(0, 10),
      ...(validation.denied?.length ? { denied: validation.denied } : {}),
      proof,
      hunks: validation.hunks && shortenHunkReport(validation.hunks, MAX_RECORDED_HUNKS),
      ...(testChanges.length > 0 && { testChanges }),
    },
  };
}

/** The first job of the pass that did not finish, and why. */
export function firstFailure(route: Route, results: Results): { job: Job; stop: StopRecord } | undefined {
  for (const job of route.jobs.filter((name) => name !== 'finalize')) {
    const stage = stagesOf(job, route.pass).find((name) => finishedValue(results, name) === undefined);
    if (!stage) continue;
    const message =
      results[stage] === 'skipped'
        ? `The ${job} job failed before \`${stage}\` could start.`
        : `The ${job} job was cancelled, or ended without a result.`;
    const unexplained = newStopRecord('cancelled', message, phrase`The run's log says why. ${START} to try again.`);
    return { job, stop: resultOf(results, stage)?.stop ?? unexplained };
  }
  return undefined;
}

/**
 * The stop that halts the work after this pass, if any. A review that failed on a model error or a deadline is retried,
 * as is an overtaken pass. Any other failure waits for a person.
 */
export function haltFor(route: Route, results: Results): StopRecord | null {
  const failure = firstFailure(route, results);
  const lensStops = finishedValue(results, 'review-lens')?.lenses.flatMap(({ stop }) => stop ?? []) ?? [];
  const isTransient = ({ reason }: StopRecord): boolean => reason === 'model' || reason === 'deadline';
  if (failure?.stop.reason === 'overtaken') return null;
  if (failure && failure.job !== 'review') return failure.stop;
  return [...lensStops, ...(failure ? [failure.stop] : [])].find((stop) => !isTransient(stop)) ?? null;
}

export function withHalt(work: Work, stop: StopRecord | null): Work {
  if (!stop) return work;
  const remedy =
    stop.reason === 'budget'
      ? raiseBudgetRemedy(work.account.budget)
      : mapText(remedyOf(stop), (text) => cutEnd(text, 1000));
  return { ...work, halt: withRemedy({ ...stop, message: cutEnd(stop.message, 2000) }, remedy) };
}

/** Records the results of the jobs that cannot write the ledger themselves. */
export function recordPass(before: Work, route: Route, results: Results, locate: (stored: Stored) => string): Work {
  let work = before;
  for (const job of ['plan', 'implement', 'review'] as const) {
    work = { ...work, account: settle(work.account, job, chargesOf(job, results, route.pass)) };
  }
  const implement = resultOf(results, 'implement');
  const validate = resultOf(results, 'validate');
  const change = implement?.value ?? (validate && !route.jobs.includes('implement') ? route.keptChange : null);
  // `publish` writes the ledger itself, so the ledger shows that it finished even if its output was lost.
  const published =
    finishedValue(results, 'publish') || (!before.kept && before.account.reserved.implement === undefined);
  if (!published) {
    const failedChecks = validate?.stop?.reason === 'checks' ? validate.stop : null;
    if (change) work = withChange(work, change, implement?.stop ?? failedChecks);
    const { diagnosed } = validate?.value ?? {};
    if (diagnosed) work = withReproduction(work, diagnosed, diagnosed.patch && locate(diagnosed.patch));
    else if (validate?.value && change) {
      // The output is left out here, because the halt has it.
      const failure = validate.stop && { ...validate.stop, detail: undefined };
      work = withValidation(work, validate.value, { log: locate(validate.value.log), mergeBase: change.base, failure });
      const failedAttempts = failedChecks && failedAttemptsIfRetried(route, change);
      // With no halt and unfinished commits, the next pass starts at `implement`.
      if (failedAttempts && work.kept) return { ...work, kept: { ...work.kept, failedAttempts } };
    }
  }
  const failure = firstFailure(route, results);
  if (
    route.jobs.includes('review') &&
    (!failure || (failure.job === 'review' && failure.stop.reason !== 'overtaken'))
  ) {
    work = withReview(work, finishedValue(results, 'triage'));
  }
  return withHalt(work, haltFor(route, results));
}
