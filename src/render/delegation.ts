/** The texts for work that is delegated to Copilot: our reviews of its pull request, and its status. */

import type { CiFailure } from '../core/ci/record.js';
import { currentCopilotReview } from '../core/delegate/rules.js';
import type { CopilotReview } from '../core/delegate/schema.js';
import type { Work } from '../core/ledger/ledger.js';
import { marker } from '../core/ledger/markers.js';
import { currentReview } from '../core/ledger/work.js';
import type { JudgedFinding } from '../core/review/findings.js';
import { asksForChange, unresolvedFindings } from '../core/review/unresolved.js';
import { CONTINUE, commandName, giveCommand, joinPhrases, phrase } from '../core/wording.js';
import { cutMiddle } from '../text/cut.js';
import { codeBlock, codeSpan, inline, prose } from '../text/escape.js';
import { findingLine } from './finding.js';
import { blocks, bullets, counted, link, shortSha } from './markdown.js';
import { truncateList } from './size-limits.js';
import type { StatusText } from './status-text.js';

const MAX_DIGEST = 2500;
const MAX_FINDINGS_LENGTH = 42_000;
const FOOTER = '<sub>Written by fix-issue with the token of this account, not by its owner.</sub>';

/** Says that no checks or proof ran on a head that Copilot made. */
export function notValidatedNote({ delegation, pull, validation, head }: Work): string | undefined {
  if (!delegation || !pull || validation?.head === head) return undefined;
  return "fix-issue ran none of the plan's checks on this head, and no proof that a test fails without the change.";
}

function findingInFull(finding: JudgedFinding): string {
  return blocks(findingLine(finding), prose(finding.explanation), finding.repro && `Repro: ${inline(finding.repro)}`);
}

/** The findings in full if they all fit. Otherwise one line each, since the review has the details. */
function findingsForCopilot(findings: JudgedFinding[]): string {
  const inFull = blocks(...findings.map(findingInFull));
  if (inFull.length <= MAX_FINDINGS_LENGTH) return inFull;
  const lines = truncateList(findings.map(findingLine), MAX_FINDINGS_LENGTH, 'more must-fix and should-fix findings');
  return blocks(bullets(lines), 'The reviews of fix-issue on this pull request list and explain every one of them.');
}

/**
 * The body of our formal review. Copilot acts only on the review that mentions it, so a request for changes includes
 * all that it needs.
 */
export function copilotReviewBody(
  work: Work,
  { kind, number, head }: CopilotReview,
  { failures, conflicted }: { failures: (CiFailure & { digest: string })[]; conflicted: boolean },
): string {
  const mark = marker('verdict', { number, kind, head });
  if (kind === 'approve') {
    const reason = `Review ${work.round} of ${shortSha(head)} is complete and found nothing that must be fixed, and CI is green.`;
    return `${mark}\n${blocks(reason, notValidatedNote(work), FOOTER)}`;
  }
  // Unresolved findings are for a person to decide, so Copilot is not asked to fix them.
  const unresolved = unresolvedFindings(currentReview(work)).map(({ finding }) => finding);
  const findings = currentReview(work)?.findings.filter(
    (finding) => asksForChange(finding) && !unresolved.includes(finding),
  );
  return `${mark}\n${blocks(
    `@copilot Please fix the following in ${shortSha(head)}, within the approved plan. If a finding is wrong, say why and leave the code as it is.`,
    findingsForCopilot(findings ?? []),
    ...failures.map(({ name, explanation, digest }) =>
      blocks(
        `**CI fails:** ${inline(name)}. ${inline(explanation)}`,
        digest && codeBlock(cutMiddle(digest, MAX_DIGEST)),
      ),
    ),
    conflicted && `**The branch conflicts with its base.** Merge ${codeSpan(work.base)} into it.`,
    FOOTER,
  )}`;
}

export const APPROVAL_OUTDATED =
  'This approval by fix-issue no longer holds: the head or base has changed, or a later review has found a problem.';

export function approvalNotDismissed(review: number): string {
  const notice = `An earlier approval by fix-issue no longer holds, and GitHub did not let fix-issue dismiss it. Please dismiss it, and go by the status comment.`;
  return `${marker('stale-approval', { review })}\n${notice}`;
}

export function copilotChangeLine({ delegation, pull, branch, head }: Work): string | undefined {
  if (!delegation?.assigned) return undefined;
  if (!pull || !head || !delegation.size) return '**Change:** handed to Copilot.';
  const { files, added, removed } = delegation.size;
  const facts = `${counted(files, 'file')}, +${added} −${removed}; ${codeSpan(branch ?? '')} at ${shortSha(head)}`;
  return `**Change:** ${link("Copilot's pull request", pull.url)} (${facts}).`;
}

export function summariseCopilotReview(work: Work): string | undefined {
  const verdict = currentCopilotReview(work);
  if (!verdict?.posted) return undefined;
  return verdict.kind === 'approve' ? 'Formally approved.' : 'Changes were requested of Copilot.';
}

export function waitingForCopilot(work: Work): StatusText {
  const asked = work.delegation?.verdict?.kind === 'changes';
  return {
    headline: asked ? 'Copilot has been asked for changes' : 'waiting for Copilot',
    next: phrase`Nothing until Copilot asks for a review, which carries the work on. If GitHub holds the workflows of its pull request, approve them. If nothing follows, ${CONTINUE}.`,
  };
}

/** Adjusts the usual status text when the pull request is Copilot's. */
export function copilotStatusText(work: Work, usual: StatusText): StatusText {
  const { delegation, outcome, pull, pause } = work;
  if (!delegation?.assigned) return usual;
  const itsPull = link('its pull request', pull?.url);
  const ways = phrase`Tell it more there, or ${giveCommand('fix')} to have fix-issue push to it.`;
  if (outcome === 'stopped')
    return { ...usual, why: joinPhrases([usual.why, "That does not end a session of Copilot's."]) };
  if (outcome === 'needs-person' && delegation.copilot === 'failed') {
    const next = phrase`Read what it says on ${itsPull}. ${ways} ${commandName('review')} takes the pull request as it is.`;
    return { headline: "Copilot's session ended in an error", next };
  }
  if (outcome === 'needs-person' && delegation.copilot === 'unmoved' && !pause) {
    const again = currentCopilotReview(work) ? phrase` ${commandName('continue')} asks again.` : '';
    return {
      headline: 'Copilot has finished without changing anything',
      next: phrase`Read what it says on ${itsPull}. ${ways}${again}`,
    };
  }
  if (outcome === 'awaiting-ci' && work.ci?.state === 'held')
    return { ...usual, why: "GitHub holds CI on Copilot's pull requests." };
  if (outcome !== 'ready') return usual;
  const outdatedCi = work.ciPredatesBase && 'CI ran before the base changed.';
  const approved = currentCopilotReview(work)?.kind === 'approve';
  return {
    headline: approved ? "Copilot's pull request is approved" : "Copilot's pull request has nothing left to fix",
    why: approved ? undefined : joinPhrases([usual.why, outdatedCi, 'So it has no formal approval.']),
    next: `Read ${link('the pull request', pull?.url)}, mark it ready, and merge it.`,
  };
}
