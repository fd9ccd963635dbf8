import { join } from 'node:path';
import type { ImplementerBrief } from '../../agent/roles/implementer.js';
import { type ChangeRange, fetchChange, orderOf } from '../../context/changes.js';
import { lastCommitBeforeSecret, plannedFiles } from '../../context/commit-policy.js';
import { type Context, openStageAgent, storeJson } from '../../context/context.js';
import { loadEarlierChange, moveToCurrentBase } from '../../context/earlier-commits.js';
import { approvedSetupOf, findCheckSuite } from '../../context/setup.js';
import { COMMIT_TYPES, fillPattern, withPullSign } from '../../core/config/patterns.js';
import { mergeCharges } from '../../core/ledger/spend.js';
import { QuestionStop } from '../../core/question/rules.js';
import { type Change, changeRecordName, type KeptChange, type Order, type Value } from '../../core/results/index.js';
import { Stop } from '../../core/stop.js';
import { commitText } from '../../text/escape.js';
import { type CommandRunner, describeRestrictions } from '../../workspace/commands/command-runner.js';
import { Committer } from '../../workspace/commits/committer.js';
import { withProtectedPaths } from '../../workspace/project/protected-paths.js';
import type { Tree } from '../../workspace/tree/tree.js';
import { EvidenceFolder } from './evidence.js';
import { runImplementer } from './implementer.js';
import { SubmissionChecker } from './submission/index.js';

/** How the implementer's conversation ended. */
type Ending = Pick<Change, 'submission' | 'pictures' | 'question'>;

/** Runs the implementer in the sandbox. However that ends, its commits are stored as a bundle. */
export async function implement(context: Context<'implement'>): Promise<Value<'implement'>> {
  const { workspace, route } = context;
  const given = orderOf(context);
  const agent = await openStageAgent(context, { allowance: given.allowance, deadline: 'implement' });
  const { order, range, earlier } = await prepareStart(context, given);
  const exam = order.exam ?? route.keptChange?.exam ?? (await findCheckSuite(context, agent, range.base));

  const { signal, pauseDeadline } = agent;
  const sandbox = { ...range, config: route.config, approvedSetup: approvedSetupOf(context, order) };
  return workspace.withSandbox({ ...sandbox, signal, pauseDeadline }, async (runner) => {
    const { tree } = runner;
    const committer = await committerFor(context, tree, order, range);
    const checker = new SubmissionChecker(context, { order, exam, runner, committer, ...range });
    const pack = (ending: Ending): Promise<KeptChange> => bundleChange(context, tree, checker, ending);
    try {
      const evidence = route.config.transcripts ? new EvidenceFolder(runner.shell.scratch) : undefined;
      const submission = await runImplementer(context, agent, checker, { earlier, evidence });
      return await pack({ submission, pictures: await evidence?.store(context) });
    } catch (error) {
      try {
        const question = error instanceof QuestionStop ? error.question : undefined;
        if (question || checker.probing || (await checker.lastCommit()) !== range.start)
          context.setPartialResult(await pack({ submission: null, question }));
      } catch (failure) {
        // Bundling can fail, as when the temporary folder is full. At a terminal the last checkpoint is used then.
        if (!context.journal) throw failure;
      }
      throw withBlockedHosts(error, runner);
    }
  });
}

/** Adds what the sandbox blocked to the stop, since a model that gives up or is stuck may not mention it. */
function withBlockedHosts(error: unknown, runner: CommandRunner): unknown {
  if (!(error instanceof Stop) || error.reason !== 'blocked') return error;
  return new Stop(error.code, error.message + describeRestrictions(runner), error.remedy, error.detail);
}

