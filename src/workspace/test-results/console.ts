import { fileChunks } from '../../text/file-chunks.js';
import { readLines } from '../../text/log/lines.js';
import { notKnown, type Run, type RunnerContext, type TestRunner } from './runner.js';
import { mayHideRunner } from './runners.js';

/** A test runner that the command may have started. */
export interface Candidate {
  runner: TestRunner;
  context: RunnerContext;
}

const MAX_LINE_LENGTH = 4096;
/** The prefix that pnpm and Turborepo put on each line of a package's tests. */
const PACKAGE_PREFIX = /^[\w@./-]+[ :]test[\w:-]*:(?: |$)/;
/** The line that `CommandLog` writes in place of the middle of a very long log. */
const GAP = /^\[\d+ bytes of output dropped\]$/;

/** Parses a log, and returns the runs that it shows for each candidate. */
export async function readConsole(logFile: string, candidates: Candidate[]): Promise<Run[][]> {
  const readers = await Promise.all(candidates.map(({ runner, context }) => runner.readConsole(context)));
  const hasPackages = candidates[0]?.context.steps.some(({ program }) => /^(?:pnpm|turbo)$/.test(program));
  let lineNumber = 0;
  let hasGap = false;
  await readLines(fileChunks(logFile), MAX_LINE_LENGTH, (line) => {
    const text = (hasPackages ? line.replace(PACKAGE_PREFIX, '') : line).trimEnd();
    hasGap ||= GAP.test(text);
    lineNumber++;
    for (const reader of readers) reader.line(text, lineNumber);
  });
  const consoleRuns = await Promise.all(readers.map((reader) => reader.end()));

  // A run inside another was printed by a test. The exception is packages, which are tested in parallel.
  const spans = hasPackages
    ? []
    : consoleRuns.flat().flatMap(({ lines }) => (lines && lines[1] > lines[0] + 1 ? [lines] : []));
  const isNested = ({ lines }: Run): boolean => !!lines && spans.some(([from, to]) => from < lines[0] && lines[1] < to);
  const gap = notKnown('the output was too long to keep whole');
  return candidates.map(({ context }, index) =>
    dropPrintedRuns(consoleRuns[index]?.filter((run) => !isNested(run)) ?? [], context).map((run) =>
      hasGap && run.finished.is === 'yes' ? { ...run, finished: gap } : run,
    ),
  );
}

/**
 * If the log has more runs than the command starts, tests printed the extra ones. A runner's own summary comes last.
 */
function dropPrintedRuns(consoleRuns: Run[], { ownSteps, steps }: RunnerContext): Run[] {
  const runs = consoleRuns.some(({ lacksHeading }) => lacksHeading === false)
    ? consoleRuns.filter(({ lacksHeading }) => !lacksHeading)
    : consoleRuns;
  const isKnown = ownSteps.length > 0 && !mayHideRunner(steps) && !ownSteps.some((step) => step.conditional);
  return isKnown && runs.every((run) => run.isContinuation === undefined) ? runs.slice(-ownSteps.length) : runs;
}
