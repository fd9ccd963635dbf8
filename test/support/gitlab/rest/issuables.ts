// The parameters that issues and merge requests share.
import { z } from 'zod';
import { canAdminister, canUpdate } from '../model/access.ts';
import { changeState, editText, setAssignees, setLabels } from '../model/issuables.ts';
import type { Issuable } from '../model/records.ts';
import { forbidden, Refusal } from '../model/refusal.ts';
import type { Site } from '../model/state.ts';
import { direction, flag, integer, listOf, text, time } from './parameters.ts';
import { type Call, optional } from './route.ts';

export const filters = optional({
  iids: listOf(integer),
  labels: listOf(text),
  search: text,
  in: listOf(z.enum(['title', 'description'])),
  author_id: integer,
  author_username: text,
  created_after: time,
  created_before: time,
  updated_after: time,
  updated_before: time,
  order_by: z.enum(['created_at', 'updated_at']),
  sort: direction,
  scope: z.literal('all'),
});

export const fields = optional({
  description: text,
  labels: listOf(text),
  add_labels: listOf(text),
  remove_labels: listOf(text),
  assignee_ids: listOf(integer),
});

export const changes = {
  ...fields,
  ...optional({ title: text, state_event: z.enum(['close', 'reopen']), discussion_locked: flag }),
};

type Changes = z.output<z.ZodObject<typeof changes>>;

/** Unknown ids are dropped. */
export function namesOf({ users }: Site, ids: number[]): string[] {
  return ids.flatMap((id) => [...users.values()].find((user) => user.id === id)?.username ?? []);
}

/** From a user who may not set them, these are ignored without an error. */
export function setMetadata(item: Issuable, { site, user, params }: Call<Changes>): void {
  if (!canAdminister(item, user)) return;
  const { labels = item.labels, add_labels = [], remove_labels = [], assignee_ids, discussion_locked } = params;
  setLabels(
    item,
    user,
    [...labels, ...add_labels].filter((name) => !remove_labels.includes(name)),
  );
  if (assignee_ids) setAssignees(item, user, namesOf(site, assignee_ids));
  item.locked = discussion_locked ?? item.locked;
}

export function update(item: Issuable, call: Call<Changes>): void {
  const { user, params } = call;
  if (Object.keys(params).length === 0)
    throw new Refusal(400, '', { error: 'at least one parameter must be provided' });
  if (!canUpdate(item, user)) throw forbidden();
  editText(item, user, params);
  setMetadata(item, call);
  if (params.state_event) changeState(item, user, params.state_event);
}
