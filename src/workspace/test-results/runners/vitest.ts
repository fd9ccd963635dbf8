import type { Answer, LoadFailure, TestCase } from '../../../core/checks/test-results.js';
import { detachedCopy } from '../../../text/log/lines.js';
import { parseJestReport } from '../formats/jest-json.js';
import {
  addLine,
  FINISHED,
  hasArgument,
  type LineReader,
  limitToCounts,
  notKnown,
  numberBefore,
  preferReports,
  type Run,
  type RunnerContext,
  runOf,
  stopped,
  type TestRunner,
  totalOf,
} from '../runner.js';
import { installNodeListener } from './node-listener.js';

const BAILED = 'Vitest stopped at a failure; without `bail` it continues';

export const vitest: TestRunner = {
  name: 'Vitest',
  command: /^vitest(?: |$)/,
  projectFile: /^package\.json$/,
  requestReport: async (context) => ({
    variables: await installNodeListener(context),
    async read(consoleRuns) {
      const texts = await context.files.readAll(context.scratch, /^vitest-\d+\.json$/);
      const reports = texts.flatMap((json) => parseJestReport(json, context.folder) ?? []);
      // The report lacks errors outside tests and the message of a failed `beforeAll`, so those come from the console.
      const caveat = consoleRuns.find(({ finished }) => finished.is !== 'yes')?.finished;
      const messages = new Map(
        consoleRuns.flatMap((run) => run.loadFailures.map(({ name, message }) => [name, message])),
      );
      const bails = await hasBail(context);
      return preferReports(reports, consoleRuns, context).map((run) => ({
        ...run,
        loadFailures: run.loadFailures.map(({ name, message }) => ({
          name,
          message: message || messages.get(name) || '',
        })),
        finished: caveat ?? (bails && run.counts?.failed ? notKnown(BAILED) : run.finished),
      }));
    },
  }),
  readConsole,
};

/** Whether `bail` is on. The counts cannot show it, since Vitest may report the tests that it dropped as skipped. */
async function hasBail(context: RunnerContext): Promise<boolean> {
  if (hasArgument(context, /^--bail=0$/)) return false;
  const settings = await context.files.readJoined(context.folder, /^vite(?:st)?\.config\./);
  return hasArgument(context, /^--bail\b/) || /\bbail["']?\s*:(?!\s*0\b)/.test(settings);
}

function readConsole(): LineReader {
  const runs: Run[] = [];
  let tests: TestCase[] = [];
  let loadFailures: LoadFailure[] = [];
  /** Failures with the same error are listed together, above it. */
  let failures: (TestCase | LoadFailure)[] = [];
  let inSuites = false;
  let start: number | undefined;
  let files: Answer = FINISHED;
  const endOf = (totals: string): Answer =>
    numberBefore('passed|failed|skipped|todo|expected fail', totals) < Number(/\((\d+)\)$/.exec(totals)?.[1])
      ? stopped(BAILED)
      : FINISHED;
  return {
    line(text, lineNumber) {
      const name = /^ FAIL +(?:\|\S+\| +)?(\S.*?)(?: \[ .* \])?$/.exec(text)?.[1];
      const last = runs.at(-1);
      if (/^ RUN +v\d/.test(text)) start ??= lineNumber;
      else if (text.startsWith('⎯⎯')) [inSuites, failures] = [/Failed/.test(text) ? /Suites/.test(text) : inSuites, []];
      else if (name) {
        if (inSuites) loadFailures.push({ name: detachedCopy(name.split(' > ')[0] ?? name), message: '' });
        else tests.push({ name: detachedCopy(name), outcome: 'failed' });
        failures.push(...(inSuites ? loadFailures : tests).slice(-1));
      } else if (/^ *Test Files {2}\d.*\(\d+\)$/.test(text)) files = endOf(text);
      else if (/^ *Tests {2}(?:no tests|\d.*\(\d+\)|\(\d+\))$/.test(text)) {
        const counts = {
          passed: numberBefore('passed', text),
          failed: numberBefore('failed', text),
          skipped: numberBefore('skipped|todo|expected fail', text),
        };
        const finished = files.is === 'yes' && totalOf(counts) > 0 ? endOf(text) : files;
        runs.push({
          tests: limitToCounts(tests, counts),
          counts,
          loadFailures,
          finished,
          lines: [start ?? lineNumber, lineNumber],
        });
        [tests, loadFailures, failures, start, files] = [[], [], [], undefined, FINISHED];
      } else if (last?.lines?.[1] === lineNumber - 1 && /^ *Errors {2}\d+ errors?$/.test(text)) {
        last.finished = notKnown('Vitest caught errors outside any test');
      } else if (/^No test files found, exiting with code \d$/.test(text)) {
        runs.push({ ...runOf([]), lines: [start ?? lineNumber, lineNumber] });
        start = undefined;
      } else for (const failure of failures) addLine(failure, text);
    },
    end: () => runs,
  };
}
