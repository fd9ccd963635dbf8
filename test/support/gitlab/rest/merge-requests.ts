import { z } from 'zod';
import { canAdminister, canChangeBranch, canRead, canReadCode, requireRole } from '../model/access.ts';
import { isDraft } from '../model/issuables.ts';
import * as requests from '../model/merge-requests.ts';
import { approvalsLeft, closingIssues, findObstacle, merge, tryMerge } from '../model/merging.ts';
import type { MergeRequest } from '../model/records.ts';
import { found, Refusal, unauthorized } from '../model/refusal.ts';
import { selectItems } from '../model/search.ts';
import { findProject } from '../model/state.ts';
import { basicMergeRequestView, issueView, mergeRequestView, reportedHead } from '../views/issuables.ts';
import { userView } from '../views/people.ts';
import { commitView, diffViews } from '../views/repository.ts';
import { changes, fields, filters, namesOf, setMetadata, update } from './issuables.ts';
import { flag, integer, listOf, text } from './parameters.ts';
import { commitOf } from './repository.ts';
import { type Call, mergeRequestOf, optional, route } from './route.ts';

const BASE = '/projects/:id/merge_requests';

const listParameters = {
  ...filters,
  ...optional({
    state: z.enum(['opened', 'closed', 'locked', 'merged', 'all']),
    source_branch: text,
    source_project_id: integer,
    target_branch: text,
    wip: z.enum(['yes', 'no']),
    with_merge_status_recheck: flag,
  }),
};

/** There is no parameter for a draft. Only the title makes one. */
const options = optional({ reviewer_ids: listOf(integer), remove_source_branch: flag, squash: flag });

const newParameters = {
  title: text,
  source_branch: text,
  target_branch: text,
  target_project_id: integer.optional(),
  ...fields,
  ...options,
};

/** glab sends these. Only the count of commits changes the reply here. */
const extras = optional({ include_diverged_commits_count: flag, include_rebase_in_progress: flag, render_html: flag });

const observed = (call: Call) => requests.observe(mergeRequestOf(call));

function setOptions(request: MergeRequest, { site, user, params }: Call): void {
  request.squash = params.squash ?? request.squash;
  request.removeSourceBranch = params.remove_source_branch ?? request.removeSourceBranch;
  if (params.reviewer_ids && canAdminister(request, user))
    requests.setReviewers(request, user, namesOf(site, params.reviewer_ids));
}

function checkHead(request: MergeRequest, sha: string | undefined): void {
  if (sha && sha !== reportedHead(request))
    throw new Refusal(409, `SHA does not match HEAD of source branch: ${reportedHead(request)}`);
}

function approvalsView(request: MergeRequest, user: string) {
  const { site, settings } = request.project;
  const isPremium = settings.tier === 'premium';
  return {
    // Where no approval is required, the paid tiers call a merge request approved although nobody has approved it.
    approved: isPremium ? approvalsLeft(request) === 0 : request.approvals.length > 0,
    approved_by: request.approvals.map(({ user, createdAt }) => ({
      user: userView(site, user),
      approved_at: createdAt,
    })),
    user_has_approved: requests.hasApproved(request, user),
    user_can_approve: requests.canApprove(request, user),
    ...(isPremium && { approvals_required: settings.approvalsRequired, approvals_left: approvalsLeft(request) }),
  };
}

