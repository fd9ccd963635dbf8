// What happens to the people, issues and merge requests that a saved text names.
import { findClosingReferences, findMentions, findReferences, type Reference } from '../text/index.ts';
import { canRead } from './access.ts';
import { addSystemNote } from './notes.ts';
import type { Issuable, Issue } from './records.ts';
import { findProject, groupsOf, type Project } from './state.ts';

/** `#7` or `!7`, after the project's path unless that is `home`. */
export function referenceTo({ kind, iid, project }: Issuable, home: Project | null = project): string {
  return `${project === home ? '' : project.path}${kind === 'issue' ? '#' : '!'}${iid}`;
}

export function resolveReference(home: Project, { kind, project: written = home.path, iid }: Reference) {
  const { site } = home;
  const path = written.replace(`${site.url}/`, '');
  const project = findProject(site, path.includes('/') ? path : `${groupsOf(home.path).at(-1)}/${path}`);
  const items: Issuable[] = project?.[kind === 'issue' ? 'issues' : 'mergeRequests'] ?? [];
  return items.find((item) => item.iid === iid);
}

export function issuesClosedBy(home: Project, texts: string[]): Issue[] {
  const named = texts.flatMap(findClosingReferences).map((reference) => resolveReference(home, reference));
  return [...new Set(named)].filter((item): item is Issue => item?.kind === 'issue' && item.project.settings.autoclose);
}

/** Records each user or group that `text` mentions and `earlier` did not. */
export function notifyMentioned({ site }: Project, user: string, on: string, text: string, earlier = ''): void {
  const mentioned = findMentions(text);
  if (mentioned.length === 0) return;
  const known = ['all', ...site.users.keys(), ...site.projects.flatMap(({ path }) => [path, ...groupsOf(path)])];
  const already = findMentions(earlier);
  for (const name of mentioned) {
    const exists = known.some((other) => other.toLowerCase() === name.toLowerCase());
    if (exists && !already.includes(name)) site.effects.push({ kind: 'mention', user, on, what: `@${name}` });
  }
}

/** Notifies those who are mentioned, and leaves a system note on each issue or merge request that is. */
export function announce(item: Issuable, user: string, text: string, earlier = ''): void {
  notifyMentioned(item.project, user, referenceTo(item), text, earlier);
  for (const reference of findReferences(text)) {
    const target = resolveReference(item.project, reference);
    if (!target || target === item || !canRead(target, user)) continue;
    if (target.notes.some(({ source }) => source === item)) continue;
    addSystemNote(target, user, `mentioned in ${item.kind} ${referenceTo(item, target.project)}`, { source: item });
  }
}
