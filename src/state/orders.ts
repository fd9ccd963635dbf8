// Builds the orders, which are the inputs of the `implement`, `validate` and review stages.

import { decisionText } from '../agent/roles/answered.js';
import { planTextWithoutCommands } from '../agent/roles/planner.js';
import type { Services } from '../context/context.js';
import { failureKey, MAX_CI_FAILURES, summariseCiFailure } from '../core/ci/verdict.js';
import { type Config, configuredChecks } from '../core/config/config.js';
import { currentValidation } from '../core/ledger/basis.js';
import { currentCiVerdict } from '../core/ledger/ci-state.js';
import type { Work } from '../core/ledger/ledger.js';
import type { Situation } from '../core/ledger/situation.js';
import { currentReview } from '../core/ledger/work.js';
import type { PlanRecord } from '../core/plan/plan.js';
import { dueDiscussions } from '../core/replies/rules.js';
import type { CheckSuite, FixOrder, IssueText, Order, ReviewOrder } from '../core/results/index.js';
import type { JudgedFinding } from '../core/review/findings.js';
import { isTesterConfigured } from '../core/review/tester-selection.js';
import { asksForChange, unresolvedFindings } from '../core/review/unresolved.js';
import type { Comparison } from '../forge/code.js';
import type { Forge } from '../forge/forge.js';
import { setupOf } from '../workspace/checks/check-runner.js';
import { verifyApproval, verifyFixRequests } from './consent.js';
import { readPullClaims } from './pull-claims.js';
import { verifyAnswer } from './question.js';
import { readOpenRemarks, withThreads } from './remarks.js';
import type { Survey } from './survey.js';
import { buildTesterOrder } from './tester-order.js';
import { hasLostText, loadUnjudged } from './unjudged.js';

export const issueTextOf = ({ number, title, body }: IssueText): IssueText => ({ number, title, body });

/**
 * The setup and checks to run: the approved plan's, or else the configured ones. Null if there are neither, in which
 * case they must be worked out from the base.
 */
export function checkSuiteOf(contract: PlanRecord | undefined | null, config: Config): CheckSuite | null {
  if (contract) {
    // A configured setup is read from the current configuration, so that maintainers can fix it without a new plan.
    const setup = contract.configured.setup ? (config.setup ?? []) : contract.plan.setup;
    return { setup, checks: contract.plan.checks, setupIsConfigured: contract.configured.setup };
  }
  const checks = configuredChecks(config);
  return checks ? { setup: config.setup ?? [], checks, setupIsConfigured: true } : null;
}

/** The findings for the fixer. One that a person must decide on is included only if a person asked for the fix. */
function findingsToFix(work: Work, asked: boolean): JudgedFinding[] {
  const review = asked ? work.review : currentReview(work);
  const unresolved = unresolvedFindings(review).flatMap(({ why, finding }) => (why === 'unrecorded' ? [] : finding));
  return review?.findings.filter((finding) => (unresolved.includes(finding) ? asked : asksForChange(finding))) ?? [];
}

/** Reads what maintainers wrote with their approval and with their fix requests. */
async function readInstructions(
  services: Services,
  survey: Survey,
  work: Work,
): Promise<{ amendments: string; instruction: string }> {
  const { gate, config, findingThreads } = survey.situation;
  const sources = { comments: survey.comments, reviews: survey.reviews, findingThreads };
  return {
    amendments: (await verifyApproval(services, work, { ...sources, plan: survey.plan, gate, config })) ?? '',
    instruction: (await verifyFixRequests(services, work, sources)) ?? '',
  };
}

/** Builds the order for a plan that has just been approved. */
export async function buildFirstOrder(
  forge: Forge,
  work: Work,
  {
    issue,
    contract,
    amendments,
    config,
  }: { issue: IssueText; contract: PlanRecord; amendments: string; config: Config },
): Promise<Order> {
  return {
    issue,
    contract,
    issueContext: work.plan?.issueContext,
    amendments,
    exam: checkSuiteOf(contract, config),
    extras: work.extras,
    base: work.base,
    from: work.head === null ? null : { head: work.head, base: (await forge.compare(work.base, work.head)).mergeBase },
    fix: null,
    lastStop: work.kept?.stop ?? null,
    earlierCommits: work.earlierCommits,
    allowance: work.account.reserved.implement ?? 0,
  };
}

/** Builds the order for a pass that starts at `implement` or `validate`. */
export async function buildOrder(services: Services, survey: Survey, work: Work): Promise<Order> {
  const { state, situation } = survey;
  // After a restart, or at an umbrella's next item, the survey still has the previous work's pull request and plan.
  const pull = work.pull ? survey.pull : undefined;
  const contract = (work.plan && survey.plan?.contract) ?? null;
  const { amendments, instruction } = await readInstructions(services, survey, work);
  const base = pull?.base ?? work.base;
  const comparison = work.head ? await services.forge.compare(base, work.head) : undefined;
  return {
    issue: state.subject,
    contract,
    issueContext: work.plan?.issueContext,
    amendments,
    exam: checkSuiteOf(contract, situation.config),
    extras: work.extras,
    base,
    from: work.head && comparison ? { head: work.head, base: comparison.mergeBase } : null,
    fix: pull && comparison ? await buildFixOrder(services.forge, work, { instruction, comparison, situation }) : null,
    lastStop: work.kept?.stop ?? currentValidation(work)?.failure ?? null,
    failedAttempts: work.kept?.failedAttempts,
    earlierCommits: pull ? undefined : work.earlierCommits,
    allowance: work.account.reserved.implement ?? 0,
  };
}

