import { join } from 'node:path';
import type { Answer, LoadFailure, TestCase } from '../../../core/checks/test-results.js';
import { detachedCopy } from '../../../text/log/lines.js';
import { junitCases } from '../formats/junit.js';
import { parseXml } from '../formats/xml.js';
import {
  addLine,
  FINISHED,
  hasArgument,
  type LineReader,
  limitToCounts,
  loadFailureRun,
  notKnown,
  numberAfter,
  numberBefore,
  type ReportRequest,
  type Run,
  type RunnerContext,
  runOf,
  stopped,
  type TestRunner,
  unfinishedRun,
} from '../runner.js';

export const phpunit: TestRunner = {
  name: 'PHPUnit',
  command: /^(?:simple-)?phpunit(?:\.phar)?(?: |$)/,
  requestReport,
  readConsole,
};

const readSettings = ({ files, folder }: RunnerContext): Promise<string> => files.readJoined(folder, /^phpunit.*\.xml/);

async function requestReport(context: RunnerContext): Promise<ReportRequest> {
  // `--log-junit` would replace the project's own report.
  if (hasArgument(context, /^--(?:log-junit|no-logging)/) || /\bjunit\b/.test(await readSettings(context))) return {};
  const report = join(context.scratch, 'phpunit.xml');
  return {
    args: ['--log-junit', report],
    async read(consoleRuns) {
      const [cases, last] = [junitCases(await parseXml((await context.files.read(report)) ?? '')), consoleRuns.at(-1)];
      if (!cases || !last) return consoleRuns;
      const tests = cases.map(
        ({ className, ownName, outcome, message, failureElement }): TestCase => ({
          name: `${className.replaceAll('.', '\\')}::${ownName}`,
          // PHPUnit 9 reports a test without assertions as an error, though it does not fail the run.
          outcome: /Risky|OutputError/.test(failureElement?.attributes.type ?? '') ? 'passed' : outcome,
          message,
        }),
      );
      return [...consoleRuns.slice(0, -1), runOf(tests, last.finished, last.loadFailures)];
    },
  };
}

const KEEP_GOING = 'without `--stop-on-failure` and similar options it continues';
const FATAL =
  /^(?:PHP )?(?:Fatal|Parse) error: +(.*)|^(Error in bootstrap script.*|An error occurred inside PHPUnit\.)/;
/** An uncaught exception, which ends any PHP script in a fatal error. It is not a failure to load. */
const THROWN = /^Uncaught (?!ParseError|Error: (?:\w+ \S+ not found|Failed opening|Call to undefined))/;

async function readConsole(context: RunnerContext): Promise<LineReader> {
  const mayStop =
    context.ownSteps.length === 0 ||
    hasArgument(context, /^--stop-on/) ||
    /stopOn\w+="true"/.test(await readSettings(context));
  const runs: Run[] = [];
  let tests: TestCase[] = [];
  let failure: TestCase | LoadFailure | undefined;
  let fatal: LoadFailure | undefined;
  let progress: Answer | undefined;
  let start: number | undefined;
  let inFailures = false;
  return {
    line(text, lineNumber) {
      const name = /^\d+\) ([\w\\]+::\w+(?: with data set (?:#\d+|".*?"))?)/.exec(text)?.[1];
      const [, error, startupError] = FATAL.exec(text) ?? [];
      if (/^PHPUnit \d\S* .*by Sebastian Bergmann/.test(text)) start ??= lineNumber;
      else if (/ \d+ \/ \d+ \(100%\)$/.test(text)) progress = FINISHED;
      else if (/^[.EFSIRWDN]+(?:$| +\d+ \/ \d+ |PHP Fatal)/.test(text) && start) {
        progress ??= stopped(`PHPUnit stopped before running every test; ${KEEP_GOING}`);
      } else if (/^There (?:was|were) \d+ /.test(text)) inFailures = /\d+ (?:error|failure)s?:$/.test(text);
      else if (name && inFailures) {
        failure = { name: detachedCopy(name), outcome: 'failed' };
        tests.push(failure);
      } else if (
        /^(?:OK \(\d+ tests?, \d+ assertions?\)|Tests: \d+, Assertions: \d+.*|No tests executed!)$/.test(text)
      ) {
        const [failed, skipped] = [numberAfter('Errors|Failures', text), numberAfter('Skipped|Incomplete', text)];
        const total = numberAfter('Tests', text) + numberBefore('tests?', text);
        const counts = { passed: Math.max(0, total - failed - skipped), failed, skipped };
        const withoutProgress =
          failed > 0 && mayStop ? notKnown(`PHPUnit may have stopped at a failure; ${KEEP_GOING}`) : FINISHED;
        const finished = progress ?? withoutProgress;
        runs.push({
          tests: limitToCounts(tests, counts),
          counts,
          loadFailures: [],
          finished,
          lines: [start ?? lineNumber, lineNumber],
        });
        [tests, failure, fatal, progress, start, inFailures] = [[], undefined, undefined, undefined, undefined, false];
      } else if (startupError || (error && (context.ownSteps.length > 0 || !THROWN.test(error)))) {
        fatal ??= { name: 'the test files', message: detachedCopy(error ?? text) };
        failure = startupError ? fatal : undefined;
      } else addLine(failure, text);
    },
    end() {
      if (fatal && !progress) return [...runs, loadFailureRun('PHP', [fatal])];
      return start ? [...runs, unfinishedRun('PHPUnit')] : runs;
    },
  };
}
