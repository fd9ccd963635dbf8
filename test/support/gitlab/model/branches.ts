// What follows when a branch moves, whether by a push, a merge or a test.
import { NO_COMMIT, type RefUpdate } from '../../forge/git-http.ts';
import { marksAsDraft } from '../text/index.ts';
import { changeState, isDraft } from './issuables.ts';
import { startNewDiff } from './merge-requests.ts';
import { closeByWords, markMerged } from './merging.ts';
import { addSystemNote } from './notes.ts';
import { startBranchPipeline } from './pipelines.ts';
import type { MergeRequest } from './records.ts';
import { issuesClosedBy, notifyMentioned, referenceTo } from './references.ts';
import type { Project } from './state.ts';

type Commits = ReturnType<Project['git']['log']>;

export function moveBranch(project: Project, user: string, branch: string, after: string): void {
  const [ref, before = NO_COMMIT] = [`refs/heads/${branch}`, project.git.branch(branch)];
  project.git.run(['update-ref', ref, after]);
  followPush(project, user, { ref, before, after });
}

/** Git takes the id of no commit for a deletion. */
export const deleteBranch = (project: Project, user: string, branch: string) =>
  moveBranch(project, user, branch, NO_COMMIT);

export function followPush(project: Project, user: string, { ref, before, after }: RefUpdate): void {
  if (!ref.startsWith('refs/heads/') || before === after) return;
  const { git, site, defaultBranch } = project;
  const branch = ref.slice('refs/heads/'.length);
  const open = site.projects.flatMap(({ mergeRequests }) => mergeRequests).filter(({ state }) => state === 'opened');
  const from = open.filter(({ source, sourceBranch }) => source === project && sourceBranch === branch);
  if (after === NO_COMMIT) {
    for (const request of from) changeState(request, user, 'close');
    return;
  }

  const known = before !== NO_COMMIT ? before : branch !== defaultBranch && git.branch(defaultBranch);
  const commits = git.log(known ? `${known}..${after}` : after);
  for (const request of open) {
    if (request.project !== project || request.targetBranch !== branch) continue;
    request.checkingReads = project.settings.mergeStatusDelay;
    if (commits.some(({ sha }) => sha === request.head)) markMerged(request, user, null, null);
  }
  for (const { sha, message } of commits) {
    // Whether a commit's message notifies anybody is not confirmed.
    notifyMentioned(project, user, sha, message);
    if (branch !== defaultBranch) continue;
    const issues = issuesClosedBy(project, [message]).filter((issue) => issue.project !== project.forkedFrom);
    closeByWords(issues, user, sha, project);
  }
  startBranchPipeline(project, user, branch, after);
  for (const request of from) followSource(request, user, after, commits);
}

function followSource(request: MergeRequest, user: string, head: string, commits: Commits): void {
  const items = commits.map(({ sha, message }) => `<li>${sha.slice(0, 8)} - ${message.split('\n')[0]}</li>`);
  const count = `${commits.length} commit${commits.length === 1 ? '' : 's'}`;
  addSystemNote(request, user, `added ${count}\n\n<ul>${items.reverse().join('')}</ul>`);
  const draft = commits.find(({ message }) => marksAsDraft(message));
  if (draft && !isDraft(request)) {
    request.title = `Draft: ${request.title}`;
    addSystemNote(request, user, `marked this merge request as **draft** from ${draft.sha}`);
    request.project.site.effects.push({ kind: 'marked as draft', user, on: draft.sha, what: referenceTo(request) });
  }
  startNewDiff(request, user, head);
}