async function buildFixOrder(
  forge: Forge,
  work: Work,
  facts: { instruction: string; comparison: Comparison; situation: Situation },
): Promise<FixOrder> {
  const asked = work.request !== null && !work.request.done;
  const { ahead, behind } = facts.comparison;
  const findings = withThreads(findingsToFix(work, asked), facts.situation.findingThreads);
  return {
    instruction: asked ? facts.instruction : '',
    findings,
    // Asking for a fix while CI is red overrules the judge, so then every failure is included.
    ciFailures: ciFailures(work, facts.situation).filter(({ caused }) => caused || asked),
    remarks: asked && work.pull ? await readOpenRemarks(forge, work.pull.number, findings) : [],
    merge: facts.situation.pull?.conflicted && behind > 0 ? { ahead, behind } : null,
    history: work.history,
  };
}

/** The CI checks that are failing now, with the judge's ruling on them if there is one. */
function ciFailures(work: Work, situation: Situation): FixOrder['ciFailures'] {
  const ci = currentCiVerdict({ ...work, ci: work.ci && { ...work.ci, state: 'pending' } }, situation);
  if (ci?.state !== 'red') return [];
  if (work.ci?.judged?.key === failureKey(ci.checks)) return work.ci.judged.failures;
  return ci.checks
    .slice(0, MAX_CI_FAILURES)
    .map((check) => ({ ...summariseCiFailure(check), caused: false, explanation: 'not asked.' }));
}

/**
 * Builds the review's order. Reviewers are told what was agreed, but not how the implementer worked. Only the `scope`
 * lens is shown what the pull request claims.
 */
export async function buildReviewOrder(
  services: Services,
  survey: Survey,
  work: Work,
  range: { base: string; head: string; tip?: string | undefined },
): Promise<ReviewOrder> {
  const { amendments, instruction } = await readInstructions(services, survey, work);
  const contract = survey.plan?.contract;
  const { config } = survey.situation;
  const exam = checkSuiteOf(contract, config);
  const answered = await verifyAnswer(services, work, survey.comments);
  const decided = answered ? decisionText(answered) : '';
  const agreed = [
    // The commands are given apart, as they were run. The plan's own setup may have been replaced since.
    contract && planTextWithoutCommands(contract.plan),
    contract?.plan.ciOnly.length && `Left to CI: ${contract.plan.ciOnly.join('; ')}`,
    contract?.diagnosis &&
      'That task was planned for one of several hypotheses. The fix was to follow whichever a probe confirmed.',
    amendments && `The approver added: ${amendments}`,
    decided,
    instruction && `A maintainer later asked: ${instruction}`,
  ];
  const { forge } = services;
  const open = (work.review?.findings ?? []).map((finding) => ({ ...finding, tried: finding.tried ?? [] }));
  const unjudged = await loadUnjudged(services, work);
  const lacksFindings = open.some(({ unrecorded }) => unrecorded) || unjudged.some(hasLostText);
  const withTester = !survey.pull?.fork && isTesterConfigured(config, { ours: work.pull?.ours === true });
  const issue = survey.state.issue.kind === 'pull' ? undefined : survey.state.subject;
  const needsClaims = config.review.includes('scope') || (withTester && !issue);
  // Read it again, because this pass's push may have just opened the pull request or changed its text.
  const pull = work.pull && needsClaims ? await forge.readPull(work.pull.number) : undefined;
  const claims = pull && (await readPullClaims(forge, pull, range.head));
  const setup = exam?.setup ?? config.setup ?? [];
  const testerFacts = {
    config,
    issue,
    claims: claims ?? [],
    contract,
    instructions: [amendments, decided, instruction],
    setup,
  };
  return {
    ...range,
    tip: range.tip ?? (await forge.readBranchHead(survey.pull?.base ?? work.base)),
    claims,
    round: work.round + 1,
    issue: survey.state.subject,
    agreed: agreed.filter(Boolean).join('\n\n'),
    branch: survey.pull?.fork || !forge.capabilities.hostsPulls ? undefined : (work.branch ?? undefined),
    dismissed: work.dismissed,
    discussions: dueDiscussions(work, survey.situation.findingThreads),
    // Findings that the ledger lacks can only be found again by reading everything.
    lastComplete: lacksFindings ? undefined : work.completeReview,
    earlier: open.filter(({ unrecorded }) => !unrecorded),
    unjudged,
    unrecorded: open.filter(({ unrecorded }) => unrecorded),
    proof: currentValidation(work)?.proof ?? null,
    hunks: currentValidation(work)?.hunks,
    exam: survey.pull?.fork
      ? undefined
      : { setup: exam ? setupOf({ exam, extras: work.extras }) : (config.setup ?? []), checks: exam?.checks ?? [] },
    approvedSetup: setup,
    checkResults: currentValidation(work)?.checks,
    tester: withTester ? await buildTesterOrder(services, work, testerFacts) : undefined,
    allowance: work.account.reserved.review ?? 0,
    ticket: work.reviewTicket,
  };
}
