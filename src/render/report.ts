import { describeDenials } from '../core/checks/denial.js';
import type { Ledger, Work } from '../core/ledger/ledger.js';
import { dollars, totalCost } from '../core/ledger/spend.js';
import { currentReview } from '../core/ledger/work.js';
import { toText } from '../core/wording.js';
import { codeBlock, codeSpan, inline } from '../text/escape.js';
import { describeSetupHosts } from '../workspace/sandbox/hosts.js';
import { checksTable } from './checks.js';
import { ciNames } from './ci-status.js';
import { copilotChangeLine, notValidatedNote, summariseCopilotReview } from './delegation.js';
import { redTestLine } from './diagnosis-report.js';
import { earlierCommitsLine } from './earlier-commits.js';
import { findingLine } from './finding.js';
import { hunksText } from './hunks.js';
import { blocks, bullets, counted, link, pullLink, shortSha, table } from './markdown.js';
import { picturesLine } from './pictures.js';
import { groupedTestChangesText, summariseProof } from './proof.js';
import { droppedSections, summariseReview } from './review.js';
import { truncateList } from './size-limits.js';
import { stageLabel } from './stage-label.js';
import { type RenderContext, statusTextOf } from './status-text.js';
import { criteriaLines, otherTestsBlock, testerHeadline } from './tester.js';
import { chosenItemLine } from './umbrella.js';
import { uncheckedWarning } from './unchecked.js';

export function summariseApproval({ approval }: Work): string | undefined {
  if (!approval) return undefined;
  return approval.evidence.kind === 'none'
    ? 'approval is turned off'
    : `approved by ${inline(approval.by)}${approval.delegate ? ', for Copilot' : ''}`;
}

export function changeSize({ change }: Work): string | undefined {
  return change ? `${counted(change.files, 'file')}, +${change.added} −${change.removed}` : undefined;
}

function planLine(work: Work): string | null {
  if (!work.plan) return null;
  const { total: criteria, covered, needless } = work.plan.criteria;
  const coverage =
    covered === null
      ? needless
        ? 'one task, for one criterion'
        : 'not checked against criteria'
      : `covers ${covered} of ${counted(criteria, 'criterion', 'criteria')}`;
  const facts = [coverage, summariseApproval(work)].filter(Boolean).join('; ');
  return `**Plan:** ${inline(work.plan.summary)} (${link('The plan', work.plan.url)}: ${facts}.)`;
}

function risksSection({ plan }: Work): string | null {
  return plan?.risks?.length
    ? blocks('**Risks that the plan named:**', bullets(plan.risks.map((risk) => inline(risk))))
    : null;
}

function changeLine(work: Work, { wording }: RenderContext): string | null {
  if (!work.change) return work.pull && `**Change:** ${toText(pullLink(work.pull.url), wording)}, as it was found.`;
  const place = work.head ? `${codeSpan(work.branch ?? '')} at ${shortSha(work.head)}` : '';
  const kept = work.kept ? 'the newest commits are kept, but not pushed' : '';
  return `**Change:** ${inline(work.change.summary || 'Unfinished.')} (${[changeSize(work), place, kept].filter(Boolean).join('; ')}.)`.trim();
}

function evidenceSection(work: Work, { local, wording }: RenderContext): string {
  const { validation, ci } = work;
  const log =
    validation?.log &&
    (/^https?:/.test(validation.log) ? link('Full log', validation.log) : `Full log: ${codeSpan(validation.log)}`);
  const hosts = validation?.blockedHosts.map(codeSpan).join(', ');
  const names = ciNames(work);
  const hasChange = work.change !== null || work.pull !== null;
  return blocks(
    validation?.checks.length
      ? `**Evidence:** the checks on ${shortSha(validation.head)}.`
      : hasChange &&
          `**Evidence:** ${validation && !validation.failure ? `see the ${wording.pullRequest}'s test plan` : 'no checks were validated'}.`,
    validation && validation.checks.length > 0 && checksTable(validation.checks),
    bullets([
      validation?.proof && `Proof: ${summariseProof(validation.proof)}`,
      redTestLine(work),
      notValidatedNote(work),
      log,
      picturesLine(work.pictures, { withPaths: true }),
      work.extras.setup &&
        `The implementer changed the setup to: ${work.extras.setup.map(codeSpan).join(', ') || 'nothing'}`,
      hosts && `The sandbox blocked ${hosts}. List a host under \`allow.hosts\` to let it through.`,
      describeSetupHosts(validation?.blockedHosts ?? []),
      ...describeDenials(validation?.denied ?? [], codeSpan),
      !local && ci?.state && `CI: ${ci.state}${names && ` (${names})`}`,
    ]),
    hunksText(validation?.hunks),
    groupedTestChangesText(validation?.testChanges ?? []),
  );
}

