import { canUpdate } from './access.ts';
import { deleteBranch, moveBranch } from './branches.ts';
import { changeState, isDraft, recordState } from './issuables.ts';
import { catchUp, commitsOf, refOf } from './merge-requests.ts';
import { hasOpenThreads } from './notes.ts';
import { isFinished, pipelineStatus } from './pipelines.ts';
import type { Issue, MergeRequest } from './records.ts';
import { issuesClosedBy, referenceTo } from './references.ts';
import { Refusal } from './refusal.ts';

/** Merges the head into the target on `refs/merge-requests/N/merge`. After a conflict, that ref keeps its old commit. */
export function tryMerge(request: MergeRequest): string | undefined {
  const { project, head, targetBranch, author: user } = request;
  const target = project.git.branch(targetBranch);
  if (!target) return undefined;
  const parents = [target, head];
  if (`${request.trialMerge?.parents}` !== `${parents}`) {
    const tree = project.git.mergeTree(target, head);
    const message = `Merge branch '${request.sourceBranch}' into '${targetBranch}'`;
    const commit = tree && project.git.writeCommit({ tree, parents, user, message });
    if (commit) project.git.run(['update-ref', refOf(request, 'merge'), commit]);
    request.trialMerge = { parents, commit };
  }
  return request.trialMerge?.commit;
}

export function approvalsLeft({ project: { settings }, approvals }: MergeRequest): number {
  return settings.tier === 'premium' ? Math.max(0, settings.approvalsRequired - approvals.length) : 0;
}

/** The first reason against merging, as `detailed_merge_status` names it. So a draft's does not tell of a conflict. */
export function findObstacle(request: MergeRequest): string | undefined {
  const { settings, git } = request.project;
  if (request.state !== 'opened') return 'not_open';
  if (isDraft(request)) return 'draft_status';
  if (git.isAncestor(request.head, git.branch(request.targetBranch) ?? request.head)) return 'commits_status';
  if (settings.threadsMustBeResolved && hasOpenThreads(request)) return 'discussions_not_resolved';
  const pipeline = request.headPipeline?.head === request.head ? request.headPipeline : undefined;
  const status = pipeline && pipelineStatus(pipeline);
  if (settings.pipelineMustSucceed && status !== 'success')
    return status && !isFinished(status) ? 'ci_still_running' : 'ci_must_pass';
  if (!tryMerge(request)) return 'conflict';
  if (settings.tier === 'premium' && request.reviewers.some(({ state }) => state === 'requested_changes'))
    return 'requested_changes';
  return approvalsLeft(request) > 0 ? 'not_approved' : undefined;
}

/** From the title, the description and the commits' messages, but only on the way into the default branch. */
export function closingIssues(request: MergeRequest): Issue[] {
  const { project, targetBranch, title, description } = request;
  if (targetBranch !== project.defaultBranch) return [];
  return issuesClosedBy(project, [title, description ?? '', ...commitsOf(request).map(({ message }) => message)]);
}

/** `on` is where the closing words are. */
export function closeByWords(issues: Issue[], user: string, on: string, home: Issue['project']): void {
  for (const issue of issues) {
    if (issue.state !== 'opened' || !canUpdate(issue, user)) continue;
    changeState(issue, user, 'close');
    home.site.effects.push({ kind: 'closed issue', user, on, what: referenceTo(issue, home) });
  }
}

export function markMerged(request: MergeRequest, user: string, commit: string | null, squashCommit: string | null) {
  catchUp(request);
  request.state = 'merged';
  request.merged = { by: user, at: recordState(request, user, 'merged'), commit, squashCommit };
  closeByWords(closingIssues(request), user, referenceTo(request), request.project);
}

/** Returns the merge commit. Only a conflict stops it: the caller checks the project's rules. */
export function merge(request: MergeRequest, user: string, { squash = request.squash } = {}): string {
  const { project, head, title, sourceBranch, targetBranch } = request;
  const { git } = project;
  const target = git.branch(targetBranch);
  const tree = request.state === 'opened' && target && git.mergeTree(target, head);
  if (!tree) throw new Refusal(422, 'Branch cannot be merged');
  const squashed = squash ? git.writeCommit({ tree, parents: [target], user: request.author, message: title }) : null;
  const closes = closingIssues(request).map((issue) => referenceTo(issue, project));
  const message = [
    `Merge branch '${sourceBranch}' into '${targetBranch}'`,
    title,
    ...(closes.length > 0 ? [`Closes ${closes.join(', ')}`] : []),
    `See merge request ${referenceTo(request, null)}`,
  ].join('\n\n');
  const commit = git.writeCommit({ tree, parents: [target, squashed ?? head], user, message });
  markMerged(request, user, commit, squashed);
  moveBranch(project, user, targetBranch, commit);
  if (request.removeSourceBranch) deleteBranch(request.source, user, sourceBranch);
  return commit;
}
