import Anthropic from '@anthropic-ai/sdk';
import { oidcFederationProvider } from '@anthropic-ai/sdk/lib/credentials/oidc-federation';
import type { Provider } from '../../core/config/providers.js';
import { registerSecret } from '../../text/redact.js';
import { parseUrlVariable } from '../access.js';
import type { Client, ClientSettings } from './connection.js';
import { fetchIdentityToken, runTokenExchange, SIGN_IN_TIMEOUT_MS } from './sign-in.js';

const API = 'https://api.anthropic.com';

export function createAnthropicClient({
  provider: { oidc },
  credential,
  access,
  options,
}: ClientSettings<Provider<'anthropic'>>): Client {
  const gateway = parseUrlVariable('ANTHROPIC_BASE_URL', access.baseUrl);
  const shared = { ...options, baseURL: gateway ?? API };
  if (credential.kind === 'key') return new Anthropic({ ...shared, apiKey: credential.value });

  const exchange = oidcFederationProvider({
    identityTokenProvider: () => fetchIdentityToken(access, API),
    federationRuleId: oidc?.rule as string,
    organizationId: oidc?.organization as string,
    serviceAccountId: oidc?.['service-account'],
    workspaceId: oidc?.workspace,
    baseURL: shared.baseURL,
    fetch: (url, request) =>
      fetch(url, { ...request, redirect: 'manual', signal: AbortSignal.timeout(SIGN_IN_TIMEOUT_MS) }),
  });
  return new Anthropic({
    ...shared,
    // The client caches the token, and calls this again shortly before it expires.
    async credentials() {
      const granted = await runTokenExchange(exchange);
      registerSecret(granted.token);
      return granted;
    },
  });
}
