import { z } from 'zod';
import { Stop } from '../../core/stop.js';
import type { Administration } from '../administration.js';
import { Api, type Connection, GitHubError, ignoreStatus } from './api.js';

const NO_ACCESS = [403, 404];

const Repository = z.object({
  owner: z.object({ type: z.string() }),
  permissions: z.object({ admin: z.boolean() }).optional(),
});
const Policy = z.object({
  enabled: z.boolean(),
  allowed_actions: z.string().default('all'),
  sha_pinning_required: z.boolean().default(false),
});
const WorkflowPermissions = z.object({ can_approve_pull_request_reviews: z.boolean() });
const Secrets = z
  .object({ secrets: z.array(z.object({ name: z.string() })) })
  .transform(({ secrets }) => secrets.map(({ name }) => name.toUpperCase()));
const Rules = z.array(z.object({ type: z.string() }).transform(({ type }) => type));
const Collaborator = z.object({ permission: z.string(), user: z.object({ id: z.int() }) });

export function githubAdministration(connection: Connection): Administration {
  const api = new Api(connection);
  const { owner, repo } = connection;
  let cached: Promise<z.infer<typeof Repository>> | undefined;
  const repository = (): Promise<z.infer<typeof Repository>> => (cached ??= api.get('', Repository));
  const isAdmin = async (): Promise<boolean> => (await repository()).permissions?.admin ?? false;

  async function resolveReviewer(username: string): Promise<{ type: 'User'; id: number }> {
    const found = await ignoreStatus(
      [404],
      api.get('/collaborators/{username}/permission', Collaborator, { username }),
    );
    if (found && ['admin', 'write'].includes(found.permission)) return { type: 'User', id: found.user.id };
    const cause = `${username} has no write access to ${owner}/${repo}, so their approval would not count.`;
    throw new Stop('usage', cause, 'Name another `--reviewer`.');
  }

  function apiFor(name: string): Api {
    const [otherOwner = '', otherRepo = ''] = name.split('/');
    return new Api({ ...connection, owner: otherOwner, repo: otherRepo });
  }

  return {
    isAdmin,
    async findCommit(name, ref) {
      const request = apiFor(name).get('/commits/{ref}', z.object({ sha: z.string().regex(/^[0-9a-f]{40}$/) }), {
        ref,
      });
      return (await ignoreStatus([...NO_ACCESS, 422], request))?.sha;
    },
    async hasFile(name, path, ref) {
      const other = apiFor(name);
      // A private repository that the token cannot see also gives 404 for its files.
      if (!(await ignoreStatus(NO_ACCESS, other.get('', z.object({}))))) return undefined;
      const request = ignoreStatus([404], other.get('/contents/{path}', z.object({}), { path, ref }));
      return ignoreStatus([403], request.then(Boolean));
    },
    async readActionsPolicy() {
      const found = await ignoreStatus(NO_ACCESS, api.get('/actions/permissions', Policy));
      return (
        found && { enabled: found.enabled, allowed: found.allowed_actions, pinsRequired: found.sha_pinning_required }
      );
    },
    actionsMayOpenPulls: async () =>
      (await ignoreStatus(NO_ACCESS, api.get('/actions/permissions/workflow', WorkflowPermissions)))
        ?.can_approve_pull_request_reviews,
    async listSecretNames() {
      const own = await ignoreStatus(NO_ACCESS, api.list('/actions/secrets', Secrets));
      if (!own || (await repository()).owner.type !== 'Organization') return own;
      const shared = await ignoreStatus(NO_ACCESS, api.list('/actions/organization-secrets', Secrets));
      return shared && [...own, ...shared];
    },
    listRules: (branch) => ignoreStatus(NO_ACCESS, api.list('/rules/branches/{branch}', Rules, { branch })),
    async protectionRequiresSignatures(branch) {
      // A 404 means "no protection" only for an administrator.
      if (!(await isAdmin())) return undefined;
      const request = api.get('/branches/{branch}/protection/required_signatures', z.object({ enabled: z.boolean() }), {
        branch,
      });
      return ignoreStatus(
        [403],
        ignoreStatus([404], request).then((found) => found?.enabled ?? false),
      );
    },
    hasLabel: async (name) => Boolean(await ignoreStatus([404], api.get('/labels/{name}', z.object({}), { name }))),
    async createEnvironment(environment_name, logins) {
      const reviewers = await Promise.all(logins.map(resolveReviewer));
      const wanted = { owner, repo, environment_name, reviewers, prevent_self_review: false };
      try {
        await api.call('PUT /repos/{owner}/{repo}/environments/{environment_name}', z.unknown(), wanted);
        return true;
      } catch (error) {
        if (error instanceof GitHubError && /billing|upgrade/i.test(error.githubMessage)) return false;
        throw error;
      }
    },
  };
}
