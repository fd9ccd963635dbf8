// Notes, discussions and reactions.
import { z } from 'zod';
import { jsonReply, Violation } from '../../forge/http.ts';
import { hasRole, readableNotes } from '../model/access.ts';
import { observe } from '../model/merge-requests.ts';
import * as notes from '../model/notes.ts';
import { checkPosition, followThread } from '../model/positions.ts';
import type { Issuable, Note } from '../model/records.ts';
import { badRequest, forbidden, found, unauthorized } from '../model/refusal.ts';
import { sortByTime } from '../model/search.ts';
import { awardView, discussionView, noteView } from '../views/notes.ts';
import { direction, flag, integer, text } from './parameters.ts';
import { Answer, type Call, forBothKinds, optional, route } from './route.ts';

const line = integer.nullable().default(null);

/** GitLab's manual asks for both paths. The test double has no `line_range` and no images. */
const position = z.strictObject({
  position_type: z.enum(['text', 'file']),
  base_sha: text,
  start_sha: text,
  head_sha: text,
  old_path: text,
  new_path: text,
  old_line: line,
  new_line: line,
});

const listParameters = optional({
  order_by: z.enum(['created_at', 'updated_at']),
  sort: direction,
  activity_filter: z.enum(['all_notes', 'only_comments', 'only_activity']),
});

const newParameters = { body: text, ...optional({ internal: flag, merge_request_diff_head_sha: text }) };

/** A note is found only under its own issue or merge request. */
function noteIn(item: Issuable, { user, path }: Call): Note {
  return found(
    readableNotes(item, user).find(({ id }) => `${id}` === path.note_id),
    'Note',
  );
}

function discussionIn(item: Issuable, { user, path }: Call): [Note, ...Note[]] {
  const own = readableNotes(item, user).filter(({ discussion }) => discussion === path.discussion_id);
  return found(notes.groupIntoDiscussions(own)[0], 'Discussion');
}

/** A maintainer may rewrite or delete anybody's note. Nobody may change a system note. */
function changeableNote(item: Issuable, call: Call): Note {
  const note = noteIn(item, call);
  if (note.system || (note.author !== call.user && !hasRole(item.project, call.user, 'maintainer'))) throw forbidden();
  return note;
}

function present({ note, changes, summary }: notes.Saved, view: (note: Note, changes: object) => object) {
  return note ? view(note, changes) : new Answer(jsonReply(202, { commands_changes: changes, summary }));
}

function post(item: Issuable, { user, params }: Call, fields: Partial<notes.NewNote>): notes.Saved {
  if (item.locked && !hasRole(item.project, user, 'guest')) throw forbidden();
  return notes.addNote(item, { user, body: params.body, ...fields });
}

function edit(item: Issuable, call: Call) {
  const saved = notes.editNote(item, changeableNote(item, call), call.user, call.params.body);
  return present(saved, (note, changes) => noteView(item, note, changes));
}

/** The author of the thread, and that of the issue or merge request, may do so whatever their role. */
function resolve(item: Issuable, { user, params }: Call, thread: [Note, ...Note[]]): void {
  const mayResolve = [thread[0].author, item.author].includes(user) || hasRole(item.project, user, 'developer');
  if (!mayResolve || !thread.some(notes.isResolvable)) throw forbidden();
  notes.setResolved(item, thread, user, params.resolved);
}

const awardRoutes = (base: string, itemOf: (call: Call) => Issuable) => {
  const targetOf = (call: Call) => (call.path.note_id ? noteIn(itemOf(call), call) : itemOf(call));
  return [
    route(`GET ${base}/award_emoji`, { anybody: true, paged: true }, (call) =>
      call.page(targetOf(call).awards).map((award) => awardView(itemOf(call), targetOf(call), award)),
    ),
    route(`POST ${base}/award_emoji`, { params: { name: text } }, (call) => {
      const [item, target] = [itemOf(call), targetOf(call)];
      return awardView(item, target, notes.addAward(item, target, call.user, call.params.name));
    }),
    route(`DELETE ${base}/award_emoji/:award_id`, {}, (call) => {
      const { awards } = targetOf(call);
      const award = found(awards.find(({ id }) => `${id}` === call.path.award_id));
      if (award.user !== call.user) throw unauthorized();
      awards.splice(awards.indexOf(award), 1);
    }),
  ];
};

