import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { Answer, LoadFailure, TestCase } from '../../../core/checks/test-results.js';
import { detachedCopy } from '../../../text/log/lines.js';
import {
  addLine,
  FINISHED,
  type LineReader,
  limitToCounts,
  loadFailureRun,
  noSummary,
  numberBefore,
  type Run,
  type RunnerContext,
  runOf,
  stopped,
  type TestRunner,
  totalOf,
} from '../runner.js';

const STOPPED = stopped('cargo stopped at the first test target that failed; with `--no-fail-fast` it continues');

export const cargo: TestRunner = {
  name: 'cargo',
  command: /^cargo (?:[+-]\S+ )*(?:test|t)(?: |$)/,
  projectFile: /^Cargo\.toml$/,
  requestReport: async (context) => ({
    async read(consoleRuns) {
      if (consoleRuns.at(-1)?.finished !== STOPPED || consoleRuns.length < (await countTargets(context)))
        return consoleRuns;
      return consoleRuns.map((run) => (run.finished === STOPPED ? { ...run, finished: FINISHED } : run));
    },
  }),
  readConsole,
};

/**
 * Counts the command's test targets. Returns Infinity unless the arguments and a single package's layout determine the
 * number.
 */
async function countTargets({ ownSteps, folder, files }: RunnerContext): Promise<number> {
  const manifest = await files.read(join(folder, 'Cargo.toml'));
  const args = ownSteps.length === 1 ? ownSteps[0]?.args.join(' ').split(' -- ')[0] : undefined;
  if (args === undefined || !manifest) return Infinity;
  const packages = args.match(/ (?:-p|--package)\b/g)?.length ?? 0;
  const isOnePackage = !/ --(?:workspace|all|manifest-path)(?![\w-])|\*/.test(args) && packages <= 1;
  const isWorkspace = /^\s*\[workspace/m.test(manifest);
  if (
    !isOnePackage ||
    (isWorkspace && packages === 0) ||
    / --(?:all-targets|\w+s)(?<!--features|--jobs)\b/.test(args)
  ) {
    return Infinity;
  }
  const chosen = args.match(/ --(?:lib|doc|test|bin|example|bench)(?![\w-])/g)?.length;
  if (chosen) return chosen;
  if (isWorkspace || packages > 0 || /^\s*(?:\[\[|\[lib\][^[]*^path)/m.test(manifest)) return Infinity;

  const list = (name: string) => readdir(join(folder, name), { recursive: true }).catch((): string[] => []);
  const [sources, tests] = [await list('src'), await list('tests')];
  const targets = [
    ...sources.filter((path) => /^(?:lib|main|bin\/[^/]+(?:\/main)?)\.rs$/.test(path)),
    ...tests.filter((path) => /^[^/]+(?:\/main)?\.rs$/.test(path)),
  ];
  if (!sources.includes('lib.rs') || /^doctest *= *false/m.test(manifest)) return targets.length;
  for (const path of sources.filter((name) => name.endsWith('.rs'))) {
    const source = await files.read(join(folder, 'src', path));
    const mayHaveDocTest = source === undefined || /```|~~~|\bdoc *=|\/\/[/!] {4}|\/\*[*!]/.test(source);
    if (mayHaveDocTest) return targets.length + 1;
  }
  return targets.length;
}

interface Target {
  name: string;
  planned: number;
  tests: Map<string, TestCase>;
  start: number;
  /** Whether we are past the list of tests, in the output of those that failed. */
  inFailures: boolean;
}

/** Parses libtest's output. Each test target is a run. */
function readConsole(): LineReader {
  const runs: Run[] = [];
  let heading = '';
  let target: Target | undefined;
  let failure: TestCase | LoadFailure | undefined;
  let errors: { message?: string } = {};
  let inError = false;
  let isContinuation = false;
  /** The runs that ended in cargo's "test failed". With `--no-fail-fast`, a count of them follows. */
  let failed: Run[] = [];

  const add = ({ name: prefix, tests }: Target, title: string, outcome: TestCase['outcome']): TestCase => {
    // Drop a doc-test's line number, which changes with any edit above it.
    const name = title.replace(/ - (?:should panic|compile(?: fail)?)$/, '');
    const test = { name: detachedCopy(prefix + name.replace(/ ?\(line \d+\)$/, '')), outcome };
    return tests.set(detachedCopy(name), { ...tests.get(name), ...test }).get(name) ?? test;
  };
  const close = (open: Target, finished: Answer, lineNumber: number): Run => {
    const tests = [...open.tests].sort(([a], [b]) => a.localeCompare(b, 'en', { numeric: true }));
    const run: Run = {
      ...runOf(
        tests.map(([, test]) => test),
        finished,
      ),
      lines: [open.start, lineNumber],
    };
    runs.push(Object.assign(run, { isContinuation }));
    [target, failure, heading, isContinuation] = [undefined, undefined, '', true];
    return run;
  };

  function inTarget(open: Target, text: string, lineNumber: number): void {
    const [, title, word] = /^test (.+?) \.\.\. (ok|FAILED|ignored)(?:$|, )/.exec(text) ?? [];
    const overflowed = /^thread '(.+?)' (?:\(\d+\) )?has overflowed its stack$/.exec(text)?.[1];
    const output = /^---- (.+) stdout ----$/.exec(text)?.[1];
    const counts = /^test result: /.test(text) && {
      passed: numberBefore('passed|measured', text),
      failed: numberBefore('failed', text),
      skipped: numberBefore('ignored', text),
    };
    // A result that does not add up to the planned count was printed by a test, unless libtest itself stopped at a
    // failure.
    if (counts && (totalOf(counts) === open.planned || (open.inFailures && !failure))) {
      const run = close(
        open,
        totalOf(counts) === open.planned ? FINISHED : stopped('libtest stopped at a failure'),
        lineNumber,
      );
      Object.assign(run, { counts, tests: limitToCounts(run.tests, counts) });
    } else if (overflowed && !open.inFailures) addLine(add(open, overflowed, 'failed'), text);
    else if (text === 'failures:') [open.inFailures, failure] = [true, undefined];
    else if (output && open.inFailures) failure = add(open, output, 'failed');
    else if (failure) addLine(failure, text);
    else if (open.inFailures && /^ {4}\S/.test(text)) add(open, text.trim(), 'failed');
    else if (title && !open.inFailures)
      add(open, title, word === 'ok' ? 'passed' : word === 'FAILED' ? 'failed' : 'skipped');
  }

  return {
    line(text, lineNumber) {
      const [, path, binary] =
        /^ +Running (?:unittests )?(\S+) \(.*[/\\]([\w-]+)-[0-9a-f]{16}(?:\.exe)?\)$/.exec(text) ?? [];
      const documented = /^ +Doc-tests (\S+)$/.exec(text)?.[1];
      const planned = /^running (\d+) tests?$/.exec(text)?.[1];
      const uncompiled = /^error: could not compile (`.*?`(?: \(.*?\))?)/.exec(text)?.[1];
      if (/^error: (?:doc)?test failed, to rerun pass/.test(text) && !failure) {
        // The test program crashed, or does not use libtest.
        if (target) close(target, noSummary('a test target of cargo'), lineNumber);
        else if (heading) runs.push(runOf([], noSummary('a test target of cargo')));
        failed.push(...runs.slice(-1));
      } else if (target) inTarget(target, text, lineNumber);
      else if (path || documented)
        heading = detachedCopy(
          path?.startsWith('tests/') ? `${path} > ` : `${binary ?? documented} ${path ?? 'docs'} > `,
        );
      else if (planned)
        target = { name: heading, planned: Number(planned), tests: new Map(), start: lineNumber, inFailures: false };
      else if (/^test result: (?:ok|FAILED)\. \d+ passed/.test(text)) {
        inTarget(
          {
            name: '',
            planned: numberBefore('passed|failed|ignored|measured', text),
            tests: new Map(),
            start: lineNumber,
            inFailures: false,
          },
          text,
          lineNumber,
        );
      } else if (/^error: \d+ targets? failed:$/.test(text)) failed = [];
      else if (/^ +Finished /.test(text)) isContinuation = false;
      else if (uncompiled) {
        runs.push(
          loadFailureRun('cargo', [
            { name: detachedCopy(uncompiled.replaceAll('`', '')), message: errors.message ?? text },
          ]),
        );
        errors = {};
      } else {
        inError = /^error(?:\[E\d+\])?: /.test(text) || (inError && text !== '');
        if (inError) addLine(errors, text);
      }
    },
    end() {
      // Other programs say "running 3 tests" too.
      if (target && (target.name || target.tests.size > 0))
        close(target, noSummary('a test target of cargo'), target.start);
      for (const run of failed) if (run.finished.is === 'yes') run.finished = STOPPED;
      return runs;
    },
  };
}
