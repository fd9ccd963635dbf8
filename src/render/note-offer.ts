/** Offers a note: a command that a maintainer can copy, edit and give. */

import { MAX_NOTE_LENGTH } from '../core/notes/add.js';
import { scopeWords } from '../core/notes/scope.js';
import type { Wording } from '../core/wording.js';
import { cutEnd } from '../text/cut.js';
import { ZERO_WIDTH_SPACE } from '../text/escape/defuse.js';
import { codeBlock } from '../text/escape.js';
import { visibleText } from '../text/issue/visible.js';
import { shellQuoted } from '../text/shell-command.js';
import { collapseWhitespace } from '../text/whitespace.js';
import { blocks } from './markdown.js';

/** Leaves room for a maintainer to add to it. */
const MAX_OFFER_LENGTH = MAX_NOTE_LENGTH - 200;

const takesComments = (wording: Wording): boolean => wording.name({}).startsWith('`/');

/**
 * A code block with the command that remembers this text. It must follow one of our markers: a command counts only
 * where it opens a comment, so ours can never give it.
 */
export function rememberCommand(note: string, wording: Wording): string {
  const text = cutEnd(collapseWhitespace(visibleText(note)), MAX_OFFER_LENGTH);
  if (!takesComments(wording)) return codeBlock(`fix-issue remember ${shellQuoted(text)}`, 'sh');
  // The escaping puts an invisible character into our command, with which a copy of it would do nothing.
  return codeBlock(`/fix-issue remember ${text}`, 'text').replace(`/${ZERO_WIDTH_SPACE}`, '/');
}

/** Introduces one or more of these commands. */
export function noteOffer(notes: string[], wording: Wording): string {
  if (notes.length === 0) return '';
  const how = takesComments(wording) ? 'post it as a comment of its own' : 'run it in a clone';
  return blocks(
    `If this holds for later work too, make it a note. Edit the command as you like, and ${how}:`,
    ...notes.map((note) => rememberCommand(note, wording)),
  );
}

/** Offers the reason why a finding was dismissed or withdrawn, as a note for its file. A tester's finding has no file. */
export function findingNoteOffer(
  { file, title, reason }: { file: string | undefined; title: string; reason: string },
  wording: Wording,
): string {
  const why = cutEnd(collapseWhitespace(reason), MAX_OFFER_LENGTH / 2);
  return noteOffer([[file && scopeWords(file), `"${title}" is accepted.`, why].filter(Boolean).join(' ')], wording);
}
