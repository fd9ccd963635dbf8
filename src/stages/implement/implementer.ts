// Prepares the checkout, and holds the implementer's conversation.

import type { Agent } from '../../agent/agent.js';
import type { Task } from '../../agent/loop.js';
import { type ImplementerBrief, implementTask } from '../../agent/roles/implementer.js';
import { redTool } from '../../agent/tools/regression-test.js';
import { describeCiFailure } from '../../context/ci-logs.js';
import { plannedFiles } from '../../context/commit-policy.js';
import type { Context } from '../../context/context.js';
import type { ImplementSession } from '../../context/implement-session.js';
import { retryWithoutImages } from '../../context/issue-context/index.js';
import { loadIssueContext } from '../../context/issue-context/stored.js';
import { readGuidesAndNotes } from '../../context/notes.js';
import { runSetup } from '../../context/setup.js';
import type { Submission } from '../../core/results/index.js';
import { setupOf } from '../../workspace/checks/check-runner.js';
import { type Guides, readPullTemplate } from '../../workspace/project/guides.js';
import { withCheckpoints } from './checkpoints.js';
import { isStillRunning, runDuringSetup } from './during-setup.js';
import type { EvidenceFolder } from './evidence.js';
import type { SubmissionChecker } from './submission/index.js';

interface ImplementerOptions {
  earlier: ImplementerBrief['earlier'];
  evidence: EvidenceFolder | undefined;
}

/** What the briefing says of the checkout. */
type CheckoutState = Pick<ImplementerBrief, 'setupFailure' | 'conflicts'>;

export async function runImplementer(
  context: Context<'implement'>,
  agent: Agent,
  checker: SubmissionChecker,
  options: ImplementerOptions,
): Promise<Submission> {
  const { order, exam, head } = checker.session;
  const run = (task: Task<Submission>): Promise<Submission> => agent.run(task);
  const setup = prepareCheckout(context, checker, options.evidence);
  // Otherwise the briefing depends on how the setup, the merge or an earlier regression test turns out.
  const mayStartEarly = exam.setupIsConfigured && !order.fix?.merge && !order.extras.red && !checker.probing;
  if (!mayStartEarly || !(await isStillRunning(setup)))
    return converse(context, checker, { ...options, ...(await setup) }, run);
  try {
    return await converse(context, checker, { ...options, setupFailure: undefined, conflicts: null }, (task) =>
      runDuringSetup(context.workspace, { head, setup, task }, run),
    );
  } finally {
    // The tree must be at rest before its commits are bundled. A failed setup also says more than what followed from it.
    await setup;
  }
}

async function prepareCheckout(
  context: Context<'implement'>,
  checker: SubmissionChecker,
  evidence: EvidenceFolder | undefined,
): Promise<CheckoutState> {
  const { order, exam, runner, base, head } = checker.session;
  const setup = setupOf({ exam, extras: order.extras });
  // A copy of the base's setup may serve the proof's run without the fix, and the hunks if no checks set the head up.
  const mayServe = checker.proofTracker !== undefined || (!checker.isFinal && order.contract?.type === 'feature');
  const keep = mayServe && head === base && 'watched';
  const setupFailure = await runSetup(context, runner, { commit: head, exam, setup, keep });
  await checker.noteLeftovers();
  const conflicts = await checker.mergeBaseBranch();
  await checker.proofTracker?.restore(await checker.probing?.begin());
  await evidence?.create();
  return { setupFailure, conflicts };
}

async function converse(
  context: Context<'implement'>,
  checker: SubmissionChecker,
  { earlier, evidence, setupFailure, conflicts }: ImplementerOptions & CheckoutState,
  run: (task: Task<Submission>) => Promise<Submission>,
): Promise<Submission> {
  const { workspace, route, forge } = context;
  const { repository } = workspace;
  const { proofTracker, probing } = checker;
  const { order, exam, runner, committer, base, head } = checker.session;
  const diff = head === base ? '' : await repository.diff(base, head);

  const ciFailures = [];
  for (const failed of order.fix?.ciFailures ?? []) {
    ciFailures.push(`${await describeCiFailure(context, failed)}\nThe judge: ${failed.explanation}`);
  }
  const { pullTemplates } = forge.paths;
  const wantsTemplate = !order.fix && !probing && pullTemplates.length > 0;
  const startsAtDefault = head === base && order.base === route.defaultBranch;
  const brief = {
    order,
    exam,
    config: route.config,
    guides: await readRules(context, checker.session),
    history: workspace.historyOf(base),
    isLocal: !forge.capabilities.hostsPulls,
    diff,
    earlier,
    setupFailure,
    conflicts,
    ciFailures,
    snapshot: proofTracker?.snapshot,
    answered: route.answered,
    // A fixer that gives up is answered with `fix`, and a diagnosis has its own tool for a choice.
    asksIn: route.mayAsk && !order.fix && !probing ? route.claim : undefined,
    template: wantsTemplate
      ? ((await forge.readPullTemplate?.()) ??
        (await readPullTemplate(
          repository,
          startsAtDefault ? base : await repository.fetchBranch(route.defaultBranch),
          pullTemplates,
        )))
      : undefined,
  };
  const objection = (submission: Submission): Promise<string | undefined> =>
    evidence ? evidence.aroundCheck(() => checker.check(submission)) : checker.check(submission);
  const tools = proofTracker
    ? [
        redTool(runner.tree, async (offer) =>
          proofTracker.takeRedSnapshot(offer, await checker.baseOf(await runner.tree.head())),
        ),
      ]
    : [];
  return retryWithoutImages(context, await loadIssueContext(context, order.issueContext), (material) => {
    const task = implementTask({ ...brief, material }, { runner, committer, logs: workspace.logs, tools, objection });
    return run(withCheckpoints(context, checker, probing?.task(task) ?? task));
  });
}

/** The rules that the reviewers will hold the change to: those of the target branch as it stands now. */
async function readRules(context: Context<'implement'>, { order, base, head }: ImplementSession): Promise<Guides> {
  const { repository } = context.workspace;
  const changed = (await repository.listChangedFiles(base, head)).map(({ path }) => path);
  const tip = order.from ? await repository.fetchBranch(order.base) : base;
  return readGuidesAndNotes(context, tip, { paths: [...plannedFiles(order), ...changed], mayChangeOthers: true });
}
