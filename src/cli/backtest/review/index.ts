// `fix-issue backtest --review`: reviews commits that a later fix blames, to see how many of those bugs are found.
import { existsSync } from 'node:fs';
import { type StopRecord, stopRecord } from '../../../core/stop.js';
import { blocks } from '../../../render/markdown.js';
import { codeSpan } from '../../../text/escape.js';
import { requireClone } from '../../project/context.js';
import { exitCodeOf } from '../../terminal/exit-code.js';
import { jsonError } from '../../terminal/json-error.js';
import type { BacktestContext } from '../context.js';
import { budgetStop, MAX_ERRORS_IN_A_ROW } from '../schedule.js';
import { createWorkspace, requireSandbox } from '../services.js';
import { reviewBlamedCommit } from './attempt.js';
import { ReviewStore, reviewName } from './record.js';
import { blamedList, type ReviewResults, reviewReport } from './render.js';
import { reviewTotals, scoreReview } from './score.js';
import { findReviewCases, type ReviewCase, type ReviewSearch } from './search.js';

async function reviewAll(
  context: BacktestContext,
  reviews: ReviewStore,
  cases: ReviewCase[],
): Promise<StopRecord | undefined> {
  const { variants, terminal, signal, request } = context;
  const tasks = new Map(
    cases.flatMap((bug) => variants.map((variant) => [reviewName(bug.blamed.commit, variant), { bug, variant }])),
  );
  // Reviews that hit an error before go last, so that they cannot block the others on every run.
  const failedBefore = (name: string): number => Number(reviews.reviews[name]?.state === 'errored');
  let [lastStop, errorsInARow] = [undefined as StopRecord | undefined, 0];
  for (const [name, { bug, variant }] of [...tasks].sort(([a], [b]) => failedBefore(a) - failedBefore(b))) {
    signal.throwIfAborted();
    if (reviews.reviews[name]?.state === 'ended') continue;
    const shortage = budgetStop({ id: bug.id, variant }, request.budget ?? 0, reviews.spent);
    if (shortage) return stopRecord(shortage);
    terminal.heading(`Case ${bug.id}${variants.length > 1 ? `, with ${variant.name}` : ''}: ${bug.blamed.title}`);
    const stop = await reviewBlamedCommit(context, reviews, bug, variant);
    errorsInARow = stop ? errorsInARow + 1 : 0;
    lastStop = stop ?? lastStop;
    if (stop?.reason === 'cancelled' || errorsInARow === MAX_ERRORS_IN_A_ROW) break;
  }
  return lastStop;
}

function collectResults(
  { variants, request }: BacktestContext,
  store: ReviewStore,
  cases: ReviewCase[],
): ReviewResults[] {
  return (request.list ? [] : variants).map((variant) => {
    const bugs = cases.map(({ blamed: { commit }, lines }) => {
      return { commit, lines, review: store.reviews[reviewName(commit, variant)] };
    });
    const scores = bugs.map(({ lines, review }) => scoreReview(lines, review));
    return { name: variant.name, scores, ...reviewTotals(bugs) };
  });
}

function casesAsJson({ store, variants }: BacktestContext, cases: ReviewCase[], results: ReviewResults[]): object[] {
  return cases.map((bug, row) => ({
    ...bug,
    results: variants.flatMap((variant, index) => {
      const [score, file] = [results[index]?.scores[row], store.reportFile(reviewName(bug.blamed.commit, variant))];
      return score ? { configuration: variant.name, ...score, report: existsSync(file) ? file : null } : [];
    }),
  }));
}

/** Returns the exit code. */
export async function backtestReview(context: BacktestContext): Promise<number> {
  const { request, cli, store, terminal, signal } = context;
  const reviews = new ReviewStore(store.folder);
  const search: ReviewSearch = { cases: [], passedOver: [], shortfall: '' };
  const { cases, passedOver } = search;
  async function findAndReview(): Promise<StopRecord | undefined> {
    if (!request.list) await requireSandbox(context);
    await findReviewCases(context, createWorkspace(context, requireClone(cli).folder).repository, search);
    return request.list ? undefined : reviewAll(context, reviews, cases);
  }
  const stop = await findAndReview().catch((error: unknown) => stopRecord(signal.aborted ? signal.reason : error));

  const results = collectResults(context, reviews, cases);
  const cost = results.reduce((sum, each) => sum + each.cost, 0);
  const otherCost = Math.max(0, Number((reviews.spent - cost).toFixed(6)));
  const whereToLook =
    results.some(({ reviewed }) => reviewed > 0) && `The reviews are in ${codeSpan(`${store.folder}/attempts`)}.`;
  if (!stop || cases.length > 0)
    terminal.show(request.list ? blamedList(search) : blocks(reviewReport(search, results, otherCost), whereToLook));
  if (stop) terminal.error(stop);
  if (request.json) {
    const configurations = results.map(({ scores, ...totals }) => totals);
    const error = jsonError(terminal, stop);
    terminal.print({ cases: casesAsJson(context, cases, results), passedOver, configurations, cost, otherCost, error });
  }
  return stop ? exitCodeOf({ conclusion: undefined, stop }) : Number(cases.length === 0);
}
