import type { Site } from '../model/state.ts';

/** It does not tell whether the user is a bot. Only the user's own record does. */
export function userView(site: Site, username: string) {
  const { id, state } = site.users.get(username) ?? {};
  if (!id) throw new Error(`${username} is not among the test double's users`);
  const name = username.charAt(0).toUpperCase() + username.slice(1);
  const web_url = `${site.url}/${username}`;
  return { id, username, public_email: null, name, state, locked: false, avatar_url: null, web_url };
}

export const userOrNull = (site: Site, username: string | undefined) => (username ? userView(site, username) : null);
