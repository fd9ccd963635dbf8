/** Renders our answer to a reply in a finding's thread. */

import type { Work } from '../core/ledger/ledger.js';
import { withSettledHaltEnded } from '../core/ledger/limits.js';
import { marker } from '../core/ledger/markers.js';
import { dollars, raiseBudgetRemedy } from '../core/ledger/spend.js';
import { MAX_RULINGS_IN_THREAD } from '../core/replies/rules.js';
import { type Answer, type AnswerOutcome, RuledOutcome } from '../core/replies/schema.js';
import { TESTER } from '../core/review/lenses.js';
import { CONTINUE, giveCommand, type Phrase, phrase, toText, type Wording } from '../core/wording.js';
import { codeSpan, inline, prose } from '../text/escape.js';
import { blocks, folded, shortSha } from './markdown.js';
import { findingNoteOffer } from './note-offer.js';

const HEADLINES: Record<AnswerOutcome, string> = {
  withdrawn: 'Withdrawn.',
  stands: 'The finding stands.',
  agreed: 'Open until it is fixed.',
  fixed: 'This looks fixed.',
  disputed: 'The judge would withdraw this, but a person decides.',
  failed: 'The judge could not rule, so the finding stays open.',
  budget: 'Too little of the budget is left for a ruling, so the finding stays open.',
  cap: `The judge has ruled ${MAX_RULINGS_IN_THREAD} times in this thread, which is the limit.`,
  closed: 'This finding is no longer open, so the judge was not asked.',
  edited: 'That reply was edited, so there is no way to tell who wrote it.',
};

const TO_DISMISS = 'To dismiss the finding, reply `/fix-issue dismiss`.';

const INVITES_REPLY: AnswerOutcome[] = ['stands', 'disputed', 'failed', 'budget', 'cap', 'edited'];

/** What the reader can do next. */
function nextAfter({ outcome }: Answer, { account, halt }: Work): Phrase {
  const next: Record<AnswerOutcome, Phrase> = {
    withdrawn: halt ? phrase`The work is still stopped: ${CONTINUE} to carry on.` : '',
    stands: TO_DISMISS,
    agreed: '',
    fixed: 'It stays open until a review confirms that.',
    disputed: `It is a severe security finding. ${TO_DISMISS}`,
    failed: 'Reply again for another try.',
    budget: phrase`${raiseBudgetRemedy(account.budget)} Then reply again.`,
    cap: TO_DISMISS,
    closed: phrase`If the fault is still there, ${giveCommand('review')}.`,
    edited: 'Write a new one for the judge to read.',
  };
  return next[outcome];
}

function answerBody({ outcome, text, aboutEvidence }: Answer): string {
  return blocks(
    `**${HEADLINES[outcome]}**`,
    text && (outcome === 'failed' ? inline(text) : prose(text)),
    aboutEvidence && `**About the failed repro or test:** ${inline(aboutEvidence)}`,
  );
}

/** Marks a post as our answer to these replies. Without an outcome, it answers a command. */
export function answerMarker(replies: number[], outcome?: AnswerOutcome): string {
  return marker('answer-in-thread', { to: replies.join(','), ...(outcome && { outcome }) });
}

export function strayCommandComment(id: number): string {
  return `${answerMarker([id])}\nNothing was done, since this is not a finding's thread. Give the command in the main conversation, and name the file and line if they matter.`;
}

/** Offers the reason for a withdrawal as a note. */
function noteOfferFor({ finding, forLater }: Answer, { dismissed }: Work, wording: Wording): string {
  const { file, lens, title = '', withdrawn } = dismissed?.findLast(({ id }) => id === finding) ?? {};
  if (!withdrawn) return '';
  const accepted = { file: lens === TESTER ? undefined : file, title, reason: forLater ?? withdrawn.reason };
  return folded('Remember this', findingNoteOffer(accepted, wording));
}

export function answerComment(answer: Answer, work: Work, wording: Wording): string {
  const { outcome, head, usd, replies } = answer;
  const needsRun = !wording.startsByItself && INVITES_REPLY.includes(outcome);
  const whenRead = needsRun ? ` A reply is read only when somebody runs ${wording.name({})}.` : '';
  const next = toText(nextAfter(answer, withSettledHaltEnded(work)), wording) + whenRead;
  const isRuled = RuledOutcome.safeParse(outcome).success;
  const footnote = [
    isRuled && head && `The judge read ${shortSha(head)}.`,
    usd !== undefined && `Cost: ${inline(dollars(usd))}.`,
    // After "stands" it is only an aside.
    outcome === 'stands' && next,
  ].filter(Boolean);
  const body = blocks(
    answerBody(answer),
    outcome !== 'stands' && next,
    outcome === 'withdrawn' && noteOfferFor(answer, work, wording),
    footnote.length > 0 && `<sub>${footnote.join(' ')}</sub>`,
  );
  return `${answerMarker(replies, outcome)}\n${body}`;
}

/** The answers, for a terminal or a job summary. */
export function answersText(answers: Answer[] = []): string {
  return blocks(
    ...answers.map((answer) =>
      blocks(`#### Answer to ${inline(answer.by)} about ${codeSpan(answer.finding)}`, answerBody(answer)),
    ),
  );
}
