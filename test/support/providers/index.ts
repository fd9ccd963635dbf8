// Every provider and every service for signing in to one, on one loopback port, for one test.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished } from 'vitest';
import { AWS_USER, KEYS, REQUEST_TOKEN } from './accounts.ts';
import type { Received, Service } from './exchange.ts';
import { fronts, type Shortcomings } from './fronts.ts';
import { identityServices } from './identity.ts';

/** Keeps the clouds' libraries from this machine's files and from the addresses of metadata services. */
const NO_LOOK_UPS = {
  AWS_ACCESS_KEY_ID: '',
  AWS_SESSION_TOKEN: '',
  AWS_PROFILE: '',
  AWS_BEARER_TOKEN_BEDROCK: '',
  AWS_WEB_IDENTITY_TOKEN_FILE: '',
  AWS_CONTAINER_CREDENTIALS_FULL_URI: '',
  AWS_CONTAINER_CREDENTIALS_RELATIVE_URI: '',
  AWS_EC2_METADATA_DISABLED: 'true',
  AWS_CONFIG_FILE: '/dev/null',
  AWS_SHARED_CREDENTIALS_FILE: '/dev/null',
  METADATA_SERVER_DETECTION: 'none',
};

export interface ProviderOptions extends Shortcomings {
  /** Of the tokens that OIDC tokens are traded for. */
  lifetimeSeconds?: number;
}

export type Providers = Awaited<ReturnType<typeof startProviders>>;

/** Fails the test if a request breaks a provider's rules, or holds a secret that belongs to another. */
export async function startProviders(
  models: { url: string; key: string; openAiUrl?: string },
  options: ProviderOptions = {},
) {
  const identity = identityServices(options.lifetimeSeconds ?? 3600);
  const ask = (body: object) =>
    fetch(`${models.url}/v1/messages`, {
      method: 'POST',
      headers: { 'x-api-key': models.key, 'anthropic-version': '2026-10-21' },
      body: JSON.stringify(body),
    });
  const askOpenAi = (body: string) =>
    fetch(`${models.openAiUrl}/responses`, {
      method: 'POST',
      headers: { authorization: `Bearer ${models.key}` },
      body,
    });
  const front = fronts({ ask, askOpenAi, accepts: identity.accepts, key: models.key, shortcomings: options });
  const moved =
    options.movedTo && (() => new Response(null, { status: 307, headers: { location: `${options.movedTo}` } }));
  const services: Record<string, Service> = {
    ...front,
    anthropic: (request) =>
      (request.path === '/v1/oauth/token' ? moved || identity.anthropic : front.anthropic)(request),
    'openai-auth': moved || identity.openai,
    github: identity.github,
    sts: identity.aws,
    google: identity.google,
    entra: identity.entra,
  };
  const owners = {
    [models.key]: 'anthropic',
    [KEYS.BEDROCK_KEY]: 'bedrock',
    [KEYS.FOUNDRY_KEY]: 'foundry',
    [KEYS.GATEWAY_KEY]: 'gateway',
    [REQUEST_TOKEN]: 'github',
    [AWS_USER.secret]: 'nobody',
    'dummy-anthropic-': 'anthropic',
    'dummy-bedrock-': 'bedrock',
    'dummy-vertex-': 'vertex',
    'dummy-foundry-': 'foundry',
    'dummy-openai-': 'openai',
    'dummy-azure-': 'azure',
  };

  const requests: Received[] = [];
  const violations: string[] = [];
  const server = createServer(async (incoming, response) => {
    const url = new URL(incoming.url ?? '', 'http://double');
    const [, host = '', path = ''] = /^\/([^/]*)(.*)/.exec(url.pathname) ?? [];
    const request = { host, path, url, headers: incoming.headers, body: await text(incoming) };
    requests.push(request);
    const whole = JSON.stringify(request);
    for (const [secret, owner] of Object.entries(owners))
      if (owner !== host && whole.includes(secret)) violations.push(`${host} was sent ${secret}`);
    try {
      const reply = await (services[host] as Service)(request);
      response.writeHead(reply.status, {
        'content-type': reply.headers.get('content-type') ?? 'text/plain',
        ...(reply.headers.has('location') && { location: reply.headers.get('location') as string }),
      });
      response.end(Buffer.from(await reply.arrayBuffer()));
    } catch (error) {
      violations.push(`${host}: ${error}`);
      response.writeHead(400).end();
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close().closeAllConnections();
    expect(violations).toEqual([]);
  });

  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    url,
    gateway: `${url}/gateway`,
    issued: identity.issued,
    to: (host: string) => requests.filter((request) => request.host === host),
    /** The variables that lead every client here. */
    env: {
      ...NO_LOOK_UPS,
      ANTHROPIC_BASE_URL: `${url}/anthropic`,
      ANTHROPIC_BEDROCK_BASE_URL: `${url}/bedrock`,
      ANTHROPIC_VERTEX_BASE_URL: `${url}/vertex/v1`,
      ANTHROPIC_FOUNDRY_BASE_URL: `${url}/foundry/anthropic/`,
      OPENAI_BASE_URL: `${url}/openai/v1`,
      FIX_ISSUE_OPENAI_AUTH_URL: `${url}/openai-auth`,
      FIX_ISSUE_AZURE_OPENAI_URL: `${url}/azure`,
      AWS_ENDPOINT_URL_STS: `${url}/sts`,
      FIX_ISSUE_GOOGLE_STS_URL: `${url}/google`,
      FIX_ISSUE_GOOGLE_IAM_URL: `${url}/google`,
      AZURE_AUTHORITY_HOST: `${url}/entra`,
    },
    /** What GitHub gives the steps of a job that has `id-token: write`. */
    oidc: {
      ACTIONS_ID_TOKEN_REQUEST_URL: `${url}/github/token?api-version=2.0`,
      ACTIONS_ID_TOKEN_REQUEST_TOKEN: REQUEST_TOKEN,
    },
  };
}
