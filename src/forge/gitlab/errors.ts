// GitLab's refusals and failed connections, as stops that say what to do.
import { z } from 'zod';
import { parseJson } from '../../core/packing.js';
import { Stop } from '../../core/stop.js';
import { collapseWhitespace } from '../../text/whitespace.js';
import { TransientError } from '../retry.js';

export const ROLE_REMEDY =
  "Check that the token has the `api` scope, and that its user has at least the project's Developer role.";

/** An error response from GitLab. Callers that expect a certain error check its status. */
export class GitLabError extends Stop {
  constructor(
    readonly status: number,
    /** The method and the path, such as `GET projects/7/issues/1`. */
    readonly route: string,
    /** GitLab's own message. */
    readonly gitlabMessage: string,
    /** Given where the user has to change a token or a setting. */
    remedy?: string,
  ) {
    super(
      remedy ? 'usage' : 'forge',
      `GitLab answered ${route} with ${status}${gitlabMessage && ': '}${gitlabMessage.replace(/\.$/, '')}.`,
      remedy ?? (status === 403 || status === 404 ? ROLE_REMEDY : 'Nothing is lost. Try again.'),
    );
  }
}

const ErrorBody = z.object({
  message: z.unknown().optional(),
  error: z.string().optional(),
  error_description: z.string().optional(),
});

function tokenRemedy(status: number, code: string | undefined): string | undefined {
  if (status === 401)
    return 'The token is wrong, revoked or expired. Put a new one with the `api` scope in GITLAB_TOKEN.';
  return code === 'insufficient_scope' ? 'Put a token with the `api` scope in GITLAB_TOKEN.' : undefined;
}

/** A body that is not JSON is some proxy's error page, and is left out. */
export function toError(status: number, route: string, body: string): Stop {
  const { message, error, error_description } = ErrorBody.safeParse(parseJson(body)).data ?? {};
  const said = error_description ?? message ?? error ?? '';
  const text = collapseWhitespace(typeof said === 'string' ? said : JSON.stringify(said)).slice(0, 500);
  const refusal = new GitLabError(status, route, text.replace(`${status} `, ''), tokenRemedy(status, error));
  return status >= 500 || status === 408 ? new TransientError(refusal.message) : refusal;
}

const UNKNOWN_AUTHORITY = /SELF_SIGNED_CERT|UNABLE_TO_VERIFY_LEAF_SIGNATURE|UNABLE_TO_GET_ISSUER_CERT/;

/** For a request that got no whole response. */
export function toConnectionError(host: string, error: Error): Stop {
  const { code, message } = (error.cause instanceof Error ? error.cause : error) as NodeJS.ErrnoException;
  if (UNKNOWN_AUTHORITY.test(`${code}`)) {
    const remedy =
      "If it has a private certificate authority, put the path of that authority's PEM file in NODE_EXTRA_CA_CERTS, and in GIT_SSL_CAINFO for git.";
    return new Stop('usage', `The certificate of ${host} is not trusted: ${message}.`, remedy);
  }
  if (code === 'ERR_SSL_WRONG_VERSION_NUMBER') {
    const remedy =
      'Check the port in GITLAB_HOST. For plain HTTP, which works only on loopback, begin it with http://.';
    return new Stop('usage', `${host} does not answer over HTTPS.`, remedy);
  }
  const remedy = 'Check the network, the proxy settings and GITLAB_HOST, and try again.';
  return new TransientError(`GitLab could not be reached at ${host}: ${message || code}.`, remedy);
}

/** Awaits a request, and returns undefined if GitLab answers with one of these error statuses. */
export async function ignoreStatus<T>(statuses: number[], request: Promise<T>): Promise<T | undefined> {
  try {
    return await request;
  } catch (error) {
    if (error instanceof GitLabError && statuses.includes(error.status)) return undefined;
    throw error;
  }
}
