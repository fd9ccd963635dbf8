// How a test names what it acts on.
import assert from 'node:assert/strict';
import type { Issuable, Issue, MergeRequest, Note } from '../model/records.ts';
import type { Project } from '../model/state.ts';

/** Who acts. Unlike the API, the controls do not check the user's role, except for quick actions and closing words. */
export interface By {
  user?: string;
}

export const DEFAULT_USER = 'maintainer';

/** `#7`, `!7`, or the record itself. */
export type Target = `#${number}` | `!${number}` | Issuable;

export function findItem(project: Project, target: Target): Issuable {
  if (typeof target === 'object') return target;
  const items: Issuable[] = `${target}`.startsWith('!') ? project.mergeRequests : project.issues;
  const item = /^[#!]/.test(target) && items.find(({ iid }) => iid === Number(target.slice(1)));
  assert(item, `${project.path} has no ${target}. Name an issue as '#1', and a merge request as '!1'.`);
  return item;
}

export const findIssue = (project: Project, iid: number) => findItem(project, `#${iid}`) as Issue;
export const findMergeRequest = (project: Project, iid: number) => findItem(project, `!${iid}`) as MergeRequest;

/** By a note's id, or by a discussion's, which gives its first note. */
export function findNote({ issues, mergeRequests }: Project, id: number | string): { item: Issuable; note: Note } {
  for (const item of [...issues, ...mergeRequests]) {
    const note = item.notes.find((each) => each.id === id || each.discussion === id);
    if (note) return { item, note };
  }
  assert.fail(`There is no note or discussion ${id}`);
}
