import { createReadStream } from 'node:fs';
import parseDiff from 'parse-diff';
import type { Edits } from '../core/checks/check-comparison.js';
import type { CheckRun } from '../core/checks/check-verdict.js';
import { type Diagnostics, readDiagnostics } from '../text/log/diagnostics.js';
import { digestLog } from '../text/log-digest.js';
import type { Git } from './git.js';
import { reachedEnd } from './reached-end.js';
import { runnerOf, type TestRun } from './test-results/index.js';
import { mayHideRunner } from './test-results/runners.js';
import type { Step } from './test-results/steps.js';

/** Gathers the evidence that the rules for checks read. */

const NO_DIAGNOSTICS: Diagnostics = { list: [], totals: [], cutShort: undefined };

/** Call this while the tree is still as the command found it. */
export async function checkRunOf(ran: TestRun, root: string): Promise<CheckRun> {
  const { exitCode, timedOut, results, steps, logFile } = ran;
  const seen = { exitCode, timedOut, results, hasOwnResults: !mayHideRunner(steps) };
  if (exitCode === 0) return { ...seen, diagnostics: NO_DIAGNOSTICS, failureLines: [], reachedEnd: { is: 'yes' } };
  // What looks like a diagnostic in a test runner's output is a test's own output, unless the build failed.
  const onlyTests = steps.length > 0 && steps.every(runnerOf) && Boolean(results.counts?.failed);
  const diagnostics = onlyTests
    ? NO_DIAGNOSTICS
    : withWarningLimit(await readDiagnostics(createReadStream(logFile), root, steps.at(-1)?.folder), steps);
  const { failures } = await digestLog(createReadStream(logFile));
  return { ...seen, diagnostics, failureLines: failures, reachedEnd: await reachedEnd(ran, diagnostics) };
}

/** Beyond `--max-warnings`, warnings fail the check as errors do. */
function withWarningLimit(diagnostics: Diagnostics, steps: Step[]): Diagnostics {
  const limit = /--max-warnings[= ](\d+)/.exec(steps.at(-1)?.args.join(' ') ?? '')?.[1];
  const { list } = diagnostics;
  if (limit === undefined || list.filter(({ isWarning }) => isWarning).length <= Number(limit)) return diagnostics;
  return { ...diagnostics, list: list.map((diagnostic) => ({ ...diagnostic, isWarning: false })) };
}

export async function editsBetween(git: Git, base: string, head: string): Promise<Edits> {
  const diff = await git.run([
    'diff-tree',
    '-r',
    '-U0',
    '--find-renames',
    '--no-ext-diff',
    '--no-textconv',
    base,
    head,
  ]);
  return new Map(
    parseDiff(diff).map(({ from = '', to = '', chunks }) => {
      const added = chunks.flatMap(({ changes }) =>
        changes.flatMap((change) => (change.type === 'add' ? change.ln : [])),
      );
      return [to, { oldPath: from === '/dev/null' ? to : from, addedLines: new Set(added) }];
    }),
  );
}
