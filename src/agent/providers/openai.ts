// The clients for the providers that speak Responses or Chat Completions: OpenAI, Azure OpenAI and custom servers.

import type { ClientOptions } from 'openai';
import { z } from 'zod';
import type { Provider } from '../../core/config/providers.js';
import { registerSecret } from '../../text/redact.js';
import { type Credential, envVariable, type ModelAccess, parseUrlVariable } from '../access.js';
import type { Adapter } from '../protocols/adapter.js';
import { chatAdapter } from '../protocols/chat.js';
import { OpenAiClient } from '../protocols/openai.js';
import { responsesAdapter } from '../protocols/responses.js';
import { entraTokenSource } from './entra.js';
import { headersForServer, withoutHeadersIn } from './headers.js';
import { cacheUntilExpiry, fetchIdentityToken, fetchToken } from './sign-in.js';

const API = 'https://api.openai.com/v1';

interface Settings<K extends Provider['kind']> {
  provider: Provider<K>;
  credential: Credential;
  access: ModelAccess;
}

const TokenResponse = z.object({ access_token: z.string().min(1), expires_in: z.number().default(3600) });

const urlFromEnv = (access: ModelAccess, name: string): string | undefined =>
  parseUrlVariable(name, envVariable(access, name));

/** The library can make this exchange too, but follows redirects, and does not let us redact the token. */
function openAiTokenSource({ oidc }: Provider<'openai'>, access: ModelAccess): () => Promise<string> {
  const url = `${urlFromEnv(access, 'FIX_ISSUE_OPENAI_AUTH_URL') ?? 'https://auth.openai.com'}/oauth/token`;
  return cacheUntilExpiry(async () => {
    const body = JSON.stringify({
      grant_type: 'urn:ietf:params:oauth:grant-type:token-exchange',
      subject_token_type: 'urn:ietf:params:oauth:token-type:jwt',
      subject_token: await fetchIdentityToken(access, API),
      identity_provider_id: oidc?.provider,
      service_account_id: oidc?.['service-account'],
    });
    const headers = { 'content-type': 'application/json' };
    const granted = await fetchToken('OpenAI', url, { method: 'POST', headers, body }, TokenResponse);
    registerSecret(granted.access_token);
    return { token: granted.access_token, expires: Date.now() + granted.expires_in * 1000 };
  });
}

function openAiOptions({ provider, credential, access }: Settings<'openai'>): ClientOptions {
  return {
    baseURL: urlFromEnv(access, 'OPENAI_BASE_URL') ?? API,
    apiKey: credential.kind === 'key' ? credential.value : openAiTokenSource(provider, access),
    organization: envVariable(access, 'OPENAI_ORG_ID') ?? null,
    project: envVariable(access, 'OPENAI_PROJECT_ID') ?? null,
  };
}

function azureOptions({ provider, credential, access }: Settings<'azure'>): ClientOptions {
  const origin = urlFromEnv(access, 'FIX_ISSUE_AZURE_OPENAI_URL') ?? `https://${provider.resource}.openai.azure.com`;
  const defaultHeaders = withoutHeadersIn(access, 'OPENAI_CUSTOM_HEADERS');
  const baseURL = `${origin}/openai/v1`;
  return credential.kind === 'key'
    ? { baseURL, defaultHeaders: { ...defaultHeaders, Authorization: null, 'api-key': credential.value } }
    : { baseURL, defaultHeaders, apiKey: entraTokenSource(provider, access) };
}

/** Adds `/v1` to an address that names no version. The full address of the endpoint is taken as it is. */
export function serverBaseUrl(url: string): string {
  const address = url.replace(/\/+$/, '');
  const base = address.replace(/\/(chat\/completions|responses)$/, '');
  return base !== address || /\/v\d/.test(new URL(base).pathname) ? base : `${base}/v1`;
}

function serverOptions({ provider, credential, access }: Settings<'compatible'>): ClientOptions {
  return {
    baseURL: serverBaseUrl(provider.url),
    defaultHeaders: { ...withoutHeadersIn(access, 'OPENAI_CUSTOM_HEADERS'), ...headersForServer(provider, credential) },
  };
}

function optionsFor({ provider, ...rest }: Settings<'openai' | 'azure' | 'compatible'>): ClientOptions {
  if (provider.kind === 'openai') return openAiOptions({ provider, ...rest });
  return provider.kind === 'azure' ? azureOptions({ provider, ...rest }) : serverOptions({ provider, ...rest });
}

export function createOpenAiAdapter(settings: Settings<'openai' | 'azure' | 'compatible'>): Adapter {
  const client = new OpenAiClient({
    maxRetries: 0,
    logLevel: 'off',
    fetchOptions: { redirect: 'manual' },
    // The client fills in from the environment whatever is left out here, and that belongs to OpenAI alone.
    apiKey: 'never-sent',
    adminAPIKey: null,
    organization: null,
    project: null,
    ...optionsFor(settings),
  });
  const { protocol, kind } = settings.provider;
  return protocol === 'chat' ? chatAdapter(client) : responsesAdapter(client, { isOpenAi: kind === 'openai' });
}
