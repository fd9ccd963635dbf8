import Anthropic from '@anthropic-ai/sdk';
import type { Provider } from '../../core/config/providers.js';
import type { Client, ClientSettings } from './connection.js';

/** A client for any server that implements the Messages API. */
export function createCompatibleClient({
  provider,
  credential,
  options,
}: ClientSettings<Provider<'compatible'>>): Client {
  const key = credential.kind === 'key' ? credential.value : null;
  const header = provider['key-header'] ?? 'Authorization';
  const sent = key && /^authorization$/i.test(header) ? `Bearer ${key}` : key;
  return new Anthropic({
    ...options,
    // Vendors document their URL with `/v1` or `/v1/messages` at the end, which the client adds itself.
    baseURL: provider.url.replace(/(\/v1(\/messages)?)?\/*$/, ''),
    // Never sent. Without a key, the client would look for Anthropic's credentials on this machine.
    apiKey: 'none',
    defaultHeaders: { ...options.defaultHeaders, Authorization: null, ...provider.headers, [header]: sent },
  });
}
