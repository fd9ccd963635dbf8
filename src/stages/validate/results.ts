// Runs a change's checks, proof and hunks, or takes them from the final run at `submit`.

import type { Context } from '../../context/context.js';
import type { FinalRun } from '../../context/final-run.js';
import { approvedSetupOf } from '../../context/setup.js';
import { hasHunksToTry } from '../../context/untested-hunks.js';
import type { Denial } from '../../core/checks/denial.js';
import type { Change, Order, Validation } from '../../core/results/index.js';
import { isOriginalLoopGreen } from '../../features/diagnose/verify.js';
import { type CheckReport, CheckRunner, setupOf } from '../../workspace/checks/check-runner.js';
import { type CommandRunner, describeRestrictions } from '../../workspace/commands/command-runner.js';
import { validateHunks } from './hunks.js';
import { proveFix } from './proof.js';

interface Results extends CheckReport, Pick<Validation, 'proof' | 'hunks' | 'originalIsGreen' | 'blockedHosts'> {
  denied: Denial[];
  /** Sentences on what the sandbox blocked, to append to the objection. */
  restrictions: string;
}

export async function findResults(context: Context<'validate'>, order: Order, change: Change): Promise<Results> {
  const { workspace, route, progress, signal } = context;
  const finalRun = context.finalRuns?.find(change);
  if (finalRun) progress.note('the checks have just run on a clean checkout of this commit');
  if (finalRun && isComplete(finalRun, order)) {
    const { report, proof = null } = finalRun;
    const hunks = finalRun.hunks && { ...finalRun.hunks, explanation: change.extras.hunks?.explanation };
    return { ...report, proof, hunks, blockedHosts: [], denied: [], restrictions: '' };
  }
  const { base, head } = change;
  const sandbox = { head, base, config: route.config, approvedSetup: approvedSetupOf(context, order), signal };
  return workspace.withSandbox(sandbox, (runner) => runMissing(context, { order, change, runner, finalRun }));
}

/** Whether nothing is left to run, so that no checkout or sandbox is needed. */
function isComplete({ proof, hunks }: FinalRun, order: Order): boolean {
  const { contract } = order;
  if (contract?.diagnosis || (contract?.type === 'bug' && !proof)) return false;
  return hunks !== undefined || !hasHunksToTry(order, proof);
}

async function runMissing(
  context: Context<'validate'>,
  {
    order,
    change,
    runner,
    finalRun,
  }: { order: Order; change: Change; runner: CommandRunner; finalRun: FinalRun | undefined },
): Promise<Results> {
  const { base, head, extras } = change;
  const files = await context.workspace.repository.listChangedFiles(base, head);
  const checkRunner = new CheckRunner(runner, (line) => context.progress.note(line));
  const keepSetup = hasHunksToTry(order, extras.red) && 'watched';
  const report = finalRun?.report ?? (await checkRunner.runChecks({ ...change, files }, { keepSetup }));
  const { checks, fullLog } = report;
  const originalIsGreen = report.objection
    ? undefined
    : await isOriginalLoopGreen(context, { order, runner, head, setup: setupOf(change) });
  const proof = report.objection
    ? null
    : (finalRun?.proof ?? (await proveFix(context, { order, change, runner, fullLog })));
  const refused = proof?.verdict === 'refused' ? proof : undefined;
  const objection = refused ? `The fix is not proven. ${refused.why}` : report.objection;
  const validated = { order, change, proof, runner, fullLog, checkResults: checks, known: finalRun?.hunks };
  return {
    checks,
    objection,
    digest: (refused?.red ?? refused?.green)?.digest ?? report.digest,
    fullLog,
    proof,
    originalIsGreen,
    hunks: objection ? undefined : await validateHunks(context, validated),
    blockedHosts: [...runner.blockedHosts],
    denied: runner.denied,
    restrictions: describeRestrictions(runner),
  };
}
