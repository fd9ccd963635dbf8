import { AnthropicFoundry } from '@anthropic-ai/foundry-sdk';
import type { Provider } from '../../core/config/providers.js';
import { envVariable, parseUrlVariable } from '../access.js';
import type { Client, ClientSettings } from './connection.js';
import { entraTokenSource } from './entra.js';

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

  // The empty key stops the client from reading one from the environment. It refuses to have both a key and a token.
  return new AnthropicFoundry({ ...shared, apiKey: '', azureADTokenProvider: entraTokenSource(provider, access) });
}
