import { renameSync, watch } from 'node:fs';
import { join } from 'node:path';
import type { Answer, LoadFailure, TestCase } from '../../../core/checks/test-results.js';
import { detachedCopy } from '../../../text/log/lines.js';
import { shellQuoted } from '../../../text/shell-command.js';
import { junitCases } from '../formats/junit.js';
import { parseXml } from '../formats/xml.js';
import {
  addLine,
  FINISHED,
  hasArgument,
  type LineReader,
  loadFailureRun,
  numberBefore,
  type ReportRequest,
  type Run,
  type RunnerContext,
  runOf,
  stopped,
  type TestRunner,
  totalOf,
  unfinishedRun,
} from '../runner.js';

export const pytest: TestRunner = {
  name: 'pytest',
  command: /^py\.?test(?:-3)?(?: |$)/,
  projectFile: /\.py$|^(?:pyproject\.toml|setup\.cfg|tox\.ini|pytest\.ini|requirements.*\.txt|tests?)$/,
  requestReport,
  readConsole,
};

const OWN_REPORT = /--junit-?xml|no:junitxml/;
const SETTINGS = /^(?:\.?pytest\.(?:ini|toml)|pyproject\.toml|setup\.cfg|tox\.ini|(?:GNUm|M|m)akefile)$/;

async function requestReport(context: RunnerContext): Promise<ReportRequest> {
  const { files, scratch } = context;
  const settings =
    (await files.readJoined(context.folder, SETTINGS)) + (await files.readJoined(context.root, SETTINGS));
  // Leave the project's own report alone. A Makefile's --junitxml is on the command line, where it overrides ours.
  if (hasArgument(context, OWN_REPORT) || OWN_REPORT.test(settings)) return {};
  const report = join(scratch, 'pytest.xml');
  // Every pytest in the command writes to the same path, so each report is renamed as soon as it appears.
  let count = 0;
  const watcher = watch(scratch, () => {
    try {
      renameSync(report, join(scratch, `pytest-${count++}.xml`));
    } catch {
      // Another file changed.
    }
  }).on('error', () => {});
  // Use xunit1, because under the newer family `record_property` warns, and some projects treat that as an error.
  const options = shellQuoted(`--junitxml=${shellQuoted(report)} -o junit_family=xunit1`);
  return {
    variables: [`PYTEST_ADDOPTS=${options}"\${PYTEST_ADDOPTS:+ $PYTEST_ADDOPTS}"`],
    close: () => watcher.close(),
    async read(consoleRuns) {
      const texts = await files.readAll(scratch, /^pytest(?:-\d+)?\.xml$/);
      const reports = (await Promise.all(texts.map(parseReport))).filter((run) => run !== undefined);
      // With -qq there is no summary. The outermost pytest is the last to end.
      if (consoleRuns.length === 0) return context.ownSteps.length > 0 ? reports.slice(-context.ownSteps.length) : [];
      return consoleRuns
        .toReversed()
        .map((run) => withReport(run, reports))
        .reverse();
    },
  };
}

/** Finds the run's report and removes it from `reports`, which also holds those of any pytest that a test started. */
function withReport(consoleRun: Run, reports: Run[]): Run {
  const { counts } = consoleRun;
  const fits = (report: Run): boolean =>
    !counts || ((report.counts?.failed === 0) === (counts.failed === 0) && totalOf(counts) >= report.tests.length);
  const index = reports.findLastIndex((report) => fits(report) && report.tests.length >= (counts?.passed ?? 0));
  const [report] = index < 0 ? [] : reports.splice(index, 1);
  return report && (report.tests.length > 0 || report.loadFailures.length > 0)
    ? { ...report, finished: consoleRun.finished }
    : consoleRun;
}

/** Converts the report's `tests.test_a.TestB` to the console's `tests/test_a.py::TestB`, so that names match. */
function nameOf(dotted: string, ownName?: string): string {
  const parts = dotted.split('.');
  const classes = parts.splice(Math.max(1, parts.findLastIndex((part) => !/^[A-Z]/.test(part)) + 1));
  return [`${parts.join('/')}.py`, ...classes, ...(ownName ? [ownName] : [])].join('::');
}

