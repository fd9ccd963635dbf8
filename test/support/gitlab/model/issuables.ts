// What issues and merge requests have in common: text, labels, assignees and a state.
import { DRAFT_PREFIX, extractQuickActions } from '../text/index.ts';
import { canRead } from './access.ts';
import { refuseSecondMergeRequest, startNewDiff } from './merge-requests.ts';
import { addSystemNote } from './notes.ts';
import { runQuickActions } from './quick-actions.ts';
import type { Issuable, Issue, IssueLink, Label } from './records.ts';
import { announce, referenceTo } from './references.ts';
import { Refusal } from './refusal.ts';
import { type Project, withParents } from './state.ts';

const MAX_TITLE = 255;
const MAX_DESCRIPTION_BYTES = 1024 * 1024;

export interface Text {
  title?: string;
  description?: string | null;
}

export function checkText({ title, description }: Text): void {
  if (title?.trim() === '') throw new Refusal(400, { title: ["can't be blank"] });
  if ([...(title ?? '')].length > MAX_TITLE)
    throw new Refusal(400, { title: [`is too long (maximum is ${MAX_TITLE} characters)`] });
  if (Buffer.byteLength(description ?? '') > MAX_DESCRIPTION_BYTES)
    throw new Refusal(400, { description: ['is too long. The maximum size is 1 MiB.'] });
}

export function commonFields({ site }: Project, siblings: Issuable[], author: string, title: string) {
  const now = site.now();
  return {
    id: site.nextId(),
    iid: siblings.length + 1,
    state: 'opened' as const,
    title: title.trim(),
    description: null,
    author,
    locked: false,
    createdAt: now,
    updatedAt: now,
    labels: [],
    assignees: [],
    notes: [],
    awards: [],
    labelEvents: [],
    stateEvents: [],
  };
}

/** Gives a new issue or merge request its description, and does what its text says. */
export function describeNew(item: Issuable, description: string | null | undefined): void {
  const { text, commands } = extractQuickActions(description ?? '');
  item.description = typeof description === 'string' ? text : null;
  announce(item, item.author, `${item.title}\n\n${text}`);
  runQuickActions(item, item.author, commands);
}

export function openIssue(project: Project, user: string, fields: Text & { title: string; confidential?: boolean }) {
  checkText(fields);
  const issue: Issue = withParents(
    { project },
    {
      kind: 'issue',
      ...commonFields(project, project.issues, user, fields.title),
      confidential: !!fields.confidential,
    },
  );
  project.issues.push(issue);
  describeNew(issue, fields.description);
  return issue;
}

export function editText(item: Issuable, user: string, { title, description }: Text): void {
  checkText({ title, description });
  if (title !== undefined) setTitle(item, user, title.trim());
  if (description === undefined) return;
  const { text, commands } = extractQuickActions(description ?? '');
  const earlier = item.description ?? '';
  if (text !== earlier) {
    item.description = text;
    addSystemNote(item, user, 'changed the description');
    announce(item, user, text, earlier);
  }
  runQuickActions(item, user, commands);
}

export const isDraft = (item: Issuable) => item.kind === 'merge request' && DRAFT_PREFIX.test(item.title);

export function withoutDraftPrefix(title: string): string {
  return DRAFT_PREFIX.test(title) ? withoutDraftPrefix(title.replace(DRAFT_PREFIX, '')) : title;
}

function setTitle(item: Issuable, user: string, title: string): void {
  const [earlier, wasDraft] = [item.title, isDraft(item)];
  if (title === earlier) return;
  item.title = title;
  const toggled = wasDraft !== isDraft(item);
  if (toggled) addSystemNote(item, user, `marked this merge request as **${wasDraft ? 'ready' : 'draft'}**`);
  if (!toggled || withoutDraftPrefix(earlier) !== withoutDraftPrefix(title))
    addSystemNote(item, user, `changed title from **{-${earlier}-}** to **{+${title}+}**`);
  announce(item, user, title, earlier);
}

/** A change that makes no sense, such as reopening what is merged, is ignored without an error. */
export function changeState(item: Issuable, user: string, event: 'close' | 'reopen'): void {
  if (item.state !== (event === 'close' ? 'opened' : 'closed')) return;
  if (event === 'reopen' && item.kind === 'merge request') {
    refuseSecondMergeRequest(item);
    const head = item.source.git.branch(item.sourceBranch);
    if (head && head !== item.head) startNewDiff(item, user, head);
  }
  const at = recordState(item, user, event === 'close' ? 'closed' : 'reopened');
  item.state = event === 'close' ? 'closed' : 'opened';
  item.closed = event === 'close' ? { by: user, at } : undefined;
  if (item.kind === 'issue') item.duplicateOf = undefined;
}

/** Returns the time. */
export function recordState(item: Issuable, user: string, state: 'closed' | 'reopened' | 'merged'): string {
  const { site } = item.project;
  item.updatedAt = site.now();
  item.stateEvents.push({ id: site.nextId(), user, state, createdAt: item.updatedAt });
  return item.updatedAt;
}

export const findLabel = ({ labels }: Project, name: string) => labels.find((label) => label.name === name);

export function createLabel(project: Project, name: string, fields: Partial<Label> = {}): Label {
  const label = { id: project.site.nextId(), name, color: '#6699cc', description: null, inherited: false, ...fields };
  project.labels.push(label);
  return label;
}

/** Replaces all labels. One that the project lacks is created. */
export function setLabels(item: Issuable, user: string, names: string[]): void {
  const { project, labels: earlier } = item;
  item.labels = [...new Set(names)].sort();
  for (const label of new Set([...earlier, ...item.labels])) {
    if (earlier.includes(label) && item.labels.includes(label)) continue;
    if (!findLabel(project, label)) createLabel(project, label);
    item.updatedAt = project.site.now();
    const action = earlier.includes(label) ? 'remove' : 'add';
    item.labelEvents.push({ id: project.site.nextId(), user, label, action, createdAt: item.updatedAt });
  }
}

/** Drops those who cannot read the item, and on the free tier all but the first. */
export function eligiblePeople(item: Issuable, names: string[]): string[] {
  const { site, settings } = item.project;
  const people = [...new Set(names)].filter((name) => site.users.get(name)?.state === 'active' && canRead(item, name));
  return settings.tier === 'free' ? people.slice(0, 1) : people;
}

export function setAssignees(item: Issuable, user: string, names: string[]): void {
  const earlier = item.assignees;
  item.assignees = eligiblePeople(item, names);
  for (const name of item.assignees) if (!earlier.includes(name)) addSystemNote(item, user, `assigned to @${name}`);
}

export type LinkType = IssueLink['type'] | 'is_blocked_by';

/** Undefined if the two are linked already. */
export function linkIssues(issue: Issue, other: Issue, user: string, type: LinkType): IssueLink | undefined {
  if (type === 'is_blocked_by') return linkIssues(other, issue, user, 'blocks');
  const { site } = issue.project;
  const joins = ({ source, target }: IssueLink) => [source, target].every((end) => end === issue || end === other);
  if (issue === other || site.links.some(joins)) return undefined;
  const link = { id: site.nextId(), source: issue, target: other, type, createdAt: site.now() };
  site.links.push(link);
  const [forward, back] = type === 'blocks' ? ['blocking', 'blocked by'] : ['related to', 'related to'];
  addSystemNote(issue, user, `marked this issue as ${forward} ${referenceTo(other, issue.project)}`, { source: other });
  addSystemNote(other, user, `marked this issue as ${back} ${referenceTo(issue, other.project)}`, { source: issue });
  return link;
}
