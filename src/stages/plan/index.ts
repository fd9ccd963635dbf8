import type { IssueContext } from '../../agent/issue-context.js';
import { planAsText, planTask } from '../../agent/roles/planner.js';
import { type Context, openStageAgent, requireResult, runUrlOf } from '../../context/context.js';
import { type EarlierChange, loadEarlierChange } from '../../context/earlier-commits.js';
import { discussionOf } from '../../context/issue-context/discussion.js';
import { gatherIssueContext, retryWithoutImages } from '../../context/issue-context/index.js';
import { storeIssueContext } from '../../context/issue-context/stored.js';
import { describeMachine } from '../../context/machine.js';
import { warnOfMissingFiles } from '../../context/missing-files.js';
import { readGuidesAndNotes } from '../../context/notes.js';
import { configuredChecks } from '../../core/config/config.js';
import { type Protection, protectedAsText, protectedBy } from '../../core/config/paths.js';
import { withEarlierCommitsLost } from '../../core/ledger/earlier-commits.js';
import type { Work } from '../../core/ledger/ledger.js';
import { reserve, settle, totalCost } from '../../core/ledger/spend.js';
import { withAutomaticApproval } from '../../core/ledger/work.js';
import { issueDigest, type Plan, type PlanRecord } from '../../core/plan/plan.js';
import { encodePlan } from '../../core/plan/plan-format.js';
import { QuestionStop } from '../../core/question/rules.js';
import { type IssueText, resultOf, type Value } from '../../core/results/index.js';
import { withTimeRecorded } from '../../core/stats/record.js';
import type { Stored } from '../../core/store.js';
import { issueThread, pullThread } from '../../core/thread.js';
import { loadHypothesisInput, planWithHypotheses } from '../../features/diagnose/hypotheses.js';
import { readPlannerInput } from '../../features/intake/planner-input.js';
import type { Forge } from '../../forge/forge.js';
import { listReviewThreads } from '../../forge/review-threads.js';
import { planBlocks } from '../../render/plan.js';
import {
  type ClaimedIssueState,
  type IssueState,
  readClaimedIssueState,
  readIssueState,
  saveWork,
} from '../../state/issue-state.js';
import { readLastPlan } from '../../state/last-plan.js';
import { foldEarlierPlans, mentionTarget } from '../../state/notifications.js';
import { buildFirstOrder } from '../../state/orders.js';
import { cutEnd } from '../../text/cut.js';
import { visibleText } from '../../text/issue.js';
import { withoutLocalPathsDeep } from '../../text/local-paths.js';
import { redactDeep } from '../../text/redact.js';
import { withProtectedPaths } from '../../workspace/project/protected-paths.js';
import type { Tree } from '../../workspace/tree/tree.js';
import { checkCoverage, findCriteria } from './criteria.js';
import { buildPlanFromFile, findPlanFile } from './plan-file.js';

const MAX_COMMENTS = 30;

