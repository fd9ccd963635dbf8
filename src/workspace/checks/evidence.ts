// Collects the evidence that the rules in `core/checks` need to give a check its verdict.

import parseDiff from 'parse-diff';
import type { Edits } from '../../core/checks/check-comparison.js';
import type { CheckRun } from '../../core/checks/check-verdict.js';
import { fileChunks } from '../../text/file-chunks.js';
import { type Diagnostics, readDiagnostics } from '../../text/log/diagnostics.js';
import { digestLog } from '../../text/log-digest.js';
import type { Git } from '../git/git.js';
import { DIFF_TREE } from '../git/repository.js';
import { runnerOf, type TestRun } from '../test-results/index.js';
import { mayHideRunner } from '../test-results/runners.js';
import type { Step } from '../test-results/steps.js';
import { checkReachedEnd } from './reached-end.js';

const NO_DIAGNOSTICS: Diagnostics = { list: [], totals: [], cutShort: undefined };

/**
 * Reads the evidence from one run of a check. Call it before the tree changes, since it reads the project's scripts.
 */
export async function readCheckRun(run: TestRun, root: string): Promise<CheckRun> {
  const { exitCode, timedOut, results, steps, logFile } = run;
  const common = { exitCode, timedOut, results, hasOwnResults: !mayHideRunner(steps) };
  if (exitCode === 0) return { ...common, diagnostics: NO_DIAGNOSTICS, failureLines: [], reachedEnd: { is: 'yes' } };
  // In a test runner's output, a line that looks like a diagnostic was printed by a test, unless the build failed.
  const onlyTests = steps.length > 0 && steps.every(runnerOf) && Boolean(results.counts?.failed);
  const diagnostics = onlyTests
    ? NO_DIAGNOSTICS
    : withWarningLimit(await readDiagnostics(fileChunks(logFile), root, steps.at(-1)?.folder), steps);
  const { failures } = await digestLog(fileChunks(logFile));
  return { ...common, diagnostics, failureLines: failures, reachedEnd: await checkReachedEnd(run, diagnostics) };
}

/** Treats warnings as errors when there are more than `--max-warnings` allows, because they then fail the check. */
function withWarningLimit(diagnostics: Diagnostics, steps: Step[]): Diagnostics {
  const limit = /--max-warnings[= ](\d+)/.exec(steps.at(-1)?.args.join(' ') ?? '')?.[1];
  const { list } = diagnostics;
  if (limit === undefined || list.filter(({ isWarning }) => isWarning).length <= Number(limit)) return diagnostics;
  return { ...diagnostics, list: list.map((diagnostic) => ({ ...diagnostic, isWarning: false })) };
}

/** For each changed file, its old path and the numbers of its added lines. */
export async function readEdits(git: Git, base: string, head: string): Promise<Edits> {
  const diff = await git.run([...DIFF_TREE, '-U0', '--find-renames', '--no-ext-diff', '--no-textconv', base, head]);
  return new Map(
    parseDiff(diff).map(({ from = '', to = '', chunks }) => {
      const added = chunks.flatMap(({ changes }) =>
        changes.flatMap((change) => (change.type === 'add' ? change.ln : [])),
      );
      return [to, { oldPath: from === '/dev/null' ? to : from, addedLines: new Set(added) }];
    }),
  );
}
