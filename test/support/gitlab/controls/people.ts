import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import type { Role, Scope, User } from '../model/records.ts';
import { groupsOf, type Project, type Site } from '../model/state.ts';
import { DEFAULT_USER } from './targets.ts';

const YEAR = 365 * 24 * 60 * 60 * 1000;

/** `inherited` makes the user a member of the outermost group, and not of the project itself. */
export type Member = Role | ({ role: Role; inherited?: boolean } & Partial<Pick<User, 'bot' | 'state'>>);

/** Adds the user to the site if need be, and replaces their membership. */
export function setUser({ site, path }: Project, username: string, member: Member): User {
  const { role, inherited, ...fields } = typeof member === 'string' ? { role: member, inherited: false } : member;
  const user: User = site.users.get(username) ?? { id: site.nextId(), username, bot: false, state: 'active' };
  site.users.set(username, Object.assign(user, fields));
  const [group = path] = groupsOf(path);
  for (const each of [group, path]) site.members.get(each)?.delete(username);
  const place = inherited ? group : path;
  site.members.set(place, (site.members.get(place) ?? new Map()).set(username, role));
  return user;
}

export function mintToken(site: Site, user: string, scopes: Scope[] = ['api'], expiresAt?: string): string {
  assert(site.users.has(user), `${user} is not among the test double's users`);
  const secret = `glpat-${randomBytes(10).toString('hex')}`;
  expiresAt ??= new Date(Date.now() + YEAR).toISOString().slice(0, 10);
  site.tokens.set(secret, { id: site.nextId(), user, scopes, createdAt: site.now(), expiresAt, revoked: false });
  return secret;
}

export function peopleControls(project: Project) {
  const { site } = project;
  return {
    user: (username: string) => site.users.get(username) ?? assert.fail(`There is no user ${username}`),
    setUser: (username: string, member: Member) => setUser(project, username, member),

    token: (user = DEFAULT_USER, { scopes, expiresAt }: { scopes?: Scope[]; expiresAt?: string } = {}) =>
      mintToken(site, user, scopes, expiresAt),

    revokeToken(secret: string): void {
      (site.tokens.get(secret) ?? assert.fail('There is no such token')).revoked = true;
    },
  };
}
