// Chooses the notes that a role is given.

import { type Note, noteAsText } from './parse.js';
import { scopeMatcher } from './scope.js';

/** The most characters of notes that one role is given. */
export const MAX_NOTES_LENGTH = 20_000;

export interface ShownNote extends Note {
  /** The name by which the judge refers to it. */
  id: string;
  /** It is on the project's own base branch. Any other branch may hold a note that nobody has merged. */
  isMerged: boolean;
}

export interface ShownNotes {
  notes: ShownNote[];
  /** How many more apply, for which there was no room. */
  omitted: number;
}

export interface NoteSelection {
  /** The files that the work is known to be about. */
  paths: string[];
  /** The role may choose other files too, or must not learn which were changed, so it gets the other notes as well. */
  mayChangeOthers?: boolean | undefined;
}

/**
 * The notes that apply, in the order of the file. When room is short, those for the files in hand come first, and then
 * those for the whole repository. `unmerged` are the notes of a target branch other than the project's base.
 */
export function selectNotes(
  { merged, unmerged = [] }: { merged: Note[]; unmerged?: Note[] },
  { paths, mayChangeOthers }: NoteSelection,
): ShownNotes {
  const byText = new Map<string, ShownNote>();
  for (const note of [...merged, ...unmerged]) {
    const text = noteAsText(note);
    if (!byText.has(text))
      byText.set(text, { ...note, id: `note-${byText.size + 1}`, isMerged: merged.includes(note) });
  }
  const all = [...byText.values()];
  const scoped = all.filter(({ scopes }) => scopes.length > 0);
  const inHand = scoped.filter(({ scopes }) => paths.some(scopeMatcher(scopes)));
  const everywhere = all.filter(({ scopes }) => scopes.length === 0);
  const wanted = new Set([...inHand, ...everywhere, ...(mayChangeOthers ? scoped : [])]);

  const fitting = new Set<ShownNote>();
  let room = MAX_NOTES_LENGTH;
  for (const note of wanted) {
    const { length } = noteAsText(note);
    if (length > room) continue;
    fitting.add(note);
    room -= length;
  }
  return { notes: all.filter((note) => fitting.has(note)), omitted: wanted.size - fitting.size };
}
