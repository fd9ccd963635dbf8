import type { Provider } from '../../core/config/providers.js';
import type { Credential, ModelAccess } from '../access.js';
import type { Adapter } from '../protocols/adapter.js';
import type { MessagesClient } from '../protocols/messages.js';
import type { ProviderLimits } from './limits.js';

export type Client = MessagesClient;

/** The arguments from which each provider's module creates its client. */
export interface ClientSettings<P extends Provider> {
  provider: P;
  credential: Credential;
  access: ModelAccess;
  options: {
    maxRetries: 0;
    logLevel: 'off';
    openTelemetry: false;
    fetchOptions: { redirect: 'manual' };
    defaultHeaders: Record<string, string | null>;
  };
}

/** A provider's adapter and limits, shared by all conversations of a stage. */
export interface Connection {
  provider: Provider;
  credential: Credential;
  adapter: Adapter;
  limits: ProviderLimits;
}
