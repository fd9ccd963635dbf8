import type { Agent } from '../../agent/agent.js';
import { judgeFindingsTask } from '../../agent/roles/judge.js';
import type { ReviewBrief } from '../../agent/roles/reviewer.js';
import { ToolError } from '../../agent/tools/tool.js';
import { type Context, marginFor, openStageAgent, requireResult } from '../../context/context.js';
import { protectedBy } from '../../core/config/paths.js';
import { withIndependentJudge } from '../../core/config/role-models.js';
import { type Charge, totalCost } from '../../core/ledger/spend.js';
import { type Route, resultOf, type Value } from '../../core/results/index.js';
import { dismissalOf } from '../../core/review/dismissal.js';
import { type Candidate, type ReproRun, type Ruling, type Script, settledByRepro } from '../../core/review/findings.js';
import { finishedLenses, missingLensGaps, panelGaps } from '../../core/review/panel.js';
import { droppedAsDismissed, sortJudgedFindings, toDroppedFinding } from '../../core/review/review-outcome.js';
import type { DroppedFinding } from '../../core/review/review-record.js';
import { Stop } from '../../core/stop.js';
import type { Tree } from '../../workspace/tree/tree.js';
import { buildReviewBrief, locateFinding } from './brief.js';
import { splitIntoBatches } from './parts.js';
import { isRunnable, type ReproRunner, withReproRunner } from './repros.js';

/**
 * The `triage` stage, which judges the lenses' findings. Code drops those that are misquoted or disproved by a working
 * repro, the judge tries to refute the others, and code decides the outcome from what remains.
 */
export async function judgeReview(context: Context<'triage'>): Promise<Value<'triage'>> {
  const { route, results, workspace, progress } = context;
  const panel = requireResult(context, 'review-lens');
  const { order, lenses, leftOut, lockFiles, outsideLenses } = panel;
  const { earlier, unjudged = [], unrecorded = [], dismissed = [] } = order;
  const carried = new Set([...earlier, ...unjudged].map(({ id }) => id));
  const reported = lenses.flatMap(({ findings }) => findings).filter(({ id }) => !carried.has(id));
  const droppedByCode: DroppedFinding[] = [];
  const fresh = [...unjudged, ...reported].filter((finding) => {
    const dismissal = dismissalOf(finding, dismissed);
    if (dismissal) droppedByCode.push(droppedAsDismissed(finding, dismissal));
    return !dismissal;
  });
  const candidates: Candidate[] = [];
  const rulings: Ruling[] = [];

  if (fresh.length + earlier.length > 0) {
    const brief = await buildReviewBrief(context, order);
    const isProtected = protectedBy(route.config);
    for (const finding of [...earlier, ...fresh]) {
      const location = await locateFinding(workspace.repository, brief, finding);
      // Only a new finding gets an inline suggestion. Protected files get none, since one click would apply it.
      const lastLine = location && !finding.tried && !isProtected(location.file) ? location.lastLine : undefined;
      // An earlier finding's code may be gone because it was fixed, which is for the judge to confirm.
      if (location || carried.has(finding.id)) {
        const outdated = (!location && !finding.tried) || undefined;
        candidates.push({
          ...finding,
          ran: undefined,
          withheld: undefined,
          inDiff: false,
          ...location,
          lastLine,
          outdated,
        });
      } else {
        progress.note(`dropped, since its quotation is not in ${finding.file}: ${finding.title}`);
        droppedByCode.push(toDroppedFinding(finding, 'misquoted', 'The code that it quotes is not in that file.'));
      }
    }
    if (candidates.length > 0) {
      const spent = resultOf(results, 'review-lens')?.charges ?? [];
      const limits = {
        allowance: order.allowance - totalCost(spent),
        margin: marginFor(context, order.allowance),
        deadline: 'review',
      } as const;
      const agent = await openStageAgent({ ...context, route: withSeparateJudge(spent, route) }, limits);
      await workspace.withTree(order.head, (tree) =>
        withReproRunner(context, { tree, order, candidates, signal: agent.signal }, async (repros) => {
          rulings.push(...(await judge(candidates, brief, { agent, tree, repros })));
        }),
      );
    }
  }

  const outcome = sortJudgedFindings(candidates, rulings, { dismissed, carried });
  const droppedFindings = [...droppedByCode, ...outcome.droppedFindings];
  return {
    head: order.head,
    round: order.round,
    gaps: [...panelGaps(panel), ...missingLensGaps(panel, route.reviewOrder?.lenses)],
    lenses: finishedLenses(panel),
    leftOut,
    lockFiles,
    outsideLenses,
    findings: [...outcome.findings, ...unrecorded],
    closed: outcome.closed,
    dropped: droppedFindings.length,
    droppedFindings,
  };
}

/** Gives the judge a model that no lens used, so that none judges its own findings. A custom workflow may use any. */
function withSeparateJudge(spent: Charge[], route: Route): Route {
  const reviewers = spent.flatMap(({ model }) => model ?? []);
  const models = withIndependentJudge(route.config, reviewers);
  if (models) return { ...route, config: { ...route.config, models } };
  const remedy = 'Give `triage` a `model` that no lens uses.';
  throw new Stop('usage', `The judge's model also reviewed. The lenses used ${reviewers.join(', ')}.`, remedy);
}

/** Runs the repros and notes their results on the candidates. Then the judge rules on those that are still open. */
async function judge(
  candidates: Candidate[],
  brief: ReviewBrief,
  { agent, tree, repros }: { agent: Agent; tree: Tree; repros: ReproRunner | undefined },
): Promise<Ruling[]> {
  for (const candidate of candidates.filter(isRunnable)) {
    if (candidate.script) await repros?.run(candidate, candidate.script);
  }
  await repros?.tryPassedOnBase();

  const open = candidates.filter((candidate) => !settledByRepro(candidate));
  const rulings = candidates.flatMap((candidate) => settledByRepro(candidate) ?? []);
  for (const batch of splitIntoBatches(brief, open)) {
    const runRepro =
      repros &&
      (async (id: string, script: Script): Promise<ReproRun> => {
        const candidate = batch.candidates.find((found) => found.id === id);
        if (!candidate) throw new ToolError(`There is no finding ${id}.`);
        if (!isRunnable(candidate)) throw new ToolError('A finding on coverage is settled by reading the tests.');
        return repros.run(candidate, script);
      });
    rulings.push(...(await agent.run(judgeFindingsTask(batch.candidates, batch.brief, { tree, runRepro }))).rulings);
  }
  return rulings;
}
