import type { LoadFailure, TestCase, TestCounts } from '../../../core/checks/test-results.js';
import { detachedCopy } from '../../../text/log/lines.js';
import {
  addLine,
  FINISHED,
  type LineReader,
  limitToCounts,
  loadFailureRun,
  numberBefore,
  type Run,
  runOf,
  stopped,
  type TestRunner,
} from '../runner.js';

/**
 * No report is requested. `--trace` would name the passing tests, but it also runs them one by one, with no timeout.
 */
export const exunit: TestRunner = { name: 'ExUnit', command: /^mix test(?: |$)/, readConsole };

const KINDS = 'tests?|doctests?|propert(?:y|ies)|features?';
const SUMMARY = new RegExp(
  String.raw`^(?:\d+ (?:${KINDS}), )+\d+ failures?(?:, \d+ (?:excluded|invalid|skipped))*(?: \(\d+ excluded\))?$`,
);

/** The summary from Elixir 1.20 on. */
const RESULT = /^Result: (?:0 tests|(\d+)(?:\/(\d+))? passed)/;

function countsIn(summary: string): TestCounts {
  const [result, passed = 0, ran = passed] = RESULT.exec(summary) ?? [];
  const [failed, skipped] = [numberBefore('failures?|invalid', summary), numberBefore('skipped', summary)];
  if (result) return { passed: Number(passed), failed: failed + Number(ran) - Number(passed), skipped };
  // When the excluded tests are in brackets, they are not part of the total.
  const total = numberBefore(KINDS, summary) - numberBefore('excluded', summary.replace(/\(.*/, ''));
  return { passed: Math.max(0, total - failed - skipped), failed, skipped };
}

function readConsole(): LineReader {
  const runs: Run[] = [];
  let tests = new Map<string, TestCase>();
  let failure: TestCase | LoadFailure | undefined;
  let finished = FINISHED;
  let module = '';
  let hasTime = false;
  let errors: { message?: string } = {};
  const add = (name: string, outcome: TestCase['outcome']) =>
    tests.set(detachedCopy(name), { name: detachedCopy(name), outcome }).get(name);
  return {
    line(text, lineNumber) {
      const [, title, owner] = /^ +\d+\) ((?:test|doctest|property|feature) .*) \(([\w.]+)\)$/.exec(text) ?? [];
      const invalid = /^ +\d+\) ([\w.]+): failure on setup_all/.exec(text)?.[1];
      const [, traced, note] = /^ {2}\* (.*) \((skipped|[\d.]+ms)\) \[L#\d+\]$/.exec(text) ?? [];
      const file = /^== Compilation error in file (.*) ==$/.exec(text)?.[1];
      module = /^([A-Z][\w.]*) \[\S+\.exs\]$/.exec(text)?.[1] ?? module;
      if (title) failure = add(`${owner} > ${title}`, 'failed');
      else if (traced) add(`${module} > ${traced}`, note === 'skipped' ? 'skipped' : 'passed');
      else if (invalid) {
        const moduleTests = [...tests.values()].filter(
          ({ name, outcome }) => name.startsWith(`${invalid} > `) && outcome === 'passed',
        );
        if (moduleTests.length === 0) moduleTests.push(add(`${invalid} > setup_all`, 'failed') as TestCase);
        for (const test of moduleTests) Object.assign(test, { outcome: 'failed', inSetup: true });
        failure = moduleTests[0];
      } else if (text.startsWith('--max-failures reached')) {
        finished = stopped('ExUnit stopped at a failure; without `--max-failures` it continues');
      } else if (/^Finished in [\d.]+ seconds/.test(text)) hasTime = true;
      else if (SUMMARY.test(text) || (hasTime && RESULT.test(text))) {
        const counts = countsIn(text);
        runs.push({
          tests: limitToCounts([...tests.values()], counts),
          counts,
          loadFailures: [],
          finished,
          lines: [lineNumber, lineNumber],
          isContinuation: runs.some(({ lacksHeading }) => !lacksHeading),
          lacksHeading: !hasTime,
        });
        if (hasTime) [tests, failure, finished, errors, hasTime] = [new Map(), undefined, FINISHED, {}, false];
      } else if (text === 'There are no tests to run') runs.push({ ...runOf([]), isContinuation: runs.length > 0 });
      else if (file) {
        failure = { name: detachedCopy(file), message: errors.message ?? '' };
        runs.push({ ...loadFailureRun('Mix', [failure]), isContinuation: runs.length > 0 });
      } else if (/^ *error: /.test(text)) addLine(errors, text);
      else if (failure && 'outcome' in failure && /\.__ex_unit_setup_/.test(text)) failure.inSetup = true;
      else if (/^(?: {4}|\*\* )/.test(text)) addLine(failure, text);
      else if (text !== '') failure = undefined;
    },
    end: () => runs,
  };
}
