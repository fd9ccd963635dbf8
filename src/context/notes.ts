// Reads the team's notes for a role. They never come from the change, so only a merge makes one count.

import { type NoteSelection, type ShownNotes, selectNotes } from '../core/notes/select.js';
import type { Route } from '../core/results/index.js';
import { type Guides, readGuides } from '../workspace/project/guides.js';
import { readNotesFile } from '../workspace/project/notes-file.js';
import type { Services } from './context.js';

export type NotesContext = Pick<Services, 'forge' | 'workspace'> & { route: Route };

/** The branch into which notes are merged: the project's own base, whatever one piece of work targets. */
export const notesBranchOf = ({ config, defaultBranch }: Route): string => config.base ?? defaultBranch;

/**
 * `tip` is the head of the work's target branch. Work for another branch, such as a
 * release's, also gets the notes of the project's base.
 */
export async function readNotes(
  { forge, workspace: { repository }, route }: NotesContext,
  tip: string,
  selection: NoteSelection & { branch?: string },
): Promise<ShownNotes> {
  const notesAt = async (commit: string) => (await readNotesFile(repository, commit, forge.paths.config))?.notes ?? [];
  await repository.fetchCommit(tip);
  const ofTarget = await notesAt(tip);
  const home = notesBranchOf(route);
  // In local work, the user has chosen the base.
  if ((selection.branch ?? route.base) === home || !forge.capabilities.hostsPulls)
    return selectNotes({ merged: ofTarget }, selection);
  const homeTip = await repository.readRemoteHead(home);
  if (homeTip) await repository.fetchCommit(homeTip);
  return selectNotes({ merged: homeTip ? await notesAt(homeTip) : [], unmerged: ofTarget }, selection);
}

/** The layout, the rule files and the notes at `tip`. */
export async function readGuidesAndNotes(
  context: NotesContext,
  tip: string,
  selection: Parameters<typeof readNotes>[2],
): Promise<Guides> {
  const guides = await readGuides(context.workspace.repository, tip, selection.paths, selection);
  return { ...guides, notes: await readNotes(context, tip, selection) };
}
