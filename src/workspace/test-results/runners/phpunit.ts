import { join } from 'node:path';
import type { Answer, LoadFailure, TestCase } from '../../../core/checks/test-results.js';
import { detached } from '../../../text/log/lines.js';
import { junitCases } from '../formats/junit.js';
import { parseXml } from '../formats/xml.js';
import {
  addLine,
  brokenOff,
  type Context,
  FINISHED,
  hasArgument,
  type LineReader,
  notKnown,
  notLoaded,
  numberAfter,
  numberBefore,
  type Request,
  type Run,
  type Runner,
  runOf,
  stopped,
  withinCounts,
} from '../runner.js';

export const phpunit: Runner = {
  name: 'PHPUnit',
  command: /^(?:simple-)?phpunit(?:\.phar)?(?: |$)/,
  ask,
  readConsole,
};

const settingsOf = ({ files, folder }: Context): Promise<string> => files.settings(folder, /^phpunit.*\.xml/);

async function ask(context: Context): Promise<Request> {
  // The option would replace the project's own report.
  if (hasArgument(context, /^--(?:log-junit|no-logging)/) || /\bjunit\b/.test(await settingsOf(context))) return {};
  const report = join(context.scratch, 'phpunit.xml');
  return {
    args: ['--log-junit', report],
    async read(shown) {
      const [cases, last] = [junitCases(await parseXml((await context.files.read(report)) ?? '')), shown.at(-1)];
      if (!cases || !last) return shown;
      const tests = cases.map(
        ({ className, ownName, outcome, message, fault }): TestCase => ({
          name: `${className.replaceAll('.', '\\')}::${ownName}`,
          // PHPUnit 9 reports a test without assertions as an error, though it does not fail the run.
          outcome: /Risky|OutputError/.test(fault?.attributes.type ?? '') ? 'passed' : outcome,
          message,
        }),
      );
      return [...shown.slice(0, -1), runOf(tests, last.finished, last.loadFailures)];
    },
  };
}

const KEEP_GOING = 'without `--stop-on-failure` and its like it goes on';
const FATAL =
  /^(?:PHP )?(?:Fatal|Parse) error: +(.*)|^(Error in bootstrap script.*|An error occurred inside PHPUnit\.)/;
/** Any PHP script ends in such a fatal error when it throws. That is no failure to load. */
const THROWN = /^Uncaught (?!ParseError|Error: (?:\w+ \S+ not found|Failed opening|Call to undefined))/;

async function readConsole(context: Context): Promise<LineReader> {
  const mayStop =
    context.own.length === 0 ||
    hasArgument(context, /^--stop-on/) ||
    /stopOn\w+="true"/.test(await settingsOf(context));
  const runs: Run[] = [];
  let tests: TestCase[] = [];
  let failure: TestCase | LoadFailure | undefined;
  let fatal: LoadFailure | undefined;
  let progress: Answer | undefined;
  let start: number | undefined;
  let inFailures = false;
  return {
    line(text, at) {
      const name = /^\d+\) ([\w\\]+::\w+(?: with data set (?:#\d+|".*?"))?)/.exec(text)?.[1];
      const [, error, trouble] = FATAL.exec(text) ?? [];
      if (/^PHPUnit \d\S* .*by Sebastian Bergmann/.test(text)) start ??= at;
      else if (/ \d+ \/ \d+ \(100%\)$/.test(text)) progress = FINISHED;
      else if (/^[.EFSIRWDN]+(?:$| +\d+ \/ \d+ |PHP Fatal)/.test(text) && start) {
        progress ??= stopped(`PHPUnit stopped with tests left; ${KEEP_GOING}`);
      } else if (/^There (?:was|were) \d+ /.test(text)) inFailures = /\d+ (?:error|failure)s?:$/.test(text);
      else if (name && inFailures) {
        failure = { name: detached(name), outcome: 'failed' };
        tests.push(failure);
      } else if (
        /^(?:OK \(\d+ tests?, \d+ assertions?\)|Tests: \d+, Assertions: \d+.*|No tests executed!)$/.test(text)
      ) {
        const [failed, skipped] = [numberAfter('Errors|Failures', text), numberAfter('Skipped|Incomplete', text)];
        const total = numberAfter('Tests', text) + numberBefore('tests?', text);
        const counts = { passed: Math.max(0, total - failed - skipped), failed, skipped };
        const unseen =
          failed > 0 && mayStop ? notKnown(`PHPUnit may have stopped at a failure; ${KEEP_GOING}`) : FINISHED;
        const finished = progress ?? unseen;
        runs.push({ tests: withinCounts(tests, counts), counts, loadFailures: [], finished, lines: [start ?? at, at] });
        [tests, failure, fatal, progress, start, inFailures] = [[], undefined, undefined, undefined, undefined, false];
      } else if (trouble || (error && (context.own.length > 0 || !THROWN.test(error)))) {
        fatal ??= { name: 'the test files', message: detached(error ?? text) };
        failure = trouble ? fatal : undefined;
      } else addLine(failure, text);
    },
    end() {
      if (fatal && !progress) return [...runs, notLoaded('PHP', [fatal])];
      return start ? [...runs, brokenOff('PHPUnit')] : runs;
    },
  };
}
