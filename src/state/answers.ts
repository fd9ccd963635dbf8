// Posts our answers in findings' threads.

import type { Services } from '../context/context.js';
import type { Work } from '../core/ledger/ledger.js';
import type { Answer } from '../core/replies/schema.js';
import { Stop } from '../core/stop.js';
import type { Forge } from '../forge/forge.js';
import { listReviewThreads } from '../forge/review-threads.js';
import { answerComment } from '../render/answer.js';
import { isPosted } from './issue-state.js';

/** Posts unless an answer to the same replies is there already, or the thread is gone. */
export async function replyOnce(forge: Forge, pull: number, id: string, body: string): Promise<void> {
  const thread = (await listReviewThreads(forge, pull)).find((listed) => listed.id === id);
  if (thread && !(await isPosted(forge, thread.comments, 'answer-in-thread', body)))
    await forge.reviewThreads?.reply(pull, thread, body);
}

/** Nothing depends on a thread being resolved, so a failure is only a warning. */
export async function resolveThread({ forge, progress }: Services, pull: number, id: string): Promise<void> {
  await forge.reviewThreads
    ?.resolve(pull, id)
    .catch((error: Error) =>
      progress.warn(`A thread was left open. Resolving one takes \`contents: write\`. ${error.message}`),
    );
}

/** Returns false if the forge refused. That must not halt the work, which does not depend on an answer. */
export async function postAnswer(services: Services, work: Work, answer: Answer): Promise<boolean> {
  const { forge, progress } = services;
  if (!work.pull) return true;
  try {
    await replyOnce(forge, work.pull.number, answer.thread, answerComment(answer, work, forge.wording));
  } catch (error) {
    if (!(error instanceof Stop)) throw error;
    progress.warn(`The answer about ${answer.finding} could not be posted. ${error.message}`);
    return false;
  }
  if (answer.outcome === 'withdrawn') await resolveThread(services, work.pull.number, answer.thread);
  return true;
}

/** Posts the answers that the ledger holds. One that the forge refuses gets a second try, when the next pass ends. */
export async function postSavedAnswers(services: Services, work: Work): Promise<Work> {
  if (!work.replies) return work;
  const unposted = [];
  for (const answer of work.replies.unposted) {
    if (!(await postAnswer(services, work, answer)) && !answer.postFailed)
      unposted.push({ ...answer, postFailed: true });
  }
  return { ...work, replies: { ...work.replies, unposted } };
}

/** Resolves the threads that the ledger lists. Each gets one try, so a thread that a person reopens stays open. */
export async function resolveSavedThreads(services: Services, work: Work): Promise<Work> {
  if (!work.replies?.toResolve || !work.pull) return work;
  const { toResolve, ...replies } = work.replies;
  for (const id of toResolve) await resolveThread(services, work.pull.number, id);
  return { ...work, replies };
}
