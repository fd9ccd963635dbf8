import { z } from 'zod';
import type { Provider } from '../../core/config/providers.js';
import { registerSecret } from '../../text/redact.js';
import { envVariable, type ModelAccess, parseUrlVariable } from '../access.js';
import { cacheUntilExpiry, fetchIdentityToken, fetchToken } from './sign-in.js';

const TokenResponse = z.object({ access_token: z.string().min(1), expires_in: z.coerce.number() });

/** Trades GitHub's OIDC token for a Microsoft Entra token, which both Foundry and Azure OpenAI accept. */
export function entraTokenSource(provider: Provider<'foundry' | 'azure'>, access: ModelAccess): () => Promise<string> {
  const authority =
    parseUrlVariable('AZURE_AUTHORITY_HOST', envVariable(access, 'AZURE_AUTHORITY_HOST')) ??
    'https://login.microsoftonline.com';
  return cacheUntilExpiry(async () => {
    const body = new URLSearchParams({
      grant_type: 'client_credentials',
      scope: 'https://ai.azure.com/.default',
      client_id: provider.oidc?.client as string,
      client_assertion_type: 'urn:ietf:params:oauth:client-assertion-type:jwt-bearer',
      client_assertion: await fetchIdentityToken(access, 'api://AzureADTokenExchange'),
    });
    const url = `${authority}/${provider.oidc?.tenant}/oauth2/v2.0/token`;
    const granted = await fetchToken('Microsoft Entra', url, { method: 'POST', body }, TokenResponse);
    registerSecret(granted.access_token);
    return { token: granted.access_token, expires: Date.now() + granted.expires_in * 1000 };
  });
}
