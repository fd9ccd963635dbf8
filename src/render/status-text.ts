/** Chooses the headline, reason and next step that the status comment and the report show for each outcome. */

import type { Config } from '../core/config/config.js';
import type { Ledger, Work } from '../core/ledger/ledger.js';
import { howToAnswer, openQuestion } from '../core/question/rules.js';
import { remedyOf } from '../core/stop.js';
import {
  CONTINUE,
  commandName,
  giveCommand,
  type Phrase,
  PULL_REQUEST,
  phrase,
  START,
  toText,
  type Wording,
} from '../core/wording.js';
import { codeSpan, inline } from '../text/escape.js';
import { activityOf } from './activity.js';
import { ciStatusText, filteredNote } from './ci-status.js';
import { copilotStatusText, waitingForCopilot } from './delegation.js';
import { link, pullLink } from './markdown.js';
import { questionHeadline, questionText } from './question.js';
import { reviewStatusText } from './review-status.js';
import { checksStatusText, inconclusiveChecksText } from './unchecked.js';

/** The state of the work, and the one thing that a reader should do next. Each text is Markdown. */
export interface StatusText<Text = Phrase> {
  headline: Text;
  why?: Text;
  next: Text;
}

export interface RenderContext {
  config: Config;
  /** The "pull request" is only a branch in the user's clone. */
  local: boolean;
  runUrl: string | null;
  wording: Wording;
}

const NOTHING = 'Nothing for now.';

function needsPerson(work: Work): StatusText {
  const who = inline(work.pause?.by ?? 'Somebody');
  const carryOn = phrase`${CONTINUE} to let it carry on from there, or take it from here.`;
  if (work.pause?.why === 'pushed') {
    return {
      headline: 'a person has pushed, so fix-issue has stopped writing',
      why: `${who} pushed to the branch.`,
      next: carryOn,
    };
  }
  if (work.pause) {
    const why = work.pause.by ? `${who} asked for changes.` : phrase`The ${PULL_REQUEST} was put back to draft.`;
    return { headline: 'a person has objected, so fix-issue has stopped writing', why, next: carryOn };
  }
  if (work.pull?.fork) {
    return {
      headline: phrase`a ${PULL_REQUEST} from a fork is open`,
      why: 'fix-issue runs none of its code, and pushes nothing to it.',
      next: phrase`${giveCommand('review')} to have it read as text, or ${commandName('restart')} on its issue for an attempt of our own.`,
    };
  }
  return {
    headline: phrase`the ${PULL_REQUEST} needs fixes`,
    why: 'No current approval covers a push to it.',
    next: phrase`${giveCommand('fix')} to have them made, or make them yourself.`,
  };
}

function ready(work: Work, { local, config }: RenderContext): StatusText {
  const branch = codeSpan(work.branch ?? '');
  if (local) {
    const compare = codeSpan(`git diff ${work.base}...${work.branch}`);
    return {
      headline: `the change is ready on ${branch}`,
      why: 'It is a local branch, so no CI has run.',
      next: `Read it with ${compare}, then merge or push it.`,
    };
  }
  const skipped = [config.review.length === 0 && 'review', !config.ci.gate && !work.watched && 'CI gate']
    .filter(Boolean)
    .join(' and the ');
  const { proof, checks = [] } = work.validation ?? {};
  const unchecked = inconclusiveChecksText(checks);
  const settledBy = work.markedReady === 'current' ? 'A person has marked it ready.' : 'CI is green.';
  const unproven = proof && proof.verdict !== 'proven' && 'No test proves this fix, so read it with care.';
  if (work.diagnosis?.landing === 'draft') {
    const next = phrase`Read ${pullLink(work.pull?.url)}, and mark it ready when you are.`;
    return { headline: 'the draft has nothing left to fix', next };
  }
  return {
    headline: work.pull?.ours ? 'ready for your review' : phrase`the ${PULL_REQUEST} has nothing left to fix`,
    why: [
      unchecked && `${unchecked} ${settledBy}`,
      unproven,
      filteredNote(work),
      skipped && `The configuration turns off the ${skipped}.`,
    ]
      .filter(Boolean)
      .join(' '),
    next: phrase`Review and merge ${pullLink(work.pull?.url)}.`,
  };
}