export const mergeRequestRoutes = [
  /** `source_branch` also matches the branches of forks. */
  route(`GET ${BASE}`, { anybody: true, needs: 'code', paged: true, params: listParameters }, (call) => {
    const { params } = call;
    const matches = selectItems(call.project.mergeRequests, call.user, params).filter(
      (request) =>
        [undefined, request.sourceBranch].includes(params.source_branch) &&
        [undefined, request.source.id].includes(params.source_project_id) &&
        [undefined, request.targetBranch].includes(params.target_branch) &&
        [undefined, isDraft(request) ? 'yes' : 'no'].includes(params.wip),
    );
    return call
      .page(matches)
      .map((request) => basicMergeRequestView(requests.observe(request), params.with_merge_status_recheck));
  }),

  route(`GET ${BASE}/:iid`, { anybody: true, params: extras }, (call) => {
    const request = observed(call);
    const view = mergeRequestView(request, call.user, true);
    if (!call.params.include_diverged_commits_count) return view;
    const behind = call.project.git.log(`${view.sha}..${commitOf(call.project, request.targetBranch)}`);
    return { ...view, diverged_commits_count: behind.length };
  }),

  /** The project in the path is the one with the source branch. */
  route(`POST ${BASE}`, { params: newParameters }, (call) => {
    const { site, project: source, user, params } = call;
    requireRole(source, user, 'developer');
    const project = found(findProject(site, params.target_project_id ?? source.id), 'Project');
    if (project !== source && (project !== source.forkedFrom || !canReadCode(project, user)))
      throw new Refusal(422, ['Source project is not a fork of the target project']);
    const branches = { source, sourceBranch: params.source_branch, targetBranch: params.target_branch };
    const request = requests.openMergeRequest(project, user, { ...params, ...branches });
    const { labels = [], add_labels = [], ...others } = params;
    setMetadata(request, { ...call, params: { ...others, add_labels: [...labels, ...add_labels] } });
    setOptions(request, call);
    return mergeRequestView(request, user);
  }),

  route(`PUT ${BASE}/:iid`, { params: { ...changes, ...options, target_branch: text.optional() } }, (call) => {
    const request = mergeRequestOf(call);
    update(request, call);
    setOptions(request, call);
    if (call.params.target_branch) requests.retarget(request, call.user, call.params.target_branch);
    return mergeRequestView(request, call.user);
  }),

  route(`PUT ${BASE}/:iid/merge`, { params: optional({ sha: text, squash: flag }) }, (call) => {
    const request = observed(call);
    if (!canChangeBranch(call.project, call.user, request.targetBranch, 'merge')) throw unauthorized();
    if (request.pendingDiff || findObstacle(request)) throw new Refusal(405, '405 Method Not Allowed');
    checkHead(request, call.params.sha);
    merge(request, call.user, call.params);
    return mergeRequestView(request, call.user);
  }),

  route(`GET ${BASE}/:iid/merge_ref`, { anybody: true }, (call) => {
    const request = mergeRequestOf(call);
    const commit_id = request.state === 'opened' && tryMerge(request);
    if (!commit_id) throw new Refusal(400, 'Merge request is not mergeable');
    return { commit_id };
  }),

  route(`GET ${BASE}/:iid/commits`, { anybody: true, paged: true }, (call) => {
    const request = observed(call);
    const commits = request.versions.length > 0 ? requests.commitsOf(request, reportedHead(request)) : [];
    return call.page(commits).map((commit) => commitView(call.project, commit));
  }),

  route(`GET ${BASE}/:iid/diffs`, { anybody: true, paged: true }, (call) => {
    // As reported for self-managed 17.9.
    if (call.params.per_page > 30) throw new Refusal(500, '500 Internal Server Error');
    const version = observed(call).versions.at(-1);
    return call.page(version ? diffViews(call.project, version.base_sha, version.head_sha) : []);
  }),

  route(`GET ${BASE}/:iid/versions`, { paged: true }, (call) => {
    const request = observed(call);
    return call.page(request.versions.toReversed()).map(({ id, createdAt, head_sha, base_sha, start_sha }) => ({
      id,
      head_commit_sha: head_sha,
      base_commit_sha: base_sha,
      start_commit_sha: start_sha,
      created_at: createdAt,
      merge_request_id: request.id,
      state: 'collected',
    }));
  }),

  route(`GET ${BASE}/:iid/closes_issues`, { anybody: true, paged: true }, (call) =>
    call.page(closingIssues(mergeRequestOf(call)).filter((issue) => canRead(issue, call.user))).map(issueView),
  ),

  /** The `state` in a merge request's own `reviewers` is that of the user's account. Only this one is the review's. */
  route(`GET ${BASE}/:iid/reviewers`, { anybody: true, paged: true }, (call) =>
    call
      .page(mergeRequestOf(call).reviewers)
      .map(({ user, state, createdAt }) => ({ user: userView(call.site, user), state, created_at: createdAt })),
  ),

  route(`GET ${BASE}/:iid/approvals`, { anybody: true }, (call) => approvalsView(mergeRequestOf(call), call.user)),

  route(`GET ${BASE}/:iid/approval_state`, {}, (call) => {
    const request = mergeRequestOf(call);
    const { approved, approved_by, approvals_required } = approvalsView(request, call.user);
    const rule = {
      id: call.site.idOf('approval rule'),
      name: 'All Members',
      rule_type: 'any_approver',
      approvals_required,
    };
    const rules = approvals_required ? [{ ...rule, approved, approved_by: approved_by.map(({ user }) => user) }] : [];
    return { approval_rules_overwritten: false, rules };
  }),

  route(`POST ${BASE}/:iid/approve`, { params: optional({ sha: text }) }, (call) => {
    const request = mergeRequestOf(call);
    checkHead(request, call.params.sha);
    if (!requests.approve(request, call.user)) throw unauthorized();
    return approvalsView(request, call.user);
  }),

  route(`POST ${BASE}/:iid/unapprove`, {}, (call) => {
    found(requests.unapprove(mergeRequestOf(call), call.user));
    return approvalsView(mergeRequestOf(call), call.user);
  }),

  /** Those that have the commit, or made it by merging or squashing. */
  route(
    'GET /projects/:id/repository/commits/:sha/merge_requests',
    { anybody: true, needs: 'code', paged: true },
    (call) => {
      const sha = commitOf(call.project, call.path.sha);
      const has = (request: MergeRequest) =>
        [request.merged?.commit, request.merged?.squashCommit].includes(sha) ||
        requests.commitsOf(request).some((commit) => commit.sha === sha);
      return call
        .page(call.project.mergeRequests.filter(has).reverse())
        .map((request) => basicMergeRequestView(requests.observe(request)));
    },
  ),
];
