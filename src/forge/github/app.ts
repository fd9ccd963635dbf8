import { createAppAuth } from '@octokit/auth-app';
import { z } from 'zod';
import type { Scopes, TokenProvider } from '../../core/credential.js';
import { Stop } from '../../core/stop.js';
import { thenResume } from '../../core/wording.js';
import { registerSecret } from '../../text/redact.js';
import { Api, type Connection, GitHubError } from './api.js';

export interface App {
  /** Its client ID, or its numeric ID. */
  id: string | undefined;
  key: string | undefined;
}

const Installation = z.object({ id: z.int() });
const NewToken = z.object({ token: z.string().min(1) });

const misconfigured = (cause: string, remedy: string): Stop => new Stop('usage', cause, thenResume(remedy));

/** The JSON Web Token with which the App asks for a token. It is valid for minutes. */
async function signJwt({ id, key }: App): Promise<string> {
  if (!id || !key) {
    const [given, missing] = id ? ['app-id', 'app-private-key'] : ['app-private-key', 'app-id'];
    throw misconfigured(`\`${given}\` is given, but \`${missing}\` is empty.`, 'Give both or neither');
  }
  const auth = createAppAuth({ appId: /^\d+$/.test(id) ? Number(id) : id, privateKey: key });
  const { token } = await auth({ type: 'app' }).catch(() => {
    throw misconfigured('`app-private-key` is not an RSA private key.', 'Store the whole .pem file of the App in it');
  });
  registerSecret(token);
  return token;
}

function explainError(error: unknown, { owner, repo }: Connection): unknown {
  if (!(error instanceof GitHubError)) return error;
  if (error.status === 401) {
    return misconfigured(
      `GitHub does not accept the App's id and key. ${error.message}`,
      'Check that `app-id` and `app-private-key` belong to the same App',
    );
  }
  if (error.status === 404) return misconfigured(`The App is not installed on ${owner}/${repo}.`, 'Install it there');
  return misconfigured(
    `GitHub gave the App no token. ${error.message}`,
    "Give it write access to contents and pull requests, and accept that in the installation's settings",
  );
}

/**
 * Provides a GitHub App's tokens, each for one write to this repository. No request is made until the first is needed.
 */
export function appTokenProvider(connection: Connection, app: App): TokenProvider {
  let installation: number | undefined;

  async function createToken(permissions: Scopes): Promise<string> {
    // The requests go through `Api`, not the library, so that they are retried and wait out a rate limit.
    const api = new Api({ ...connection, token: await signJwt(app) });
    try {
      installation ??= (await api.get('/installation', Installation)).id;
      const wanted = { installation_id: installation, repositories: [connection.repo], permissions };
      const { token } = await api.call('POST /app/installations/{installation_id}/access_tokens', NewToken, wanted);
      registerSecret(token);
      return token;
    } catch (error) {
      throw explainError(error, connection);
    }
  }

  async function withNewToken<T>(scopes: Scopes, write: (token: string) => Promise<T>): Promise<T> {
    const token = await createToken(scopes);
    try {
      return await write(token);
    } finally {
      // A token that cannot be revoked expires within the hour, so neither fail the write nor wait for a rate limit.
      const noWaiting = { signal: AbortSignal.abort(), note: () => undefined };
      const api = new Api({ ...connection, token, waiting: noWaiting });
      await api.call('DELETE /installation/token', z.unknown(), {}).catch(() => undefined);
    }
  }

  // A token can expire while we wait out a rate limit. The refused write had no effect, so retry it with a new token.
  return (scopes, write) =>
    withNewToken(scopes, write).catch((error: unknown) =>
      error instanceof GitHubError && error.status === 401 ? withNewToken(scopes, write) : Promise.reject(error),
    );
}
