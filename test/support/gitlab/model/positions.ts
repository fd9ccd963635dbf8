// Where in a merge request's diff a thread is.
import type { GitRepository } from '../../forge/git-repository.ts';
import { Violation } from '../../forge/http.ts';
import { changedFiles, lineChanges } from './diffs.ts';
import { addSystemNote, groupIntoDiscussions, inThread, setResolved } from './notes.ts';
import type { DiffRefs, MergeRequest, Note, Position } from './records.ts';
import { badRequest } from './refusal.ts';

export const refsOf = ({ base_sha, start_sha, head_sha }: DiffRefs): DiffRefs => ({ base_sha, start_sha, head_sha });

const isSameDiff = (one: DiffRefs, other: DiffRefs) => JSON.stringify(refsOf(one)) === JSON.stringify(refsOf(other));

/**
 * An added line has only `new_line`, a removed one only `old_line`, and an unchanged one both. The file must be in the
 * diff, but an unchanged line may be outside its hunks.
 */
function isInDiff(git: GitRepository, position: Position): boolean {
  const { base_sha, head_sha, old_path, new_path, old_line, new_line } = position;
  const file = changedFiles(git, base_sha, head_sha).find(
    ({ oldPath, newPath }) => oldPath === old_path && newPath === new_path,
  );
  if (!file || position.position_type === 'file') return file !== undefined;
  const lines = lineChanges(git, base_sha, head_sha, file);
  if (old_line === null) return new_line !== null && lines.isAdded(new_line);
  if (new_line === null) return lines.isRemoved(old_line);
  const length =
    git
      .read(base_sha, old_path)
      ?.toString()
      .match(/[^\n]*\n|[^\n]+/g)?.length ?? 0;
  return old_line >= 1 && old_line <= length && lines.follow(old_line) === new_line;
}

export function checkPosition({ project, versions }: MergeRequest, position: Position): void {
  if (versions.length === 0) throw badRequest(`Note {:noteable=>["doesn't support new-style diff notes"]}`);
  // GitLab answers these with 500, or takes the thread and shows it in no diff.
  if (!versions.some((version) => isSameDiff(version, position)))
    throw new Violation("the position's three commits were never the merge request's diff_refs");
  if (!isInDiff(project.git, position))
    throw badRequest(`Note {:line_code=>["can't be blank", "must be a valid line code"]}`);
}

function followLine(git: GitRepository, from: string, to: string, path: string, line: number | null) {
  const file = line !== null && from !== to && changedFiles(git, from, to).find(({ oldPath }) => oldPath === path);
  return file && line !== null ? lineChanges(git, from, to, file).follow(line) : line;
}

/** The same line in another diff, or undefined if it has changed. */
function trace(git: GitRepository, position: Position, refs: DiffRefs): Position | undefined {
  const old_line = followLine(git, position.base_sha, refs.base_sha, position.old_path, position.old_line);
  const new_line = followLine(git, position.head_sha, refs.head_sha, position.new_path, position.new_line);
  if (old_line === undefined || new_line === undefined) return undefined;
  const moved = { ...position, ...refsOf(refs), old_line, new_line };
  return isInDiff(git, moved) ? moved : undefined;
}

/** Moves a thread to the newest diff, unless its line has changed. Returns whether it has just become outdated. */
export function followThread({ project, versions }: MergeRequest, notes: [Note, ...Note[]]): boolean {
  const [{ position, outdated }] = notes;
  const newest = versions.at(-1) as DiffRefs;
  if (!position || outdated || isSameDiff(position, newest)) return false;
  const moved = trace(project.git, position, newest);
  for (const note of notes) Object.assign(note, moved ? { position: moved } : { outdated: true });
  return !moved;
}

/**
 * After a push, an outdated thread keeps its old position and gets a system note. If the project resolves such threads,
 * the API says that whoever pushed has resolved it.
 */
export function followThreads(request: MergeRequest, user: string): void {
  const { project, versions, iid } = request;
  for (const notes of groupIntoDiscussions(request.notes)) {
    if (!followThread(request, notes)) continue;
    if (project.settings.resolveOutdatedThreads) setResolved(request, notes, user, true, true);
    const link = `[version ${versions.length} of the diff](${project.url}/-/merge_requests/${iid}/diffs)`;
    addSystemNote(request, user, `changed this line in ${link}`, inThread(notes[0]));
  }
}
