// Sends single requests to one GitLab site. It replaces gitbeaker's own sender, which follows a redirect to any host
// with the token, repeats a POST after a 502, and ignores Retry-After.
import { createRequesterFn, type FormattedResponse, type RequestOptions } from '@gitbeaker/requester-utils';
import { Gitlab } from '@gitbeaker/rest';
import { parseJson } from '../../core/packing.js';
import { Stop } from '../../core/stop.js';
import { followProxySettings } from '../../workspace/network.js';
import { RateLimit } from '../retry.js';
import { toConnectionError, toError } from './errors.js';

const REQUEST_TIMEOUT_MS = 60_000;
const LOG_TIMEOUT_MS = 10 * 60_000;
const MAX_REDIRECTS = 3;
const HOST_REMEDY = "Check that GITLAB_HOST is the site's own address, with its port and path if it has them.";

export type Client = Gitlab<false>;

export class Transport {
  /** Its methods make one request each, and throw our own errors. */
  readonly client: Client;
  readonly #apiUrl: string;
  readonly #host: string;
  readonly #token: string;

  constructor(serverUrl: string, token: string) {
    followProxySettings();
    this.#apiUrl = `${serverUrl}/api/`;
    this.#host = new URL(serverUrl).host;
    this.#token = token;
    const requesterFn = createRequesterFn(
      async (_resource, options) => options,
      (endpoint, { prefixUrl = '', method = 'GET', searchParams, body }: RequestOptions = {}) => {
        const url = `${prefixUrl.replace(/\/$/, '')}/${endpoint}${searchParams ? `?${searchParams}` : ''}`;
        return this.#send(method, new URL(url), body as string | undefined);
      },
    );
    // The library is not given the token. `fetch` below adds it.
    this.client = new Gitlab({ host: serverUrl, requesterFn, rateLimits: {}, queryTimeout: null });
  }

  async graphql(query: string, variables: object): Promise<unknown> {
    return (await this.#send('POST', this.urlOf('graphql'), JSON.stringify({ query, variables }))).body;
  }

  urlOf(path: string): URL {
    return new URL(this.#apiUrl + path);
  }

  #isApi({ href }: URL): boolean {
    return href.startsWith(new URL(this.#apiUrl).href);
  }

  /** The only place where the token is sent, and it goes only to this site's API. No redirect is followed. */
  fetch(url: URL, init: { method?: string; body?: string | undefined; signal: AbortSignal }): Promise<Response> {
    const headers = {
      'user-agent': 'fix-issue',
      ...(this.#isApi(url) && { 'private-token': this.#token }),
      ...(init.body && { 'content-type': 'application/json' }),
    };
    return fetch(url, { ...init, headers, redirect: 'manual' });
  }

  async #send(method: string, url: URL, body: string | undefined, redirects = 0): Promise<FormattedResponse> {
    const route = `${method} ${url.pathname.replace(/^.*?\/api\/(?:v4\/)?/, '')}`;
    const isLog = /\/jobs\/\d+\/trace$/.test(route);
    const signal = AbortSignal.timeout(isLog ? LOG_TIMEOUT_MS : REQUEST_TIMEOUT_MS);
    const fail = (error: Error): Promise<never> => Promise.reject(toConnectionError(this.#host, error));
    const response = await this.fetch(url, { method, body, signal }).catch(fail);
    const text = await response.text().catch(fail);
    const { status } = response;
    const headers = Object.fromEntries(response.headers);

    if (status === 429) throw new RateLimit(headers);
    if (status >= 400) throw toError(status, route, text);
    if (status >= 300) {
      // GitLab redirects a read of a project that has moved.
      const target = URL.canParse(headers.location ?? '', url.href) ? new URL(headers.location ?? '', url) : url;
      if (method === 'GET' && this.#isApi(target) && redirects < MAX_REDIRECTS)
        return this.#send(method, target, undefined, redirects + 1);
      const cause = `${this.#host} redirects ${route} to ${target.origin}${target.pathname}. The token is not sent there.`;
      throw new Stop('usage', cause, HOST_REMEDY);
    }
    const data = isLog || status === 204 ? text : parseJson(text);
    if (data === undefined)
      throw new Stop('usage', `${this.#host} did not answer ${route} as GitLab's API does.`, HOST_REMEDY);
    return { body: data as FormattedResponse['body'], status, headers };
  }
}
