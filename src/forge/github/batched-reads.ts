// Answers the combined reads from one batched query where it can, and otherwise through REST.
import { type Moment, moment } from '../../core/clock.js';
import { readSeparately, type SingleReads } from '../adapter.js';
import type { Forge } from '../forge.js';
import type { PullState } from '../pulls.js';
import type { ReadBatch } from './batch.js';
import type { BatchedPull, ResponseCache } from './cache.js';

/** GitHub files every inline comment and reply under a review by its author. */
const withReplyHint = (state: PullState): PullState => ({
  ...state,
  mayHaveReplies: state.reviews.some(({ author }) => !author.bot),
});

/** Polling never uses the query, because a REST request whose answer is unchanged is free. */
export function githubBatchedReads(
  readBatch: ReadBatch,
  cache: ResponseCache,
  rest: SingleReads,
): Pick<Forge, 'readThread' | 'readPull' | 'readPullState'> {
  const separately = readSeparately(rest);

  function findBatched(number: number, since: Moment | undefined): BatchedPull | undefined {
    const batched = cache.batchedPulls.get(number);
    return batched && since !== undefined && batched.readAt >= since ? batched : undefined;
  }

  async function readBatched(number: number): Promise<BatchedPull | undefined> {
    const start = moment();
    await readBatch(number);
    return findBatched(number, start);
  }

  return {
    readThread: async (thread, { polling, ...alongside } = {}) =>
      (!polling && (await readBatch(thread.number, alongside))) || separately.readThread(thread),
    readPull: async (number, { since } = {}) => findBatched(number, since)?.pull ?? rest.readPull(number),
    async readPullState(number, { since, polling } = {}) {
      const batched = polling ? undefined : (findBatched(number, since) ?? (await readBatched(number)));
      if (!batched) return withReplyHint(await separately.readPullState(number));
      const { readAt: _readAt, pull, ...others } = batched;
      return withReplyHint({ ...others, pull: pull ?? (await rest.readPull(number)) });
    },
  };
}
