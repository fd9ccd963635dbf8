// Adds a note to the notes file, and leaves every other byte of it as it was.

import { encode, isAscii, textFileOf } from '../../text/encoding.js';
import { visibleText } from '../../text/issue/visible.js';
import { endingsFor, splitLines } from '../../text/line-endings.js';
import { printableAndRedacted } from '../../text/printable.js';
import { collapseWhitespace } from '../../text/whitespace.js';
import { Stop } from '../stop.js';
import { NEUTRAL_HEADING, type Note, parseNotes, sourceLink } from './parse.js';

export const MAX_NOTE_LENGTH = 1000;

const NEW_FILE = '# Notes for fix-issue\n';

/** A note that is ready to be added. */
export interface NewNote extends Note {
  /** Its list item. */
  lines: string;
}

/** Makes one list item of what a person typed. Throws a `usage` stop if that cannot be a note. */
export function newNote(typed: string, source?: string): NewNote {
  const visible = visibleText(printableAndRedacted(typed)).replaceAll('\u200b', '').trim();
  const text = visible.includes('\n') ? visible : visible.replace(/^[-+*]\s+/, '');
  if (text.length > MAX_NOTE_LENGTH) {
    const cause = `A note may hold ${MAX_NOTE_LENGTH} characters, and this has ${text.length}.`;
    throw new Stop('usage', cause, 'Shorten it, or edit the notes file yourself.');
  }
  const itemOf = (content: string): string => `- ${content.replace(/[ \t]+$/gm, '').replace(/\n(?=.)/g, '\n  ')}`;
  // On the last line of a code block, the link would keep that from ending.
  const lines = itemOf(source ? `${text}${text.includes('\n') ? '\n\n' : ' '}${sourceLink(source)}` : text);
  const [note, ...more] = parseNotes(lines);
  if (note && more.length === 0) return { ...note, lines };
  throw new Stop('usage', 'There is no text to remember.', 'Give the note after the command.');
}

const comparable = ({ text, scopes }: Note): string => `${collapseWhitespace(text).toLowerCase()} ${scopes.join(';')}`;

/** Whether the file has the same text, or a note from the same command, which a person may have reworded since. */
export function hasNote(notes: Note[], note: Note): boolean {
  return notes.some((old) => comparable(old) === comparable(note) || (note.source && old.source === note.source));
}

/** The file with the note at its end, in the file's own encoding and line endings. `before` is absent for a new file. */
export function withNoteAdded(before: Buffer | undefined, note: NewNote, path: string): Buffer {
  const file = textFileOf(before ?? Buffer.from(NEW_FILE));
  if (!file || (file.encoding === 'other' && !isAscii(note.lines)))
    throw new Stop('usage', `${path} is not valid Unicode text.`, 'Save it as UTF-8.');
  const lines = splitLines(file.text);
  const ending = endingsFor(lines)(lines.length);
  const lastLine = lines.at(-1);
  const blank = lastLine?.text.trim() ? '\n' : '';
  const finish = lastLine?.ending === '' ? '\n' : '';
  // The last heading, or the sentence before the last list, must not limit the new note or change its sense.
  const openings = [
    lastLine?.text.startsWith('- ') ? '' : blank,
    ...['##', '#'].map((level) => `${blank}${level} ${NEUTRAL_HEADING}\n\n`),
  ];
  for (const opening of openings) {
    const addition = `${finish}${opening}${note.lines}\n`.replaceAll('\n', ending);
    const last = parseNotes(file.text + addition).at(-1);
    if (last?.text === note.text && last.context.length === 0) return encode(file.exact + addition, file.encoding);
  }
  throw new Stop('usage', `${path} ends inside a code block or a comment.`, 'Close it.');
}
