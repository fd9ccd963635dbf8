// Decides which replies to findings get a ruling, and when. A reply is never a command or consent, so nothing here
// touches an approval, a pause or a halt.

import { cutMiddle } from '../../text/cut.js';
import { parseCommand } from '../ledger/command.js';
import type { Work } from '../ledger/ledger.js';
import type { Situation } from '../ledger/situation.js';
import { isExhausted } from '../ledger/spend.js';
import { passStep, type Step } from '../ledger/step.js';
import {
  type Answer,
  type AnswerOutcome,
  type Discussion,
  type FindingThread,
  type ReadPost,
  RuledOutcome,
  type ThreadPost,
} from './schema.js';

export const MAX_RULINGS_IN_THREAD = 3;
/** In dollars. It also limits what a run that dies is charged. */
export const MAX_RULING_COST = 2.5;
/** Their answers must fit in the status comment until they are posted. */
const MAX_THREADS_IN_PASS = 6;
const MAX_SHOWN_POSTS = 20;
const MAX_SHOWN_OUTSIDERS = 3;
const MAX_POST_LENGTH = 4000;

const ACKNOWLEDGEMENT =
  /^(?:(?:thanks|thank you|thx|ok|okay|ack|agreed|done|fixed(?: in [\da-f]{7,40})?|(?:good|nice) (?:catch|point)|makes sense|(?:will|i['’]ll) (?:fix(?: it| this)?|do)|on it|\+1|:\+1:|👍\p{Emoji_Modifier}?|🙏)(?:[\s,.!]+|$))+$/iu;

/** Whether a reply only says something like "thanks" or "will fix". In doubt the answer is no, and the judge reads it. */
export function isAcknowledgement(body: string): boolean {
  const text = body.trim();
  return text === '' || (text.length <= 100 && ACKNOWLEDGEMENT.test(text));
}

const isRuling = ({ answers }: ReadPost): boolean => RuledOutcome.safeParse(answers?.outcome).success;

export const isAnsweredIn = ({ posts }: FindingThread, id: number): boolean =>
  posts.some(({ answers }) => answers?.to.includes(id));

/** Maintainers' replies that have no answer yet, edited ones included. */
function unansweredReplies(thread: FindingThread, work: Work): ReadPost[] {
  return thread.posts.filter(
    ({ id, from, body }) =>
      from === 'maintainer' &&
      !parseCommand(body) &&
      !isAcknowledgement(body) &&
      !work.replies?.answered.includes(id) &&
      !isAnsweredIn(thread, id),
  );
}

/** What a model is shown of a thread: our rulings and people's unedited comments, up to the last by a maintainer or us. */
export function shownPosts({ posts }: FindingThread): ThreadPost[] {
  const usable = posts.filter((post) => (post.from === 'us' ? isRuling(post) : !post.edited));
  // A maintainer may be referring to what an outsider wrote before, but has not seen what came after.
  const lastReply = usable.findLastIndex(({ from }) => from === 'maintainer');
  const outsiders = usable.filter(({ from }, index) => from === 'outsider' && index < lastReply);
  return usable
    .filter((post) => post.from !== 'outsider' || outsiders.slice(-MAX_SHOWN_OUTSIDERS).includes(post))
    .slice(-MAX_SHOWN_POSTS)
    .map(({ id, by, from, body }) => ({ id, by, from, body: cutMiddle(body, MAX_POST_LENGTH) }));
}

const isOpen = ({ finding }: FindingThread, { review }: Work): boolean =>
  review?.findings.some(({ id }) => id === finding) === true;

const isAtCap = ({ posts }: FindingThread): boolean => posts.filter(isRuling).length >= MAX_RULINGS_IN_THREAD;

function addressOf({ id, finding }: FindingThread, replies: ReadPost[]): Omit<Discussion, 'posts'> {
  return { thread: id, finding, replies: replies.map((reply) => reply.id), by: replies.at(-1)?.by ?? '' };
}

/** The threads in which the judge has something to rule on. All of a thread's new replies get one ruling. */
export function dueDiscussions(work: Work, threads: FindingThread[] = []): Discussion[] {
  return threads
    .flatMap((thread) => {
      const replies = unansweredReplies(thread, work).filter(({ edited }) => !edited);
      const isDue = replies.length > 0 && isOpen(thread, work) && !isAtCap(thread);
      return isDue ? { ...addressOf(thread, replies), posts: shownPosts(thread) } : [];
    })
    .slice(0, MAX_THREADS_IN_PASS);
}

/** Replies wait while a maintainer has stopped us, and nothing more is said about a suspected vulnerability. */
function mayAnswer(work: Work, { pull, issue, config }: Situation): boolean {
  const isSilenced = work.pause?.why === 'stopped' || work.halt?.reason === 'vulnerability';
  return pull?.state === 'open' && issue.open && config.review.length > 0 && !isSilenced;
}

/** Why a thread's new replies get no ruling, if we can tell without a model. */
function whyNoRuling(thread: FindingThread, replies: ReadPost[], work: Work): AnswerOutcome | undefined {
  if (!isOpen(thread, work)) {
    const mayBeOpen = work.review?.findings.some(({ unrecorded }) => unrecorded);
    return thread.resolved || mayBeOpen ? undefined : 'closed';
  }
  if (isAtCap(thread)) return 'cap';
  if (isExhausted(work.account)) return 'budget';
  const lastAnswer = thread.posts.findLastIndex(({ from }) => from === 'us');
  const isNewAndEdited =
    replies.every(({ edited }) => edited) && thread.posts.indexOf(replies.at(-1) as ReadPost) > lastAnswer;
  return isNewAndEdited ? 'edited' : undefined;
}

/** The answers that cost nothing. Each is said once, so that people can go on talking in the thread. */
export function answersWithoutRuling(work: Work, situation: Situation): Answer[] {
  if (!mayAnswer(work, situation)) return [];
  return (situation.findingThreads ?? []).flatMap((thread) => {
    const replies = unansweredReplies(thread, work);
    const outcome = replies.length > 0 && whyNoRuling(thread, replies, work);
    const last = thread.posts.findLast(({ answers }) => answers?.outcome)?.answers?.outcome;
    const isSaid = outcome === last || (outcome === 'closed' && last === 'withdrawn');
    return outcome && !isSaid ? { ...addressOf(thread, replies), outcome } : [];
  });
}

/** Records the open threads of findings that have just been dismissed, since an open thread can block a merge. */
export function withThreadsToResolve(work: Work, { ledger, findingThreads = [] }: Situation): Work {
  const isDismissed = ({ finding }: FindingThread): boolean =>
    work.dismissed?.some(({ id }) => id === finding) === true;
  const due = findingThreads.filter((thread) => !thread.resolved && isOpen(thread, ledger.work) && isDismissed(thread));
  if (due.length === 0) return work;
  const toResolve = [...(work.replies?.toResolve ?? []), ...due.map(({ id }) => id)];
  return { ...work, replies: { answered: [], unposted: [], ...work.replies, toResolve } };
}

/**
 * The pass that answers replies, if it comes before `next`. It does, so that no finding is fixed or escalated while it
 * may be withdrawn. Only a review goes first: it may close the finding, and otherwise rules on the replies itself.
 */
export function replyStep(next: Step, work: Work, situation: Situation): Step | undefined {
  const { midPass, reviewOnly, findingThreads } = situation;
  const isReviewFirst = (next.kind === 'pass' && next.pass === 'review') || work.review?.posted === false;
  // A run that only reviews starts no other pass.
  if (isReviewFirst || (reviewOnly && midPass)) return undefined;
  const isAffordable = mayAnswer(work, situation) && !isExhausted(work.account);
  const due = isAffordable ? dueDiscussions(work, findingThreads).length : 0;
  if (due > 0) return { ...passStep('reply'), maxAllowance: due * MAX_RULING_COST };
  // Every `finalize` posts the answers that a dead run had saved, and resolves dismissed findings' threads.
  const hasUnposted = work.replies?.unposted.some(({ postFailed }) => !postFailed);
  const mustResolve = work.replies?.toResolve && next.kind === 'idle' && !midPass && situation.pull?.state === 'open';
  return hasUnposted || mustResolve ? passStep('reply', { review: true }) : undefined;
}
