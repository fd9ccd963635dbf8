// Turns an adapter into a `Forge`. Every forge is made here, so that what must hold for all of them is written once.
import type { Forge } from './forge.js';
import { withoutRestrictedText } from './restricted-text.js';

type CombinedReads = Pick<Forge, 'readThread' | 'readPullState'>;
type Optional = keyof CombinedReads | 'hasWaitedSince';

/** An adapter needs the combined reads only to batch them, and `hasWaitedSince` only if it has rate limits. */
export type Adapter = Omit<Forge, Optional> & Partial<Pick<Forge, Optional>>;

export type SingleReads = Pick<Forge, 'readIssue' | 'listComments' | 'readPull' | 'listReviews'>;

/** The combined reads, made of one read for each part. */
export function readSeparately(reads: SingleReads): CombinedReads {
  return {
    async readThread(thread) {
      const issue = await reads.readIssue(thread);
      return { issue, comments: await reads.listComments(issue) };
    },
    async readPullState(number) {
      const pull = await reads.readPull(number);
      return { pull, comments: await reads.listComments(pull), reviews: await reads.listReviews(number) };
    },
  };
}

export function createForge(adapter: Adapter): Forge {
  return withoutRestrictedText({ ...readSeparately(adapter), hasWaitedSince: () => false, ...adapter });
}
