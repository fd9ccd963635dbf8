// Our token may read more than the readers of a plan, a pull request or a commit can. Such text is removed as it is
// read, so that it reaches no model and is never taken as a command.
import { openingMarkersOf } from '../core/ledger/markers.js';
import type { Forge } from './forge.js';
import type { Post } from './threads.js';
import type { FoundIssue, Tracker } from './tracker.js';

const CONFIDENTIAL = '(confidential)';

const withoutInternal = <P extends Post>(posts: P[]): P[] => posts.filter(({ internal }) => !internal);

/** Our markers stay, so that an issue that we filed is not filed again once somebody has made it confidential. */
function withoutText(issue: FoundIssue): FoundIssue {
  return issue.confidential ? { ...issue, title: CONFIDENTIAL, body: openingMarkersOf(issue.body), labels: [] } : issue;
}

function withoutConfidentialText(tracker: Tracker): Tracker {
  const { listSubIssues, listBlockers } = tracker;
  return {
    ...tracker,
    // Even a match without its text would show which words occur there.
    searchIssues: async (search) => (await tracker.searchIssues(search)).filter(({ confidential }) => !confidential),
    listNewestIssues: async (repository) => (await tracker.listNewestIssues(repository)).map(withoutText),
    async findIssue(...query) {
      const found = await tracker.findIssue(...query);
      return found && withoutText(found);
    },
    listSubIssues: listSubIssues && (async (issue) => (await listSubIssues(issue)).map(withoutText)),
    listBlockers: listBlockers && (async (issue) => (await listBlockers(issue)).map(withoutText)),
  };
}

/**
 * Hides internal comments, and the text of the confidential issues that the tracker finds. `readIssue` and `readThread`
 * still give a confidential issue whole: see `state/confidential.ts`.
 */
export function withoutRestrictedText(forge: Forge): Forge {
  const { reviewThreads, tracker, bulkReads } = forge;
  return {
    ...forge,
    listComments: async (thread) => withoutInternal(await forge.listComments(thread)),
    listReviews: async (number) => withoutInternal(await forge.listReviews(number)),
    async readComment(address) {
      const comment = await forge.readComment(address);
      return comment?.internal ? undefined : comment;
    },
    async readThread(thread, hints) {
      const state = await forge.readThread(thread, hints);
      return { ...state, comments: withoutInternal(state.comments) };
    },
    async readPullState(number, hints) {
      const state = await forge.readPullState(number, hints);
      return { ...state, comments: withoutInternal(state.comments), reviews: withoutInternal(state.reviews) };
    },
    reviewThreads: reviewThreads && {
      ...reviewThreads,
      list: async (pull) =>
        (await reviewThreads.list(pull))
          .filter(({ comments }) => !comments[0]?.internal)
          .map((thread) => ({ ...thread, comments: withoutInternal(thread.comments) })),
    },
    tracker: tracker && withoutConfidentialText(tracker),
    bulkReads: bulkReads && {
      ...bulkReads,
      async listThreadsWithLedger(...query) {
        const found = await bulkReads.listThreadsWithLedger(...query);
        const threads = found.threads.map((thread) => ({
          ...thread,
          title: thread.confidential ? CONFIDENTIAL : thread.title,
          comments: withoutInternal(thread.comments),
        }));
        return { ...found, threads };
      },
    },
  };
}
