import { levelIn } from '../model/access.ts';
import type { Token, User } from '../model/records.ts';
import { found } from '../model/refusal.ts';
import { emailOf, groupsOf, type Site } from '../model/state.ts';
import { userView } from '../views/people.ts';
import { integer, listOf, text } from './parameters.ts';
import { type Call, optional, route } from './route.ts';

const profile = (site: Site, { username, bot }: User) => ({ ...userView(site, username), bio: '', bot });

/** A blocked user is still a member, with the same level. */
function membersOf({ site, project }: Call, inherited: boolean) {
  const paths = [...(inherited ? groupsOf(project.path) : []), project.path];
  return [...site.users.keys()]
    .map((name) => ({
      ...userView(site, name),
      access_level: levelIn(site, paths, name),
      created_at: project.createdAt,
      expires_at: null,
      membership_state: 'active',
    }))
    .filter(({ access_level }) => access_level > 0);
}

const memberRoutes = (base: string, inherited: boolean) => [
  route(`GET ${base}`, { paged: true, params: optional({ query: text, user_ids: listOf(integer) }) }, (call) => {
    const { query = '', user_ids } = call.params;
    const members = membersOf(call, inherited).filter(({ username }) =>
      username.toLowerCase().includes(query.toLowerCase()),
    );
    return call.page(members.filter(({ id }) => user_ids?.includes(id) ?? true));
  }),
  route(`GET ${base}/:user_id`, {}, (call) =>
    found(membersOf(call, inherited).find(({ id }) => `${id}` === call.path.user_id)),
  ),
];

export const peopleRoutes = [
  route('GET /user', {}, ({ site, user }) => ({
    ...profile(site, found(site.users.get(user))),
    email: emailOf(user),
    commit_email: emailOf(user),
    external: false,
  })),

  route('GET /users', { paged: true, params: { username: text } }, ({ site, params, page }) => {
    const names = [...site.users.keys()].filter((name) => name.toLowerCase() === params.username.toLowerCase());
    return page(names).map((name) => userView(site, name));
  }),

  route('GET /users/:user_id', {}, ({ site, path }) =>
    profile(
      site,
      found(
        [...site.users.values()].find(({ id }) => `${id}` === path.user_id),
        'User',
      ),
    ),
  ),

  route('GET /personal_access_tokens/self', {}, ({ site, user, token }) => {
    const { id, scopes, createdAt, expiresAt } = token as Token;
    const fields = { id, name: 'token', description: null, scopes, created_at: createdAt, expires_at: expiresAt };
    return { ...fields, user_id: site.users.get(user)?.id, revoked: false, active: true, last_used_at: site.now() };
  }),

  ...memberRoutes('/projects/:id/members/all', true),
  ...memberRoutes('/projects/:id/members', false),
];