/** Replaces the usual advice for missing CI, which is to mark the pull request ready, once a person has done so. */
function markedReadyWithoutCi({ markedReady, ci }: Work): StatusText | undefined {
  const isMissing = ['none', 'not-started', 'skipped', 'timed-out'].includes(ci?.state ?? '');
  if (markedReady !== 'current' || !isMissing) return undefined;
  return {
    headline: 'a person has marked it ready, without green CI',
    next: phrase`Review and merge it as you see fit. If CI runs after all, ${CONTINUE} to look again.`,
  };
}

function awaitingApproval({ plan }: Work, { runUrl }: RenderContext): StatusText {
  const read = `Read ${link('the plan', plan?.url)}`;
  const byComment = phrase`${read}, then ${giveCommand('approve')}.`;
  const next = {
    environment: `${read}, then approve or reject it under ${link('Review deployments', runUrl)}.`,
    terminal: `${read}, then answer at the terminal where fix-issue is running.`,
    comment: byComment,
    none: byComment,
  }[plan?.gate ?? 'comment'];
  return { headline: 'the plan is waiting for approval', next };
}

function running({ owner, work }: Ledger, context: RenderContext): StatusText {
  const activity = owner && activityOf(work, owner.pass);
  if (activity?.code === 'gate') return awaitingApproval(work, context);
  if (activity?.code === 'ci' && (work.ci?.state === 'held' || work.ci?.state === 'pending'))
    return ciStatusText(work, true, context.wording);
  return {
    headline: activity?.text ?? 'starting the next pass',
    next: phrase`${NOTHING} If ${link('the run', owner && context.runUrl)} has died, ${CONTINUE}.`,
  };
}

/** The halt's remedy, escaped, since it may quote a model. */
export function nextAfterHalt(halt: Work['halt'], wording: Wording): string {
  return inline(toText((halt && remedyOf(halt)) || phrase`${START} to try again.`, wording));
}

function halted(work: Work, { wording }: RenderContext): StatusText {
  const { halt, escalated, diagnosis, kept } = work;
  const question = halt?.code === 'question' && openQuestion(work);
  if (question)
    return { headline: questionHeadline(question), why: questionText(question), next: howToAnswer(question) };
  const cause = { why: inline(halt?.message ?? ''), next: nextAfterHalt(halt, wording) };
  if (halt?.code === 'only-a-question') return { headline: 'this issue is a question', ...cause };
  if (escalated) return { headline: 'stopped, and needs a person', ...cause };
  if (diagnosis?.landing === 'local' && kept?.finished) return { headline: 'fixed on a local branch', ...cause };
  return { headline: halt?.reason === 'context' ? 'stopped, and needs more to go on' : 'stopped', ...cause };
}

export function statusTextOf(ledger: Ledger, context: RenderContext): StatusText<string> {
  const { wording } = context;
  const usual = statusForOutcome(ledger, context);
  const { headline, why = '', next } = ledger.owner ? usual : copilotStatusText(ledger.work, usual);
  return { headline: toText(headline, wording), why: toText(why, wording), next: toText(next, wording) };
}

function statusForOutcome(ledger: Ledger, context: RenderContext): StatusText {
  const { work } = ledger;
  switch (ledger.owner ? 'continuing' : work.outcome) {
    case 'continuing':
      return running(ledger, context);
    case 'awaiting-approval':
      return {
        headline: 'the plan is waiting for approval',
        next: phrase`Read ${link('the plan', work.plan?.url)}, then ${giveCommand('approve')}.`,
      };
    case 'awaiting-ci':
      return markedReadyWithoutCi(work) ?? ciStatusText(work, false, context.wording);
    case 'delegated':
      return waitingForCopilot(work);
    case 'needs-person':
      return reviewStatusText(work, context.config) ?? checksStatusText(work, context) ?? needsPerson(work);
    case 'halted':
      return halted(work, context);
    case 'stopped':
      return {
        headline: 'stopped on request',
        why: work.pause?.by ? `${inline(work.pause.by)} stopped it.` : 'The label was removed.',
        next: phrase`${CONTINUE} to carry on.`,
      };
    case 'ready':
      return ready(work, context);
    case 'merged':
      return {
        headline: 'merged',
        next: work.item ? phrase`For the next item, if there is one, ${START}.` : 'Nothing.',
      };
    case 'closed':
      return {
        headline: 'closed',
        next: phrase`For a fresh attempt${context.local ? '' : ' on an open issue'}, ${giveCommand('restart')}.`,
      };
  }
}
