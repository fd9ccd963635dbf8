import { createReadStream } from 'node:fs';
import { readLines } from '../../text/log/lines.js';
import { type Context, notKnown, type Run, type Runner } from './runner.js';
import { mayHideRunner } from './runners.js';

export interface Candidate {
  runner: Runner;
  context: Context;
}

const LONGEST_LINE = 4096;
/** What pnpm and Turborepo put before each line of a package's tests. */
const PACKAGE_PREFIX = /^[\w@./-]+[ :]test[\w:-]*:(?: |$)/;
/** The mark that `CommandLog` leaves in place of the middle of a very long log. */
const GAP = /^\[\d+ bytes of output dropped\]$/;

/** The runs that a log shows, for each candidate in turn. */
export async function readConsole(logFile: string, candidates: Candidate[]): Promise<Run[][]> {
  const readers = await Promise.all(candidates.map(({ runner, context }) => runner.readConsole(context)));
  const hasPackages = candidates[0]?.context.steps.some(({ program }) => /^(?:pnpm|turbo)$/.test(program));
  let at = 0;
  let hasGap = false;
  await readLines(createReadStream(logFile), LONGEST_LINE, (line) => {
    const text = (hasPackages ? line.replace(PACKAGE_PREFIX, '') : line).trimEnd();
    hasGap ||= GAP.test(text);
    at++;
    for (const reader of readers) reader.line(text, at);
  });
  const shown = await Promise.all(readers.map((reader) => reader.end()));

  // Packages are tested side by side, so there one run's lines do lie among another's.
  const spans = hasPackages
    ? []
    : shown.flat().flatMap(({ lines }) => (lines && lines[1] > lines[0] + 1 ? [lines] : []));
  const isNested = ({ lines }: Run): boolean => !!lines && spans.some(([from, to]) => from < lines[0] && lines[1] < to);
  const gap = notKnown('the output was too long to keep whole');
  return candidates.map(({ context }, index) =>
    lastOf(shown[index]?.filter((run) => !isNested(run)) ?? [], context).map((run) =>
      hasGap && run.finished.is === 'yes' ? { ...run, finished: gap } : run,
    ),
  );
}

/** If the log has more runs than the command starts, tests printed the others. A runner's own summary comes last. */
function lastOf(shown: Run[], { own, steps }: Context): Run[] {
  const runs = shown.some(({ isBare }) => isBare === false) ? shown.filter(({ isBare }) => !isBare) : shown;
  const isKnown = own.length > 0 && !mayHideRunner(steps) && !own.some((step) => step.conditional);
  return isKnown && runs.every((run) => run.continues === undefined) ? runs.slice(-own.length) : runs;
}
