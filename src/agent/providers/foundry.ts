import { AnthropicFoundry } from '@anthropic-ai/foundry-sdk';
import { z } from 'zod';
import type { Provider } from '../../core/config/providers.js';
import { registerSecret } from '../../text/redact.js';
import { envVariable, parseUrlVariable } from '../access.js';
import type { Client, ClientSettings } from './connection.js';
import { cacheUntilExpiry, fetchIdentityToken, fetchToken } from './sign-in.js';

const TokenResponse = z.object({ access_token: z.string().min(1), expires_in: z.coerce.number() });

export function createFoundryClient({
  provider,
  credential,
  access,
  options,
}: ClientSettings<Provider<'foundry'>>): Client {
  const address = (name: string): string | undefined => parseUrlVariable(name, envVariable(access, name));
  const baseURL = address('ANTHROPIC_FOUNDRY_BASE_URL');
  const shared = { ...options, baseURL: baseURL ?? null, resource: baseURL ? null : provider.resource };
  if (credential.kind === 'key') return new AnthropicFoundry({ ...shared, apiKey: credential.value });

  const authority = address('AZURE_AUTHORITY_HOST') ?? 'https://login.microsoftonline.com';
  const azureADTokenProvider = cacheUntilExpiry(async () => {
    const body = new URLSearchParams({
      grant_type: 'client_credentials',
      scope: 'https://ai.azure.com/.default',
      client_id: provider.oidc?.client as string,
      client_assertion_type: 'urn:ietf:params:oauth:client-assertion-type:jwt-bearer',
      client_assertion: await fetchIdentityToken(access, 'api://AzureADTokenExchange'),
    });
    const url = `${authority}/${provider.oidc?.tenant}/oauth2/v2.0/token`;
    const granted = await fetchToken('Microsoft Entra', url, { method: 'POST', body }, TokenResponse);
    registerSecret(granted.access_token);
    return { token: granted.access_token, expires: Date.now() + granted.expires_in * 1000 };
  });
  // The empty key stops the client from reading one from the environment. It refuses to have both a key and a token.
  return new AnthropicFoundry({ ...shared, apiKey: '', azureADTokenProvider });
}
