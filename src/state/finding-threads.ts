// Reads the review threads that we opened for findings, with what people replied there.

import type { Work } from '../core/ledger/ledger.js';
import { opensWithMarker, readMarker } from '../core/ledger/markers.js';
import { AnswerOutcome, type FindingThread, type ReadPost } from '../core/replies/schema.js';
import type { Forge } from '../forge/forge.js';
import { listReviewThreads, type ReviewComment, type ReviewThread } from '../forge/review-threads.js';
import { findOwnComments } from './issue-state.js';

/** At a terminal we post as the maintainer, so a post is ours by its marker. Undefined for another bot's. */
async function readPost(
  forge: Forge,
  { id, author, body, createdAt, edited }: ReviewComment,
): Promise<ReadPost | undefined> {
  const post = { id, by: author.login, body, createdAt, edited };
  if (opensWithMarker(body) && (await forge.isTrusted(author))) {
    const { to = '', outcome } = readMarker(body, 'answer-in-thread') ?? {};
    const answers = { to: to.split(',').map(Number), outcome: AnswerOutcome.safeParse(outcome).data };
    return { ...post, from: 'us', answers };
  }
  if (author.bot) return undefined;
  return { ...post, from: (await forge.canWrite(author.login)) ? 'maintainer' : 'outsider' };
}

/** Undefined for a thread that somebody else opened. */
export async function toFindingThread(forge: Forge, thread: ReviewThread): Promise<FindingThread | undefined> {
  const finding = (await findOwnComments(forge, thread.comments.slice(0, 1), 'finding'))[0]?.fields.id;
  if (!finding) return undefined;
  const posts: ReadPost[] = [];
  for (const comment of thread.comments.slice(1)) {
    const post = await readPost(forge, comment);
    if (post) posts.push(post);
  }
  return { id: thread.id, finding, resolved: thread.resolved, resolvedBy: thread.resolvedBy?.login, posts };
}

export async function listFindingThreads(forge: Forge, pull: number): Promise<FindingThread[]> {
  const threads: FindingThread[] = [];
  for (const listed of await listReviewThreads(forge, pull)) {
    const thread = await toFindingThread(forge, listed);
    if (thread) threads.push(thread);
  }
  return threads;
}

/** Reads them only if they can matter: a finding is open, or someone may have written to one that is closed. */
export async function readFindingThreads(
  forge: Forge,
  { pull, review, round, request }: Work,
  { mayHaveReplies = false }: { mayHaveReplies?: boolean } = {},
): Promise<FindingThread[]> {
  const holdsConsent = request?.asks.some(({ evidence }) => evidence.kind === 'reply');
  const mayMatter = review?.findings.length || holdsConsent || (mayHaveReplies && round > 0);
  return pull && mayMatter ? listFindingThreads(forge, pull.number) : [];
}
