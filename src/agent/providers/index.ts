import type { Provider } from '../../core/config/providers.js';
import { type Credential, credentialFor, type ModelAccess } from '../access.js';
import type { Adapter } from '../protocols/adapter.js';
import { messagesAdapter } from '../protocols/messages.js';
import type { Client, ClientSettings, Connection } from './connection.js';
import { withoutHeadersIn } from './headers.js';
import { ProviderLimits } from './limits.js';

/** Each client is a separate chunk of the bundle, which is loaded only when a role needs it. */
async function createClient({
  provider,
  ...rest
}: ClientSettings<Exclude<Provider, Provider<'openai' | 'azure'>>>): Promise<Client> {
  switch (provider.kind) {
    case 'anthropic':
      return (await import('./anthropic.js')).createAnthropicClient({ provider, ...rest });
    case 'bedrock':
      return (await import('./bedrock.js')).createBedrockClient({ provider, ...rest });
    case 'vertex':
      return (await import('./vertex.js')).createVertexClient({ provider, ...rest });
    case 'foundry':
      return (await import('./foundry.js')).createFoundryClient({ provider, ...rest });
    case 'compatible':
      return (await import('./compatible.js')).createCompatibleClient({ provider, ...rest });
  }
}

async function createAdapter(provider: Provider, credential: Credential, access: ModelAccess): Promise<Adapter> {
  if (
    provider.kind === 'openai' ||
    provider.kind === 'azure' ||
    (provider.kind === 'compatible' && provider.protocol !== 'messages')
  )
    return (await import('./openai.js')).createOpenAiAdapter({ provider, credential, access });
  const options: ClientSettings<Provider>['options'] = {
    maxRetries: 0,
    logLevel: 'off',
    openTelemetry: false,
    // Following a redirect would send the code, and a key in any header but `Authorization`, to a URL that nobody
    // chose.
    fetchOptions: { redirect: 'manual' },
    defaultHeaders: provider.kind === 'anthropic' ? {} : withoutHeadersIn(access, 'ANTHROPIC_CUSTOM_HEADERS'),
  };
  return messagesAdapter(await createClient({ provider, credential, access, options }));
}

async function connect(provider: Provider, access: ModelAccess): Promise<Connection> {
  const credential = credentialFor(provider, access);
  (await import('../../workspace/network.js')).followProxySettings();
  const adapter = await createAdapter(provider, credential, access);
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
