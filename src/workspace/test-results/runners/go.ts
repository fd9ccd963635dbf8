import { join } from 'node:path';
import { z } from 'zod';
import type { TestCase } from '../../../core/checks/test-results.js';
import { parseJson } from '../../../core/packing.js';
import { detachedCopy } from '../../../text/log/lines.js';
import { shellQuoted } from '../../../text/shell-command.js';
import {
  addLine,
  FINISHED,
  hasArgument,
  type LineReader,
  loadFailureRun,
  notKnown,
  type Run,
  runOf,
  stopped,
  type TestRunner,
  unfinishedRun,
} from '../runner.js';

const FAIL_FAST = /(?:^|\s)--?(?:test\.)?failfast(?!=false)/;
const FLAGS_FILE = 'goflags';

export const go: TestRunner = {
  name: 'go test',
  command: /^go (?:-C \S+ )?test(?: |$)/,
  projectFile: /^go\.(?:mod|work)$/,
  // Only `-v` names the passing tests and tells them from skipped ones. Other go commands ignore `-test.v`.
  requestReport: async (context) => ({
    variables: [
      `GOFLAGS="$(go env GOFLAGS 2>/dev/null | tee ${shellQuoted(join(context.scratch, FLAGS_FILE))}) -test.v=true"`,
    ],
    ...(!hasArgument(context, /^--?(?:args|json|v|c)(?:=|$)/) && { args: ['-v'] }),
  }),
  async readConsole(context) {
    const flags = (await context.files.read(join(context.scratch, FLAGS_FILE))) ?? '';
    return goReader(context.ownSteps.length === 0 || hasArgument(context, FAIL_FAST) || FAIL_FAST.test(flags));
  },
};

const Event = z.object({ Action: z.string(), Package: z.string().default(''), Output: z.string().default('') });
const OUTCOMES = { PASS: 'passed', FAIL: 'failed', SKIP: 'skipped' } as const;

/** What one package has printed so far. The package's name is printed last. */
interface Output {
  tests: Map<string, { outcome?: TestCase['outcome']; message?: string }>;
  current?: string | undefined;
  start?: number;
  isVerbose?: boolean;
  /** The test program printed PASS or FAIL, which it does not do after a panic or a timeout. */
  hasVerdict?: boolean;
  hasFailure?: boolean;
  /** A test started after another had failed. */
  continuedAfterFailure?: boolean;
}

/**
 * Parses plain and `-json` output. Each package is a run. `mayFailFast` says that `-failfast` was, or may have been,
 * given.
 */
export function goReader(mayFailFast: boolean): LineReader {
  const runs: Run[] = [];
  const outputs = new Map<string, Output>();
  const buildErrors = new Map<string, { message?: string }>();
  let building: { message?: string } | undefined;

  function finish(output: Output, word: string, name: string, note: string): Run {
    if (/\[(?:build|setup) failed\]/.test(note)) {
      const { message = note.trim() } = buildErrors.get(name) ?? [...buildErrors.values()].at(-1) ?? {};
      return runOf([], FINISHED, [{ name, message }]);
    }
    const tests = testsOf(output, name);
    if (word !== 'FAIL') {
      // Without -v, "ok" does not say how many tests ran.
      return tests.length > 0 || /\[no test/.test(note) ? runOf(tests) : { ...runOf([]), counts: null };
    }
    if (!output.hasVerdict) {
      const message = output.tests.get('')?.message ?? '';
      if (tests.length === 0) return loadFailureRun('go test', [{ name, message }]);
      return runOf(tests, stopped(`a panic, a timeout or an exit ended the tests of ${name} early`));
    }
    if (!output.hasFailure) return runOf(tests, notKnown(`${name} failed outside its tests`));
    const mayHaveStopped = mayFailFast && !output.continuedAfterFailure;
    return runOf(
      tests,
      mayHaveStopped ? notKnown('go test may have stopped at a failure; without `-failfast` it continues') : FINISHED,
    );
  }

  function read(key: string, text: string, lineNumber: number): void {
    const output: Output = outputs.get(key) ?? { tests: new Map() };
    outputs.set(key, output);
    const [, action, begun] = /^=== (RUN|CONT|NAME) +(\S*)/.exec(text) ?? [];
    // Not anchored, since a test's last output may lack a line break.
    const [, word, ended] = /--- (PASS|FAIL|SKIP): (\S+) \([\d.]+s\)$/.exec(text) ?? [];
    const [, verdict, name, note] = /^(ok|FAIL|\?) *\t(\S+)([\t ](?:[\d.]+s|\(cached\)|\[).*)/.exec(text) ?? [];
    const built = /^# (\S+?)(?:_test)?(?: \[.*\])?$/.exec(text)?.[1];
    const entryOf = (test: string) => output.tests.get(test) ?? output.tests.set(detachedCopy(test), {}).get(test);
    // A package that passed prints PASS before its "ok" line. Without that, a test printed the line.
    const isPrintedByTest = verdict !== 'FAIL' && output.isVerbose && !output.hasVerdict;
    if (action) {
      output.start ??= lineNumber;
      output.continuedAfterFailure ||= action === 'RUN' && output.hasFailure;
      [output.current, output.isVerbose, output.hasVerdict, building] = [begun, true, false, undefined];
      if (action === 'RUN' && begun) entryOf(begun);
    } else if (ended && (output.tests.has(ended) || !output.isVerbose)) {
      const entry = entryOf(ended);
      // With -count, one failure is enough.
      if (entry && entry.outcome !== 'failed') entry.outcome = OUTCOMES[word as keyof typeof OUTCOMES];
      output.hasFailure ||= word === 'FAIL';
      [output.current, output.hasVerdict] = [ended, false];
    } else if (verdict && name && note && !isPrintedByTest) {
      const run = finish(output, verdict, detachedCopy(name), note);
      runs.push({
        ...run,
        lines: key ? undefined : [output.start ?? lineNumber, lineNumber],
        isContinuation: runs.length > 0,
      });
      outputs.delete(key);
      building = undefined;
    } else if (text === 'PASS' || text === 'FAIL') output.hasVerdict = true;
    else if (built && !output.isVerbose) building = buildErrors.set(built, {}).get(built);
    else if (building) addLine(building, text);
    else if (output.current || output.tests.has('') || /^panic: /.test(text))
      addLine(entryOf(output.current ?? ''), text);
  }

  return {
    line(text, lineNumber) {
      const event = /^\{"(?:Time|Action|ImportPath)":/.test(text) ? Event.safeParse(parseJson(text)).data : undefined;
      if (!event) read('', text, lineNumber);
      else if (event.Output) read(event.Package, event.Output.trimEnd(), lineNumber);
    },
    end() {
      const open = [...outputs.values()].filter((output) => output.isVerbose || output.hasFailure);
      return [...runs, ...open.map((output) => unfinishedRun('go test', testsOf(output, '')))];
    },
  };
}

function testsOf({ tests }: Output, packageName: string): TestCase[] {
  const named = [...tests].filter(([name]) => name !== '');
  // Go passes a test whose subtests were all skipped. We count it as skipped.
  const onlySkips = new Map<string, boolean>();
  const outcomes = named.toReversed().map(([name, { outcome = 'failed', message }]): TestCase => {
    const effective = outcome === 'passed' && onlySkips.get(name) ? 'skipped' : outcome;
    const parent = name.slice(0, Math.max(0, name.lastIndexOf('/')));
    onlySkips.set(parent, effective === 'skipped' && onlySkips.get(parent) !== false);
    return { name: packageName ? `${packageName} > ${name}` : name, outcome: effective, message };
  });
  return outcomes.reverse();
}
