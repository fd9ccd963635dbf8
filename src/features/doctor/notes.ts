import { unmatchedGlobs } from '../../core/config/globs.js';
import type { ConfigPaths } from '../../core/config/locations.js';
import { type Note, noteAsText } from '../../core/notes/parse.js';
import { scopeMatcher } from '../../core/notes/scope.js';
import { MAX_NOTES_LENGTH, selectNotes } from '../../core/notes/select.js';
import { counted } from '../../render/markdown.js';
import { cutEnd } from '../../text/cut.js';
import { collapseWhitespace } from '../../text/whitespace.js';
import type { Repository } from '../../workspace/git/repository.js';
import { readNotesFile } from '../../workspace/project/notes-file.js';
import { codeList, type DoctorLine, linesAbout, problemsOr } from './line.js';

const MAX_QUOTED = 80;
const say = linesAbout('notes');

function gonePathLines(note: Note, files: string[]): DoctorLine[] {
  const gone = unmatchedGlobs(note.scopes.flat(), files);
  if (gone.length === 0 && files.some(scopeMatcher(note.scopes))) return [];
  const quoted = `"${cutEnd(collapseWhitespace(note.text), MAX_QUOTED)}"`;
  const cause =
    gone.length > 0
      ? `No file matches ${codeList(gone)}, to which the note ${quoted} is limited.`
      : `No file is in all of ${codeList(note.scopes.flat())}, to which the note ${quoted} is limited.`;
  return [say.warning(cause, 'Correct the path, or delete the note.')];
}

/** Names the notes whose paths are gone from the base, and says if there are too many. Empty without a notes file. */
export async function notesLines(
  repository: Repository,
  commit: string,
  configPaths: ConfigPaths,
): Promise<DoctorLine[]> {
  const file = await readNotesFile(repository, commit, configPaths);
  if (!file) return [];
  const { path, bytes, notes } = file;
  if (!bytes) return [say.warning(`${path} is a link or a folder, so it is not read.`, 'Make it a file.')];
  const files = await repository.listFiles(commit);
  const problems = notes.flatMap((note) => gonePathLines(note, files));
  const { omitted } = selectNotes({ merged: notes }, { paths: [], mayChangeOthers: true });
  if (omitted > 0) {
    const length = notes.reduce((sum, note) => sum + noteAsText(note).length, 0);
    const cause = `The notes have ${length} characters and a model is given ${MAX_NOTES_LENGTH}, so it may miss ${omitted} of them.`;
    problems.push(say.warning(cause, 'Delete or shorten some.'));
  }
  return problemsOr(problems, say.ok(`${path} has ${counted(notes.length, 'note')}.`));
}
