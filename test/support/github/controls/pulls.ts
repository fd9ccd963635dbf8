import type { Files } from '../model/bare-repository.ts';
import { editIssue } from '../model/issues.ts';
import { findPull, type NewPull, openPull } from '../model/pulls.ts';
import type { Pull } from '../model/records.ts';
import { found } from '../model/refusal.ts';
import { addReply, addReview, findThreadComment, type NewReview } from '../model/reviews.ts';
import type { State } from '../model/state.ts';
import { threadCommentsView } from '../rest/reviews.ts';
import { pullView, reviewView } from '../views/pulls.ts';
import { type By, webhookEvent } from './events.ts';
import { landPull, type MergeMethod } from './git.ts';

/** With `fork`, the head is a commit of those files in the user's fork, reachable only as `refs/pull/N/head`. */
type PullOptions = Partial<Omit<NewPull, 'fork'>> & { head: string; fork?: Files };

export function pullEvent(state: State, pull: Pull, user: string, fields: object) {
  return webhookEvent(state, 'pull_request', user, {
    ...fields,
    number: pull.number,
    pull_request: pullView(state, pull),
  });
}

export function pullControls(state: State) {
  return {
    pull: (number: number) => findPull(state, number),

    pullEvent(number: number, action: string, { user = state.owner }: By = {}) {
      const pull = findPull(state, number);
      const moved = { before: state.git.run(['rev-parse', `${pull.headSha}^`]), after: pull.headSha };
      return pullEvent(state, pull, user, { action, ...moved });
    },

    /** Gives it another base. That starts no CI. */
    retarget(number: number, base: string, { user = state.owner }: By = {}) {
      const pull = findPull(state, number);
      const changes = { base: { ref: { from: pull.base }, sha: { from: state.git.branch(pull.base) } } };
      found(state.git.branch(base));
      pull.base = base;
      return pullEvent(state, pull, user, { action: 'edited', changes });
    },

    openPull({ user = state.owner, title = 'A change', base = state.defaultBranch, fork, ...rest }: PullOptions) {
      const parent = found(state.git.branch(base));
      const tree = fork && state.git.writeTree(parent, fork);
      const sha = tree && state.git.writeCommit({ tree, parents: [parent], user, message: title });
      const pull = openPull(state, { user, title, base, ...rest, fork: sha ? { owner: user, sha } : undefined });
      return { ...pullEvent(state, pull, user, { action: 'opened' }), number: pull.number };
    },

    /** A merge queue asks for the required checks. */
    mergeGroupEvent(number: number) {
      const { base, headSha } = findPull(state, number);
      const head_ref = `refs/heads/gh-readonly-queue/${base}/pr-${number}`;
      const merge_group = { head_sha: headSha, head_ref, base_ref: `refs/heads/${base}` };
      return webhookEvent(state, 'merge_group', state.owner, { action: 'checks_requested', merge_group });
    },

    mergePull(number: number, { user = state.owner, method = 'merge' }: By & { method?: MergeMethod } = {}) {
      const pull = findPull(state, number);
      pull.mergeSha = landPull(state, pull, method, user);
      editIssue(state, pull, { state: 'closed' });
      pull.mergedAt = pull.closedAt;
      return pullEvent(state, pull, user, { action: 'closed' });
    },

    review(number: number, { user = state.owner, event = 'COMMENT', ...rest }: Partial<NewReview>) {
      const pull = findPull(state, number);
      const view = reviewView(state, addReview(state, pull, { user, event, ...rest }));
      // Webhooks spell the state in lower case; REST does not.
      const review = { ...view, state: view.state.toLowerCase() };
      const fields = { action: 'submitted', review, pull_request: pullView(state, pull) };
      return { ...webhookEvent(state, 'pull_request_review', user, fields), id: review.id };
    },

    /** It starts no workflow, so there is no event. */
    resolveThread(threadId: string, { user = state.owner }: By = {}) {
      Object.assign(found(state.threads.find(({ id }) => id === threadId)), { resolved: true, resolvedBy: user });
    },

    /** Opens a thread of one's own. */
    commentOnLine(
      number: number,
      opening: { path: string; line: number; body: string },
      { user = state.owner }: By = {},
    ) {
      const pull = findPull(state, number);
      addReview(state, pull, { user, event: 'COMMENT', body: 'See the line.', comments: [opening] });
      const [comment] = threadCommentsView(state, pull, found(state.threads.at(-1)));
      const fields = { action: 'created', comment, pull_request: pullView(state, pull) };
      return webhookEvent(state, 'pull_request_review_comment', user, fields);
    },

    replyInThread(threadId: string, body: string, { user = state.owner }: By = {}) {
      const thread = found(state.threads.find(({ id }) => id === threadId));
      const { id } = addReply(state, thread, user, body);
      const pull = findPull(state, thread.pull);
      const comment = threadCommentsView(state, pull, thread).at(-1);
      const fields = { action: 'created', comment, pull_request: pullView(state, pull) };
      return { ...webhookEvent(state, 'pull_request_review_comment', user, fields), id };
    },

    editReply(id: number, body: string) {
      Object.assign(findThreadComment(state, id), { body, editedAt: state.now() });
    },
  };
}
