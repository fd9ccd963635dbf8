import { canChangeBranch, canReadCi } from '../model/access.ts';
import { changedFiles } from '../model/diffs.ts';
import { isDraft } from '../model/issuables.ts';
import { type Mergeability, readMergeability } from '../model/merge-requests.ts';
import { findObstacle } from '../model/merging.ts';
import { hasOpenThreads } from '../model/notes.ts';
import { refsOf } from '../model/positions.ts';
import type { Issuable, Issue, MergeRequest } from '../model/records.ts';
import { referenceTo } from '../model/references.ts';
import { userOrNull, userView } from './people.ts';
import { basicPipelineView, pipelineView } from './pipelines.ts';

/** An issue's is a work item's address, as in recent versions. The older `/-/issues/N` names the same issue. */
export function urlOf({ project, kind, iid }: Issuable): string {
  return `${project.url}/-/${kind === 'issue' ? 'work_items' : 'merge_requests'}/${iid}`;
}

function commonFields(item: Issuable) {
  const { site } = item.project;
  const votes = (name: string) => item.awards.filter((award) => award.name === name).length;
  const boxes = item.description?.match(/^\s*(?:[-*+]|\d+\.) +\[[ xX]\] /gm) ?? [];
  return {
    id: item.id,
    iid: item.iid,
    project_id: item.project.id,
    title: item.title,
    description: item.description,
    state: item.state,
    created_at: item.createdAt,
    updated_at: item.updatedAt,
    closed_at: item.closed?.at ?? null,
    closed_by: userOrNull(site, item.closed?.by),
    labels: item.labels,
    milestone: null,
    author: userView(site, item.author),
    assignees: item.assignees.map((name) => userView(site, name)),
    assignee: userOrNull(site, item.assignees[0]),
    user_notes_count: item.notes.filter(({ system }) => !system).length,
    upvotes: votes('thumbsup'),
    downvotes: votes('thumbsdown'),
    discussion_locked: item.locked || null,
    web_url: urlOf(item),
    references: { short: referenceTo(item), relative: referenceTo(item), full: referenceTo(item, null) },
    time_stats: { time_estimate: 0, total_time_spent: 0, human_time_estimate: null, human_total_time_spent: null },
    task_completion_status: { count: boxes.length, completed_count: boxes.filter((box) => /x/i.test(box)).length },
    imported: false,
    imported_from: 'none',
  };
}

export function issueView(issue: Issue) {
  const common = commonFields(issue);
  const projectUrl = ({ project }: Issue) => `${project.site.url}/api/v4/projects/${project.id}`;
  const apiUrl = (each: Issue) => `${projectUrl(each)}/issues/${each.iid}`;
  return {
    ...common,
    type: 'ISSUE',
    issue_type: 'issue',
    confidential: issue.confidential,
    due_date: null,
    has_tasks: common.task_completion_status.count > 0,
    severity: 'UNKNOWN',
    moved_to_id: null,
    _links: {
      self: apiUrl(issue),
      notes: `${apiUrl(issue)}/notes`,
      award_emoji: `${apiUrl(issue)}/award_emoji`,
      project: projectUrl(issue),
      closed_as_duplicate_of: issue.duplicateOf ? apiUrl(issue.duplicateOf) : null,
    },
  };
}

export function detailedStatus(request: MergeRequest, mergeability: Mergeability): string {
  if (request.state === 'opened' && !mergeability.endsWith('be_merged')) return mergeability;
  return findObstacle(request) ?? 'mergeable';
}

/** The head as the API knows it. */
export const reportedHead = ({ versions, head }: MergeRequest) => versions.at(-1)?.head_sha ?? head;

/** As in lists: without `diff_refs` and `head_pipeline`. */
export function basicMergeRequestView(request: MergeRequest, startsCheck = false) {
  const { project, merged } = request;
  const { site } = project;
  const mergeability = readMergeability(request, startsCheck);
  return {
    ...commonFields(request),
    source_branch: request.sourceBranch,
    target_branch: request.targetBranch,
    source_project_id: request.source.id,
    target_project_id: project.id,
    draft: isDraft(request),
    work_in_progress: isDraft(request),
    reviewers: request.reviewers.map(({ user }) => userView(site, user)),
    sha: reportedHead(request),
    prepared_at: request.versions[0]?.createdAt ?? null,
    merge_status: mergeability === 'preparing' ? 'checking' : mergeability,
    detailed_merge_status: detailedStatus(request, mergeability),
    has_conflicts: mergeability === 'cannot_be_merged',
    blocking_discussions_resolved: !(project.settings.threadsMustBeResolved && hasOpenThreads(request)),
    merged_at: merged?.at ?? null,
    merged_by: userOrNull(site, merged?.by),
    merge_user: userOrNull(site, merged?.by),
    merge_commit_sha: merged?.commit ?? null,
    squash_commit_sha: merged?.squashCommit ?? null,
    merge_when_pipeline_succeeds: false,
    should_remove_source_branch: null,
    force_remove_source_branch: request.removeSourceBranch,
    squash: request.squash,
    reference: referenceTo(request),
  };
}

export function mergeRequestView(request: MergeRequest, user: string | undefined, startsCheck = false) {
  const { project, headPipeline, versions } = request;
  const version = versions.at(-1);
  const files = version ? changedFiles(project.git, version.base_sha, version.head_sha).length : 0;
  const isCurrent = headPipeline?.head === reportedHead(request);
  return {
    ...basicMergeRequestView(request, startsCheck),
    diff_refs: version ? refsOf(version) : null,
    changes_count: files > 0 ? `${files}` : null,
    ...(canReadCi(project, user) && {
      pipeline: headPipeline && isCurrent ? basicPipelineView(headPipeline) : null,
      head_pipeline: headPipeline ? pipelineView(headPipeline) : null,
    }),
    merge_error: null,
    subscribed: user === request.author,
    user: { can_merge: canChangeBranch(project, user, request.targetBranch, 'merge') },
  };
}
