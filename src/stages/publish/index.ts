import { changeOf, fetchChange } from '../../context/changes.js';
import { type Context, requireResult } from '../../context/context.js';
import { atBasis } from '../../core/ledger/basis.js';
import type { Work } from '../../core/ledger/ledger.js';
import { chargesOf, withChange, withValidation } from '../../core/ledger/record-pass.js';
import { settle } from '../../core/ledger/spend.js';
import type { KeptChange, Submission, Value } from '../../core/results/index.js';
import { withOwnPush } from '../../core/stats/record.js';
import { choosePublishTarget, keepOnLocalBranch } from '../../features/diagnose/publish-target.js';
import type { Pull } from '../../forge/pulls.js';
import { fixSummary } from '../../render/comments.js';
import { counted } from '../../render/markdown.js';
import type { PullFacts } from '../../render/pull.js';
import { linksBlock } from '../../render/umbrella.js';
import { saveWork, waitedSinceRead } from '../../state/issue-state.js';
import { postAsNewest } from '../../state/notifications.js';
import { buildReviewOrder } from '../../state/orders.js';
import { verifyConsent } from '../../state/publish-consent.js';
import { isAlreadyPushed, pushChange } from '../../state/push.js';
import { withReviewBegun } from '../../state/saved-results.js';
import { cutEnd } from '../../text/cut.js';
import { findNewDependencies } from '../../workspace/diff/new-dependencies.js';
import { overtakenStop } from '../../workspace/git/repository.js';
import { chooseBranch } from './branch.js';
import { requirePushable, requireValidated } from './guards.js';
import { openOrUpdatePull } from './pull.js';
import { readClosingScope } from './scope.js';

const MAX_HISTORY = 6;

/** Pushes the validated commits and opens the draft. Each step checks first, so it can be repeated after a crash. */
export async function publish(context: Context<'publish'>): Promise<Value<'publish'>> {
  const { route, forge, store, results, progress } = context;
  const given = changeOf(context);
  const validation = requireResult(context, 'validate');
  const repository = await fetchChange(context, given);
  const change = { ...given, files: await repository.listChangedFiles(given.base, given.head) };
  const { state, survey } = await verifyConsent(context);
  await requireValidated(context, survey, { change, validation });

  const landing = await choosePublishTarget(context, state.ledger.work, change);
  const { diagnosis } = state.ledger.work;
  const before = { ...state.ledger.work, diagnosis: diagnosis && { ...diagnosis, landing } };
  const branch = await chooseBranch(context, state);
  if (landing === 'local') {
    await saveWork(context, state, before);
    await keepOnLocalBranch(context, change, branch);
  }
  const remote = survey.situation.branch?.head;
  const alreadyPushed = await isAlreadyPushed(context, change, before, remote);
  if (!alreadyPushed && remote && remote !== change.start) throw overtakenStop(branch);
  if (!alreadyPushed) await requirePushable(context, survey, change);
  // The pull request goes back to draft, since the new head has not yet passed review and CI.
  const demoting = before.promoted !== null && change.bundle !== null;

  const logUrl = store.locate(validation.log);
  const account = settle(before.account, 'implement', chargesOf('implement', results));
  let work: Work = { ...withChange(before, change, null), account, branch, demoting };
  const beforeMove = async (head: string): Promise<string> => {
    // A validation belongs to the tree, so it holds for a signed copy too.
    work = { ...withValidation(work, { ...validation, head }, { log: logUrl, mergeBase: change.base }), pushing: head };
    await saveWork(context, state, work);
    if (demoting && survey.pull) await forge.setDraft(survey.pull.number, true);
    if (!alreadyPushed && waitedSinceRead(forge, state)) await verifyConsent(context);
    return head;
  };
  const target = { branch, base: survey.pull?.base ?? before.base, remote, beforeMove };
  const head = await (alreadyPushed && remote ? beforeMove(remote) : pushChange(context, change, target));
  progress.note(`${branch} is at ${head.slice(0, 7)}`);

  const files = (change.pictures ?? []).map(({ name, stored }) => ({ name, location: store.locate(stored) }));
  if (files.length > 0) work = { ...work, pictures: { head, files } };
  const { closesIssues } = forge.capabilities;
  const facts: PullFacts = {
    pictures: work.pictures,
    issue: closesIssues && state.issue.kind === 'issue' ? state.issue.number : null,
    links:
      work.plan && closesIssues
        ? linksBlock(await readClosingScope(forge, state.issue, work, survey.plan?.contract))
        : null,
    contract: survey.plan?.contract ?? null,
    basis: { head, base: work.base, mergeBase: change.base },
    change: { ...change, head },
    dependencies: await findNewDependencies(repository, change),
    submission: change.submission as Submission,
    validation,
    logUrl,
    planUrl: work.plan?.url ?? null,
    approvedBy: work.approval && work.approval.evidence.kind !== 'none' ? work.approval.by : null,
    answered: route.answered?.question.role === 'implementer' ? route.answered : undefined,
    verdicts: work.diagnosis?.lists.at(-1)?.hypotheses ?? [],
    template: undefined,
  };
  const { pull, comments, tip } = await openOrUpdatePull(context, survey, work, facts);
  await postAsNewest(
    context,
    { thread: pull, comments },
    'summary',
    fixSummary(facts, work, describeFixScope(context)),
  );

  work = withPushRecorded(context, work, pull, { ...change, head });
  if (route.jobs.includes('review')) work = withReviewBegun(work);
  await saveWork(context, state, work);
  const reviewOrder = await buildReviewOrder(context, survey, work, { base: change.base, head, tip });
  return { number: pull.number, url: pull.url, branch, reviewOrder };
}

function describeFixScope({ route }: Context<'publish'>): string {
  const fix = route.order?.fix;
  if (!fix) return '';
  const parts = [
    fix.instruction && "a maintainer's instruction",
    fix.findings.length > 0 && counted(fix.findings.length, 'finding'),
    fix.ciFailures.length > 0 && counted(fix.ciFailures.length, 'CI failure'),
    fix.remarks.length > 0 && counted(fix.remarks.length, 'review comment'),
    fix.merge && 'a conflict with the base',
  ];
  return parts.filter(Boolean).join(', ') || 'a fix that was asked for';
}

function withPushRecorded(
  { route }: Context<'publish'>,
  work: Work,
  pull: Pull,
  { head, base: mergeBase, bundle, submission }: KeptChange,
): Work {
  const findings = work.review?.findings.map((finding) => {
    const answer = submission?.findings?.find(({ id }) => id === finding.id);
    if (!answer) return finding;
    return {
      ...finding,
      tried: [...(finding.tried ?? []), { outcome: answer.outcome, evidence: cutEnd(answer.evidence, 250) }],
    };
  });
  return {
    ...atBasis(bundle ? withOwnPush(work, head) : work, { head, base: work.base, mergeBase }, route.config, Date.now()),
    pushing: null,
    ...(bundle && (work.demoting || !pull.draft) && work.pull?.ours && { markedReady: 'earlier' }),
    pull: work.pull ?? { number: pull.number, url: pull.url, ours: true, fork: false },
    ...(work.demoting && { promoted: null, demoting: false }),
    kept: null,
    request: work.request && { ...work.request, done: true },
    review: work.review && { ...work.review, findings: findings ?? [], stale: true },
    counts: { ...work.counts, pushes: work.counts.pushes + (bundle ? 1 : 0) },
    history: [...work.history, cutEnd(submission?.summary ?? '', 400)].slice(-MAX_HISTORY),
  };
}
