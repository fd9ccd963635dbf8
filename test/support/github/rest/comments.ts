import { authorize } from '../model/access.ts';
import { addComment, editComment, findComment, findIssue } from '../model/issues.ts';
import { invalid, refuseLongText } from '../model/refusal.ts';
import { commentView } from '../views/issues.ts';
import { userView } from '../views/repository.ts';
import type { Endpoints } from './endpoint.ts';
import { inFormat, issueScope } from './issues.ts';

function acceptedBody(body: string): string {
  if (!body.trim()) throw invalid('IssueComment', 'Body cannot be blank');
  refuseLongText('IssueComment', 'Body', body);
  return body;
}

export const commentsEndpoints: Endpoints = {
  'issues/list-comments': {
    needs: issueScope('read'),
    query: ['since'],
    answer({ state, params, query, page }) {
      const since = new Date(query.since ?? 0);
      const comments = state.comments
        .filter((comment) => comment.issue === params.issue_number)
        .filter((comment) => new Date(comment.updatedAt) >= since);
      return { json: page(comments).map((comment) => commentView(state, comment)) };
    },
  },

  'issues/get-comment': {
    needs: issueScope('read'),
    answer: (call) => ({
      json: inFormat(call, commentView(call.state, findComment(call.state, call.params.comment_id))),
    }),
  },

  'issues/create-comment': {
    needs: issueScope('write'),
    role: 'read',
    answer({ state, identity, params, body }) {
      const comment = addComment(state, findIssue(state, params.issue_number), identity.login, acceptedBody(body.body));
      return { status: 201, json: commentView(state, comment) };
    },
  },

  'issues/update-comment': {
    needs: issueScope('write'),
    role: 'read',
    answer(call) {
      const { state, identity, params, body } = call;
      const comment = findComment(state, params.comment_id);
      if (comment.user !== identity.login) authorize(state, identity, issueScope('write')(call));
      editComment(state, comment, acceptedBody(body.body));
      return { json: commentView(state, comment) };
    },
  },

  'issues/delete-comment': {
    needs: issueScope('write'),
    answer({ state, params }) {
      state.comments.splice(state.comments.indexOf(findComment(state, params.comment_id)), 1);
      return { status: 204 };
    },
  },

  'reactions/list-for-issue-comment': {
    needs: issueScope('read'),
    query: ['content'],
    answer({ state, params, query, page }) {
      const { reactions } = findComment(state, params.comment_id);
      const listed = page(reactions.filter(({ content }) => content === (query.content ?? content)));
      return { json: listed.map((reaction) => ({ ...reaction, user: userView(state, reaction.user) })) };
    },
  },

  'reactions/create-for-issue-comment': {
    needs: issueScope('write'),
    role: 'read',
    answer({ state, identity: { login }, params, body: { content } }) {
      const { reactions } = findComment(state, params.comment_id);
      const earlier = reactions.find((reaction) => reaction.user === login && reaction.content === content);
      const reaction = earlier ?? { id: state.nextId(), user: login, content };
      if (!earlier) reactions.push(reaction);
      return { status: earlier ? 200 : 201, json: { ...reaction, user: userView(state, login) } };
    },
  },
};
