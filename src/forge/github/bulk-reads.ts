import { z } from 'zod';
import { ObjectId } from '../../core/digest.js';
import type { BulkReads, PullOutcome } from '../bulk-reads.js';
import type { Code } from '../code.js';
import { readByAlias } from './aliased-reads.js';
import type { Api } from './api.js';
import { listThreads } from './ledger-threads.js';

const OUTCOME = `fragment outcome on PullRequest {
  number title state createdAt headRefName baseRefName headRefOid mergeCommit { oid }
}`;
const OutcomeNode = z
  .object({
    number: z.int(),
    title: z.string(),
    state: z.enum(['OPEN', 'CLOSED', 'MERGED']),
    createdAt: z.string(),
    headRefName: z.string(),
    baseRefName: z.string(),
    headRefOid: ObjectId,
    mergeCommit: z.object({ oid: ObjectId }).nullable(),
  })
  .transform(
    ({ state, headRefName, baseRefName, headRefOid, mergeCommit, ...rest }): PullOutcome => ({
      ...rest,
      state: state === 'OPEN' ? 'open' : state === 'MERGED' ? 'merged' : 'closed',
      ...{ branch: headRefName, base: baseRefName, head: headRefOid, mergeCommit: mergeCommit?.oid },
    }),
  );

export function githubBulkReads(api: Api, code: Code): BulkReads {
  return {
    listThreadsWithLedger: async (since, report) =>
      listThreads(api, { repository: (await code.readRepository()).name, since }, report),
    async readPullOutcomes(numbers, report) {
      const outcomes: PullOutcome[] = [];
      await readByAlias(api, [...numbers], {
        name: 'outcomes',
        size: 100,
        field: (number) => `pullRequest(number: ${number}) { ...outcome }`,
        fragments: OUTCOME,
        node: OutcomeNode,
        onRead(nodes) {
          outcomes.push(...nodes.map(([, outcome]) => outcome));
          report(`read the state of ${outcomes.length} of ${numbers.length} pull requests`);
        },
      });
      return outcomes;
    },
  };
}
