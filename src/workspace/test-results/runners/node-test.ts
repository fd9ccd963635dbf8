import { resolve } from 'node:path';
import type { TestCase } from '../../../core/test-results.js';
import { detached } from '../../../text/log/lines.js';
import { flatten, type Point } from '../formats/points.js';
import { readRecorded } from '../formats/recorded.js';
import { CUT_SHORT, isTestFile, tapReader, wasCutShort } from '../formats/tap.js';
import {
  addLine,
  type Context,
  countsOf,
  FINISHED,
  type LineReader,
  notKnown,
  preferReports,
  type Run,
  type Runner,
  runOf,
  withinCounts,
} from '../runner.js';
import { nodeListener } from './node-listener.js';

const RESULT = /^( *)([✔✖﹣⚠▶]) (.*?)( \([\d.]+ms\))?( # .*)?$/;
const OUTCOMES: Record<string, TestCase['outcome']> = { '✔': 'passed', '✖': 'failed' };

export const nodeTest: Runner = {
  name: 'node:test',
  command: /^(?:node\d*|tsx) (?:.* )?--test(?: |$)/,
  projectFile: /^package\.json$|\.[cm]?[jt]s$/,
  ask: async (context) => ({
    variables: await nodeListener(context),
    async read(shown) {
      const runs = preferReports(await readRecorded(context, 'node', 'node:test', ''), shown, context);
      const arePlain = await Promise.all(runs.map((run) => ranOnlyScripts(run, context)));
      return runs.filter((_, index) => !arePlain[index]);
    },
  }),
  async readConsole() {
    const [tap, spec] = [await tapReader(), specReader()];
    return {
      line(text, at) {
        tap.line(text, at);
        spec.line(text, at);
      },
      end: () => [...tap.end().filter(({ isNodeTest }) => isNodeTest), ...spec.end()],
    };
  },
};

/** A file of plain assertions is a bare script, whoever starts it. Its exit code and output speak for it. */
async function ranOnlyScripts(
  { tests, loadFailures, filesWithoutTests = [] }: Run,
  context: Context,
): Promise<boolean> {
  if (tests.length > 0 || !loadFailures.every(({ message }) => /\bAssertionError\b/.test(message))) return false;
  const names = [...filesWithoutTests, ...loadFailures.map(({ name }) => name)];
  const sources = await Promise.all(names.map((name) => context.files.read(resolve(context.folder, name))));
  return sources.some((source = '') => /\b(?:assert|throw|expect)\b/.test(source) && !source.includes('node:test'));
}

/** The spec reporter, which is the default from Node 23 on. */
function specReader(): LineReader {
  const runs: Run[] = [];
  let points: Point[] = [];
  let totals: Record<string, number> = {};
  let start: number | undefined;
  let output: { message?: string } = {};
  /** The failures are listed again after the totals, with their errors. */
  let listed: { tests: TestCase[]; current?: TestCase | undefined } | undefined;
  return {
    line(text, at) {
      const [, indent = '', mark, name = '', time, note] = RESULT.exec(text) ?? [];
      const [, word, number] = /^ℹ (\w+) ([\d.]+)$/.exec(text) ?? [];
      if (text === '✖ failing tests:') {
        listed = { tests: runs.at(-1)?.tests.filter(({ outcome }) => outcome === 'failed') ?? [] };
      } else if (listed && /^(?: |$|test at |[✖⚠] )/.test(text)) {
        if (mark) listed.current = listed.tests.find((test) => !test.message && test.name.endsWith(name));
        else if (!/^ *(?:test )?at /.test(text)) addLine(listed.current, text);
      } else if (mark && (time || (mark === '✖' && indent))) {
        start ??= at;
        const kind = indent === '' && isTestFile(name) ? 'file' : undefined;
        const outcome = note ? 'skipped' : (OUTCOMES[mark] ?? 'skipped');
        points.push({ depth: indent.length / 2, name: detached(name), outcome, kind, ...(kind && output) });
        [output, listed] = [{}, undefined];
      } else if (word) {
        totals[word] = Number(number);
        if (word !== 'duration_ms' || totals.tests === undefined) return;
        runs.push({ ...specRun(points, totals), lines: [start ?? at, at] });
        [points, totals, start] = [[], {}, undefined];
      } else if (!/^ +at /.test(text)) {
        listed = undefined;
        addLine(output, text);
      }
    },
    end: () => runs,
  };
}

function specRun(points: Point[], totals: Record<string, number>): Run {
  const { suites = 0, pass = 0, fail = 0, cancelled = 0, skipped = 0, todo = 0 } = totals;
  // This reporter shows a suite and a test with subtests alike.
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
  return { ...runOf(withinCounts(tests, counts), finished, loadFailures), counts, filesWithoutTests };
}
