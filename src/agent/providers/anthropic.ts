import Anthropic from '@anthropic-ai/sdk';
import { oidcFederationProvider } from '@anthropic-ai/sdk/lib/credentials/oidc-federation';
import type { Provider } from '../../core/config/providers.js';
import { registerSecret } from '../../text/redact.js';
import { addressIn } from '../access.js';
import type { Client, Opening } from './connection.js';
import { identityToken, SIGN_IN_MS, signingIn } from './sign-in.js';
import { fetchWithUsage } from './usage.js';

const API = 'https://api.anthropic.com';

export function anthropic({ provider: { oidc }, credential, access, options }: Opening<Provider<'anthropic'>>): Client {
  const gateway = addressIn('ANTHROPIC_BASE_URL', access.baseUrl);
  const shared = { ...options, baseURL: gateway ?? API, ...(gateway && { fetch: fetchWithUsage }) };
  if (credential.kind === 'key') return new Anthropic({ ...shared, apiKey: credential.value });

  const exchange = oidcFederationProvider({
    identityTokenProvider: () => identityToken(access, API),
    federationRuleId: oidc?.rule as string,
    organizationId: oidc?.organization as string,
    serviceAccountId: oidc?.['service-account'],
    workspaceId: oidc?.workspace,
    baseURL: shared.baseURL,
    fetch: (url, request) => fetch(url, { ...request, redirect: 'manual', signal: AbortSignal.timeout(SIGN_IN_MS) }),
  });
  return new Anthropic({
    ...shared,
    // The client caches the token, and calls this again shortly before it expires.
    async credentials() {
      const granted = await signingIn(exchange);
      registerSecret(granted.token);
      return granted;
    },
  });
}
