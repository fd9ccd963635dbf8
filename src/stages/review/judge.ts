import type { Agent } from '../../agent/agent.js';
import { judgingFindings } from '../../agent/roles/judge.js';
import type { ReviewBrief } from '../../agent/roles/reviewer.js';
import { ToolError } from '../../agent/tools/tool.js';
import { agentFor, type Context, required } from '../../context/context.js';
import { withJudgeApart } from '../../core/config/models.js';
import { protectedBy } from '../../core/config/paths.js';
import { type Charge, total } from '../../core/ledger/spend.js';
import { type Route, resultOf, type Value } from '../../core/results/index.js';
import { dismissalOf } from '../../core/review/dismissal.js';
import { type Candidate, type ReproRun, type Ruling, type Script, settledByRepro } from '../../core/review/findings.js';
import { finishedLenses, gapsOf, unheardOf } from '../../core/review/panel.js';
import { dropped, droppedAsDismissed, outcomeOf } from '../../core/review/review-outcome.js';
import type { DroppedFinding } from '../../core/review/review-record.js';
import { Stop } from '../../core/stop.js';
import type { Tree } from '../../workspace/tree.js';
import { locate, reviewBrief } from './brief.js';
import { inBatches } from './parts.js';
import { isRunnable, type Repros, withRepros } from './repros.js';

/** Code drops what is misquoted or disproved by a working repro, the judge tries to refute the rest, and code weighs what stands. */
export async function triage(context: Context<'triage'>): Promise<Value<'triage'>> {
  const { route, results, workspace, progress } = context;
  const panel = required(context, 'review-lens');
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
    const brief = await reviewBrief(context, order);
    const isProtected = protectedBy(route.config);
    for (const finding of [...earlier, ...fresh]) {
      const place = await locate(workspace.repository, brief, finding);
      // Only a new finding gets a comment, and what steers workflows or agents is not for one click.
      const lastLine = place && !finding.tried && !isProtected(place.file) ? place.lastLine : undefined;
      // An earlier finding's code may be gone because it was fixed, which is for the judge to confirm.
      if (place || carried.has(finding.id)) {
        const outdated = (!place && !finding.tried) || undefined;
        candidates.push({
          ...finding,
          ran: undefined,
          withheld: undefined,
          inDiff: false,
          ...place,
          lastLine,
          outdated,
        });
      } else {
        progress.note(`dropped, since its quotation is not in ${finding.file}: ${finding.title}`);
        droppedByCode.push(dropped(finding, 'misquoted', 'The code that it quotes is not in that file.'));
      }
    }
    if (candidates.length > 0) {
      const spent = resultOf(results, 'review-lens')?.charges ?? [];
      const terms = { allowance: order.allowance - total(spent), deadline: 'review' } as const;
      const agent = await agentFor({ ...context, route: apartFrom(spent, route) }, terms);
      await workspace.withTree(order.head, (tree) =>
        withRepros(context, { tree, order, candidates, signal: agent.signal }, async (repros) => {
          rulings.push(...(await judge(candidates, brief, { agent, tree, repros })));
        }),
      );
    }
  }

  const outcome = outcomeOf(candidates, rulings, { dismissed, carried });
  const droppedFindings = [...droppedByCode, ...outcome.droppedFindings];
  return {
    head: order.head,
    round: order.round,
    gaps: [...gapsOf(panel), ...unheardOf(panel, route.reviewOrder?.lenses)],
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

/** Lenses that are wired by hand may have used any model, and none may judge its own findings. */
function apartFrom(spent: Charge[], route: Route): Route {
  const reviewers = spent.flatMap(({ model }) => model ?? []);
  const models = withJudgeApart(route.config.models, reviewers);
  if (models) return { ...route, config: { ...route.config, models } };
  const remedy = 'Give `triage` a `model` that no lens uses.';
  throw new Stop('usage', `The judge's model also reviewed. The lenses used ${reviewers.join(', ')}.`, remedy);
}

/** Notes on each candidate what came of its repro. */
async function judge(
  candidates: Candidate[],
  brief: ReviewBrief,
  { agent, tree, repros }: { agent: Agent; tree: Tree; repros: Repros | undefined },
): Promise<Ruling[]> {
  for (const candidate of candidates.filter(isRunnable)) {
    if (candidate.script) await repros?.run(candidate, candidate.script);
  }
  await repros?.tryPassedOnBase();

  const open = candidates.filter((candidate) => !settledByRepro(candidate));
  const rulings = candidates.flatMap((candidate) => settledByRepro(candidate) ?? []);
  for (const batch of inBatches(brief, open)) {
    const runRepro =
      repros &&
      (async (id: string, script: Script): Promise<ReproRun> => {
        const candidate = batch.candidates.find((found) => found.id === id);
        if (!candidate) throw new ToolError(`There is no finding ${id}.`);
        if (!isRunnable(candidate)) throw new ToolError('A finding on coverage is settled by reading the tests.');
        return repros.run(candidate, script);
      });
    rulings.push(...(await agent.run(judgingFindings(batch.candidates, batch.brief, { tree, runRepro }))).rulings);
  }
  return rulings;
}
