import type { Services } from '../../context/context.js';
import { finishedValue, type Result, type Route } from '../../core/results/index.js';
import { type StopRecord, stopRecord } from '../../core/stop.js';
import { isRunnable } from '../../stages/review/repros.js';
import { runStage } from '../../stages/run-stage.js';
import type { Workspace } from '../../workspace/workspace.js';

/** The lenses read a separate worktree and repros run in a scratch clone, so the user's checkout is not touched. */
export async function runLensesAndJudge(
  services: Services,
  route: Route,
): Promise<Result<'triage'> & { lensStops: StopRecord[] }> {
  const lenses = await runStage('review-lens', services, { route, results: {} });
  const results = { 'review-lens': lenses };
  const panel = finishedValue(results, 'review-lens');
  if (!panel) return { stop: lenses.stop, charges: lenses.charges, lensStops: [] };

  const { head, exam } = panel.order;
  const judge = (workspace: Workspace): Promise<Result<'triage'>> =>
    runStage('triage', { ...services, workspace }, { route, results });
  const hasRepros = exam && panel.lenses.some(({ findings }) => findings.some(isRunnable));
  // If no setup is configured, repros use a copy of the dependencies installed in the checkout.
  const judged = await (hasRepros
    ? services.workspace.withScratchClone(head, { installed: exam.setup.length === 0 }, judge)
    : judge(services.workspace)
  ).catch((error): Result<'triage'> => ({ stop: stopRecord(error), charges: [] }));
  const lensStops = panel.lenses.flatMap(({ stop }) => stop ?? []);
  return { ...judged, charges: [...lenses.charges, ...judged.charges], lensStops };
}
