import { resolve } from 'node:path';
import type { TestCase } from '../../../core/checks/test-results.js';
import { detachedCopy } from '../../../text/log/lines.js';
import { flatten, type TestPoint } from '../formats/points.js';
import { readRecorded } from '../formats/recorded.js';
import { CUT_SHORT, looksLikeFileName, tapReader, wasCutShort } from '../formats/tap.js';
import {
  addLine,
  countsOf,
  FINISHED,
  type LineReader,
  limitToCounts,
  notKnown,
  preferReports,
  type Run,
  type RunnerContext,
  runOf,
  type TestRunner,
} from '../runner.js';
import { installNodeListener } from './node-listener.js';

const RESULT = /^( *)([✔✖﹣⚠▶]) (.*?)( \([\d.]+ms\))?( # .*)?$/;
/** The number of lines of totals at the end of a run. */
const TOTAL_LINES = 8;
const OUTCOMES: Record<string, TestCase['outcome']> = { '✔': 'passed', '✖': 'failed' };

export const nodeTest: TestRunner = {
  name: 'node:test',
  command: /^(?:node\d*|tsx) (?:.* )?--test(?: |$)/,
  projectFile: /^package\.json$|\.[cm]?[jt]s$/,
  requestReport: async (context) => ({
    variables: await installNodeListener(context),
    async read(consoleRuns) {
      const runs = preferReports(await readRecorded(context, 'node', 'node:test', ''), consoleRuns, context);
      const arePlain = await Promise.all(runs.map((run) => ranOnlyScripts(run, context)));
      return runs.filter((_, index) => !arePlain[index]);
    },
  }),
  async readConsole() {
    const [tap, spec] = [await tapReader(), specReader()];
    return {
      line(text, lineNumber) {
        tap.line(text, lineNumber);
        spec.line(text, lineNumber);
      },
      async end() {
        const documents = tap.end();
        // Totals that follow a TAP document belong to that document.
        const isAfterTap = ({ lines = [0, 0] }: Run): boolean =>
          documents.some(
            (document) => document.lines && lines[1] > document.lines[1] && lines[1] - document.lines[1] <= TOTAL_LINES,
          );
        return [
          ...documents.filter(({ isNodeTest }) => isNodeTest),
          ...(await spec.end()).filter((run) => !isAfterTap(run)),
        ];
      },
    };
  },
};

/** Whether the run had only files of plain assertions. Those are judged as scripts, by their exit code and output. */
async function ranOnlyScripts(
  { tests, loadFailures, filesWithoutTests = [] }: Run,
  context: RunnerContext,
): Promise<boolean> {
  if (tests.length > 0 || !loadFailures.every(({ message }) => /\bAssertionError\b/.test(message))) return false;
  const names = [...filesWithoutTests, ...loadFailures.map(({ name }) => name)];
  const sources = await Promise.all(names.map((name) => context.files.read(resolve(context.folder, name))));
  return sources.some((source = '') => /\b(?:assert|throw|expect)\b/.test(source) && !source.includes('node:test'));
}

/** Parses the spec reporter, the default from Node 23 on, and the totals that end a run under either reporter. */
function specReader(): LineReader {
  const runs: Run[] = [];
  let points: TestPoint[] = [];
  let totals: Record<string, number> = {};
  let start: number | undefined;
  let output: { message?: string } = {};
  /** The failures are listed again after the totals, with their errors. */
  let listed: { tests: TestCase[]; current?: TestCase | undefined } | undefined;
  let last = 0;
  const finish = (lineNumber: number): void => {
    if (totals.tests !== undefined && totals.pass !== undefined) {
      runs.push({ ...specRun(points, totals), lines: [start ?? lineNumber, lineNumber] });
      [points, start] = [[], undefined];
    }
    totals = {};
  };
  return {
    line(text, lineNumber) {
      const [, indent = '', mark, name = '', time, note] = RESULT.exec(text) ?? [];
      const [, word, number] = /^[ℹ#] (tests|suites|pass|fail|cancelled|skipped|todo) (\d+)$/.exec(text) ?? [];
      if (!word) finish(lineNumber - 1);
      last = lineNumber;
      if (text === '✖ failing tests:') {
        listed = { tests: runs.at(-1)?.tests.filter(({ outcome }) => outcome === 'failed') ?? [] };
      } else if (listed && /^(?: |$|test at |[✖⚠] )/.test(text)) {
        if (mark) listed.current = listed.tests.find((test) => !test.message && test.name.endsWith(name));
        else if (!/^ *(?:test )?at /.test(text)) addLine(listed.current, text);
      } else if (mark && (time || (mark === '✖' && indent))) {
        start ??= lineNumber;
        const kind = indent === '' && looksLikeFileName(name) ? 'file' : undefined;
        const outcome = note ? 'skipped' : (OUTCOMES[mark] ?? 'skipped');
        points.push({ depth: indent.length / 2, name: detachedCopy(name), outcome, kind, ...(kind && output) });
        [output, listed] = [{}, undefined];
      } else if (word) {
        totals[word] = Number(number);
      } else if (!/^ +at |^ℹ /.test(text)) {
        listed = undefined;
        addLine(output, text);
      }
    },
    end() {
      finish(last);
      return runs;
    },
  };
}

function specRun(points: TestPoint[], totals: Record<string, number>): Run {
  const { suites = 0, pass = 0, fail = 0, cancelled = 0, skipped = 0, todo = 0 } = totals;
  // This reporter prints a suite and a test with subtests in the same way.
  for (const [index, point] of points.entries()) {
    if (suites > 0 && (points[index - 1]?.depth ?? 0) > point.depth) point.kind = 'suite';
  }
  const { tests, loadFailures, filesWithoutTests } = flatten(points);
  const files = countsOf(points.filter(({ kind }) => kind === 'file').map(({ name, outcome }) => ({ name, outcome })));
  const counts = {
    passed: Math.max(0, pass - files.passed),
    failed: Math.max(fail + cancelled - files.failed, countsOf(tests).failed),
    skipped: skipped + todo,
  };
  const cutShort = points.find(wasCutShort);
  const finished = cutShort ? notKnown(`${cutShort.name} ${CUT_SHORT}`) : FINISHED;
  return { ...runOf(limitToCounts(tests, counts), finished, loadFailures), counts, filesWithoutTests };
}
