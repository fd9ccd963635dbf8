/** Keyless sign-in: fetches GitHub's OIDC token, and has the shared code for exchanging it for a provider's token. */
import { z } from 'zod';
import { registerSecret } from '../../text/redact.js';
import { envVariable, type ModelAccess } from '../access.js';

export const SIGN_IN_TIMEOUT_MS = 30_000;
const RENEW_BEFORE_MS = 300_000;

/** `status` is the HTTP status of the refusal. It is undefined if no server answered. */
export class SignInFailed extends Error {
  constructor(
    message: string,
    readonly status: number | undefined,
  ) {
    super(message);
    this.name = 'SignInFailed';
  }
}

/**
 * Runs a token exchange, and turns any error into `SignInFailed`. Each library keeps the HTTP status in a different
 * field.
 */
export async function runTokenExchange<T>(exchange: () => Promise<T>): Promise<T> {
  try {
    return await exchange();
  } catch (error) {
    if (error instanceof SignInFailed) throw error;
    const { message, statusCode, status, response, $metadata } = Object(error);
    throw new SignInFailed(String(message), statusCode ?? status ?? response?.status ?? $metadata?.httpStatusCode);
  }
}

const ErrorResponse = z.object({ error_description: z.string() });

export function fetchToken<T>(
  issuer: string,
  url: URL | string,
  request: RequestInit,
  shape: z.ZodType<T>,
): Promise<T> {
  return runTokenExchange(async () => {
    const response = await fetch(url, {
      ...request,
      redirect: 'manual',
      signal: AbortSignal.timeout(SIGN_IN_TIMEOUT_MS),
    });
    const body = await response.json().catch(() => undefined);
    const token = response.ok ? shape.safeParse(body).data : undefined;
    if (token) return token;
    const why = ErrorResponse.safeParse(body).data?.error_description ?? 'no token';
    throw new SignInFailed(`${issuer} answered ${response.status}: ${why}`, response.status);
  });
}

/**
 * Fetches a new OIDC token from GitHub. It is not cached: it lasts about five minutes, and Anthropic accepts each only
 * once.
 */
export async function fetchIdentityToken(access: ModelAccess, audience: string): Promise<string> {
  const url = new URL(envVariable(access, 'ACTIONS_ID_TOKEN_REQUEST_URL') as string);
  url.searchParams.set('audience', audience);
  const requestToken = envVariable(access, 'ACTIONS_ID_TOKEN_REQUEST_TOKEN');
  registerSecret(requestToken);
  const headers = { authorization: `Bearer ${requestToken}` };
  const { value } = await fetchToken('GitHub', url, { headers }, z.object({ value: z.string().min(1) }));
  registerSecret(value);
  return value;
}

/** Caches a token until it is about to expire. Concurrent calls share one exchange. */
export function cacheUntilExpiry<T>(exchange: () => Promise<{ token: T; expires: number }>): () => Promise<T> {
  let cached: Promise<T> | undefined;
  let renewAt = 0;
  return () => {
    if (cached && Date.now() < renewAt) return cached;
    renewAt = Number.POSITIVE_INFINITY;
    cached = runTokenExchange(exchange).then(
      ({ token, expires }) => {
        renewAt = expires - RENEW_BEFORE_MS;
        return token;
      },
      (error) => {
        renewAt = 0;
        throw error;
      },
    );
    return cached;
  };
}
