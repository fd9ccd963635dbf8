import type { Parser, Result } from 'tap-parser';
import { detachedCopy } from '../../../text/log/lines.js';
import { addLine, FINISHED, type LineReader, noSummary, notKnown, type Run, runOf, stopped } from '../runner.js';
import { flatten, type TestPoint } from './points.js';

/** Whether a test's name is a file's. node:test names a test so when the file has no tests, or failed outside them. */
export const looksLikeFileName = (name: string): boolean => /^(?:\/.*|\S+)\.[cm]?[jt]sx?$/.test(name);

export const CUT_SHORT = 'failed outside its tests, so some of them may not have run';

/** Whether a file exited or was killed. A file that only fails to load ends with Node's error report instead. */
export const wasCutShort = ({ kind, outcome, message }: TestPoint): boolean =>
  kind === 'file' && outcome === 'failed' && !/^Node\.js v\d+/m.test(message ?? '');

const VERSION = /^TAP version \d+$/;
const PLAN = /^1\.\.(\d+)(?: +#.*)?$/;
const NODE_TOTAL = /^# (?:tests|suites|pass|fail|cancelled|skipped|todo) (\d+)$/;

export interface TapRun extends Run {
  isNodeTest: boolean;
}

/** Reads each TAP document in a log. A document starts with its version, its plan or its first test. */
export async function tapReader(): Promise<Pick<LineReader, 'line'> & { end(): TapRun[] }> {
  const { Parser } = await import('tap-parser');
  const documents: TapDocument[] = [];
  return {
    line(text, at) {
      const current = documents.at(-1);
      const starts = VERSION.test(text) || PLAN.test(text) || /^(?:not )?ok 1(?: |$)/.test(text);
      if (current && !(starts && (current.isComplete() || VERSION.test(text)))) current.add(text, at);
      else if (starts) documents.push(new TapDocument(new Parser(), text, at));
    },
    end: () => documents.flatMap((document) => document.end() ?? []),
  };
}

class TapDocument {
  private readonly points: TestPoint[] = [];
  private readonly lines: [number, number];
  private readonly hasVersion: boolean;
  /** The comments since the last test. Node puts a file's output there. */
  private comments: { message?: string } = {};
  /**
   * The current test's name under tape, which reports assertions below a comment with that name. Its first comment
   * precedes any result.
   */
  private heading: string | undefined;
  private planned: number | undefined;
  private seen = 0;
  private isNodeTest = false;

  constructor(
    private readonly parser: Parser,
    first: string,
    at: number,
  ) {
    this.lines = [at, at];
    this.hasVersion = VERSION.test(first);
    this.listen(parser);
    this.add(first, at);
  }

  isComplete(): boolean {
    return this.planned !== undefined && (this.seen >= this.planned || this.isNodeTest);
  }

  add(text: string, at: number): void {
    const plan = PLAN.exec(text);
    const isTest = /^(?:not )?ok\b/.test(text);
    this.isNodeTest ||= /^ +duration_ms: |^# suites \d+$/.test(text);
    // Output after a complete document belongs to another program, except for the notes on its last test.
    if (this.isComplete() && !/^[ #]/.test(text)) return;
    if (plan) this.planned = Number(plan[1]);
    if (isTest) this.seen++;
    if (plan || isTest) this.lines[1] = at;
    if (!NODE_TOTAL.test(text)) this.parser.write(`${text}\n`);
  }

  end(): TapRun | undefined {
    this.parser.end();
    const { points, planned, isNodeTest, lines } = this;
    // A lone "ok 1" or "1..3" may be any program's output.
    if (!this.hasVersion && (planned === undefined || (planned > 0 && this.seen === 0))) return undefined;
    const { tests, loadFailures, filesWithoutTests } = flatten(points);
    const cutShort = points.find(wasCutShort);
    let finished = cutShort ? notKnown(`${cutShort.name} ${CUT_SHORT}`) : FINISHED;
    if (!this.isComplete()) finished = noSummary(isNodeTest ? 'node:test' : 'the TAP output');
    if (this.parser.bailedOut) finished = stopped('the tests bailed out');
    const run = { ...runOf(tests, finished, loadFailures), filesWithoutTests, lines, isNodeTest };
    return tests.length === 0 && !this.isComplete() ? { ...run, counts: null } : run;
  }

  private listen(parser: Parser): void {
    parser.on('child', (child: Parser) => this.listen(child));
    parser.on('assert', (result: Result) => this.addPoint(result, parser.level));
    parser.on('comment', (comment: string) => {
      const text = comment.replace(/^\s*# ?/, '');
      const last = this.points.at(-1);
      if (/^Subtest\b|^ +at /.test(text)) return;
      const hasHeadings = this.hasVersion && !this.isNodeTest && (!last || this.heading !== undefined);
      if (hasHeadings) this.heading = detachedCopy(text.trim());
      // Perl and bats explain a failure in the comments after it.
      addLine(!hasHeadings && !this.isNodeTest && last?.outcome === 'failed' ? last : this.comments, text);
    });
  }

  private addPoint({ ok, id, name, skip, todo, diag }: Result, depth: number): void {
    const isFile = this.isNodeTest && depth === 0 && looksLikeFileName(name);
    const { type, failureType, error, message, stack }: Record<string, unknown> = diag ?? {};
    const texts = [isFile && this.comments.message, error, message, stack].filter((text) => typeof text === 'string');
    this.comments = {};
    const heading = this.isNodeTest || this.heading === name ? undefined : this.heading;
    this.points.push({
      depth,
      name: [heading, detachedCopy(name)].filter(Boolean).join(' > ') || `test ${id}`,
      outcome: skip || todo ? 'skipped' : ok ? 'passed' : 'failed',
      message: ok ? undefined : detachedCopy(texts.join('\n')),
      kind: isFile ? 'file' : type === 'suite' ? 'suite' : undefined,
      inSetup: failureType === 'hookFailed',
    });
  }
}
