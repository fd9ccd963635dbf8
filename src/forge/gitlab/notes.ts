// Notes, which are GitLab's comments. Every note that we write is defused here.
import { z } from 'zod';
import { opensWithMarker, readMarker } from '../../core/ledger/markers.js';
import { Stop } from '../../core/stop.js';
import { type Thread, threadOf } from '../../core/thread.js';
import type { Comment, CommentAddress, Threads } from '../threads.js';
import { type Api, type Call, Done, Text } from './api.js';
import { defuseNote, restoreNote } from './defuse.js';
import { ignoreStatus } from './errors.js';
import { type GitLabPeople, User } from './people.js';
import { threadUrl } from './project.js';
import type { Client } from './transport.js';

export const Note = z.object({
  id: z.int(),
  type: z.string().nullish(),
  body: Text,
  author: User.nullable(),
  created_at: z.string(),
  updated_at: z.string(),
  system: z.boolean(),
  internal: z.boolean().nullish(),
  /** The older name for `internal`. */
  confidential: z.boolean().nullish(),
  imported: z.boolean().optional(),
  position: z
    .object({ new_path: z.string().nullish(), new_line: z.int().nullish(), head_sha: z.string().nullish() })
    .nullish(),
  resolved: z.boolean().nullish(),
  resolved_by: User.nullish(),
  resolved_at: z.string().nullish(),
});
export type Note = z.infer<typeof Note>;

const Commands = z.object({ commands_changes: z.record(z.string(), z.unknown()).nullish() }).loose();
const Saved = z.object({ status: z.int(), data: Commands.extend({ notes: z.array(Commands).optional() }) });

const LAST_EDITOR = 'query lastEditor($id: NoteID!) { note(id: $id) { lastEditedBy { id } } }';
const Unedited = z.object({ note: z.object({ lastEditedBy: z.null() }) });

export const isInline = ({ type }: Note): boolean => type === 'DiffNote' || type === 'LegacyDiffNote';
/** Our own notes have the same author as a maintainer's, so only their marker tells them apart. */
export const isPersons = ({ system, body }: Note): boolean => !system && !opensWithMarker(body);
/** GitLab has no reviews with a text, so ours are notes with a marker. */
export const isReview = ({ body }: Pick<Comment, 'body'>): boolean => readMarker(body, 'review') !== undefined;

const routesOf = (gitlab: Client, { kind }: Thread): Client['IssueNotes' | 'MergeRequestNotes'] =>
  kind === 'issue' ? gitlab.IssueNotes : gitlab.MergeRequestNotes;

type WriteCall = (gitlab: Client, project: number, body: string) => Promise<unknown>;

/** A request that saves a note, with its text defused. `write` must ask for the status too, with `showExpanded`. */
export function savingNote(body: string, write: WriteCall): Call {
  return async (gitlab, project) => {
    const reply = await write(gitlab, project, defuseNote(body));
    const { status, data } = Saved.safeParse(reply).data ?? {};
    const changes = [data, ...(data?.notes ?? [])].flatMap((note) => Object.keys(note?.commands_changes ?? {}));
    if (status !== 202 && changes.length === 0) return data;
    throw new Stop(
      'forge',
      `GitLab ran a part of a note of ours as a quick action${changes.length > 0 ? ` (${changes.join(', ')})` : ''}.`,
      "Undo what the thread's latest activity shows, and report this to the fix-issue project.",
    );
  };
}

export class Notes {
  /** The notes that had never been touched when we last read them. */
  readonly #untouched = new Set<number>();

  constructor(
    private readonly api: Api,
    private readonly people: GitLabPeople,
  ) {}

  /** Every note of a thread, in the order of ids, since an owner can set a note's time. */
  async list(thread: Thread): Promise<Note[]> {
    const notes = await this.api.list(Note, (gitlab, project, page) =>
      routesOf(gitlab, thread).all(project, thread.number, { sort: 'asc', ...page }),
    );
    return [...new Map(notes.map((note) => [note.id, note])).values()].sort((a, b) => a.id - b.id);
  }

