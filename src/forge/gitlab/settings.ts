// Reads the token's and the project's settings, for `doctor`.
import { z } from 'zod';
import { Api, type Connection, memoized } from './api.js';
import { ignoreStatus } from './errors.js';
import { User } from './people.js';

const Token = z.object({ scopes: z.array(z.string()), expires_at: z.string().nullish() });

/** An entry is for a role, or else for one user, group or deploy key. */
const PushAccess = z.object({
  access_level: z.int().nullish(),
  user_id: z.int().nullish(),
  group_id: z.int().nullish(),
  deploy_key_id: z.int().nullish(),
});
const ProtectedBranch = z.object({ name: z.string(), push_access_levels: z.array(PushAccess) });

const PushRule = z
  .object({ branch_name_regex: z.string().nullish(), reject_unsigned_commits: z.boolean().nullish() })
  .nullable();

export interface Protection {
  /** A branch's name, in which `*` stands for anything. */
  name: string;
  /** The roles from which people may push. Zero is nobody. */
  pushLevels: number[];
  /** Certain users or groups may push too. */
  namesPeople: boolean;
}

export interface GitLabSettings {
  /** Undefined for a kind of token that cannot describe itself, such as OAuth's. */
  readToken(): Promise<{ scopes: string[]; expiresAt: string | undefined } | undefined>;
  /** The token's user. The level is 0 for somebody who is not a member. */
  readMembership(): Promise<{ username: string; level: number }>;
  readFeatures(): Promise<
    Record<'isArchived' | 'hasIssues' | 'hasMergeRequests' | 'hasPipelines' | 'hasAutoDevOps', boolean>
  >;
  isProtected(branch: string): Promise<boolean>;
  /** Undefined if the token may not read them. */
  listProtections(): Promise<Protection[] | undefined>;
  /** Empty if there are none, or the token may not read them. */
  readPushRules(): Promise<{ branchPattern?: string | undefined; needsSignatures?: boolean }>;
}

function toProtection({ name, push_access_levels: entries }: z.infer<typeof ProtectedBranch>): Protection {
  const forRoles = entries.filter((entry) => !entry.user_id && !entry.group_id && !entry.deploy_key_id);
  return {
    name,
    pushLevels: forRoles.map((entry) => entry.access_level ?? 0),
    namesPeople: entries.some((entry) => entry.user_id || entry.group_id),
  };
}

export function gitlabSettings(connection: Connection): GitLabSettings {
  const api = new Api(connection);
  const membership = memoized(async () => {
    const { id, username } = await api.onSite(User, (gitlab) => gitlab.Users.showCurrentUser());
    const read = api.call(z.object({ access_level: z.int() }), (gitlab, project) =>
      gitlab.ProjectMembers.show(project, id, { includeInherited: true }),
    );
    return { username, level: (await ignoreStatus([404], read))?.access_level ?? 0 };
  });

  return {
    async readToken() {
      const read = api.onSite(Token, (gitlab) => gitlab.PersonalAccessTokens.show());
      const token = await ignoreStatus([400, 401, 403, 404], read);
      return token && { scopes: token.scopes, expiresAt: token.expires_at ?? undefined };
    },
    readMembership: () => membership(undefined),
    async readFeatures() {
      const project = await api.readProject();
      return {
        isArchived: project.archived ?? false,
        hasIssues: project.issues_access_level !== 'disabled',
        hasMergeRequests: project.merge_requests_access_level !== 'disabled',
        hasPipelines: project.builds_access_level !== 'disabled',
        hasAutoDevOps: project.auto_devops_enabled ?? false,
      };
    },
    async isProtected(name) {
      const Branch = z.object({ protected: z.boolean() });
      return (await api.call(Branch, (gitlab, project) => gitlab.Branches.show(project, name))).protected;
    },
    async listProtections() {
      const read = api.list(ProtectedBranch, (gitlab, project, page) => gitlab.ProtectedBranches.all(project, page));
      return (await ignoreStatus([403], read))?.map(toProtection);
    },
    async readPushRules() {
      const read = api.call(PushRule, (gitlab, project) => gitlab.ProjectPushRules.show(project));
      const rule = await ignoreStatus([403, 404], read);
      if (!rule) return {};
      return {
        branchPattern: rule.branch_name_regex ?? undefined,
        needsSignatures: rule.reject_unsigned_commits ?? false,
      };
    },
  };
}
