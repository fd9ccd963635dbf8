import Anthropic from '@anthropic-ai/sdk';
import type { Provider } from '../../core/config/providers.js';
import type { Client, ClientSettings } from './connection.js';
import { headersForServer } from './headers.js';

/** A client for any server that implements the Messages API. */
export function createCompatibleClient({
  provider,
  credential,
  options,
}: ClientSettings<Provider<'compatible'>>): Client {
  return new Anthropic({
    ...options,
    // Vendors document their URL with `/v1` or `/v1/messages` at the end, which the client adds itself.
    baseURL: provider.url.replace(/(\/v1(\/messages)?)?\/*$/, ''),
    // Never sent. Without a key, the client would look for Anthropic's credentials on this machine.
    apiKey: 'none',
    defaultHeaders: { ...options.defaultHeaders, ...headersForServer(provider, credential) },
  });
}
