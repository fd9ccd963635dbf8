import { z } from 'zod';
import { Stop } from '../../core/stop.js';
import type { Administration } from '../administration.js';
import { Api, type Connection, GitHubError, unless } from './api.js';

const CLOSED = [403, 404];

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
  let known: Promise<z.infer<typeof Repository>> | undefined;
  const repository = (): Promise<z.infer<typeof Repository>> => (known ??= api.get('', Repository));
  const isAdmin = async (): Promise<boolean> => (await repository()).permissions?.admin ?? false;

  async function reviewer(username: string): Promise<{ type: 'User'; id: number }> {
    const found = await unless([404], api.get('/collaborators/{username}/permission', Collaborator, { username }));
    if (found && ['admin', 'write'].includes(found.permission)) return { type: 'User', id: found.user.id };
    const cause = `${username} has no write access to ${owner}/${repo}, so their approval would not count.`;
    throw new Stop('usage', cause, 'Name another `--reviewer`.');
  }

  return {
    isAdmin,
    async actionsPolicy() {
      const found = await unless(CLOSED, api.get('/actions/permissions', Policy));
      return (
        found && { enabled: found.enabled, allowed: found.allowed_actions, pinsRequired: found.sha_pinning_required }
      );
    },
    actionsMayOpenPulls: async () =>
      (await unless(CLOSED, api.get('/actions/permissions/workflow', WorkflowPermissions)))
        ?.can_approve_pull_request_reviews,
    async secretNames() {
      const own = await unless(CLOSED, api.list('/actions/secrets', Secrets));
      if (!own || (await repository()).owner.type !== 'Organization') return own;
      const shared = await unless(CLOSED, api.list('/actions/organization-secrets', Secrets));
      return shared && [...own, ...shared];
    },
    rulesOn: (branch) => unless(CLOSED, api.list('/rules/branches/{branch}', Rules, { branch })),
    async protectionRequiresSignatures(branch) {
      // Only to an administrator does 404 mean that the branch has no protection.
      if (!(await isAdmin())) return undefined;
      const asking = api.get('/branches/{branch}/protection/required_signatures', z.object({ enabled: z.boolean() }), {
        branch,
      });
      return unless(
        [403],
        unless([404], asking).then((found) => found?.enabled ?? false),
      );
    },
    hasLabel: async (name) => Boolean(await unless([404], api.get('/labels/{name}', z.object({}), { name }))),
    async createEnvironment(environment_name, logins) {
      const reviewers = await Promise.all(logins.map(reviewer));
      const wanted = { owner, repo, environment_name, reviewers, prevent_self_review: false };
      try {
        await api.call('PUT /repos/{owner}/{repo}/environments/{environment_name}', z.unknown(), wanted);
        return true;
      } catch (error) {
        if (error instanceof GitHubError && /billing|upgrade/i.test(error.said)) return false;
        throw error;
      }
    },
  };
}
