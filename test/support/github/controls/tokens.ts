import { generateKeyPairSync, type KeyObject, randomBytes } from 'node:crypto';
import { mintRuntimeToken } from '../http/artifacts.ts';
import type { Identity, Permissions } from '../model/records.ts';
import { found } from '../model/refusal.ts';
import { ACTIONS_BOT, type State } from '../model/state.ts';

function mint(state: State, prefix: string, identity: Identity): string {
  const token = prefix + randomBytes(18).toString('hex');
  state.tokens.set(token, identity);
  return token;
}

export function mintUserToken(state: State, login: string): string {
  found(state.users[login], `${login} is not among the test double's users`);
  return mint(state, 'ghp_', { login });
}

let keys: { publicKey: KeyObject; privateKey: KeyObject } | undefined;

export function tokenControls(state: State) {
  return {
    userToken: (login = state.owner) => mintUserToken(state, login),

    /** A job's GITHUB_TOKEN. `job` and `runId` show in the log of requests. */
    actionsToken: (permissions: Permissions, holder: Pick<Identity, 'job' | 'runId'> = {}) =>
      mint(state, 'ghs_', { login: ACTIONS_BOT, permissions, ...holder }),

    /** A job's ACTIONS_RUNTIME_TOKEN, good for its run's artifacts. */
    runtimeToken: (runId: number, job?: string) => mintRuntimeToken(state, runId, job),

    /** Makes an App, and installs it with these permissions if there are any. */
    addApp(granted?: Permissions) {
      keys ??= generateKeyPairSync('rsa', { modulusLength: 2048 });
      const app = { id: state.idOf('app'), clientId: 'Iv23double', login: 'fixer[bot]', granted };
      state.app = { ...app, publicKey: keys.publicKey };
      state.users[app.login] = 'none';
      return { ...app, key: keys.privateKey.export({ type: 'pkcs1', format: 'pem' }) as string };
    },

    /** An installation's token that somebody else has made. */
    appToken: (permissions: Permissions) => mint(state, 'ghs_', { login: found(state.app).login, permissions }),

    /** How many of an account's tokens still work. */
    liveTokens: (login: string) => [...state.tokens.values()].filter((holder) => holder.login === login).length,

    revokeToken(token: string): void {
      state.tokens.delete(token);
    },
  };
}
