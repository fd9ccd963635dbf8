import type { Provider } from '../../core/config/providers.js';
import { credentialFor, envVariable, type ModelAccess } from '../access.js';
import { messagesAdapter } from '../protocols/messages.js';
import type { Client, ClientSettings, Connection } from './connection.js';
import { ProviderLimits } from './limits.js';

/**
 * Unsets the headers in ANTHROPIC_CUSTOM_HEADERS, which every client adds by itself. They are meant for Anthropic's
 * URL, and may hold a key.
 */
function withoutCustomHeaders(access: ModelAccess): Record<string, null> {
  const lines = envVariable(access, 'ANTHROPIC_CUSTOM_HEADERS')?.split('\n') ?? [];
  return Object.fromEntries(
    lines.filter((line) => line.includes(':')).map((line) => [line.split(':')[0]?.trim(), null]),
  );
}

/** Each client is a separate chunk of the bundle, which is loaded only when a role needs it. */
async function createClient({ provider, ...rest }: ClientSettings<Provider>): Promise<Client> {
  switch (provider.kind) {
    case 'anthropic':
      return (await import('./anthropic.js')).createAnthropicClient({ provider, ...rest });
    case 'bedrock':
      return (await import('./bedrock.js')).createBedrockClient({ provider, ...rest });
    case 'vertex':
      return (await import('./vertex.js')).createVertexClient({ provider, ...rest });
    case 'foundry':
      return (await import('./foundry.js')).createFoundryClient({ provider, ...rest });
    case 'openai':
    case 'azure':
      throw new Error(`There is no client for ${provider.name} yet.`);
    case 'compatible':
      return (await import('./compatible.js')).createCompatibleClient({ provider, ...rest });
  }
}

async function connect(provider: Provider, access: ModelAccess): Promise<Connection> {
  const credential = credentialFor(provider, access);
  (await import('../../workspace/network.js')).followProxySettings();
  const options: ClientSettings<Provider>['options'] = {
    maxRetries: 0,
    logLevel: 'off',
    openTelemetry: false,
    // Following a redirect would send the code, and a key in any header but `Authorization`, to a URL that nobody
    // chose.
    fetchOptions: { redirect: 'manual' },
    defaultHeaders: provider.kind === 'anthropic' ? {} : withoutCustomHeaders(access),
  };
  const adapter = messagesAdapter(await createClient({ provider, credential, access, options }));
  return { provider, credential, adapter, limits: new ProviderLimits(provider, access) };
}

/** Connects to each provider once, so that conversations share its token and what has been learnt about its limits. */
export function createConnector(access: ModelAccess): (provider: Provider) => Promise<Connection> {
  const connections = new Map<string, Promise<Connection>>();
  return (provider) => {
    const connection = connections.get(provider.name) ?? connect(provider, access);
    connections.set(provider.name, connection);
    return connection;
  };
}
