// Who may do what. A user that is undefined has not signed in.
import { type Issuable, LEVELS, type Note, type Role, type Token } from './records.ts';
import { forbidden, Refusal, unauthorized } from './refusal.ts';
import { groupsOf, type Project, type Protection, type Site } from './state.ts';

type Viewer = string | undefined;

/** The highest level that a user has in any of these groups and projects. */
export function levelIn(site: Site, paths: string[], user: Viewer): number {
  return Math.max(0, ...paths.map((path) => LEVELS[site.members.get(path)?.get(user ?? '') ?? 'none']));
}

export const levelOf = ({ site, path }: Project, user: Viewer) => levelIn(site, [...groupsOf(path), path], user);

export const hasRole = (project: Project, user: Viewer, role: Role) => levelOf(project, user) >= LEVELS[role];

export function requireRole(project: Project, user: Viewer, role: Role): void {
  if (!hasRole(project, user, role)) throw forbidden();
}

function isOpenTo({ settings: { visibility } }: Project, user: Viewer): boolean {
  return visibility === 'public' || (visibility === 'internal' && user !== undefined);
}

export const canSee = (project: Project, user: Viewer) => isOpenTo(project, user) || hasRole(project, user, 'guest');

/** Merge requests too. A private project's guests can read neither. */
export function canReadCode(project: Project, user: Viewer): boolean {
  return isOpenTo(project, user) || hasRole(project, user, 'planner');
}

export function canReadCi(project: Project, user: Viewer): boolean {
  return hasRole(project, user, 'reporter') || (project.settings.publicPipelines && canSee(project, user));
}

const isInvolved = ({ author, assignees }: Issuable, user: Viewer) => [author, ...assignees].includes(user ?? '');

export function canRead(item: Issuable, user: Viewer): boolean {
  const { project } = item;
  if (item.kind === 'merge request') return canReadCode(project, user);
  if (!canSee(project, user) || !project.settings.issuesEnabled) return false;
  if (project.settings.issuesForMembersOnly && !hasRole(project, user, 'guest')) return false;
  return !item.confidential || isInvolved(item, user) || hasRole(project, user, 'planner');
}

/** Whether the user may set labels, assignees and reviewers. */
export function canAdminister({ kind, project }: Issuable, user: Viewer): boolean {
  return hasRole(project, user, kind === 'issue' ? 'planner' : 'developer');
}

/** Whether the user may change the title, the description and the state. */
export const canUpdate = (item: Issuable, user: Viewer) => canAdminister(item, user) || isInvolved(item, user);

export function readableNotes({ project, notes }: Issuable, user: Viewer, among: Note[] = notes): Note[] {
  return among.filter(({ internal, source }) => {
    if (internal) return hasRole(project, user, 'planner');
    return source === undefined || (source !== 'unreadable' && canRead(source, user));
  });
}

export function protectionsOf({ settings }: Project, branch: string): Protection[] {
  const matches = (pattern: string) =>
    new RegExp(`^${pattern.replace(/\W/g, (sign) => (sign === '*' ? '.*' : `\\${sign}`))}$`).test(branch);
  return Object.entries(settings.protectedBranches).flatMap(([pattern, rule]) => (matches(pattern) ? [rule] : []));
}

/** Where several rules match, the most lenient one holds. Whoever may push may also merge. */
export function canChangeBranch(project: Project, user: Viewer, branch: string, how: 'push' | 'merge'): boolean {
  const rules = protectionsOf(project, branch);
  const allows = (role: Role) => role !== 'none' && hasRole(project, user, role);
  if (!allows('developer')) return false;
  return rules.length === 0 || rules.some((rule) => allows(rule.push) || allows(rule[how]));
}

/** Undefined for no token. A bad one is refused, even for what anybody may read. */
export function authenticate(site: Site, secret: string | undefined): Token | undefined {
  if (secret === undefined) return undefined;
  const token = site.tokens.get(secret);
  if (!token) throw unauthorized();
  const refuse = (why: string) => new Refusal(401, why, { error: 'invalid_token', error_description: why });
  if (token.revoked) throw refuse('Token was revoked. You have to re-authorize from the user.');
  if (Date.parse(token.expiresAt) <= Date.now())
    throw refuse('Token is expired. You can either do re-authorization or token refresh.');
  if (site.users.get(token.user)?.state === 'blocked') throw forbidden('Your account has been blocked.');
  return token;
}