/** Decides where the implementer starts. It builds on commits made for an earlier plan, if this plan allows. */
async function prepareStart(
  context: Context<'implement'>,
  order: Order,
): Promise<{ order: Order; range: ChangeRange; earlier?: ImplementerBrief['earlier'] }> {
  const found = await loadEarlierChange(context, order.earlierCommits);
  if (!found) return { order, range: await fetchStartingCommits(context, order) };
  // A diagnosis starts without them: with a fix in place the reproduction would pass, and confirm any hypothesis.
  if (order.contract?.diagnosis)
    return { order, range: await fetchStartingCommits(context, order), earlier: { setAside: found.diff } };
  const range = await moveToCurrentBase(context, found.change, order);
  // A test that failed on the old base must be seen to fail again on the new one.
  const extras = range.base === found.change.base ? order.extras : { ...order.extras, red: null };
  return { order: { ...order, extras }, range, earlier: { setAside: undefined } };
}

async function fetchStartingCommits(context: Context<'implement'>, order: Order): Promise<ChangeRange> {
  const { keptChange } = context.route;
  if (keptChange) {
    await fetchChange(context, keptChange);
    return { start: keptChange.start, base: keptChange.base, head: keptChange.head };
  }
  const repository = await context.workspace.requireClone();
  // The gate can wait for days, so a new branch starts from the base's current tip.
  const start = order.from?.head ?? (await repository.fetchBranch(order.base));
  const base = order.from?.base ?? start;
  await repository.fetchCommit(base);
  return { start, base, head: start };
}

async function committerFor(
  { route, workspace, forge }: Context<'implement'>,
  tree: Tree,
  { contract, issue, fix }: Order,
  { start, base }: ChangeRange,
): Promise<Committer> {
  const { patterns, 'sign-off': signOff } = route.config;
  const type = COMMIT_TYPES[contract?.type ?? 'bug'];
  const pattern = route.thread.kind === 'pull' ? withPullSign(patterns.commit, forge.syntax.pullSign) : patterns.commit;
  return new Committer(tree, {
    planned: plannedFiles({ contract }),
    blindTests: fix?.findings.flatMap(({ test }) => test?.path ?? []),
    config: await withProtectedPaths(route, workspace.repository, { base, start }),
    start,
    subject(subject) {
      const filled = fillPattern(pattern, { subject, type, number: issue.number });
      // A team's pattern may hold closing keywords, and one item must not close its umbrella.
      return issue.umbrella ? commitText(filled) : filled;
    },
    signOff,
  });
}

async function bundleChange(
  context: Context<'implement'>,
  tree: Tree,
  checker: SubmissionChecker,
  { submission, pictures, question }: Ending,
): Promise<KeptChange> {
  const { workspace, store, route, charges } = context;
  const { repository } = workspace;
  const { start, exam } = checker.session;
  const last = await checker.lastCommit();
  const probes = await checker.probing?.end(last, submission !== null);
  const head = await lastCommitBeforeSecret(context, {
    start,
    base: await checker.baseOf(last),
    head: probes?.head ?? last,
  });
  const base = await checker.baseOf(head);
  const file = join(workspace.folder, 'change.bundle');
  if (head !== start) {
    if ((await tree.head()) !== head) await tree.reset(head);
    await repository.writeBundle(file, tree.git, [start, base]);
  }
  const change: Change = {
    ...probes,
    start,
    base,
    head,
    bundle: head === start ? null : await store.put('change.bundle', file),
    files: await repository.listChangedFiles(base, head),
    exam,
    extras: { ...checker.extras, ...(await checker.proofTracker?.extras()), hunks: checker.hunkTracker.saved },
    blockedHosts: [...checker.session.runner.blockedHosts],
    denied: checker.session.runner.denied,
    submission: head === last ? submission : null,
    ...(pictures?.length && { pictures }),
    failedAttempts: checker.failedAttempts,
    question,
  };
  const finalRun = change.submission && checker.finalRunFor(head);
  if (finalRun) context.finalRuns?.add(change, finalRun);
  return {
    ...change,
    record: await storeJson(context, changeRecordName(route.claim), { ...change, charges: mergeCharges(charges) }),
  };
}
