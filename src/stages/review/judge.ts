import type { Agent } from '../../agent/agent.js';
import { judgeFindingsTask } from '../../agent/roles/judge.js';
import type { ReviewBrief } from '../../agent/roles/reviewer.js';
import { ToolError } from '../../agent/tools/tool.js';
import { type Context, marginFor, openStageAgent, requireResult } from '../../context/context.js';
import { protectedBy } from '../../core/config/paths.js';
import { withIndependentJudge } from '../../core/config/role-models.js';
import { type Charge, totalCost } from '../../core/ledger/spend.js';
import type { ShownNote } from '../../core/notes/select.js';
import { type ReviewOrder, type Route, resultOf, type Value } from '../../core/results/index.js';
import { dismissalOf } from '../../core/review/dismissal.js';
import { type Candidate, type ReproRun, type Ruling, type Script, settledByRepro } from '../../core/review/findings.js';
import { TESTER } from '../../core/review/lenses.js';
import { finishedLenses, missingLensGaps, panelGaps } from '../../core/review/panel.js';
import { droppedAsDismissed, sortJudgedFindings, toDroppedFinding } from '../../core/review/review-outcome.js';
import type { DroppedFinding, ReviewRecord } from '../../core/review/review-record.js';
import { overruledTests } from '../../core/review/tester-findings.js';
import { hasTester } from '../../core/review/tester-selection.js';
import { Stop } from '../../core/stop.js';
import { withProtectedPaths } from '../../workspace/project/protected-paths.js';
import type { Tree } from '../../workspace/tree/tree.js';
import { buildReviewBrief, locateFinding } from './brief.js';
import { buildLaterBrief } from './later-review.js';
import { splitIntoBatches } from './parts.js';
import { withRepliesRuledOn } from './replies.js';
import { isRunnable, type ReproRunner, withReproRunner } from './repros.js';
import type { TesterResult } from './tester/index.js';

/** The tester may spend this share of the review's allowance, and never more than half of what the lenses left. */
const TESTER_SHARE = 0.3;

/**
 * The `triage` stage, which runs the tester and judges all findings. Code drops those that are misquoted or disproved
 * by a working repro, the judge tries to refute the others, and code decides the outcome from what remains.
 */
