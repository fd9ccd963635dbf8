// What is said in a finding's review thread: people's replies, and our answers to them.

import { z } from 'zod';
import { ObjectId } from '../digest.js';

/** An answer with the judge's ruling. Only `withdrawn` ends the finding. */
export const RuledOutcome = z.enum([
  'withdrawn',
  'stands',
  /** The reply does not dispute the finding. */
  'agreed',
  /** The code has changed since, and looks right now. Only a review closes a finding as fixed. */
  'fixed',
  /** The judge would withdraw a severe security finding, which only a person may dismiss. */
  'disputed',
]);

/** How a reply was answered. The outcomes that are no ruling say why there is none. */
export const AnswerOutcome = z.enum([...RuledOutcome.options, 'failed', 'budget', 'cap', 'closed', 'edited']);
export type AnswerOutcome = z.infer<typeof AnswerOutcome>;

/** A comment in a finding's thread, as a model is shown it. */
export const ThreadPost = z.object({
  id: z.int(),
  by: z.string(),
  from: z.enum(['maintainer', 'outsider', 'us']),
  body: z.string(),
});
export type ThreadPost = z.infer<typeof ThreadPost>;

export interface ReadPost extends ThreadPost {
  createdAt: string;
  edited: boolean;
  /** For a post of ours: the replies that it answers, and how. The refusal of a command has no outcome. */
  answers?: { to: number[]; outcome: AnswerOutcome | undefined };
}

/** A review thread that we opened for a finding. */
export interface FindingThread {
  id: string;
  /** The finding's id. It may no longer be open. */
  finding: string;
  resolved: boolean;
  resolvedBy: string | undefined;
  /** The comments after the finding, oldest first, without other bots'. */
  posts: ReadPost[];
}

/** What the judge is to rule on: the new replies in one thread, with what was said before. */
export const Discussion = z.object({
  thread: z.string(),
  finding: z.string(),
  replies: z.array(z.int()),
  /** The maintainer who replied last. */
  by: z.string(),
  posts: z.array(ThreadPost),
});
export type Discussion = z.infer<typeof Discussion>;

export const Answer = Discussion.omit({ posts: true }).extend({
  outcome: AnswerOutcome,
  /** The judge's words, or why it did not rule. */
  text: z.string().optional(),
  /** For a withdrawal: why the failure of the finding's repro or test shows no fault. */
  aboutEvidence: z.string().optional(),
  /** For a withdrawal: what to offer as a note. */
  forLater: z.string().optional(),
  /** For a withdrawal: the tester's tests that were overruled with it. */
  tests: z.array(z.string()).optional(),
  /** The commit that the judge read. */
  head: ObjectId.optional(),
  usd: z.number().optional(),
});
export type Answer = z.infer<typeof Answer>;

/** What the ledger keeps. Our answers' markers say what is answered too, but a read may not show the newest yet. */
export const ReplyRecord = z.object({
  answered: z.array(z.int()),
  /** They are saved before they are posted, so that a crash does not pay for them again. */
  unposted: z.array(Answer.extend({ postFailed: z.boolean().optional() })),
  /** The threads of findings that a command dismissed. Only `finalize` has the permission to resolve them. */
  toResolve: z.array(z.string()).optional(),
});
export type ReplyRecord = z.infer<typeof ReplyRecord>;
