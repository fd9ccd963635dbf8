import { createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { getOctokit } from '@actions/github';
import { fetch } from 'undici';
import { z } from 'zod';
import { Stop } from '../../core/stop.js';
import { followProxySettings } from '../../workspace/network.js';
import type { Author } from '../people.js';
import { RateLimit, RetryPolicy, TransientError, type Waiting } from '../retry.js';

export interface Connection {
  token: string;
  apiUrl: string;
  graphqlUrl: string;
  serverUrl: string;
  owner: string;
  repo: string;
  waiting?: Waiting;
  /** Called before each wait for a rate limit. */
  onRateLimitWait?(): void;
}

type Parameters = Record<string, unknown>;

interface Reply {
  data: unknown;
  headers: { etag?: string; link?: string };
}

const PAGE_SIZE = 100;
const API_VERSION = '2022-11-28';
const REQUEST_TIMEOUT_MS = 60_000;
const DOWNLOAD_TIMEOUT_MS = 10 * 60_000;

const silent = (): void => undefined;

const GraphqlErrors = z.object({ errors: z.array(z.object({ message: z.string(), type: z.string().optional() })) });

/**
 * A mannequin is a placeholder for an imported post's author. Its login comes from elsewhere and may match a
 * maintainer's here, so it becomes `ghost`.
 */
function toAuthor(login: string | undefined, type: string | undefined): Author {
  return { login: login === undefined || type === 'Mannequin' ? 'ghost' : login, bot: type === 'Bot' };
}

export const User = z
  .object({ login: z.string(), type: z.string().optional() })
  .nullable()
  .transform((user) => toAuthor(user?.login, user?.type));

/** GraphQL gives a bot's login without the `[bot]` that REST gives it. */
export const Actor = z
  .object({ login: z.string(), __typename: z.string() })
  .nullable()
  .transform((actor) =>
    toAuthor(actor?.__typename === 'Bot' ? `${actor.login}[bot]` : actor?.login, actor?.__typename),
  );

export const Body = z
  .string()
  .nullish()
  .transform((body) => body ?? '');

/** An error response from GitHub. Callers that expect a certain error check its status. */
export class GitHubError extends Stop {
  constructor(
    readonly status: number,
    route: string,
    /** GitHub's own message, to tell apart errors with the same status. */
    readonly githubMessage: string,
  ) {
    super(
      status === 401 ? 'usage' : 'forge',
      `GitHub answered ${route} with ${status}: ${githubMessage.replace(/\.$/, '')}.`,
      remedyFor(status),
    );
  }
}

function remedyFor(status: number): string {
  if (status === 401) return 'The GitHub token is wrong or has expired. Give a valid one.';
  if (status === 403 || status === 404) {
    return 'Check that the token can write contents, issues, pull requests and actions, and read checks and statuses.';
  }
  return 'Nothing is lost. Try again.';
}

function isRateLimit(status: number, githubMessage: string, headers: RateLimit['headers']): boolean {
  if (status !== 403) return status === 429;
  return /rate limit/i.test(githubMessage) || 'retry-after' in headers || headers['x-ratelimit-remaining'] === '0';
}

function toError(
  error: { status?: number; message: string; response?: { headers: RateLimit['headers'] } },
  label: string,
): Error {
  const { status, message, response } = error;
  if (!status || !response)
    return new TransientError(`GitHub could not be reached: ${message}`, 'Check the network and try again.');
  const githubMessage = message.replace(/ - https:\S+$/, '').slice(0, 500);
  if (isRateLimit(status, githubMessage, response.headers)) return new RateLimit(response.headers);
  const githubError = new GitHubError(status, label, githubMessage);
  return status >= 500 || status === 408 ? new TransientError(githubError.message) : githubError;
}

/** Awaits a request, and returns undefined if GitHub answers with one of these error statuses. */
export async function ignoreStatus<T>(statuses: number[], request: Promise<T>): Promise<T | undefined> {
  try {
    return await request;
  } catch (error) {
    if (error instanceof GitHubError && statuses.includes(error.status)) return undefined;
    throw error;
  }
}

/**
 * The client for one repository. It validates replies, reads with ETags, and never blindly retries a call that creates
 * something.
 */
export class Api {
  readonly #octokit: ReturnType<typeof getOctokit>;
  readonly #retries: RetryPolicy;
  readonly #etagCache = new Map<string, Reply>();

  constructor(readonly connection: Connection) {
    const log = { debug: silent, info: silent, warn: silent, error: silent };
    followProxySettings();
    // The library's own `fetch` picks its proxy by GITHUB_API_URL, which may not be the server that we talk to.
    const options = { baseUrl: connection.apiUrl, userAgent: 'fix-issue', log, request: { fetch } };
    this.#octokit = getOctokit(connection.token, options);
    this.#retries = new RetryPolicy('GitHub', connection.waiting, connection.onRateLimitWait);
  }

  async get<T>(path: string, schema: z.ZodType<T>, parameters: Parameters = {}): Promise<T> {
    return this.#validate(schema, (await this.#read(path, parameters)).data, path);
  }

  /** Reads every page of a list. The schema picks the items out of one page. */
  async list<T>(path: string, page: z.ZodType<T[]>, parameters: Parameters = {}): Promise<T[]> {
    const items: T[] = [];
    for (let number = 1; ; number++) {
      const reply = await this.#read(path, { ...parameters, per_page: PAGE_SIZE, page: number });
      const found = this.#validate(page, reply.data, path);
      items.push(...found);
      // Go on after any full page: a cached page's `link` header does not know of pages added since.
      if (found.length < PAGE_SIZE && !reply.headers.link?.includes('rel="next"')) return items;
    }
  }

  /** For writes that are harmless to repeat. */
  async write(method: 'POST' | 'PUT' | 'PATCH' | 'DELETE', path: string, parameters: Parameters = {}): Promise<void> {
    await this.#send(method, path, parameters);
  }

  /**
   * Creates something. A lost reply may hide a success, so this is retried only if `find` can look for the result
   * first.
   */
  create<T>(
    path: string,
    schema: z.ZodType<T>,
    parameters: Parameters,
    find?: () => Promise<T | undefined>,
  ): Promise<T> {
    const send = async (): Promise<T> =>
      this.#validate(schema, (await this.#attempt(...this.#inRepository('POST', path, parameters), {})).data, path);
    return find ? this.#retries.create(send, find) : this.#retries.once(send);
  }

  /** Downloads to a file, and starts over if the download is interrupted. */
  download(path: string, parameters: Parameters, file: string): Promise<void> {
    return this.#retries.repeat(async () => {
      const request = { parseSuccessResponseBody: false, signal: AbortSignal.timeout(DOWNLOAD_TIMEOUT_MS) };
      const { data } = await this.#attempt(...this.#inRepository('GET', path, parameters), request);
      await pipeline(data as ReadableStream, createWriteStream(file)).catch((error: Error) => {
        throw new TransientError(`A download from GitHub was interrupted: ${error.message}`);
      });
    });
  }

  async graphql<T>(query: string, schema: z.ZodType<T>, variables: Parameters): Promise<T> {
    return this.#retries.repeat(() => this.#query(query, schema, { variables }));
  }

  /** For a query by number, in which what does not exist is null. Without `retry`, it only waits out a rate limit. */
  graphqlWithGaps<T>(query: string, schema: z.ZodType<T>, variables: Parameters, { retry = true } = {}): Promise<T> {
    const send = (): Promise<T> => this.#query(query, schema, { variables }, 'NOT_FOUND');
    return retry ? this.#retries.repeat(send) : this.#retries.once(send);
  }

  /**
   * For a query that has a REST fallback. Undefined if it fails. It is not retried, since a query that timed out would
   * do so again.
   */
  async tryGraphql(query: string, variables: Parameters): Promise<unknown> {
    try {
      return await this.#retries.once(() => this.#query(query, z.unknown(), { variables }));
    } catch (error) {
      if (error instanceof GitHubError || error instanceof TransientError) return undefined;
      throw error;
    }
  }

  /** For a mutation that must not be made twice. After a lost reply, `isDone` says whether it was made. */
  async mutate(
    mutation: string,
    variables: Parameters,
    { headers, isDone }: { headers: Parameters; isDone(): Promise<boolean> },
  ): Promise<void> {
    const send = (): Promise<unknown> => this.#query(mutation, z.unknown(), { variables, headers });
    await this.#retries.create(send, async () => (await isDone()) || undefined);
  }

  async #query<T>(query: string, schema: z.ZodType<T>, parameters: Parameters, allowedError?: string): Promise<T> {
    const name = /^\w+ (\w+)/.exec(query)?.[1] ?? 'a query';
    const reply = await this.#attempt(`POST ${this.connection.graphqlUrl}`, name, { query, ...parameters }, {});
    const envelope = z.object({
      data: z.unknown().optional(),
      errors: GraphqlErrors.shape.errors.optional(),
    });
    const { data, errors } = this.#validate(envelope, reply.data, name);
    const error = errors?.find(({ type }) => !allowedError || type !== allowedError);
    if (error) throw new GitHubError(403, name, error.message);
    return this.#validate(schema, data, name);
  }

  async search<T>(schema: z.ZodType<T>, parameters: Parameters): Promise<T> {
    return this.#validate(
      schema,
      (await this.#request('GET /search/issues', 'a search', parameters, {})).data,
      'a search',
    );
  }

  /** Calls any route, given in full. It must be harmless to repeat. */
  async call<T>(route: string, schema: z.ZodType<T>, parameters: Parameters): Promise<T> {
    const label = route.replace(/\{(\w+)\}/g, (_whole, name: string) => String(parameters[name]));
    return this.#validate(schema, (await this.#request(route, label, parameters, {})).data, label);
  }

  /** The login of the token's user. Undefined for an App's or a workflow's token. */
  async readViewer(): Promise<string | undefined> {
    const reply = await ignoreStatus([403, 404], this.#request('GET /user', 'GET /user', {}, {}));
    return reply && this.#validate(User, reply.data, '/user').login;
  }

  async #read(path: string, parameters: Parameters): Promise<Reply> {
    const key = JSON.stringify([path, parameters]);
    const cached = this.#etagCache.get(key);
    const headers = cached ? { 'if-none-match': cached.headers.etag } : {};
    const reply =
      (await ignoreStatus(cached ? [304] : [], this.#send('GET', path, { ...parameters, headers }))) ?? cached;
    if (reply?.headers.etag) this.#etagCache.set(key, reply);
    return reply as Reply;
  }

  #send(method: string, path: string, parameters: Parameters): Promise<Reply> {
    return this.#request(...this.#inRepository(method, path, parameters), {});
  }

  #inRepository(method: string, path: string, parameters: Parameters): [route: string, label: string, Parameters] {
    const { owner, repo } = { ...this.connection, ...parameters };
    const label = path.replace(/\{\+?(\w+)\}/g, (_whole, name: string) => String(parameters[name]));
    const route = `${method} /repos/{owner}/{repo}${path}`;
    return [route, `${method} ${owner}/${repo}${label}`, { owner, repo, ...parameters }];
  }

  #request(route: string, label: string, parameters: Parameters, request: Parameters): Promise<Reply> {
    return this.#retries.repeat(() => this.#attempt(route, label, parameters, request));
  }

  async #attempt(route: string, label: string, parameters: Parameters, request: Parameters): Promise<Reply> {
    const headers = { ...(parameters.headers as object), 'x-github-api-version': API_VERSION };
    const signal = AbortSignal.timeout(REQUEST_TIMEOUT_MS);
    const reply = await this.#octokit
      .request(route, { ...parameters, headers, request: { signal, ...request } })
      .catch((error) => Promise.reject(toError(error, label)));
    // Octokit returns an interrupted body as an empty string.
    if (reply.data === '' && reply.headers['content-type']?.includes('json') && reply.status !== 204) {
      throw new TransientError(`GitHub's reply to ${label} was cut off.`);
    }
    const [first] = GraphqlErrors.safeParse(reply.data).data?.errors ?? [];
    if (first?.type?.startsWith('RATE_LIMIT') || /rate limit/i.test(first?.message ?? ''))
      throw new RateLimit(reply.headers);
    if (first?.message.startsWith('Something went wrong')) throw new TransientError(`GitHub failed at ${label}.`);
    return reply;
  }

  #validate<T>(schema: z.ZodType<T>, data: unknown, what: string): T {
    const parsed = schema.safeParse(data);
    if (parsed.success) return parsed.data;
    const cause = `GitHub's reply for ${what} has an unexpected form: ${z.prettifyError(parsed.error)}`;
    throw new Stop('forge', cause, 'Try again. If it comes back, report it to the fix-issue project.');
  }
}