/** Reads the issue and the code, and posts the plan for approval. It changes nothing else. */
export async function plan(context: Context<'plan'>): Promise<Value<'plan'>> {
  const { route, forge } = context;
  const { isShared } = forge.capabilities;
  const state =
    route.status === null ? await readIssueState(forge, route.thread) : await readClaimedIssueState(context);
  const earlierChange = await loadEarlierChange(context, state.ledger?.work.earlierCommits);
  const { drafted, config, material, missingFiles } = await draftPlan(context, state, earlierChange).catch(
    async (error) => {
      if (error instanceof QuestionStop) await saveQuestion(context, error);
      throw error;
    },
  );
  // The forge removes local paths too, but too late: the plan is compressed, and its digest covers its text.
  const record = isShared ? withoutLocalPathsDeep(drafted) : drafted;
  const blocks = planBlocks(record, {
    gate: route.gate,
    answered: route.answered,
    keptFiles: earlierChange?.change.files.length,
    runUrl: runUrlOf(context),
    wording: forge.wording,
    isProtected: protectedBy(config),
    missingFiles: isShared ? withoutLocalPathsDeep(missingFiles) : missingFiles,
    mention: route.status !== null && state.ledger ? mentionTarget(context, state.ledger.work) : null,
  });
  const { digest, bodies } = encodePlan(record, blocks);
  const value = { markdown: blocks.join('\n\n'), digest, order: null };
  if (route.status === null) return value;

  const issueContext = await storeIssueContext(context, material);
  const claimed = await readClaimedIssueState(context);
  let work = withPlanRecorded(context, claimed, { contract: record, digest, issueContext });
  if (!earlierChange) work = withEarlierCommitsLost(work);
  // Save before posting: a plan that the ledger does not know would be posted again.
  await saveWork(context, claimed, work);
  await foldEarlierPlans(context, claimed, record);
  const urls: string[] = [];
  for (const body of bodies) urls.push((await forge.addComment(state.issue, body)).url);
  work = { ...work, plan: work.plan && { ...work.plan, url: urls[0] ?? null } };
  if (route.gate === 'none') work = { ...withAutomaticApproval(work), account: reserve(work.account, 'implement') };
  await saveWork(context, claimed, work);
  const input = { issue: state.subject, contract: record, amendments: '', config: route.config };
  return { ...value, order: work.approval && (await buildFirstOrder(forge, work, input)) };
}

/** Saves the question with its cost now, so that neither is lost if the run dies before `finalize`. */
async function saveQuestion(context: Context<'plan'>, { question }: QuestionStop): Promise<void> {
  const claimed = await readClaimedIssueState(context);
  const { work } = claimed.ledger;
  await saveWork(context, claimed, { ...work, question, account: withPlanningSettled(context, work) });
}

const withPlanningSettled = ({ results, charges }: Context<'plan'>, { account }: Work): Work['account'] =>
  settle(account, 'plan', [...(resultOf(results, 'classify')?.charges ?? []), ...charges]);

async function draftPlan(
  context: Context<'plan'>,
  state: IssueState,
  earlierChange: EarlierChange | undefined,
): Promise<{ drafted: PlanRecord; config: Protection; material: IssueContext; missingFiles: string[] }> {
  const { route, forge, workspace } = context;
  const issue = state.subject;
  const work = state.ledger?.work;
  const { title, ...classified } = requireResult(context, 'classify');
  const allowance = route.allowance - totalCost(resultOf(context.results, 'classify')?.charges ?? []);
  const agent = await openStageAgent(context, { allowance, deadline: 'plan' });
  const repository = await workspace.requireClone();
  const base = await repository.fetchBranch(route.base);
  const config = await withProtectedPaths(route, repository, { base });
  const missingFiles = await warnOfMissingFiles(context, base);

  const earlierPlan = await readLastPlan(forge, state);
  const hypothesisInput = await loadHypothesisInput(context, work, earlierPlan);
  const type = hypothesisInput ? 'bug' : classified.type;
  const { criteria, criteriaFrom, why } = await findCriteria(issue, agent, earlierPlan);
  const configured = { setup: config.setup, checks: configuredChecks(config) };
  const { comments, triage } = await readPlannerInput(forge, state);
  const brief = {
    triage,
    issue,
    type,
    criteria,
    closedPull: work?.replaces ? await describeClosedPull(forge, work.replaces) : '',
    earlierPlan: earlierPlan && work?.guidance.length ? planAsText(earlierPlan.plan) : undefined,
    earlierCommits: earlierChange,
    guidance: work?.guidance ?? [],
    answered: route.answered,
    // A diagnosis names its open choices in the plan.
    asksIn: route.mayAsk && !hypothesisInput ? route.claim : undefined,
    mayBeAQuestion:
      route.conversation === true && !hypothesisInput && !work?.guidance.length && !earlierPlan && !work?.question,
    configured,
    guides: await readGuidesAndNotes(context, base, { paths: pathsNamedIn(issue), mayChangeOthers: true }),
    protectedPaths: protectedAsText(config),
    history: workspace.historyOf(base),
    machine: configured.setup && configured.checks ? '' : await describeMachine(context, base),
  };
  const file = await findPlanFile(context, state);
  // A plan file is used as written. Once it has been posted, a maintainer's guidance makes the planner revise it.
  const asWritten = file && (file.digest !== earlierPlan?.planFile || brief.guidance.length === 0);
  const source = work?.item?.number ? { ...issueThread(work.item.number), body: issue.body } : state.issue;
  let material = await gatherIssueContext(context, source, comments);
  const propose = async (tree: Tree): Promise<Plan & Pick<PlanRecord, 'diagnosis'>> => {
    if (asWritten) return buildPlanFromFile(file, { ...brief, title }, { agent, tree });
    return retryWithoutImages(context, material, (accepted) => {
      material = accepted;
      return hypothesisInput
        ? planWithHypotheses(agent, { ...brief, material }, { tree, hypothesisInput })
        : agent.run(planTask({ ...brief, material }, tree));
    });
  };
  const { diagnosis, ...proposed } = await workspace.withTree(base, propose);
  const plan = { ...proposed, setup: configured.setup ?? proposed.setup, checks: configured.checks ?? proposed.checks };
  const drafted = redactDeep<PlanRecord>({
    issueDigest: issueDigest(issue),
    revision: (work?.revision ?? 0) + 1,
    base: route.base,
    type,
    title,
    plan,
    diagnosis,
    planFile: file?.digest,
    configured: { setup: configured.setup !== undefined, checks: configured.checks !== undefined },
    criteria,
    criteriaFrom,
    item: work?.item ?? undefined,
    proposedTest: triage?.test ?? undefined,
    coverage: why ? { ran: false, why } : await checkCoverage({ issue, criteria, plan }, agent),
  });
  return { drafted, config, material, missingFiles };
}

