import type { LoadFailure, TestCase } from '../../../core/checks/test-results.js';
import { detachedCopy } from '../../../text/log/lines.js';
import { parseJestReport } from '../formats/jest-json.js';
import {
  addLine,
  FINISHED,
  type LineReader,
  limitToCounts,
  numberBefore,
  preferReports,
  type Run,
  type RunnerContext,
  runOf,
  stopped,
  type TestRunner,
  unfinishedRun,
} from '../runner.js';
import { installNodeListener } from './node-listener.js';

export const jest: TestRunner = {
  name: 'Jest',
  command: /^(?:jest|react-scripts test)(?: |$)/,
  projectFile: /^package\.json$/,
  requestReport: async (context) => ({
    variables: await installNodeListener(context),
    async read(consoleRuns) {
      const texts = await context.files.readAll(context.scratch, /^jest-\d+\.json$/);
      const reports = texts.flatMap((json) => parseJestReport(json, context.folder) ?? []);
      // The report does not say that Jest bailed.
      return preferReports(reports, consoleRuns, context).map((run) => ({
        ...run,
        finished: consoleRuns.find(({ finished }) => finished.is === 'no')?.finished ?? run.finished,
      }));
    },
  }),
  readConsole,
};

/**
 * Parses the console output, which names the failed tests. It is needed because with `--bail`, Jest exits before it
 * writes its report.
 */
function readConsole({ ownSteps }: RunnerContext): LineReader {
  const runs: Run[] = [];
  let tests: TestCase[] = [];
  let loadFailures: LoadFailure[] = [];
  let failure: TestCase | LoadFailure | undefined;
  let file: string | undefined;
  let start: number | undefined;
  let suites = '';
  let isRepeat = false;
  return {
    line(text, lineNumber) {
      const path = /^ ?(?:PASS|FAIL) +(?:\S+ +)?(?:\.\/)?(\S+\.[cm]?[jt]sx?)(?: \(.*\))?$/.exec(text)?.[1];
      const title = /^ {2}● (.+)/.exec(text)?.[1];
      if (path) [file, start, failure] = [detachedCopy(path), start ?? lineNumber, undefined];
      else if (text === 'Summary of all failing tests') isRepeat = true;
      else if (title && file) {
        failure = undefined;
        if (isRepeat || title === 'Console') return;
        if (title === 'Test suite failed to run') loadFailures.push({ name: file, message: '' });
        else tests.push({ name: `${file} > ${title.replaceAll(' › ', ' > ')}`, outcome: 'failed' });
        failure = (title === 'Test suite failed to run' ? loadFailures : tests).at(-1);
      } else if (/^Test Suites: .*\d+ total$/.test(text)) [suites, failure] = [text, undefined];
      else if (/^Tests: +(?:\d+ \w+, )*\d+ total$/.test(text) && (suites || ownSteps.length === 0)) {
        const [passed = 0, failed = 0, skipped = 0] = ['passed', 'failed', 'skipped|todo'].map((words) =>
          numberBefore(words, text),
        );
        const counts = { passed, failed, skipped };
        const hasLeft = numberBefore('passed|failed|skipped', suites) < numberBefore('total', suites);
        const finished = hasLeft
          ? stopped('Jest stopped before running every test file; without `--bail` it continues')
          : FINISHED;
        runs.push({
          tests: limitToCounts(tests, counts),
          counts,
          loadFailures,
          finished,
          lines: [start ?? lineNumber, lineNumber],
        });
        [tests, loadFailures, file, start, suites, isRepeat] = [[], [], undefined, undefined, '', false];
      } else if (/^No tests found, exiting with code \d$/.test(text))
        runs.push({ ...runOf([]), lines: [lineNumber, lineNumber] });
      else if (!/^ +at /.test(text)) addLine(failure, text);
    },
    end: () => (tests.length > 0 ? [...runs, unfinishedRun('Jest', tests)] : runs),
  };
}
