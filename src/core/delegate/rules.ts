// The rules for work that is delegated to Copilot. They start from the step that our own work would take, and change
// who acts.

import type { CiVerdict } from '../ci/verdict.js';
import { currentCiVerdict } from '../ledger/ci-state.js';
import type { Work } from '../ledger/ledger.js';
import type { Situation } from '../ledger/situation.js';
import { idleStep, passStep, type Step, taskStep } from '../ledger/step.js';
import { currentReview, mustFix } from '../ledger/work.js';
import { finishedValue, type Results, type Route } from '../results/index.js';
import { unresolvedFindings } from '../review/unresolved.js';
import { type CopilotReview, type Delegation, saysDelegate } from './schema.js';

const WAITING = idleStep('delegated');
const NEEDS_PERSON = idleStep('needs-person');

const isFixAsked = ({ request }: Work): boolean => request !== null && !request.done;

/** Records an approval, and whether its text delegates the plan to Copilot. */
export function withApproval(work: Work, approval: NonNullable<Work['approval']>, words: string): Work {
  if (!saysDelegate(words)) return { ...work, approval, delegation: undefined };
  return { ...work, approval: { ...approval, delegate: true } };
}

/** Takes the approved plan back from Copilot, so that we implement it. */
export function withoutDelegation(work: Work): Work {
  return { ...work, approval: work.approval && { ...work.approval, delegate: undefined }, delegation: undefined };
}

/** Our formal review of Copilot's pull request, if it is for the current head and review round, and still valid. */
export function currentCopilotReview(work: Work): CopilotReview | null {
  const verdict = work.delegation?.verdict;
  if (verdict?.head !== work.head || verdict.round !== work.round) return null;
  return verdict.kind === 'approve' && !isApprovalValid(work, verdict.head) ? null : verdict;
}

/**
 * Whether our approval of that head is still valid: the head and base are the same, and nothing has been found since.
 */
export function isApprovalValid(work: Work, head: string | undefined): boolean {
  const review = currentReview(work);
  return head === work.head && !work.ciPredatesBase && mustFix(review).length + unresolvedFindings(review).length === 0;
}

/** Records Copilot's progress, and any maintainer's command that overrules its session's state. */
export function withCopilotProgress(work: Work, { session, commands, midPass }: Situation): Work {
  if (!work.delegation || !session) return work;
  const overruled = work.reviewAsked ? session.id : work.delegation.overruled;
  const asked = currentCopilotReview(work);
  const ignored = asked?.kind === 'changes' && session.id > asked.session && session.state !== 'working';
  const again = ignored && !midPass && commands.some(({ verb }) => verb === 'continue');

  let copilot: Delegation['copilot'] = overruled === session.id || again ? 'finished' : session.state;
  if (copilot === 'finished' && (session.size.files === 0 || (ignored && !again && overruled !== session.id)))
    copilot = 'unmoved';
  const verdict = again ? null : work.delegation.verdict;
  return {
    ...work,
    kept: isFixAsked(work) ? work.kept : null,
    delegation: {
      ...work.delegation,
      copilot,
      overruled: again ? session.id : overruled,
      size: session.size,
      verdict,
    },
  };
}

/**
 * Whether we may approve Copilot's pull request. Unlike "ready", that is never allowed with the review or the CI gate
 * turned off, or on CI against another base.
 */
function isApprovable(work: Work, ci: CiVerdict | null): boolean {
  const review = currentReview(work);
  const isClear = review?.gaps.length === 0 && mustFix(review).length === 0 && unresolvedFindings(review).length === 0;
  return isClear && ci?.state === 'green' && !work.ciPredatesBase;
}

export const isDelegated = ({ delegation, approval }: Work): boolean => Boolean(delegation ?? approval?.delegate);

/** What is due for delegated work. `own` is what would be due if the work were ours. */
export function delegatedStep(own: Step, work: Work, situation: Situation): Step {
  const isOver =
    own.kind === 'escalate' || (own.kind === 'idle' && (own.outcome === 'merged' || own.outcome === 'closed'));
  if (isOver || work.halt || work.pause?.why === 'stopped') return own;
  if (work.pull) return work.delegation ? stepOnCopilotsPull(own, work, currentCiVerdict(work, situation)) : own;
  if (work.delegation?.assigned) return WAITING;
  return work.approval?.delegate ? passStep('delegate') : own;
}

function stepOnCopilotsPull(own: Step, work: Work, ci: CiVerdict | null): Step {
  if (isFixAsked(work) || work.reviewAsked || work.review?.posted === false) return own;
  const copilot = work.delegation?.copilot;
  if (copilot === 'working') return WAITING;
  const given = currentCopilotReview(work);
  const isReady = own.kind === 'idle' && own.outcome === 'ready';
  // CI that has turned green by itself needs no answer from Copilot.
  if (copilot !== 'finished' && !(isReady && given?.kind === 'changes')) return NEEDS_PERSON;

  if (own.kind === 'pass' && own.pass === 'fix') {
    const ask = taskStep('ask-copilot-for-changes');
    if (given?.kind !== 'changes') return { ...ask, countsAs: own };
    return given.posted ? WAITING : ask;
  }
  if (isReady && isApprovable(work, ci) && !(given?.kind === 'approve' && given.posted))
    return taskStep('approve-copilot');
  // GitHub usually holds Copilot's CI until a person clicks, which may be hours away.
  const isHeld = ci?.state === 'held' && work.ci?.state === 'held';
  return own.kind === 'pass' && own.task === 'watch-ci' && isHeld ? idleStep('awaiting-ci') : own;
}

/**
 * Records a formal review before it is posted. A request for changes counts against the caps like a push of our own.
 */
export function withCopilotReviewBegun(work: Work, kind: CopilotReview['kind'], session: number): Work {
  const { delegation, head, round, review, counts } = work;
  if (!delegation || !head || currentCopilotReview(work)?.kind === kind) return work;
  const number = delegation.verdicts + 1;
  const verdict = { kind, number, head, round, session, posted: false };
  const begun = { ...work, delegation: { ...delegation, verdicts: number, verdict } };
  if (kind === 'approve') return begun;
  const attempt = { outcome: 'fixed', evidence: 'None: Copilot was asked to fix it, so read the code.' } as const;
  const findings = review?.findings.map((finding) =>
    finding.weight === 'must-fix' ? { ...finding, tried: [...(finding.tried ?? []), attempt] } : finding,
  );
  return {
    ...begun,
    counts: { ...counts, pushes: counts.pushes + 1 },
    review: review && { ...review, findings: findings ?? [] },
  };
}

/** The jobs that a pass really ran. An approval that delegates ends the pass at the gate. */
export function jobsThatRan({ jobs }: Route, results: Results): Route['jobs'] {
  if (!finishedValue(results, 'approve')?.delegated) return jobs;
  return jobs.filter((job) => job === 'plan' || job === 'approve' || job === 'finalize');
}
