import type Anthropic from '@anthropic-ai/sdk';
import type { Provider } from '../../core/config/providers.js';
import type { Credential, ModelAccess } from '../access.js';
import type { Limits } from './limits.js';

export interface Client {
  messages: Pick<Anthropic['messages'], 'stream'>;
}

/** What a provider's module makes its client from. */
export interface Opening<P extends Provider> {
  provider: P;
  credential: Credential;
  access: ModelAccess;
  options: {
    maxRetries: 0;
    logLevel: 'off';
    openTelemetry: false;
    timeout: number;
    streamIdleTimeout: number;
    fetchOptions: { redirect: 'manual' };
    defaultHeaders: Record<string, string | null>;
  };
}

/** One provider, as a stage's conversations share it. */
export interface Connection {
  provider: Provider;
  credential: Credential;
  client: Client;
  limits: Limits;
}
