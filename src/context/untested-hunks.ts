import type { CheckResult } from '../core/checks/checks.js';
import type { RegressionTest } from '../core/checks/proof.js';
import { isTestFile } from '../core/checks/test-files.js';
import { milliseconds } from '../core/config/duration.js';
import { ownTests } from '../core/hunks/own-tests.js';
import type { HunkReport } from '../core/hunks/schema.js';
import type { Change, Order } from '../core/results/index.js';
import { setupOf } from '../workspace/checks/check-runner.js';
import type { CommandRunner } from '../workspace/commands/command-runner.js';
import { findUntestedHunks } from '../workspace/hunks/hunk-runner.js';
import type { AnyContext } from './context.js';

export interface HunksOfChange {
  change: Pick<Change, 'base' | 'head' | 'exam' | 'extras'>;
  /** A bug's test, which was seen to fail without the fix. `commit` is the base with that test added. */
  regression: (RegressionTest & { commit?: string | undefined }) | null | undefined;
  /** Results of the checks, where they have run. They tell which are too slow to repeat. */
  checkResults: CheckResult[];
  runner: CommandRunner;
  fullLog: string;
}

/**
 * Whether the work's hunks are taken out. A chore or a speed-up should change nothing that a test sees, and a bug
 * without a regression test is already shown as not proven.
 */
export function hasHunksToTry({ contract }: Order, regression: unknown): boolean {
  return contract?.type === 'feature' || (contract?.type === 'bug' && Boolean(regression));
}

/** Takes each hunk of a planned change out again. The tree is left at whichever commit was run last. */
export async function tryHunksOfChange(
  { workspace, route, progress }: AnyContext,
  { change, regression, checkResults, runner, fullLog }: HunksOfChange,
): Promise<HunkReport> {
  const { base, head, exam, extras } = change;
  const changedFiles = (await workspace.repository.listChangedFiles(base, head)).map(({ path }) => path);
  const checks = [...exam.checks, ...extras.checks];
  return findUntestedHunks(
    { workspace, runner, fullLog, note: (line) => progress.note(line) },
    {
      base,
      head,
      red: regression?.commit,
      isTest: isTestFile,
      tests: ownTests({ regression, testCommand: extras.hunks?.testCommand, checks, checkResults, changedFiles }),
      setup: setupOf(change),
      failsWithoutFix: Boolean(regression),
      limitMs: milliseconds(route.config.deadlines.hunks),
    },
  );
}
