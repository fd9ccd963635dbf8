/** The pull request for the notes file, and the replies to `/fix-issue remember`. */

import { marker } from '../core/ledger/markers.js';
import type { NewNote } from '../core/notes/add.js';
import type { Stop } from '../core/stop.js';
import { toText, type Wording } from '../core/wording.js';
import type { Conventions } from '../forge/conventions.js';
import type { Pull } from '../forge/pulls.js';
import { codeBlock, codeSpan, inline } from '../text/escape.js';
import { blocks, link, pullMention } from './markdown.js';

/** The notes file, and the branch on which it counts. */
interface Place {
  path: string;
  base: string;
}

const placeText = ({ path, base }: Place): string => `${codeSpan(path)} on ${codeSpan(base)}`;
const pathList = (paths: string[]): string => paths.map(codeSpan).join(', ');

export function notesPullBody({ id, url }: { id: number; url: string }, path: string): string {
  return `${marker('notes', { from: id })}\n${blocks(
    `This adds notes to ${codeSpan(path)}, beginning with ${link('this one', url)}. Each links to where it came from.`,
    'Once they are merged, the models that plan, implement and review go by them, and a note can rule out a finding. Until then they do nothing. Edit or delete lines as you like: further notes are added on top of your commits.',
  )}`;
}

/** Its marker records that the command has been handled. */
export const noteReply = (to: number, text: string): string => `${marker('notes', { to })}\n${text}`;

/** Says where a note applies, since a slip in a path would otherwise go unnoticed. */
export function scopeText({ scopes }: NewNote, unmatched: string[]): string {
  if (scopes.length === 0) return 'It applies to every file.';
  const warning = unmatched.length > 0 ? ` No file matches ${pathList(unmatched)}, so check that.` : '';
  return `It applies only to ${pathList(scopes.flat())}.${warning}`;
}

export function addedNoteText(
  note: NewNote,
  { pull, unmatched }: { pull: Pull; unmatched: string[] },
  forge: Conventions,
): string {
  return `The note is in ${pullMention(pull.number, forge)}, and counts once that is merged. ${scopeText(note, unmatched)}`;
}

export const knownNoteText = (place: Place): string => `That note is in ${placeText(place)} already.`;

/** Only our own refusals have a remedy that fits. The others say how to resume a piece of work. */
function causeText({ reason, message, remedy, detail }: Stop, wording: Wording): string {
  return blocks(
    inline(reason === 'usage' ? `${message} ${toText(remedy, wording)}` : message),
    detail && codeBlock(detail),
  );
}

export const refusedNoteText = (stop: Stop, wording: Wording): string =>
  `**No note was added.** ${causeText(stop, wording)}`;

const addByHand = ({ lines }: NewNote, place: Place): string =>
  blocks(`add this to ${placeText(place)}:`, codeBlock(lines, 'md'));

export function linesToAddText(note: NewNote, { stop, ...place }: Place & { stop: Stop }, wording: Wording): string {
  return blocks(refusedNoteText(stop, wording), `To add it yourself, ${addByHand(note, place)}`);
}

export function unopenedPullText(
  note: NewNote,
  { stop, url, ...place }: Place & { stop: Stop; url: string | undefined },
  wording: Wording,
): string {
  return blocks(
    `**The note is pushed, but has no ${wording.pullRequest}.** ${causeText(stop, wording)}`,
    `${link('Open one yourself', url)}, or ${addByHand(note, place)}`,
  );
}
