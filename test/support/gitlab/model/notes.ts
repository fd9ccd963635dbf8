import { createHash } from 'node:crypto';
import { extractQuickActions } from '../text/index.ts';
import { hasRole } from './access.ts';
import { type Outcome, runQuickActions } from './quick-actions.ts';
import type { Award, Issuable, Note, Position } from './records.ts';
import { announce } from './references.ts';
import { badRequest, Refusal } from './refusal.ts';

const MAX_LENGTH = 1_000_000;
const MAX_NOTES = 5000;

function storeNote(item: Issuable, fields: Pick<Note, 'author' | 'body'> & Partial<Note>): Note {
  const { site } = item.project;
  const [id, now] = [site.nextId(), site.now()];
  const discussion = createHash('sha1').update(`discussion ${id}`).digest('hex');
  const defaults = { id, discussion, type: null, system: false, internal: false, createdAt: now, updatedAt: now };
  const note: Note = { ...defaults, awards: [], ...fields };
  // Two issues can mention each other, and a test must still be able to turn them into JSON.
  if (note.source) Object.defineProperty(note, 'source', { enumerable: false });
  item.notes.push(note);
  item.updatedAt = now;
  return note;
}

export function addSystemNote(item: Issuable, author: string, body: string, fields: Partial<Note> = {}): Note {
  return storeNote(item, { author, body, system: true, ...fields });
}

function checkBody(body: string): void {
  if (body.trim() === '') throw badRequest(`Note {:note=>["can't be blank"]}`);
  if (body.length > MAX_LENGTH && [...body].length > MAX_LENGTH)
    throw badRequest(`Note {:note=>["is too long (maximum is ${MAX_LENGTH} characters)"]}`);
}

export interface NewNote {
  user: string;
  body: string;
  internal?: boolean;
  /** Starts a thread, as a position does too. */
  thread?: boolean;
  position?: Position;
  /** The first note of the discussion that this answers. */
  replyTo?: Note;
  /** What `/merge` needs. */
  headSha?: string;
}

/** Without a `note`, the text was nothing but commands. */
export interface Saved extends Outcome {
  note?: Note;
}

export function addNote(item: Issuable, { user, body, thread, position, replyTo, headSha, ...asked }: NewNote): Saved {
  checkBody(body);
  if (item.notes.length >= MAX_NOTES) throw badRequest('Note {:base=>["Maximum number of comments exceeded"]}');
  const { text, commands } = extractQuickActions(body);
  const wantsInternal = asked.internal || commands.some(({ name }) => name === 'internal_note');
  // For a user who may not write internal notes, the flag is dropped and the note is public.
  const internal = replyTo ? replyTo.internal : !!wantsInternal && hasRole(item.project, user, 'planner');
  let note: Note | undefined;
  if (text !== '') {
    if (replyTo) replyTo.type ??= 'DiscussionNote';
    const place = replyTo ? inThread(replyTo) : position ? { type: 'DiffNote' as const, position } : {};
    note = storeNote(item, { author: user, body: text, internal, type: thread ? 'DiscussionNote' : null, ...place });
    // A reply leaves a resolved thread resolved.
    if (replyTo?.resolution) note.resolution = replyTo.resolution;
    announce(item, user, text);
  }
  return { note, ...runQuickActions(item, user, commands, headSha) };
}

/** The fields that put a note into the thread of another. */
export function inThread({ discussion, type, position, outdated }: Note): Partial<Note> {
  return { discussion, type, ...(position && { position, outdated }) };
}

/** The author stays the same, whoever edits. Commands run again, and a note of nothing else is deleted. */
export function editNote(item: Issuable, note: Note, user: string, body: string): Saved {
  checkBody(body);
  const { text, commands } = extractQuickActions(body);
  if (text === '') deleteNote(item, note);
  else if (text !== note.body) {
    const [earlier, at] = [note.body, item.project.site.now()];
    Object.assign(note, { body: text, updatedAt: at, edit: { by: user, at } });
    item.updatedAt = at;
    announce(item, user, text, earlier);
  }
  return { note: text === '' ? undefined : note, ...runQuickActions(item, user, commands) };
}

export function deleteNote(item: Issuable, note: Note): void {
  item.notes.splice(item.notes.indexOf(note), 1);
}

export const isResolvable = ({ type, system }: Note) => type !== null && !system;

/** Each discussion's notes, oldest first. A comment outside a thread is a discussion of its own. */
export function groupIntoDiscussions(notes: Note[]): [Note, ...Note[]][] {
  const groups = new Map<string, [Note, ...Note[]]>();
  for (const note of notes) {
    if (groups.has(note.discussion)) groups.get(note.discussion)?.push(note);
    else groups.set(note.discussion, [note]);
  }
  return [...groups.values()];
}

export const hasOpenThreads = ({ notes }: Issuable) => notes.some((note) => isResolvable(note) && !note.resolution);

/** This changes `updatedAt`, although it is no edit. */
export function setResolved(item: Issuable, notes: Note[], user: string, resolved: boolean, byPush = false): void {
  const at = item.project.site.now();
  for (const note of notes.filter(isResolvable)) {
    if (resolved === (note.resolution !== undefined)) continue;
    note.resolution = resolved ? { by: user, at, byPush } : undefined;
    note.updatedAt = at;
  }
}

/** The few that the test double knows. GitHub's `+1` and `-1` are aliases. */
const EMOJI = 'eyes confused thumbsup thumbsdown rocket tada heart smile laughing white_check_mark x warning'.split(
  ' ',
);
const ALIASES: Record<string, string> = { '+1': 'thumbsup', '-1': 'thumbsdown' };

/** GitLab answers every failure here with 404. */
export function addAward(item: Issuable, target: Issuable | Note, user: string, typed: string): Award {
  const name = ALIASES[typed] ?? typed;
  const refuse = (why: string) => new Refusal(404, `404 Award Emoji ${why} Not Found`);
  if ('system' in target && target.system) throw refuse('Awardable cannot add emoji reactions');
  if (!EMOJI.includes(name)) throw refuse('Name is not a valid emoji name');
  if (target.awards.some((award) => award.user === user && award.name === name))
    throw refuse('Name has already been taken');
  const { site } = item.project;
  const award = { id: site.nextId(), name, user, createdAt: site.now() };
  target.awards.push(award);
  target.updatedAt = award.createdAt;
  return award;
}
