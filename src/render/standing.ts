import type { Config } from '../core/config/config.js';
import type { Ledger, Work } from '../core/ledger/ledger.js';
import { codeSpan, inline } from '../text/escape.js';
import { activityOf } from './activity.js';
import { ciStanding, filteredNote } from './ci-standing.js';
import { copilotsStanding, waitingForCopilot } from './delegation.js';
import { link } from './markdown.js';
import { reviewStanding } from './review-standing.js';
import { checksStanding, whatWentUnchecked } from './unchecked.js';

/** Where the work stands, and the one thing that a reader should do about it. */
export interface StatusText {
  headline: string;
  why?: string;
  next: string;
}

export interface Setting {
  config: Config;
  local: boolean;
  runUrl: string | null;
}

const NOTHING = 'Nothing for now.';

function needsPerson(work: Work): StatusText {
  const who = inline(work.pause?.by ?? 'Somebody');
  const carryOn = 'Comment `/fix-issue continue` to let it carry on from there, or take it from here.';
  if (work.pause?.why === 'pushed') {
    return {
      headline: 'a person has pushed, so fix-issue has stopped writing',
      why: `${who} pushed to the branch.`,
      next: carryOn,
    };
  }
  if (work.pause) {
    const why = work.pause.by ? `${who} asked for changes.` : 'The pull request was put back to draft.';
    return { headline: 'a person has objected, so fix-issue has stopped writing', why, next: carryOn };
  }
  if (work.pull?.fork) {
    return {
      headline: 'a pull request from a fork is open',
      why: 'fix-issue runs none of its code, and pushes nothing to it.',
      next: 'Comment `/fix-issue review` to have it read as text, or `/fix-issue restart` on its issue for an attempt of our own.',
    };
  }
  return {
    headline: 'the pull request needs fixes',
    why: 'No standing approval covers a push to it.',
    next: 'Comment `/fix-issue fix` to have them made, or make them yourself.',
  };
}

function ready(work: Work, { local, config }: Setting): StatusText {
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
  const unchecked = whatWentUnchecked(checks);
  const settledBy = work.markedReady === 'current' ? 'A person has marked it ready.' : 'CI is green.';
  const unproven = proof && proof.verdict !== 'proven' && 'No test proves this fix, so read it with care.';
  if (work.diagnosis?.landing === 'draft') {
    const next = `Read ${link('the pull request', work.pull?.url)}, and mark it ready when you are.`;
    return { headline: 'the draft has nothing left to fix', next };
  }
  return {
    headline: work.pull?.ours ? 'ready for your review' : 'the pull request has nothing left to fix',
    why: [
      unchecked && `${unchecked} ${settledBy}`,
      unproven,
      filteredNote(work),
      skipped && `The configuration turns off the ${skipped}.`,
    ]
      .filter(Boolean)
      .join(' '),
    next: `Review and merge ${link('the pull request', work.pull?.url)}.`,
  };
}

/** The usual advice for these states of CI is to mark the pull request ready, which a person has now done. */
function markedReadyWithoutCi({ markedReady, ci }: Work): StatusText | undefined {
  const isMissing = ['none', 'not-started', 'skipped', 'timed-out'].includes(ci?.state ?? '');
  if (markedReady !== 'current' || !isMissing) return undefined;
  return {
    headline: 'a person has marked it ready, without green CI',
    next: 'Review and merge it as you see fit. If CI runs after all, comment `/fix-issue continue` to look again.',
  };
}

function atTheGate({ plan }: Work, { runUrl }: Setting): StatusText {
  const read = `Read ${link('the plan', plan?.url)}`;
  const byComment = `${read}, then comment \`/fix-issue approve\`.`;
  const next = {
    environment: `${read}, then approve or reject it under ${link('Review deployments', runUrl)}.`,
    terminal: `${read}, then answer at the terminal where fix-issue is running.`,
    comment: byComment,
    none: byComment,
  }[plan?.gate ?? 'comment'];
  return { headline: 'the plan is waiting for approval', next };
}

function running({ owner, work }: Ledger, setting: Setting): StatusText {
  const activity = owner && activityOf(work, owner.pass);
  if (activity === 'at the gate') return atTheGate(work, setting);
  if (activity === 'looking at CI' && (work.ci?.state === 'held' || work.ci?.state === 'pending'))
    return ciStanding(work, true);
  return {
    headline: activity ?? 'starting the next pass',
    next: `${NOTHING} If ${link('the run', owner && setting.runUrl)} has died, comment \`/fix-issue continue\`.`,
  };
}

function halted({ halt, escalated, diagnosis, kept }: Work): StatusText {
  const told = { why: inline(halt?.message ?? ''), next: inline(halt?.mend || 'Comment `/fix-issue` to try again.') };
  if (escalated) return { headline: 'stopped, and needs a person', ...told };
  if (diagnosis?.landing === 'local' && kept?.finished) return { headline: 'fixed on a local branch', ...told };
  return { headline: halt?.reason === 'context' ? 'stopped, and needs more to go on' : 'stopped', ...told };
}

export function standingOf(ledger: Ledger, setting: Setting): StatusText {
  const usual = usualStanding(ledger, setting);
  return ledger.owner ? usual : copilotsStanding(ledger.work, usual);
}

function usualStanding(ledger: Ledger, setting: Setting): StatusText {
  const { work } = ledger;
  switch (ledger.owner ? 'continuing' : work.outcome) {
    case 'continuing':
      return running(ledger, setting);
    case 'awaiting-approval':
      return {
        headline: 'the plan is waiting for approval',
        next: `Read ${link('the plan', work.plan?.url)}, then comment \`/fix-issue approve\`.`,
      };
    case 'awaiting-ci':
      return markedReadyWithoutCi(work) ?? ciStanding(work, false);
    case 'delegated':
      return waitingForCopilot(work);
    case 'needs-person':
      return reviewStanding(work, setting.config) ?? checksStanding(work, setting) ?? needsPerson(work);
    case 'halted':
      return halted(work);
    case 'stopped':
      return {
        headline: 'stopped on request',
        why: work.pause?.by ? `${inline(work.pause.by)} stopped it.` : 'The label was removed.',
        next: 'Comment `/fix-issue continue` to carry on.',
      };
    case 'ready':
      return ready(work, setting);
    case 'merged':
      return {
        headline: 'merged',
        next: work.item ? 'For the next item, if there is one, comment `/fix-issue`.' : 'Nothing.',
      };
    case 'closed':
      return {
        headline: 'closed',
        next: `For a fresh attempt${setting.local ? '' : ' on an open issue'}, comment \`/fix-issue restart\`.`,
      };
  }
}
