import { z } from 'zod';
import type { Pulls } from '../pulls.js';
import { type Api, ignoreStatus } from './api.js';
import type { AsAuthor } from './author.js';

const MAX_FOLDED = 20;

/** Collapses comments. That changes their `updated_at`, but is not an edit: `lastEditedAt` stays empty. */
export async function minimize(api: Api, nodes: string[]): Promise<void> {
  const named = nodes.slice(-MAX_FOLDED).map((node, index) => [`c${index}`, node] as const);
  if (named.length === 0) return;
  const variables = named.map(([name]) => `$${name}: ID!`);
  const fields = named.map(
    ([name]) => `${name}: minimizeComment(input: { subjectId: $${name}, classifier: OUTDATED }) { clientMutationId }`,
  );
  await api.graphql(
    `mutation fold(${variables.join(', ')}) { ${fields.join(' ')} }`,
    z.unknown(),
    Object.fromEntries(named),
  );
}

export function githubReviewRequests(api: Api, asAuthor: AsAuthor): Pick<Pulls, 'requestReviews'> {
  async function tryRequest(pull: number, names: string[]): Promise<boolean> {
    const teams = names.flatMap((name) => name.split('/').slice(1));
    const request = {
      pull_number: pull,
      reviewers: names.filter((name) => !name.includes('/')),
      team_reviewers: teams,
    };
    const send = (from: Api): Promise<true> =>
      from.write('POST', '/pulls/{pull_number}/requested_reviewers', request).then(() => true);
    // The workflow's own token cannot see an organisation's teams.
    return (
      (await ignoreStatus([422], teams.length > 0 ? asAuthor({ pull_requests: 'write' }, send) : send(api))) ?? false
    );
  }

  return {
    async requestReviews(pull, reviewers) {
      if (await tryRequest(pull, reviewers)) return [];
      if (reviewers.length === 1) return reviewers;
      // One name that GitHub refuses, such as the author's, fails them all.
      const refused = [];
      for (const reviewer of reviewers) if (!(await tryRequest(pull, [reviewer]))) refused.push(reviewer);
      return refused;
    },
  };
}