  /** Leaves out system notes, which quote strangers' text under the name of whoever acted. */
  async toComments(thread: Thread, notes: Note[]): Promise<Comment[]> {
    const written = notes.filter(({ system }) => !system);
    const authorOf = await this.people.identify(written.map(({ author }) => author));
    const url = threadUrl(await this.api.readProject(), thread);
    return written.map(({ id, body, author, imported, created_at, updated_at, internal, confidential }) => {
      if (created_at === updated_at) this.#untouched.add(id);
      else this.#untouched.delete(id);
      return {
        thread: threadOf(thread),
        id,
        body: restoreNote(body),
        author: authorOf(author, imported),
        url: `${url}#note_${id}`,
        createdAt: created_at,
        ...((internal || confidential) && { internal: true }),
      };
    });
  }

  /** The comments among a thread's notes. */
  commentsAmong(thread: Thread, notes: Note[]): Promise<Comment[]> {
    const comments = notes.filter((note) => !isInline(note) && !(thread.kind === 'pull' && isReview(note)));
    return this.toComments(thread, comments);
  }

  /** Only GraphQL tells an edit from a reaction. If it will not say, the note counts as edited. */
  async wasEdited(id: number): Promise<boolean> {
    if (this.#untouched.has(id)) return false;
    const query = this.api.graphql(LAST_EDITOR, z.unknown(), { id: `gid://gitlab/Note/${id}` });
    return !Unedited.safeParse(await ignoreStatus([400, 403, 404], query)).success;
  }

  /** After a lost reply: the newest of these notes that the token's user wrote with this text. */
  async findOwn(notes: Note[], body: string): Promise<Note | undefined> {
    const [{ id }, stored] = [await this.people.readViewer(), defuseNote(body)];
    return notes.findLast((note) => !note.system && note.author?.id === id && note.body === stored);
  }

  async add(thread: Thread, body: string): Promise<Comment> {
    const post = savingNote(body, (gitlab, project, text) =>
      routesOf(gitlab, thread).create(project, thread.number, text, { showExpanded: true }),
    );
    const note = await this.api.create(Note, post, async () => this.findOwn(await this.list(thread), body));
    return (await this.toComments(thread, [note]))[0] as Comment;
  }

  /** A second reaction of the same kind is answered with 404. */
  async react({ thread, id }: CommentAddress, name: string): Promise<void> {
    const routes = thread.kind === 'issue' ? 'IssueNoteAwardEmojis' : 'MergeRequestNoteAwardEmojis';
    await ignoreStatus(
      [404],
      this.api.call(Done, (gitlab, project) => gitlab[routes].award(project, thread.number, id, name)),
    );
  }
}

export function gitlabComments(api: Api, notes: Notes): Omit<Threads, 'readIssue' | 'readThread'> {
  return {
    listComments: async (thread) => notes.commentsAmong(thread, await notes.list(thread)),
    async readComment({ thread, id }) {
      const request = api.call(Note, (gitlab, project) => routesOf(gitlab, thread).show(project, thread.number, id));
      const note = await ignoreStatus([404], request);
      return note && (await notes.toComments(thread, [note]))[0];
    },
    wasEdited: ({ id }) => notes.wasEdited(id),
    addComment: (thread, body) => notes.add(thread, body),
    async editComment({ thread, id }, body) {
      const edit = savingNote(body, (gitlab, project, text) =>
        routesOf(gitlab, thread).edit(project, thread.number, id, { body: text, showExpanded: true }),
      );
      await notes.toComments(thread, [await api.call(Note, edit)]);
    },
    async deleteComment({ thread, id }) {
      const request = api.call(Done, (gitlab, project) => routesOf(gitlab, thread).remove(project, thread.number, id));
      await ignoreStatus([404], request);
    },
    react: (comment, name) => notes.react(comment, name),
  };
}