function nameOfId(id: string): string {
  const [path = '', ...rest] = id.replace(/\[.*/, '').split('::');
  const ownName = (rest.pop() ?? '') + (/\[.*/.exec(id)?.[0] ?? '');
  return nameOf([path.replace(/\.py$/, '').replaceAll('/', '.'), ...rest].join('.'), ownName);
}

async function parseReport(xml: string): Promise<Run | undefined> {
  const cases = junitCases(await parseXml(xml));
  if (!cases) return undefined;
  // A test that fails, and fails again in its teardown, is listed twice.
  const tests = new Map<string, TestCase>();
  const loadFailures: LoadFailure[] = [];
  for (const { className, ownName, outcome, message, failureElement, failedSubtests } of cases) {
    const summary = failureElement?.attributes.message ?? '';
    const name = className ? nameOf(className, ownName) : nameOf(ownName);
    if (summary === 'collection failure') loadFailures.push({ name, message: errorLines(failureElement?.text ?? '') });
    else if (ownName && tests.get(name)?.outcome !== 'failed') {
      tests.set(name, {
        name,
        outcome,
        message,
        failedSubtests,
        inSetup: /^(?:failed on setup|test setup failure)/.test(summary),
      });
    }
  }
  return runOf([...tests.values()], FINISHED, loadFailures);
}

const errorLines = (text: string): string => text.match(/^E .*/gm)?.join('\n').replace(/^E +/gm, '') ?? text;

const SUMMARY =
  /^(?:=+ )?(no tests ran|\d+ [a-z ]+(?:, \d+ [a-z ]+)*) in [\d.]+(?:s| seconds)(?: \([\d:]+\))?(?: =+)?$/;

function stopIn(text: string): Answer | undefined {
  if (/^!+ .*stopping after \d+ failures/.test(text)) {
    return stopped('pytest stopped at a failure; without `-x` and `--maxfail` it continues');
  }
  if (/^!+ Interrupted: \d+ errors? during collection/.test(text)) {
    return stopped(
      'pytest ran no test, since a file could not be imported; with `--continue-on-collection-errors` it continues',
    );
  }
  const isInterrupted = /^!+ (?:Interrupted|KeyboardInterrupt|\S*Exit:)|^INTERNALERROR> |^replacing crashed worker/;
  return isInterrupted.test(text) ? stopped('pytest was interrupted') : undefined;
}

function readConsole(): LineReader {
  const runs: Run[] = [];
  const newSession = () => ({
    tests: new Map<string, TestCase>(),
    loadFailures: [] as LoadFailure[],
    stop: undefined as Answer | undefined,
    collected: undefined as number | undefined,
    start: undefined as number | undefined,
    hasHeader: false,
  });
  let session = newSession();
  /** How many sessions are open. A failed test's output may hold a whole session of its own. */
  let depth = 0;
  let inCaptured = false;
  /** A summary inside a test's captured output. If pytest prints more afterwards, the test printed it. */
  let unconfirmed: Run | undefined;
  let conftest: LoadFailure | undefined;
  const end = (run: Run): void => {
    runs.push(run);
    [session, depth, inCaptured, unconfirmed] = [newSession(), 0, false, undefined];
  };
  return {
    line(text, lineNumber) {
      if (/^=+ test session starts =+$/.test(text)) {
        if (unconfirmed) end(unconfirmed);
        depth = Math.max(depth, inCaptured ? 1 : 0) + 1;
        session.start ??= lineNumber;
        session.hasHeader ||= depth === 1;
      }
      const summary = SUMMARY.exec(text)?.[1];
      if (depth > 1) {
        if (summary && --depth === 1 && !session.hasHeader) depth = 0;
        return;
      }
      if (/^-+ Captured .* -+$/.test(text)) inCaptured = true;
      else if (/^=+ (?:short test summary info|warnings summary) =+$|^-+ generated xml file/.test(text))
        [inCaptured, unconfirmed] = [false, undefined];
      else if (/^=+ (?:FAILURES|ERRORS) =+$/.test(text)) session.start ??= lineNumber;
      session.stop ??= stopIn(text);
      const [, collected] = /^(?:collecting \.\.\. )?collected (?:.* \/ )?(\d+) (?:items?|selected)$/.exec(text) ?? [];
      if (collected) session.collected ??= Number(collected);

      const [, word, id, message = ''] =
        /^(FAILED|ERROR|PASSED) (\S+?\.\w+(?:::[^\s[]+(?:\[.*?\])?)?)(?: - (.*))?$/.exec(text) ?? [];
      const [, verboseId, verboseWord] = /^(\S+::\S.*?) (PASSED|SKIPPED|XFAIL)\b/.exec(text) ?? [];
      const path = /^ImportError while loading conftest '(.*)'\.$/.exec(text)?.[1];
      if (id && !inCaptured) {
        const name = nameOfId(detachedCopy(id));
        const outcome = word === 'PASSED' ? 'passed' : 'failed';
        if (!id.includes('::')) session.loadFailures.push({ name: detachedCopy(id), message: detachedCopy(message) });
        else if (session.tests.get(name)?.outcome !== 'failed') {
          session.tests.set(name, { name, outcome, message: detachedCopy(message), inSetup: word === 'ERROR' });
        }
      } else if (verboseId && !inCaptured) {
        const name = nameOfId(detachedCopy(verboseId));
        session.tests.set(name, { name, outcome: verboseWord === 'PASSED' ? 'passed' : 'skipped' });
      } else if (path) {
        conftest = { name: detachedCopy(path), message: '' };
        runs.push(loadFailureRun('pytest', [conftest]));
      } else if (text.startsWith('E ')) addLine(conftest, text.slice(1));
      else if (summary && /passed|failed|skipped|selected|error|warning|no tests/.test(summary)) {
        if (inCaptured) unconfirmed = runFromSummary(summary, lineNumber);
        else end(runFromSummary(summary, lineNumber));
      }
    },
    end() {
      const { stop, tests } = session;
      if (unconfirmed) return [...runs, unconfirmed];
      if (depth > 0) return [...runs, unfinishedRun('pytest', [...tests.values()])];
      return stop ? [...runs, { ...unfinishedRun('pytest'), finished: stop }] : runs;
    },
  };

  function runFromSummary(summary: string, lineNumber: number): Run {
    const { tests, loadFailures, stop, collected, start } = session;
    const errors = numberBefore('errors?', summary);
    const counts = {
      passed: numberBefore('passed|xpassed', summary),
      failed: numberBefore('failed', summary) + Math.max(0, errors - loadFailures.length),
      skipped: numberBefore('skipped|xfailed', summary),
    };
    // pytest says that it is stopping even when the failed test was its last.
    const wasLast = errors === 0 && counts.failed > 0 && counts.skipped === 0 && totalOf(counts) === collected;
    const finished = stop && !wasLast ? stop : FINISHED;
    return { tests: [...tests.values()], counts, loadFailures, finished, lines: [start ?? lineNumber, lineNumber] };
  }
}
