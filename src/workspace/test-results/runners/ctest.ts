import type { LoadFailure, TestCase } from '../../../core/checks/test-results.js';
import { detachedCopy } from '../../../text/log/lines.js';
import {
  addLine,
  FINISHED,
  type LineReader,
  type Run,
  runOf,
  stopped,
  type TestRunner,
  unfinishedRun,
} from '../runner.js';

export const ctest: TestRunner = { name: 'ctest', command: /^ctest(?: |$)/, readConsole };

const RESULT = /^ *(?:\d+\/(\d+) +)?Test +#(\d+): (.+?) \.{3,}(?: {3}|\*\*\*)?(\S.*?)(?: +[\d.]+ sec)?$/;

function readConsole(): LineReader {
  const runs: Run[] = [];
  /** The tests by number. With `--repeat`, a test's last result counts. */
  let tests = new Map<string, TestCase & { isUnbuilt: boolean }>();
  let started = new Set<string>();
  let failure: TestCase | undefined;
  let planned = 0;
  let start: number | undefined;
  return {
    line(text, lineNumber) {
      const [, total, number = '', name, status = ''] = RESULT.exec(text) ?? [];
      const begun = /^ +Start +(\d+): /.exec(text)?.[1];
      const [, failed, ran] = /^\d+% tests passed(?:, (\d+) tests? failed)? out of (\d+)$/.exec(text) ?? [];
      if (begun) {
        started.add(begun);
        [start, failure] = [start ?? lineNumber, undefined];
      } else if (name && (started.has(number) || started.size === 0)) {
        const outcome = status === 'Passed' ? 'passed' : /Skipped|Disabled/.test(status) ? 'skipped' : 'failed';
        const test = {
          name: detachedCopy(name),
          outcome,
          message: detachedCopy(status),
          isUnbuilt: status === 'Not Run',
        } as const;
        tests.set(number, test);
        [planned, failure] = [Number(total ?? planned), outcome === 'failed' ? test : undefined];
      } else if (ran || text === 'No tests were found!!!') {
        const all = [...tests].sort(([a], [b]) => Number(a) - Number(b)).map(([, test]) => test);
        const message = 'The test was not run: its program is missing, or its fixture failed.';
        const loadFailures: LoadFailure[] = all
          .filter((test) => test.isUnbuilt)
          .map((test) => ({ name: test.name, message }));
        const why = 'ctest stopped before running every test; without `--stop-on-failure` it continues';
        const run = runOf(
          all.filter((test) => !test.isUnbuilt),
          all.length < planned ? stopped(why) : FINISHED,
          loadFailures,
        );
        if (all.length === 0)
          run.counts = { passed: Number(ran ?? 0) - Number(failed ?? 0), failed: Number(failed ?? 0), skipped: 0 };
        runs.push({ ...run, lines: [start ?? lineNumber, lineNumber] });
        [tests, started, failure, planned, start] = [new Map(), new Set(), undefined, 0, undefined];
      } else addLine(failure, text);
    },
    end: () => (tests.size > 0 ? [...runs, unfinishedRun('ctest', [...tests.values()])] : runs),
  };
}
