import { createPrivateKey, type KeyObject, sign } from 'node:crypto';
import { z } from 'zod';
import type { Scopes, TokenProvider } from '../../core/credential.js';
import { Stop } from '../../core/stop.js';
import { registerSecret } from '../../text/redact.js';
import { Api, type Connection, GitHubError } from './api.js';

export interface App {
  /** Its client ID, or its numeric ID. */
  id: string | undefined;
  key: string | undefined;
}

const CLOCK_SLACK_S = 60;
const LIFETIME_S = 8 * 60;

const Installation = z.object({ id: z.int() });
const Minted = z.object({ token: z.string().min(1) });

const misconfigured = (cause: string, mend: string): Stop =>
  new Stop('usage', cause, `${mend}, then comment \`/fix-issue continue\`.`);

function keyOf(pem: string): KeyObject {
  try {
    // Keys are often stored on one line.
    const key = createPrivateKey(pem.replaceAll('\\n', '\n'));
    if (key.asymmetricKeyType === 'rsa') return key;
  } catch {}
  throw misconfigured('`app-private-key` is not an RSA private key.', "Store the whole of the App's .pem file in it");
}

/** What the App shows to get a token. It is good for minutes. */
function proofOf({ id, key }: App): string {
  if (!id || !key) {
    const [given, missing] = id ? ['app-id', 'app-private-key'] : ['app-private-key', 'app-id'];
    throw misconfigured(`\`${given}\` is given, but \`${missing}\` is empty.`, 'Give both or neither');
  }
  const now = Math.floor(Date.now() / 1000);
  const claims = { iat: now - CLOCK_SLACK_S, exp: now + LIFETIME_S, iss: /^\d+$/.test(id) ? Number(id) : id };
  const signed = [{ alg: 'RS256', typ: 'JWT' }, claims]
    .map((part) => Buffer.from(JSON.stringify(part)).toString('base64url'))
    .join('.');
  const proof = `${signed}.${sign('sha256', Buffer.from(signed), keyOf(key)).toString('base64url')}`;
  registerSecret(proof);
  return proof;
}

function explained(error: unknown, { owner, repo }: Connection): unknown {
  if (!(error instanceof GitHubError)) return error;
  if (error.status === 401) {
    return misconfigured(
      `GitHub does not accept the App's id and key. ${error.message}`,
      'Check that `app-id` and `app-private-key` belong to the same App',
    );
  }
  if (error.status === 404) return misconfigured(`The App is not installed on ${owner}/${repo}.`, 'Install it there');
  return misconfigured(
    `The App was given no token. ${error.message}`,
    "Give it write access to contents and pull requests, and accept that in the installation's settings",
  );
}

/** Tokens of a GitHub App, each for one write to this repository. Nothing is asked of GitHub before the first. */
export function appLender(connection: Connection, app: App): TokenProvider {
  let installation: number | undefined;

  async function mint(permissions: Scopes): Promise<string> {
    const api = new Api({ ...connection, token: proofOf(app) });
    try {
      installation ??= (await api.get('/installation', Installation)).id;
      const wanted = { installation_id: installation, repositories: [connection.repo], permissions };
      const { token } = await api.call('POST /app/installations/{installation_id}/access_tokens', Minted, wanted);
      registerSecret(token);
      return token;
    } catch (error) {
      throw explained(error, connection);
    }
  }

  async function lend<T>(scopes: Scopes, write: (token: string) => Promise<T>): Promise<T> {
    const token = await mint(scopes);
    try {
      return await write(token);
    } finally {
      // One that cannot be revoked lapses within the hour, which is no reason to fail the write or to wait.
      const impatient = { signal: AbortSignal.abort(), note: () => undefined };
      const api = new Api({ ...connection, token, waiting: impatient });
      await api.call('DELETE /installation/token', z.unknown(), {}).catch(() => undefined);
    }
  }

  // Waiting out a rate limit can outlast a token. What was refused for that has had no effect.
  return (scopes, write) =>
    lend(scopes, write).catch((error: unknown) =>
      error instanceof GitHubError && error.status === 401 ? lend(scopes, write) : Promise.reject(error),
    );
}
