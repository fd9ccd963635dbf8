import type Anthropic from '@anthropic-ai/sdk';
import type { Provider } from '../../core/config/providers.js';
import type { Credential, ModelAccess } from '../access.js';
import type { ProviderLimits } from './limits.js';

export interface Client {
  messages: Pick<Anthropic['messages'], 'stream'>;
}

/** The arguments from which each provider's module creates its client. */
export interface ClientSettings<P extends Provider> {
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

/** A provider's client and limits, shared by all conversations of a stage. */
export interface Connection {
  provider: Provider;
  credential: Credential;
  client: Client;
  limits: ProviderLimits;
}
