import { inconclusiveChecks } from '../core/checks/checks.js';
import { describeRate } from '../core/checks/proof.js';
import type { CiState } from '../core/ci/record.js';
import type { Config } from '../core/config/config.js';
import type { Delegation } from '../core/delegate/schema.js';
import { hasLoop, isDiagnosisDue } from '../core/diagnose/rules.js';
import { isOtherBasis } from '../core/ledger/basis.js';
import type { Ledger, Work } from '../core/ledger/ledger.js';
import { currentReview, isClean } from '../core/ledger/work.js';
import { isLeftToReview } from '../core/review-only/rules.js';
import { capitalised } from '../core/wording.js';
import { inline } from '../text/escape.js';
import { type Activity, activityOf } from './activity.js';
import { summariseChecks } from './checks.js';
import { link, shortSha } from './markdown.js';
import { changeSize } from './report.js';
import { summariseReview } from './review.js';
import type { RenderContext } from './status-text.js';

// These are symbols and not a task list, where a stray click would edit the comment that holds the ledger.
const STATE_SYMBOLS = { done: '✅', failed: '❌', doubtful: '⚠️', waiting: '⏳', open: '⬜' } as const;

interface Step {
  name: string;
  state: keyof typeof STATE_SYMBOLS;
  detail?: string | null | undefined;
  /** The step is shown as in progress during these activities, whatever its last result was. */
  during?: Activity[];
}

const doneIf = (done: unknown): Step['state'] => (done ? 'done' : 'open');

const CI_STEPS: Record<CiState, Pick<Step, 'state' | 'detail'>> = {
  green: { state: 'done', detail: 'green' },
  filtered: { state: 'done', detail: 'none applies to this change' },
  'not-started': { state: 'doubtful', detail: 'did not start' },
  pending: { state: 'waiting', detail: 'running' },
  held: { state: 'waiting', detail: 'held for approval' },
  red: { state: 'failed', detail: 'red' },
  none: { state: 'doubtful', detail: 'none ran' },
  skipped: { state: 'doubtful', detail: 'skipped' },
  'timed-out': { state: 'doubtful', detail: 'not finished in time' },
  conflicted: { state: 'failed', detail: 'the branch conflicts' },
};

function reproductionStep(work: Work, config: Config): Step | false {
  const found = work.diagnosis?.found;
  const step = { name: 'Reproduction', during: ['diagnose'] } satisfies Partial<Step>;
  if (found?.outcome === 'loop') return { ...step, state: 'done', detail: describeRate(found.rate) };
  if (found?.outcome === 'no-loop') return { ...step, state: 'failed', detail: 'the bug did not show' };
  return !work.pull && isDiagnosisDue(work, config) && { ...step, state: 'open' };
}

function causeStep(work: Work): Step | false {
  const hypotheses = work.diagnosis?.lists.flatMap((list) => list.hypotheses) ?? [];
  const count = (verdict: string): number => hypotheses.filter((probed) => probed.verdict === verdict).length;
  const detail = [count('confirmed') > 0 && 'confirmed', count('refuted') > 0 && `${count('refuted')} ruled out`];
  return (
    hasLoop(work) && {
      name: 'Cause',
      state: doneIf(count('confirmed') > 0),
      detail: detail.filter(Boolean).join(', '),
      during: ['probe'],
    }
  );
}

function approvalStep(work: Work): Step {
  const waits = work.outcome === 'awaiting-approval';
  // A pull request implies an earlier approval, even if that no longer covers a push.
  const state = work.approval || work.pull ? 'done' : waits ? 'waiting' : 'open';
  const given = work.approval && (work.approval.evidence.kind === 'none' ? 'turned off' : inline(work.approval.by));
  return { name: 'Approval', state, detail: given, during: ['gate'] };
}

function validationSteps(work: Work): (Step | false)[] {
  const { validation: last, kept, plan } = work;
  const current = last && (kept ? kept.finished : !isOtherBasis(last, work));
  const inconclusive = inconclusiveChecks(last?.checks ?? []).length > 0;
  const failed = last?.checks.some(({ status }) => status === 'failed') || (last?.failure && !last.proof);
  const proof = last?.proof;
  const proven = proof?.verdict === 'proven';
  return [
    {
      name: 'Checks',
      state: failed ? 'failed' : inconclusive ? 'doubtful' : doneIf(current),
      detail: last && `${summariseChecks(last.checks)} on ${shortSha(last.head)}`,
      during: ['validate', 'recheck'],
    },
    proof
      ? {
          name: 'Proof',
          state: proven ? doneIf(current) : 'doubtful',
          detail: proven ? 'fails before, passes after' : 'not proven',
        }
      : plan?.type === 'bug' && !last && { name: 'Proof', state: 'open' },
  ];
}

function reviewStep(work: Work, config: Config): Step {
  const current = currentReview(work);
  const state = isClean(work, config) ? 'done' : !current ? 'open' : current.gaps.length > 0 ? 'doubtful' : 'failed';
  return { name: 'Review', state, detail: current && summariseReview(current), during: ['review'] };
}

function ciStep({ ci, ciPredatesBase }: Work): Step {
  if (ci?.state === 'green' && ciPredatesBase)
    return { name: 'CI', state: 'doubtful', detail: 'green, but it ran before the base changed' };
  return { name: 'CI', ...(ci?.state ? CI_STEPS[ci.state] : { state: 'open' }) };
}

function copilotStep({ assigned, copilot }: Delegation): Step {
  const state = ({ working: 'waiting', finished: 'done', failed: 'failed', unmoved: 'doubtful' } as const)[copilot];
  return { name: 'Change', state: assigned ? state : 'open', detail: 'by Copilot, not checked or proven by fix-issue' };
}

function stepsOf(work: Work, { config, wording }: RenderContext): (Step | false)[] {
  const { plan, pull, kept, change } = work;
  const planning: Step[] = [
    { name: link('Plan', plan?.url), state: doneIf(plan), during: ['plan'] },
    approvalStep(work),
  ];
  const ownWork: (Step | false)[] = [
    causeStep(work),
    {
      name: 'Change',
      state: doneIf(change && (pull || kept?.finished)),
      detail: changeSize(work),
      during: ['implement', 'fix'],
    },
    ...validationSteps(work),
  ];
  return [
    reproductionStep(work, config),
    ...(work.delegation ? [...planning, copilotStep(work.delegation)] : plan || !pull ? [...planning, ...ownWork] : []),
    { name: link(capitalised(wording.pullRequest), pull?.url), state: doneIf(pull), during: pull ? [] : ['publish'] },
    config.review.length > 0 && reviewStep(work, config),
    config.ci.gate && !isLeftToReview(work) && !pull?.fork && ciStep(work),
  ];
}

/** The status comment's checklist: one short line for each step of this work. */
export function checklist({ work, owner }: Ledger, context: RenderContext): string {
  const now = owner && activityOf(work, owner.pass).code;
  const isOver = work.outcome === 'merged' || work.outcome === 'closed';
  return stepsOf(work, context)
    .filter((step) => step !== false)
    .filter(({ state }) => !(isOver && (state === 'open' || state === 'waiting')))
    .map(({ name, state, detail, during }) =>
      now && during?.includes(now)
        ? `${STATE_SYMBOLS.waiting} ${name}`
        : `${STATE_SYMBOLS[state]} ${name}${detail ? `: ${detail}` : ''}`,
    )
    .join('  \n');
}
