import { findPull } from '../model/pulls.ts';
import type { Pull, Thread } from '../model/records.ts';
import { found, Refusal } from '../model/refusal.ts';
import { addReply, addReview, currentLine, findThreadComment } from '../model/reviews.ts';
import type { State } from '../model/state.ts';
import { issueLink } from '../views/issues.ts';
import { reviewView } from '../views/pulls.ts';
import { associationOf, userView } from '../views/repository.ts';
import type { Endpoints } from './endpoint.ts';

export function threadCommentsView(state: State, pull: Pull, thread: Thread) {
  const line = currentLine(state, pull, thread) ?? undefined;
  return thread.comments.map(({ id, review, user, body, createdAt, editedAt }, index) => ({
    id,
    node_id: `PRRC_${id}`,
    pull_request_review_id: review,
    in_reply_to_id: index > 0 ? thread.comments[0]?.id : undefined,
    user: userView(state, user),
    author_association: associationOf(state, user),
    body,
    path: thread.path,
    side: thread.side,
    line,
    original_line: thread.line,
    original_start_line: thread.startLine ?? null,
    commit_id: line ? pull.headSha : thread.commit,
    original_commit_id: thread.commit,
    created_at: createdAt,
    updated_at: editedAt ?? createdAt,
    html_url: `${issueLink(state, pull)}#discussion_r${id}`,
  }));
}

export const reviewsEndpoints: Endpoints = {
  'pulls/list-reviews': {
    needs: 'pull-requests:read',
    answer({ state, identity, params, page }) {
      const { number } = findPull(state, params.pull_number);
      const reviews = state.reviews
        .filter((review) => review.pull === number)
        .filter((review) => review.state !== 'PENDING' || review.user === identity.login);
      return { json: page(reviews).map((review) => reviewView(state, review)) };
    },
  },

  'pulls/create-review': {
    needs: 'pull-requests:write',
    role: 'read',
    answer({ state, identity, params, body }) {
      if (body?.event === 'APPROVE' && identity.permissions && !state.settings.actionsCanCreatePulls) {
        throw new Refusal(422, 'Unprocessable Entity', ['GitHub Actions is not permitted to approve pull requests.']);
      }
      const pull = findPull(state, params.pull_number);
      const review = addReview(state, pull, { ...body, commit: body?.commit_id, user: identity.login });
      return { json: reviewView(state, review) };
    },
  },

  'pulls/dismiss-review': {
    needs: 'pull-requests:write',
    answer({ state, params }) {
      const { number } = findPull(state, params.pull_number);
      const review = state.reviews.find(({ id, pull }) => id === Number(params.review_id) && pull === number);
      if (!review) throw new Refusal(404, 'Not Found');
      if (review.state !== 'APPROVED' && review.state !== 'CHANGES_REQUESTED')
        throw new Refusal(422, 'Unprocessable Entity', [`Can not dismiss a ${review.state.toLowerCase()} review`]);
      review.state = 'DISMISSED';
      return { json: reviewView(state, review) };
    },
  },

  'pulls/create-reply-for-review-comment': {
    needs: 'pull-requests:write',
    role: 'read',
    answer({ state, identity, params, body }) {
      const pull = findPull(state, params.pull_number);
      // Only a thread's first comment can be replied to.
      const isNamed = (thread: Thread) => thread.pull === pull.number && thread.comments[0]?.id === params.comment_id;
      const thread = found(state.threads.find(isNamed));
      addReply(state, thread, identity.login, body.body);
      return { status: 201, json: threadCommentsView(state, pull, thread).at(-1) };
    },
  },

  'reactions/create-for-pull-request-review-comment': {
    needs: 'pull-requests:write',
    role: 'read',
    answer({ state, identity: { login }, params, body: { content } }) {
      const comment = findThreadComment(state, params.comment_id);
      const earlier = comment.reactions?.find((reaction) => reaction.user === login && reaction.content === content);
      const reaction = earlier ?? { id: state.nextId(), user: login, content };
      if (!earlier) comment.reactions = [...(comment.reactions ?? []), reaction];
      return { status: earlier ? 200 : 201, json: { ...reaction, user: userView(state, login) } };
    },
  },

  'pulls/list-review-comments': {
    needs: 'pull-requests:read',
    answer({ state, params, page }) {
      const pull = findPull(state, params.pull_number);
      const comments = state.threads
        .filter((thread) => thread.pull === pull.number)
        .flatMap((thread) => threadCommentsView(state, pull, thread));
      return { json: page(comments.sort((a, b) => a.id - b.id)) };
    },
  },
};
