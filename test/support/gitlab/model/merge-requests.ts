// Merge requests, and how what the API says of them lags behind their branches.
import { hasRole } from './access.ts';
import { checkText, commonFields, describeNew, eligiblePeople, type Text } from './issuables.ts';
import { tryMerge } from './merging.ts';
import { addSystemNote } from './notes.ts';
import { chooseHeadPipeline, startMergeRequestPipelines } from './pipelines.ts';
import { followThreads } from './positions.ts';
import type { MergeRequest, ReviewerState } from './records.ts';
import { Refusal } from './refusal.ts';
import { type Project, withParents } from './state.ts';

type Branches = Pick<MergeRequest, 'project' | 'source' | 'sourceBranch' | 'targetBranch'>;

export function refuseSecondMergeRequest(wanted: Branches): void {
  const { project, source, sourceBranch, targetBranch } = wanted;
  const other = project.mergeRequests.find(
    (each) =>
      each !== wanted &&
      each.state === 'opened' &&
      each.source === source &&
      each.sourceBranch === sourceBranch &&
      each.targetBranch === targetBranch,
  );
  if (other)
    throw new Refusal(409, [`Another open merge request already exists for this source branch: !${other.iid}`]);
}

function checkBranches(branches: Branches): void {
  const { project, source, sourceBranch, targetBranch } = branches;
  if (source === project && sourceBranch === targetBranch)
    throw new Refusal(422, ["You can't use same project/branch for source and target"]);
  if (!source.git.branch(sourceBranch)) throw new Refusal(400, { source_branch: ['does not exist'] });
  if (!project.git.branch(targetBranch)) throw new Refusal(400, { target_branch: ['does not exist'] });
  refuseSecondMergeRequest(branches);
}

export interface NewMergeRequest extends Text {
  title: string;
  source: Project;
  sourceBranch: string;
  targetBranch: string;
}

export function openMergeRequest(project: Project, user: string, fields: NewMergeRequest): MergeRequest {
  const { source, sourceBranch, targetBranch } = fields;
  checkText(fields);
  checkBranches({ project, source, sourceBranch, targetBranch });
  const request: MergeRequest = withParents(
    { project, source },
    {
      kind: 'merge request',
      ...commonFields(project, project.mergeRequests, user, fields.title),
      sourceBranch,
      targetBranch,
      head: source.git.branch(sourceBranch) as string,
      versions: [],
      checkingReads: 0,
      reviewers: [],
      approvals: [],
      squash: false,
      removeSourceBranch: null,
    },
  );
  project.mergeRequests.push(request);
  startNewDiff(request, user, request.head);
  describeNew(request, fields.description);
  return request;
}

export const refOf = ({ iid }: MergeRequest, end: 'head' | 'merge') => `refs/merge-requests/${iid}/${end}`;

/** The refs and the pipelines follow at once. The API's `sha`, `diff_refs` and `head_pipeline` follow later. */
export function startNewDiff(request: MergeRequest, user: string, head: string): void {
  const { project, source, sourceBranch } = request;
  const moved = head !== project.git.ref(refOf(request, 'head'));
  request.head = head;
  if (source === project) project.git.run(['update-ref', refOf(request, 'head'), head]);
  else copyRefs(source, project, `refs/heads/${sourceBranch}:${refOf(request, 'head')}`);
  request.pendingDiff = { user, reads: project.settings.diffDelay };
  request.checkingReads = project.settings.mergeStatusDelay;
  if (moved) startMergeRequestPipelines(request, user);
}

export function copyRefs(from: Project, to: Project, refspec: string): void {
  // A clean-up would pack the refs, which are read as files.
  to.git.run(['fetch', '--quiet', '--no-auto-gc', '--no-tags', '--force', from.git.path, refspec]);
}