/**
 * The most characters for each list of findings in the status comment. A local report has no limit, and no review to
 * point to.
 */
const MAX_FINDINGS_LENGTH = 6000;

function reviewSection(work: Work, { local }: RenderContext): string | null {
  const review = currentReview(work);
  if (!review) return work.pull && '**Judgment:** this head has not been reviewed.';
  const dismissed = (work.dismissed ?? []).map(
    ({ by, title, withdrawn }) =>
      `**${withdrawn ? 'Withdrawn after a reply' : 'Dismissed'} by ${inline(by)}:** ${inline(title)}`,
  );
  const maxLength = local ? Number.MAX_SAFE_INTEGER : MAX_FINDINGS_LENGTH;
  const lines = [
    ...review.gaps.map(inline),
    ...truncateList(review.findings.map(findingLine), maxLength, 'more findings, which the review lists'),
    ...truncateList(dismissed.toReversed(), maxLength, 'earlier dismissals'),
  ];
  return blocks(
    `**Judgment:** review ${review.round}: ${summariseReview(review)}.`,
    bullets(lines),
    review.tester && testerHeadline(review.tester),
    review.tester &&
      bullets(truncateList(criteriaLines(review.tester), maxLength, 'more criteria, which the review lists')),
    local && review.tester && otherTestsBlock(review.tester),
    ...(local ? droppedSections(review) : []),
  );
}

function costSection({ account }: Work): string {
  const rows = account.charges.map(({ stage, model, provider, insteadOf, cutOff, usd }) => {
    const fallback = insteadOf ? ` (fallback for ${inline(insteadOf)})` : '';
    const unknown = cutOff
      ? 'cut off in mid-call, so the most that it could cost counts'
      : 'did not report, so its whole allowance counts';
    return [
      inline(stageLabel(stage)),
      model ? `${inline(model)}${provider ? ` at ${inline(provider)}` : ''}${fallback}` : unknown,
      dollars(usd),
    ];
  });
  return blocks(`**Cost:** ${spentOfBudget(account)}`, rows.length > 0 && table(['Stage', 'Model', 'Cost'], rows));
}

export function spentOfBudget(account: Work['account']): string {
  return `${dollars(totalCost(account.charges)).replace('<', '\\<')} of ${dollars(account.budget)}`;
}

/**
 * The work's report, built from the ledger alone and not by a model. Steps that the work has not reached get no row.
 */
export function report(ledger: Ledger, goal: string, context: RenderContext): string {
  const { work } = ledger;
  const { headline, why, next } = statusTextOf(ledger, context);
  const detail = work.outcome === 'halted' ? work.halt?.detail : work.validation?.failure?.detail;
  return blocks(
    uncheckedWarning(work.validation?.checks ?? []),
    `**Goal:** ${inline(goal)}`,
    work.item && chosenItemLine(work.item),
    planLine(work),
    risksSection(work),
    copilotChangeLine(work) ?? changeLine(work, context),
    earlierCommitsLine(work),
    work.change?.leftOut && `**Left out:** ${inline(work.change.leftOut)}`,
    evidenceSection(work, context),
    reviewSection(work, context),
    summariseCopilotReview(work),
    `**Outcome:** ${headline}.${why ? ` ${why}` : ''}`,
    detail && codeBlock(detail),
    work.retro?.state === 'done' && `**Retro:** ${inline(work.retro.note)}`,
    costSection(work),
    `**Next:** ${next}`,
  );
}
