import { hasRole, roleOf } from '../model/access.ts';
import { found, Refusal, Violation } from '../model/refusal.ts';
import { ACTIONS_BOT } from '../model/state.ts';
import { commitViewAt } from '../views/commits.ts';
import { repositoryView, userView } from '../views/repository.ts';
import type { Endpoints } from './endpoint.ts';

export const repositoryEndpoints: Endpoints = {
  'users/get-authenticated': {
    needs: 'metadata:read',
    answer({ state, identity }) {
      if (identity.permissions) throw new Refusal(403, 'Resource not accessible by integration');
      return { json: userView(state, identity.login) };
    },
  },

  'repos/get': {
    needs: 'metadata:read',
    answer({ state, identity: { login } }) {
      // The Actions bot has no role, so all of these are false for its token, whatever its scopes.
      const permissions = {
        admin: hasRole(state, login, 'admin'),
        maintain: hasRole(state, login, 'maintain'),
        push: hasRole(state, login, 'write'),
        triage: hasRole(state, login, 'triage'),
        pull: hasRole(state, login, 'read'),
      };
      return { json: { ...repositoryView(state), permissions } };
    },
  },

  'repos/get-collaborator-permission-level': {
    needs: 'metadata:read',
    role: 'write',
    answer({ state, params: { username } }) {
      if (username !== ACTIONS_BOT) found(state.users[username], `${username} is not a user`);
      const role = roleOf(state, username);
      const permission = { maintain: 'write', triage: 'read' }[role as string] ?? role;
      const role_name = role === 'none' ? '' : role;
      return { json: { permission, role_name, user: { ...userView(state, username), role_name } } };
    },
  },

  'repos/list-collaborators': {
    needs: 'metadata:read',
    role: 'write',
    query: ['permission'],
    answer({ state, query, page }) {
      if (query.permission !== 'push') throw new Violation('the test double lists only those who can push');
      const writers = Object.keys(state.users).filter((login) => hasRole(state, login, 'write'));
      const view = (login: string) => ({
        ...userView(state, login),
        role_name: roleOf(state, login),
        permissions: { pull: true, push: true, admin: hasRole(state, login, 'admin') },
      });
      return { json: page(writers).map(view) };
    },
  },

  'repos/get-branch': {
    needs: 'contents:read',
    answer({ state, params: { branch } }) {
      const commit = commitViewAt(state, found(state.git.branch(branch), 'Branch not found'));
      const contexts = state.requiredChecks.protection.get(branch) ?? [];
      const enabled = contexts.length > 0;
      const checks = contexts.map((context) => ({ context, app_id: null }));
      const required_status_checks = { enforcement_level: enabled ? 'non_admins' : 'off', contexts, checks };
      return { json: { name: branch, commit, protected: enabled, protection: { enabled, required_status_checks } } };
    },
  },

  'repos/get-branch-rules': {
    needs: 'metadata:read',
    answer({ state, params, page }) {
      const contexts = state.requiredChecks.ruleset.get(params.branch) ?? [];
      const rule = {
        type: 'required_status_checks',
        ruleset_source_type: 'Repository',
        ruleset_source: state.fullName,
        parameters: { required_status_checks: contexts.map((context) => ({ context })) },
      };
      const signatures = state.signatureRules.get(params.branch) === 'ruleset' ? [{ type: 'required_signatures' }] : [];
      const further = (state.settings.rules?.[params.branch] ?? []).map((type) => ({ type }));
      return { json: page([...(contexts.length > 0 ? [rule] : []), ...signatures, ...further]) };
    },
  },
};
