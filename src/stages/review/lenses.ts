import type { Agent } from '../../agent/agent.js';
import { coveredBy, type ReviewBrief, reviewTask } from '../../agent/roles/reviewer.js';
import { type Context, openStageAgent } from '../../context/context.js';
import { unmatchedInLenses } from '../../core/config/unmatched-patterns.js';
import { finishedValue, type Panel, type Value } from '../../core/results/index.js';
import type { Finding } from '../../core/review/findings.js';
import { type Lens, lensNamed, TESTER } from '../../core/review/lenses.js';
import { fileList } from '../../core/review/panel.js';
import { hasTester, isTesterToBePaid } from '../../core/review/tester-selection.js';
import { Stop, type StopRecord, stopFrom, stopRecord } from '../../core/stop.js';
import { patchesOf } from '../../text/diff-parts.js';
import type { Tree } from '../../workspace/tree/tree.js';
import { buildReviewBrief, locateFinding } from './brief.js';
import { buildLaterBrief, coverageOf } from './later-review.js';
import { type ReviewPart, splitIntoParts } from './parts.js';
import { selectLenses } from './select-lenses.js';

/**
 * The lenses' share of the allowance where they could otherwise spend it all, as on a large diff, and leave the judge
 * none.
 */
const LENSES_SHARE = 0.75;
/** What they leave besides, in a review in which the tester writes its tests. */
const LEFT_FOR_TESTER = 0.15;
/** The most characters for a list of file names. These lists go into the ledger too. */
const MAX_LIST_LENGTH = 1500;

/** Runs each lens on each part of the diff. A lens that fails is reported, and never counted as clean. */
export async function reviewLens(context: Context<'review-lens'>): Promise<Value<'review-lens'>> {
  const { route, results, workspace, progress } = context;
  const order = finishedValue(results, 'publish')?.reviewOrder ?? route.reviewOrder;
  if (!order)
    throw new Stop(
      'usage',
      'There is no pull request to review.',
      'Run this on a `pull_request` event, or give the `pull-request` input.',
    );
  const brief = await buildReviewBrief(context, order);
  if (brief.ownLenses.length > 0) {
    const files = await workspace.repository.listFiles(order.head);
    for (const warning of unmatchedInLenses(brief.ownLenses, files)) progress.warn(warning);
  }
  const panel = selectLenses(order, route.config, brief.ownLenses);
  if (order.only && lensNamed(order.only) === TESTER && !panel.includes(TESTER)) {
    progress.note('the tester runs in `triage`, so this job has nothing to do');
    return { order, lenses: [], idle: [TESTER], unseen: [] };
  }
  if (route.status === null && hasTester(order, route.config)) progress.note('the tester runs only in `triage`');
  const lensesToRun = order.only ? [requireLensInPanel(order.only, panel)] : panel;
  const hasWork = (lens: Lens): boolean => !lacksConventions(lens, brief);
  const coverage = coverageOf(brief, lensesToRun, route.config);
  const { lastComplete } = order;
  const tookPart = (lens: Lens): boolean => lastComplete?.lenses[lens] === coverage.lenses[lens];
  const later = lensesToRun.some(tookPart) ? await buildLaterBrief(context, brief) : undefined;
  const readingAll = lensesToRun.filter((lens) => !later || !tookPart(lens));
  const readings = [
    ...(later && !readingAll.some(hasWork) ? [] : [{ group: readingAll, ...splitIntoParts(brief) }]),
    ...(later ? [{ group: lensesToRun.filter(tookPart), ...splitIntoParts(later) }] : []),
  ];
  if (later?.since) progress.note(`reading what changed since ${later.since.head.slice(0, 7)}`);
  const parts = readings.flatMap(({ group, parts: own }) =>
    own.map((part, index) => ({
      ...part,
      group,
      number: own.length > 1 ? `${order.round}.${index + 1}` : `${order.round}`,
    })),
  );
  const unseen = [...new Set(readings.flatMap((reading) => reading.unseen))];
  const share =
    (parts.length > 1 || order.only ? LENSES_SHARE : 1) - (isTesterToBePaid(order, route.config) ? LEFT_FOR_TESTER : 0);
  const allowance = (order.allowance * share) / (order.only ? Math.max(panel.filter(hasWork).length, 1) : 1);
  const agent = await openStageAgent(context, { allowance, deadline: 'review' });
  const { keptPanel } = route;
  const sameDiff = keptPanel?.order.head === order.head && keptPanel.order.base === order.base;
  const sameClaims = JSON.stringify(keptPanel?.order.claims) === JSON.stringify(order.claims);
  const lenses = (sameDiff ? keptPanel.lenses : []).filter(
    ({ lens, stop, scope, since }) =>
      !stop &&
      (!keptPanel?.coverage || keptPanel.coverage.lenses[lens] === coverage.lenses[lens]) &&
      parts.some((part) => part.group.includes(lens) && part.scope === scope && part.brief.since?.head === since) &&
      (lens !== 'scope' || sameClaims),
  );
  if (parts.length > 1) progress.note(`the diff is reviewed in ${parts.length} parts`);

  await workspace.withTree(order.head, async (tree) => {
    // Parts are reviewed one at a time, so that finished parts are kept if the time or the budget runs out.
    for (const part of parts) {
      const { scope } = part;
      const since = part.brief.since?.head;
      const due = part.group.filter(
        (lens) =>
          hasWork(lens) && appliesTo(lens, part) && !lenses.some((done) => done.lens === lens && done.scope === scope),
      );
      const stop = lenses.find((done) => done.stop && done.stop.reason !== 'model')?.stop;
      const isQuoted = async (finding: Finding): Promise<boolean> =>
        (await locateFinding(workspace.repository, brief, finding, later)) !== undefined;
      const done = stop
        ? due.map((lens) => ({ lens, scope, findings: [], stop }))
        : await reviewPart(context, due, { ...part, agent, tree, isQuoted });
      lenses.push(...done.map((entry) => ({ ...entry, since })));
    }
  });

  const [first] = lenses;
  if (first?.stop && lenses.every(({ stop, findings }) => stop && findings.length === 0)) throw stopFrom(first.stop);
  const idle = lensesToRun.filter((lens) => !lenses.some((done) => done.lens === lens));
  for (const lens of idle)
    progress.note(`${lens}: ${hasWork(lens) ? 'none of its files changed' : 'the project has no written conventions'}`);
  const listFiles = (paths: string[]): string | undefined => fileList(paths, MAX_LIST_LENGTH) || undefined;
  const covering = panel.filter(hasWork).map((lens) => coveredBy(lens, brief));
  const outside = patchesOf(brief.diff).filter(
    ({ path, oldPath = path }) => !covering.some((covers) => covers(path) || covers(oldPath)),
  );
  return {
    order,
    lenses,
    idle,
    unseen,
    leftOut: listFiles(brief.leftOut),
    lockFiles: listFiles(brief.lockFiles),
    outsideLenses: listFiles(outside.map(({ path }) => path)),
    coverage,
    since: lastComplete &&
      later?.since && {
        head: lastComplete.head,
        round: lastComplete.round,
        files: fileList(
          patchesOf(later.diff)
            .map(({ path }) => path)
            .sort(),
        ),
        unchanged: later.since.unchanged,
        except: readingAll.filter((lens) => !idle.includes(lens)),
      },
  };
}

