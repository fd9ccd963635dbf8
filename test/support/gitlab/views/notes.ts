import { isResolvable } from '../model/notes.ts';
import type { Award, Issuable, Note } from '../model/records.ts';
import { userOrNull, userView } from './people.ts';

export const typeName = ({ kind }: Issuable) => (kind === 'issue' ? 'Issue' : 'MergeRequest');

/** It has no URL, and does not tell whether or by whom the note was edited. */
export function noteView(item: Issuable, note: Note, changes = {}) {
  const { site, id: project_id } = item.project;
  const { position, resolution } = note;
  const { old_line, new_line, ...file } = position ?? {};
  return {
    id: note.id,
    type: note.type,
    body: note.body,
    author: userView(site, note.author),
    created_at: note.createdAt,
    updated_at: note.updatedAt,
    system: note.system,
    noteable_id: item.id,
    noteable_type: typeName(item),
    project_id,
    ...(position && {
      commit_id: null,
      position: position.position_type === 'file' ? file : { ...position, line_range: null },
    }),
    resolvable: isResolvable(note),
    ...(isResolvable(note) && {
      resolved: resolution !== undefined,
      resolved_by: userOrNull(site, resolution?.by),
      resolved_at: resolution?.at ?? null,
    }),
    confidential: note.internal,
    internal: note.internal,
    imported: false,
    imported_from: 'none',
    noteable_iid: item.iid,
    commands_changes: changes,
  };
}

export function discussionView(item: Issuable, notes: [Note, ...Note[]], changes = {}) {
  const [{ discussion, type }] = notes;
  return { id: discussion, individual_note: type === null, notes: notes.map((note) => noteView(item, note, changes)) };
}

export function awardView(item: Issuable, target: Issuable | Note, { id, name, user, createdAt }: Award) {
  return {
    id,
    name,
    user: userView(item.project.site, user),
    created_at: createdAt,
    updated_at: createdAt,
    awardable_id: target.id,
    awardable_type: target === item ? typeName(item) : 'Note',
    url: null,
  };
}