/** Works out the newest diff, as GitLab's background job does. */
export function catchUp(request: MergeRequest): void {
  const { project, pendingDiff, head, targetBranch } = request;
  if (pendingDiff) {
    request.pendingDiff = undefined;
    const start = project.git.branch(targetBranch) ?? request.versions.at(-1)?.start_sha ?? head;
    const refs = { base_sha: project.git.ask(['merge-base', start, head]) ?? start, start_sha: start, head_sha: head };
    request.versions.push({ id: project.site.nextId(), createdAt: project.site.now(), ...refs });
    followThreads(request, pendingDiff.user);
  }
  chooseHeadPipeline(request);
}

/** Counts as one read of the merge request's diff. */
export function observe(request: MergeRequest): MergeRequest {
  if (request.pendingDiff?.reads) request.pendingDiff.reads--;
  else catchUp(request);
  return request;
}

export type Mergeability = 'preparing' | 'unchecked' | 'checking' | 'can_be_merged' | 'cannot_be_merged';

/** A read of one merge request starts the check for conflicts. A list does not, unless it asks to. */
export function readMergeability(request: MergeRequest, startsCheck: boolean): Mergeability {
  if (request.state !== 'opened') return 'can_be_merged';
  if (request.pendingDiff) return request.versions.length === 0 ? 'preparing' : 'unchecked';
  if (request.checkingReads === 0) return tryMerge(request) ? 'can_be_merged' : 'cannot_be_merged';
  if (!startsCheck) return 'unchecked';
  request.checkingReads--;
  return 'checking';
}

/** Newest first. `upTo` is the true head by default. */
export function commitsOf(request: MergeRequest, upTo = request.head) {
  const { project, state, targetBranch, versions } = request;
  const start = (state === 'opened' && project.git.branch(targetBranch)) || versions.at(-1)?.start_sha;
  return start ? project.git.log(`${start}..${upTo}`) : [];
}

export function retarget(request: MergeRequest, user: string, targetBranch: string): void {
  const { project, source, sourceBranch, targetBranch: earlier } = request;
  if (targetBranch === earlier) return;
  checkBranches({ project, source, sourceBranch, targetBranch });
  request.targetBranch = targetBranch;
  addSystemNote(request, user, `changed target branch from \`${earlier}\` to \`${targetBranch}\``);
  startNewDiff(request, user, request.head);
}

/** Replaces all reviewers. */
export function setReviewers(request: MergeRequest, user: string, names: string[]): void {
  request.reviewers = eligiblePeople(request, names).map((name) => {
    const earlier = request.reviewers.find((reviewer) => reviewer.user === name);
    if (earlier) return earlier;
    const { createdAt } = addSystemNote(request, user, `requested review from @${name}`);
    return { user: name, state: 'unreviewed', createdAt };
  });
}

export function setReviewerState(request: MergeRequest, user: string, state: ReviewerState): void {
  for (const reviewer of request.reviewers) if (reviewer.user === user) reviewer.state = state;
  if (state !== 'requested_changes') return;
  request.approvals = request.approvals.filter((approval) => approval.user !== user);
  addSystemNote(request, user, 'requested changes');
}

export const hasApproved = ({ approvals }: MergeRequest, name?: string) => approvals.some(({ user }) => user === name);

export function canApprove(request: MergeRequest, user: string | undefined): boolean {
  return request.state !== 'merged' && hasRole(request.project, user, 'developer') && !hasApproved(request, user);
}

/** An approval outlasts later pushes, as it does on the free tier. */
export function approve(request: MergeRequest, user: string): boolean {
  if (!canApprove(request, user)) return false;
  request.approvals.push({ user, createdAt: addSystemNote(request, user, 'approved this merge request').createdAt });
  setReviewerState(request, user, 'approved');
  return true;
}

export function unapprove(request: MergeRequest, user: string): boolean {
  if (!hasApproved(request, user)) return false;
  request.approvals = request.approvals.filter((approval) => approval.user !== user);
  addSystemNote(request, user, 'unapproved this merge request');
  setReviewerState(request, user, 'unapproved');
  return true;
}
