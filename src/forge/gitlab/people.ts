// Who wrote something, and who is a maintainer. Rights are looked up by user id, since a name can change hands.
import { z } from 'zod';
import type { Author, People } from '../people.js';
import { type Api, memoized } from './api.js';
import { ignoreStatus } from './errors.js';

/** Pushing starts at this role. */
const DEVELOPER = 30;
const USERS_A_QUERY = 100;

export const User = z.object({ id: z.int(), username: z.string() });
export type User = z.infer<typeof User>;

const Viewer = User.extend({ bot: z.boolean().default(false) });

/** A blocked member keeps the role, and so does one who awaits an administrator's approval. */
const Member = z.object({
  id: z.int(),
  access_level: z.int(),
  state: z.string(),
  membership_state: z.string().default('active'),
});

const BOTS = 'query bots($ids: [ID!]) { users(ids: $ids, first: 100) { nodes { id bot } } }';
const Bots = z.object({ users: z.object({ nodes: z.array(z.object({ id: z.string(), bot: z.boolean() })) }) });

export interface GitLabPeople extends People {
  readViewer(): Promise<User>;
  /** Looks up which of these are bots, which REST does not say. The result gives the author for each of them. */
  identify(users: (User | null | undefined)[]): Promise<(user: User | null | undefined, imported?: boolean) => Author>;
  findUserId(login: string): Promise<number | undefined>;
}

export function gitlabPeople(api: Api): GitLabPeople {
  const ids = new Map<string, number>();
  /** Undefined for a user that GitLab does not list. */
  const bots = new Map<number, boolean | undefined>();

  const viewer = memoized(async () => {
    const user = await api.onSite(Viewer, (gitlab) => gitlab.Users.showCurrentUser());
    ids.set(user.username, user.id);
    bots.set(user.id, user.bot);
    return user;
  });
  const readViewer = (): Promise<User> => viewer(undefined);

  async function readBots(userIds: number[]): Promise<void> {
    await readViewer();
    const unknown = [...new Set(userIds)].filter((id) => !bots.has(id));
    while (unknown.length > 0) {
      const batch = new Map(unknown.splice(0, USERS_A_QUERY).map((id) => [`gid://gitlab/User/${id}`, id]));
      const { users } = await api.graphql(BOTS, Bots, { ids: [...batch.keys()] });
      for (const [globalId, id] of batch) bots.set(id, users.nodes.find((user) => user.id === globalId)?.bot);
    }
  }

  const lookUpId = memoized(async (login: string) => {
    if (!/^[\w.-]+$/.test(login)) return undefined;
    const found = await api.onSite(z.array(User), (gitlab) => gitlab.Users.all({ username: login, page: 1 }));
    return found.find(({ username }) => username.toLowerCase() === login.toLowerCase())?.id;
  });
  const findUserId = async (login: string): Promise<number | undefined> => ids.get(login) ?? lookUpId(login);

  const prefetched = new Map<number, z.infer<typeof Member>>();
  const readMember = (id: number): Promise<z.infer<typeof Member> | undefined> =>
    ignoreStatus(
      [404],
      api.call(Member, (gitlab, project) => gitlab.ProjectMembers.show(project, id, { includeInherited: true })),
    );

  const isMaintainer = memoized(async (id: number) => {
    const member = prefetched.get(id) ?? (await readMember(id));
    if (!member || member.access_level < DEVELOPER || member.state !== 'active' || member.membership_state !== 'active')
      return false;
    // Another bot may repeat what a stranger wrote. The token's own bot stands for the person at the terminal.
    await readBots([id]);
    return bots.get(id) === false || id === (await readViewer()).id;
  });

  async function canWrite(login: string): Promise<boolean> {
    const id = await findUserId(login);
    return id !== undefined && isMaintainer(id);
  }

  return {
    readViewer,
    findUserId,
    canWrite,
    isTrusted: ({ login }) => canWrite(login),
    async prefetchAccess(logins) {
      const wanted = logins.flatMap((login) => ids.get(login) ?? []);
      while (wanted.length > 0) {
        const userIds = wanted.splice(0, USERS_A_QUERY);
        const members = await api.list(Member, (gitlab, project, page) =>
          gitlab.ProjectMembers.all(project, { includeInherited: true, userIds, ...page }),
        );
        for (const member of members) prefetched.set(member.id, member);
      }
    },
    async identify(users) {
      const present = users.flatMap((user) => user ?? []);
      for (const { id, username } of present) ids.set(username, id);
      await readBots(present.map(({ id }) => id));
      // An import may put anybody's text under a maintainer's name. No account can have these two logins.
      return (user, imported = false) =>
        user
          ? { login: imported ? `${user.username} (imported)` : user.username, bot: bots.get(user.id) ?? false }
          : { login: '(deleted user)', bot: false };
    },
  };
}
