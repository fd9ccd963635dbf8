import { moment } from '../../core/clock.js';
import { pullThread } from '../../core/thread.js';
import { createForge } from '../adapter.js';
import type { Forge } from '../forge.js';
import { Api, type Connection } from './api.js';
import { gitlabBulkReads } from './bulk-reads.js';
import { gitlabCode } from './code.js';
import { gitlabConventions, MAX_TEXT_LENGTH } from './conventions.js';
import { gitlabDiscussions } from './discussions.js';
import { gitlabLabels, readIssue } from './issues.js';
import { gitlabMergeRequests } from './merge-requests.js';
import { gitlabComments, isInline, isPersons, Notes } from './notes.js';
import { gitlabPeople } from './people.js';
import { gitlabPipelines } from './pipelines.js';
import { readReviews } from './reviews.js';
import { gitlabTracker } from './tracker.js';
import { gitlabUploads } from './uploads.js';

/** A project on GitLab. It has no `Engine`, since none of our stages run in its CI. */
export interface GitLab {
  forge: Forge;
  /** The username of the token's user, which for an access token is its bot. */
  readViewer(): Promise<string>;
}

export function gitlab(connection: Connection): GitLab {
  const serverUrl = connection.serverUrl.replace(/\/+$/, '');
  let lastWait = Number.NEGATIVE_INFINITY;
  const api = new Api({ ...connection, serverUrl }, () => (lastWait = moment()));
  const conventions = gitlabConventions(serverUrl, connection.project);
  const people = gitlabPeople(api);
  const code = gitlabCode(api);
  const notes = new Notes(api, people);
  const pulls = gitlabMergeRequests(api, { people, code, syntax: conventions.syntax });
  const parts = { api, people, notes };
  const forge = createForge({
    ...conventions,
    capabilities: { isShared: true, hostsPulls: true, closesIssues: true, maxTextLength: MAX_TEXT_LENGTH },
    ...code,
    canWrite: people.canWrite,
    isTrusted: people.isTrusted,
    prefetchAccess: people.prefetchAccess,
    readIssue: (thread) => readIssue(api, thread),
    ...gitlabComments(api, notes),
    ...pulls,
    ...gitlabDiscussions(api, people, notes),
    listReviews: async (number) => readReviews(parts, number, await notes.list(pullThread(number))),
    async readPullState(number) {
      const pull = await pulls.readPull(number);
      const all = await notes.list(pull);
      const [comments, reviews] = [await notes.commentsAmong(pull, all), await readReviews(parts, number, all)];
      return { pull, comments, reviews, mayHaveReplies: all.some((note) => isInline(note) && isPersons(note)) };
    },
    labels: gitlabLabels(api),
    ci: gitlabPipelines(api),
    tracker: gitlabTracker(api, people),
    bulkReads: gitlabBulkReads(api, people),
    attachments: gitlabUploads(api),
    hasWaitedSince: (since) => lastWait >= since,
  });
  return { forge, readViewer: async () => (await people.readViewer()).username };
}
