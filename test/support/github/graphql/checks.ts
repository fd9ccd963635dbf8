// A commit's statuses and check suites as GraphQL shows them.
import { authorize } from '../model/access.ts';
import type { Identity, Pull } from '../model/records.ts';
import { Violation } from '../model/refusal.ts';
import type { State } from '../model/state.ts';
import type { Json } from '../schema/description.ts';
import { actorNode, connection } from './connection.ts';

function commitNode(state: State, identity: Identity, sha: string) {
  return {
    status() {
      authorize(state, identity, 'statuses:read');
      const all = state.statuses.filter((status) => status.sha === sha);
      const latest = [...new Map(all.map((status) => [status.context, status])).values()];
      const contexts = latest.map(({ context, creator }) => ({ context, creator: actorNode(creator) }));
      return contexts.length > 0 ? { contexts } : null;
    },
    checkSuites(page: Json) {
      authorize(state, identity, 'checks:read');
      const jobs = state.jobs.filter((job) => job.sha === sha);
      const suites = [...new Set(jobs.map(({ runId, app }) => runId ?? app))].map((suite) => {
        const inSuite = jobs.filter(({ runId, app }) => (runId ?? app) === suite);
        return { app: { slug: inSuite[0]?.app }, checkRuns: connection(inSuite) };
      });
      return connection(suites)(page);
    },
  };
}

export function lastCommitOf(state: State, identity: Identity, pull: Pull) {
  return (page: Json) => {
    if (page.last !== 1) throw new Violation("the test double lists only a pull request's last commit");
    authorize(state, identity, 'contents:read');
    return connection([{ commit: commitNode(state, identity, pull.headSha) }])(page);
  };
}
