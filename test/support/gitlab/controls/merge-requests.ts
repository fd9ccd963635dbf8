import * as requests from '../model/merge-requests.ts';
import { merge } from '../model/merging.ts';
import { addNote, groupIntoDiscussions } from '../model/notes.ts';
import { checkPosition, refsOf } from '../model/positions.ts';
import type { DiffRefs, MergeRequest, Note, Position, ReviewerState } from '../model/records.ts';
import type { Project } from '../model/state.ts';
import { type By, DEFAULT_USER, findMergeRequest } from './targets.ts';

interface NewMergeRequest extends By {
  branch: string;
  target?: string;
  title?: string;
  description?: string;
  /** The fork that has the branch. */
  from?: { project: Project };
}

/** `line` alone is an added line, `oldLine` alone a removed one, and both an unchanged one. */
type Place = By & { path: string; line?: number; oldLine?: number };

function settle(request: MergeRequest): MergeRequest {
  requests.catchUp(request);
  request.checkingReads = 0;
  return request;
}

export function mergeRequestControls(project: Project) {
  // A person sees the merge request once GitLab has caught up with it.
  const settled = (iid: number) => settle(findMergeRequest(project, iid));

  return {
    mergeRequest: (iid: number) => findMergeRequest(project, iid),

    /** Unlike one that is opened through the API, it has its diff at once. */
    openMergeRequest({ user = DEFAULT_USER, branch, target, title = 'A change', description, from }: NewMergeRequest) {
      const branches = {
        source: from?.project ?? project,
        sourceBranch: branch,
        targetBranch: target ?? project.defaultBranch,
      };
      return settle(requests.openMergeRequest(project, user, { title, description, ...branches }));
    },

    /** Ends the lag of every merge request, as if time had passed. */
    settle: () => project.mergeRequests.forEach(settle),

    /** Returns the merge commit. It does not mind drafts, pipelines or approvals. */
    mergeMergeRequest: (iid: number, { user = DEFAULT_USER, squash }: By & { squash?: boolean } = {}) =>
      merge(settled(iid), user, { squash }),

    retarget: (iid: number, target: string, { user = DEFAULT_USER }: By = {}) =>
      requests.retarget(settled(iid), user, target),

    /** Makes the user a reviewer, on any tier, and sets the state. Requested changes have no text of their own. */
    review(iid: number, state: ReviewerState, { user = DEFAULT_USER }: By = {}) {
      const request = settled(iid);
      if (!request.reviewers.some((reviewer) => reviewer.user === user))
        request.reviewers.push({ user, state: 'unreviewed', createdAt: project.site.now() });
      if (state === 'approved') requests.approve(request, user);
      else if (state === 'unapproved') requests.unapprove(request, user);
      else requests.setReviewerState(request, user, state);
    },

    commentOnLine(iid: number, body: string, { user = DEFAULT_USER, path, line, oldLine }: Place) {
      const request = settled(iid);
      const lines = { old_path: path, new_path: path, old_line: oldLine ?? null, new_line: line ?? null };
      const position: Position = { ...refsOf(request.versions.at(-1) as DiffRefs), position_type: 'text', ...lines };
      checkPosition(request, position);
      return addNote(request, { user, body, position }).note as Note;
    },

    /** The discussions that can be resolved, oldest first, without their system notes. */
    threads: (iid: number) =>
      groupIntoDiscussions(findMergeRequest(project, iid).notes.filter(({ type, system }) => type && !system)).map(
        (notes) => {
          const [{ discussion: id, position, outdated = false, resolution }] = notes;
          return { id, position, outdated, resolved: notes.every((note) => note.resolution), resolution, notes };
        },
      ),
  };
}