/** Checks a matrix job's lens. If the judge does not expect that lens, it would be paid for and never read. */
function requireLensInPanel(name: string, panel: Lens[]): Lens {
  if (panel.includes(lensNamed(name))) return lensNamed(name);
  const remedy = 'List it in the `lenses` input of every matrix job and of `triage`.';
  throw new Stop('usage', `"${name}" is not among this review's lenses: ${panel.join(', ')}.`, remedy);
}

/** A finding on conventions must quote a rule, so with none that lens could decide nothing. */
function lacksConventions(lens: Lens, { guides, ownLenses }: ReviewBrief): boolean {
  const hasRules = guides.conventions.length > 0 || Boolean(guides.notes?.notes.length);
  return lens === 'conventions' && !hasRules && !ownLenses.some(({ name }) => name === lens);
}

function appliesTo(lens: Lens, { brief }: ReviewPart): boolean {
  if (brief.diff === '') return false;
  if (!brief.ownLenses.some(({ name, paths }) => name === lens && paths.length > 0)) return true;
  const covers = coveredBy(lens, brief);
  return patchesOf(brief.diff).some(({ path, oldPath = path }) => covers(path) || covers(oldPath));
}

/** Runs the lenses on one part in parallel, each in a conversation of its own. */
function reviewPart(
  { progress }: Context<'review-lens'>,
  due: Lens[],
  part: ReviewPart & { number: string; agent: Agent; tree: Tree; isQuoted(finding: Finding): Promise<boolean> },
): Promise<Panel['lenses']> {
  const { brief, scope, number, agent, tree, isQuoted } = part;

  async function review(lens: Lens, onBegin: () => void): Promise<Panel['lenses'][number]> {
    try {
      const task = reviewTask(lens, brief, { tree, isQuoted, onBegin });
      // What a lens found before its money ran out is judged, but its silence on the rest is not a clean review.
      let stop: StopRecord | null = null;
      const onLastCall = (): void => {
        stop = stopRecord(new Stop('budget', 'Its share of the budget ran out.', 'Raise the budget and try again.'));
      };
      const { findings } = await agent.run({ ...task, onLastCall });
      progress.note(`${task.label}: ${findings.length} to be judged`);
      // An earlier review that failed before its judge had the same round number, and its findings keep their ids.
      const prefix = `${lens}-${number}.`;
      const taken = [...brief.order.earlier, ...(brief.order.unjudged ?? [])].filter(({ id }) => id.startsWith(prefix));
      const last = Math.max(0, ...taken.map(({ id }) => Number.parseInt(id.slice(prefix.length), 10)));
      const identified = findings.map((finding, index) => ({
        ...finding,
        lens,
        id: `${prefix}${last + index + 1}`,
        inDiff: false,
      }));
      return { lens, scope, findings: identified, stop };
    } catch (error) {
      const stop = stopRecord(error);
      progress.warn(`The ${lens} lens did not finish. ${stop.message}`);
      return { lens, scope, findings: [], stop };
    } finally {
      onBegin();
    }
  }

  // The shared prefix can be read from the cache only once a reply to it has begun, so one lens starts ahead.
  let markCached = (): void => undefined;
  const prefixIsCached = new Promise<void>((resolve) => {
    markCached = resolve;
  });
  return Promise.all(
    due.map((lens, index) =>
      index === 0 ? review(lens, markCached) : prefixIsCached.then(() => review(lens, markCached)),
    ),
  );
}
