/** Offers a note: a command that a maintainer can copy, edit and give. */

import { marker } from '../core/ledger/markers.js';
import { MAX_NOTE_LENGTH } from '../core/notes/add.js';
import { scopeWords } from '../core/notes/scope.js';
import type { Wording } from '../core/wording.js';
import { cutEnd } from '../text/cut.js';
import { defuseMentions, ZERO_WIDTH_SPACE } from '../text/escape/defuse.js';
import { codeBlock } from '../text/escape.js';
import { visibleText } from '../text/issue/visible.js';
import { collapseWhitespace } from '../text/whitespace.js';
import { blocks, counted } from './markdown.js';

/** Leaves room for a maintainer to add to it. */
const MAX_OFFER_LENGTH = MAX_NOTE_LENGTH - 200;
const MAX_OFFERS = 5;

/** One argument for sh, bash, zsh or fish. In fish, a backslash inside the quotes could keep them from closing. */
const asArgument = (text: string): string =>
  `${text.startsWith('-') ? '-- ' : ''}'${text.replace(/['\\]/g, "'\\$&'")}'`;

/**
 * A code block with the command that remembers this text. It must follow one of our markers: a command counts only
 * where it opens a comment, so ours can never give it.
 */
export function rememberCommand(note: string, wording: Wording): string {
  const text = cutEnd(collapseWhitespace(visibleText(note)), MAX_OFFER_LENGTH);
  if (!wording.startsByItself) return codeBlock(`fix-issue remember ${asArgument(text)}`, 'sh');
  // The copy is no longer in a code block, and a model's words must not call a person or a bot in a maintainer's name.
  const block = codeBlock(`/fix-issue remember ${defuseMentions(text)}`, 'text');
  // The escaping puts an invisible character into our command, with which a copy of it would do nothing.
  return block.replace(`/${ZERO_WIDTH_SPACE}`, '/');
}

/** Introduces one or more of these commands. */
export function noteOffer(notes: string[], wording: Wording): string {
  if (notes.length === 0) return '';
  const how = wording.startsByItself ? 'post it as a comment of its own' : 'run it in a clone';
  return blocks(
    `If this holds for later work too, make it a note. Edit the command as you like, and ${how}:`,
    ...notes.map((note) => rememberCommand(note, wording)),
  );
}

/** A finding that was dismissed or withdrawn, and why. A tester's finding has no file. */
export interface AcceptedFinding {
  file: string | undefined;
  title: string;
  reason: string;
}

function noteFor({ file, title, reason }: AcceptedFinding): string {
  const why = cutEnd(collapseWhitespace(visibleText(reason)), MAX_OFFER_LENGTH / 2);
  const sentence = /[\p{L}\p{N}`)]$/u.test(why) ? `${why}.` : why;
  // The reason comes first, since it is what holds for later work. The finding is only an example.
  return [file && scopeWords(file), sentence, `So this is not a fault: "${title}".`].filter(Boolean).join(' ');
}

/** Offers the reason as a note for the finding's file. */
export const findingNoteOffer = (finding: AcceptedFinding, wording: Wording): string =>
  noteOffer([noteFor(finding)], wording);

/** The comment that follows dismissals with a reason. `id` is that of the first finding. */
export function dismissalOfferComment(id: string, findings: AcceptedFinding[], wording: Wording): string {
  const dismissed = `Dismissed ${counted(findings.length, 'finding')} for this ${wording.pullRequest}.`;
  return `${marker('note-offer', { id })}\n${dismissed} ${noteOffer(findings.slice(0, MAX_OFFERS).map(noteFor), wording)}`;
}