export async function judgeReview(context: Context<'triage'>): Promise<Value<'triage'>> {
  const { route, results, workspace, progress } = context;
  const panel = requireResult(context, 'review-lens');
  const { order, lenses, leftOut, lockFiles, outsideLenses, since, coverage } = panel;
  const { unrecorded = [], dismissed = [] } = order;
  const spentOnLenses = resultOf(results, 'review-lens')?.charges ?? [];
  const tested = await runTesterIfListed(context, order, order.allowance - totalCost(spentOnLenses));
  const withRun = (finding: Candidate): Candidate => tested?.findings.find(({ id }) => id === finding.id) ?? finding;
  const [earlier, unjudged] = [order.earlier.map(withRun), (order.unjudged ?? []).map(withRun)];
  const carried = new Set([...earlier, ...unjudged].map(({ id }) => id));
  const reported = [...lenses.flatMap(({ findings }) => findings), ...(tested?.findings ?? [])].filter(
    ({ id }) => !carried.has(id),
  );
  const droppedByCode: DroppedFinding[] = [];
  const fresh = [...unjudged, ...reported].filter((finding) => {
    const dismissal = dismissalOf(finding, dismissed);
    if (dismissal) droppedByCode.push(droppedAsDismissed(finding, dismissal));
    return !dismissal;
  });
  const candidates: Candidate[] = [];
  const rulings: Ruling[] = [];
  let notes: ShownNote[] | undefined;

  if (fresh.length + earlier.length > 0) {
    const brief = await buildReviewBrief(context, order);
    notes = brief.guides.notes?.notes;
    const later = since && (await buildLaterBrief(context, brief));
    const isProtected = protectedBy(
      await withProtectedPaths(route, workspace.repository, { base: order.tip ?? order.base }),
    );
    for (const finding of [...earlier, ...fresh]) {
      if (finding.test) {
        candidates.push(finding);
        continue;
      }
      const location = await locateFinding(
        workspace.repository,
        brief,
        finding,
        carried.has(finding.id) ? undefined : later,
      );
      // Only a new finding gets an inline suggestion. Protected files get none, since one click would apply it.
      const lastLine = location && !finding.tried && !isProtected(location.file) ? location.lastLine : undefined;
      // An earlier finding's code may be gone because it was fixed, which is for the judge to confirm.
      // Without the earlier head, code cannot tell that a quotation was not in it.
      if (location || carried.has(finding.id) || (since && !later)) {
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
      const spent = [...spentOnLenses, ...context.charges];
      const limits = {
        allowance: order.allowance - totalCost(spent),
        margin: marginFor(context, order.allowance),
        deadline: 'review',
      } as const;
      const agent = await openStageAgent({ ...context, route: withSeparateJudge(spent, route) }, limits);
      // The judge reads as much as the lenses whose new findings it rules on.
      const needsAll = candidates.some(({ lens, tried }) => !tried && since?.except.includes(lens));
      const shown = later && !needsAll ? later : brief;
      await workspace.withTree(order.head, (tree) =>
        withReproRunner(context, { tree, order, candidates, signal: agent.signal }, async (repros) => {
          rulings.push(...(await judge(candidates, shown, { agent, tree, repros })));
        }),
      );
    }
  }

  const outcome = sortJudgedFindings(candidates, rulings, { dismissed, carried, notes });
  const droppedFindings = [...droppedByCode, ...outcome.droppedFindings];
  const review: ReviewRecord = {
    head: order.head,
    round: order.round,
    gaps: [...panelGaps(panel), ...missingLensGaps(panel, route.reviewOrder?.lenses)],
    lenses: [...finishedLenses(panel), ...(tested?.report.tests.length ? [TESTER] : [])],
    leftOut,
    lockFiles,
    outsideLenses,
    since,
    coverage,
    findings: [...outcome.findings, ...unrecorded],
    closed: outcome.closed,
    dropped: droppedFindings.length,
    droppedFindings,
    ...(tested && withOverruled(tested, overruledTests(tested.findings, rulings, outcome.findings))),
  };
  const left = order.allowance - totalCost([...spentOnLenses, ...context.charges]);
  return withRepliesRuledOn(context, order, review, left);
}

async function runTesterIfListed(
  context: Context<'triage'>,
  order: ReviewOrder,
  left: number,
): Promise<TesterResult | undefined> {
  const { route } = context;
  if (!hasTester({ ...order, lenses: route.reviewOrder?.lenses ?? order.lenses }, route.config)) return undefined;
  const { runTester } = await import('./tester/index.js');
  return runTester(context, order, {
    allowance: Math.min(order.allowance * TESTER_SHARE, left / 2),
    onWritten(testerState) {
      const unjudged = { gaps: ['The judge did not finish.'], findings: [], closed: [], dropped: 0 };
      if (route.status !== null)
        context.setPartialResult({ head: order.head, round: order.round, ...unjudged, testerState });
    },
  });
}

function withOverruled({ report, state }: TesterResult, ids: string[]): Pick<ReviewRecord, 'tester' | 'testerState'> {
  const tests = report.tests.map((test) => (ids.includes(test.id) ? { ...test, status: 'overruled' as const } : test));
  return { tester: { ...report, tests }, testerState: state && { ...state, overruled: [...state.overruled, ...ids] } };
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
        // A finding of the tester is settled by its own test, so the judge's script is not noted on it.
        return repros.run(candidate.test ? { ...candidate } : candidate, script);
      });
    rulings.push(...(await agent.run(judgeFindingsTask(batch.candidates, batch.brief, { tree, runRepro }))).rulings);
  }
  return rulings;
}