export const noteRoutes = forBothKinds((base, itemOf) => [
  /** Notes that the user may not read are taken out after paging, so a page can be short or empty while more follow. */
  route(`GET ${base}/notes`, { paged: true, params: listParameters }, (call) => {
    const item = itemOf(call);
    const { activity_filter = 'all_notes' } = call.params;
    const wanted = item.notes.filter(({ system }) => activity_filter !== (system ? 'only_comments' : 'only_activity'));
    return readableNotes(item, call.user, call.page(sortByTime(wanted, call.params))).map((note) =>
      noteView(item, note),
    );
  }),

  route(`GET ${base}/notes/:note_id`, {}, (call) => noteView(itemOf(call), noteIn(itemOf(call), call))),

  route(`POST ${base}/notes`, { params: newParameters }, (call) => {
    const item = itemOf(call);
    const { internal, merge_request_diff_head_sha: headSha } = call.params;
    return present(post(item, call, { internal, headSha }), (note, changes) => noteView(item, note, changes));
  }),

  route(`PUT ${base}/notes/:note_id`, { params: { body: text } }, (call) => edit(itemOf(call), call)),

  route(`DELETE ${base}/notes/:note_id`, {}, (call) =>
    notes.deleteNote(itemOf(call), changeableNote(itemOf(call), call)),
  ),

  /** Oldest first, with the single comments and the system notes among them. GitLab ignores the `sort` that glab sends. */
  route(`GET ${base}/discussions`, { paged: true, params: optional({ sort: z.literal('asc') }) }, (call) => {
    const item = itemOf(call);
    if (item.kind === 'merge request') observe(item);
    const readable = readableNotes(item, call.user, call.page(notes.groupIntoDiscussions(item.notes)).flat());
    return notes.groupIntoDiscussions(readable).map((thread) => discussionView(item, thread));
  }),

  route(`GET ${base}/discussions/:discussion_id`, {}, (call) =>
    discussionView(itemOf(call), discussionIn(itemOf(call), call)),
  ),

  route(`POST ${base}/discussions`, { params: { body: text, position: position.optional() } }, (call) => {
    const item = itemOf(call);
    const { position } = call.params;
    if (position && item.kind === 'issue') throw new Violation('a thread on an issue has no position');
    if (position && item.kind === 'merge request') checkPosition(item, position);
    const saved = post(item, call, { thread: true, position });
    if (saved.note && item.kind === 'merge request') followThread(item, [saved.note]);
    return present(saved, (note, changes) => discussionView(item, [note], changes));
  }),

  route(`PUT ${base}/discussions/:discussion_id`, { params: { resolved: flag } }, (call) => {
    const thread = discussionIn(itemOf(call), call);
    resolve(itemOf(call), call, thread);
    return discussionView(itemOf(call), thread);
  }),

  route(`POST ${base}/discussions/:discussion_id/notes`, { params: { body: text } }, (call) => {
    const item = itemOf(call);
    const [replyTo] = discussionIn(item, call);
    if (replyTo.system) throw badRequest('Discussion can not be replied to.');
    return present(post(item, call, { replyTo }), (note, changes) => noteView(item, note, changes));
  }),

  route(
    `PUT ${base}/discussions/:discussion_id/notes/:note_id`,
    { params: optional({ body: text, resolved: flag }) },
    (call) => {
      const item = itemOf(call);
      if (Object.keys(call.params).length !== 1) throw badRequest('exactly one of body and resolved must be provided');
      if (call.params.body !== undefined) return edit(item, call);
      resolve(item, call, [noteIn(item, call)]);
      return noteView(item, noteIn(item, call));
    },
  ),

  ...awardRoutes(base, itemOf),
  ...awardRoutes(`${base}/notes/:note_id`, itemOf),
]);