/** The words of an issue that may be paths, so that those files' rules come first if not all fit. */
const pathsNamedIn = ({ title, body }: IssueText): string[] =>
  `${title}\n${body}`.split(/[^\w@./-]+/).filter((word) => word.includes('/'));

/** The closed pull request and what people said on it, so that the planner knows why it was not merged. */
async function describeClosedPull(forge: Forge, number: number): Promise<string> {
  const { title, body } = await forge.readPull(number);
  const inline = (await listReviewThreads(forge, number)).flatMap(({ path, comments }) =>
    comments
      .filter(({ author }) => !author.bot)
      .map(({ author, body }) => `${author.login} on ${path}:\n${cutEnd(visibleText(body), 1000)}`),
  );
  const discussion = discussionOf([
    ...(await forge.listReviews(number)),
    ...(await forge.listComments(pullThread(number))),
  ]).text;
  return [
    `Title: ${visibleText(title)}`,
    cutEnd(visibleText(body), 4000),
    ...inline.slice(-MAX_COMMENTS),
    discussion,
  ].join('\n\n');
}

function withPlanRecorded(
  context: Context<'plan'>,
  state: ClaimedIssueState,
  {
    contract: record,
    digest,
    issueContext,
  }: { contract: PlanRecord; digest: string; issueContext: Stored | undefined },
): Work {
  const { route, run, forge } = context;
  const { work } = state.ledger;
  const { type, title, criteria, coverage, revision } = record;
  const covered = coverage.ran ? coverage.tasks.filter(({ task }) => task !== null).length : null;
  return {
    ...withTimeRecorded(work, 'planned', Date.now()),
    revision,
    account: withPlanningSettled(context, work),
    plan: {
      digest,
      url: null,
      type,
      title,
      summary: cutEnd(record.plan.summary, 800),
      criteria: { total: criteria.length, covered, ...(!coverage.ran && coverage.needless && { needless: true }) },
      // The status comment has little room, and links to the whole plan.
      risks: record.plan.risks.map((risk) => (forge.capabilities.isShared ? cutEnd(risk, 250) : risk)),
      issueContext,
      gate: route.gate,
      run: run.id,
    },
  };
}
