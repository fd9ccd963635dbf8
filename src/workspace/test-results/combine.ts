import type { Answer, TestCase, TestCounts, TestResults } from '../../core/checks/test-results.js';
import { cutEnd } from '../../text/cut.js';
import { printableAndRedacted } from '../../text/printable.js';
import { FINISHED, MAX_MESSAGE, notKnown, type Run, totalOf } from './runner.js';

export interface RunnerRuns {
  runner: string;
  runs: Run[];
}

const MAX_NAME = 500;

/**
 * Merges all of a command's runs into one result. `caveats` are reasons outside the runs why it may not have finished.
 */
export function combine(
  found: RunnerRuns[],
  caveats: Answer[],
  folders: { root: string; scratch: string },
): TestResults {
  const runs = found.flatMap((one) => one.runs);
  // Remove absolute paths, because names are compared between runs in different folders.
  const clean = (text: string, longest: number): string => {
    const portable = text.replaceAll(`${folders.root}/`, '').replaceAll(folders.root, '.');
    return cutEnd(printableAndRedacted(portable.replaceAll(folders.scratch, '$TMPDIR')).trim(), longest);
  };
  const cleanName = (name: string): string => clean(name, MAX_NAME).replaceAll('\n', ' ');

  const uses = new Map<string, number>();
  const tests = runs
    .flatMap((run) => run.tests)
    .map(({ name: given, outcome, message, inSetup, failedSubtests }): TestCase => {
      const first = cleanName(given);
      let name = first;
      while (uses.has(name)) {
        uses.set(first, (uses.get(first) ?? 0) + 1);
        name = `${first} (${uses.get(first)})`;
      }
      uses.set(name, 1);
      if (outcome !== 'failed') return { name, outcome };
      return {
        name,
        outcome,
        ...(message && { message: clean(message, MAX_MESSAGE) }),
        ...(inSetup && { inSetup }),
        ...(failedSubtests && { failedSubtests }),
      };
    });

  // A total of zero means that no test was found, which we cannot claim while one run's count is unknown.
  const isUnknown = runs.some((run) => !run.counts) && runs.every((run) => !run.counts || totalOf(run.counts) === 0);
  const counted = isUnknown ? [] : runs.flatMap((run) => run.counts ?? []);
  const sum = (key: keyof TestCounts): number => counted.reduce((total, counts) => total + counts[key], 0);
  const answers = [...caveats, ...runs.map((run) => run.finished)];
  if (runs.length === 0) answers.push(notKnown('no test runner was recognised in the output'));
  return {
    runners: [...new Set(found.filter((one) => one.runs.length > 0).map((one) => one.runner))],
    runs: runs.filter((run) => !run.isContinuation).length,
    tests,
    counts: counted.length > 0 ? { passed: sum('passed'), failed: sum('failed'), skipped: sum('skipped') } : null,
    loadFailures: runs
      .flatMap((run) => run.loadFailures)
      .map(({ name, message }) => ({ name: cleanName(name), message: clean(message, MAX_MESSAGE) })),
    finished: answers.find(({ is }) => is === 'no') ?? answers.find(({ is }) => is !== 'yes') ?? FINISHED,
  };
}
