import { createPrivateKey } from 'node:crypto';
import { AnthropicVertex } from '@anthropic-ai/vertex-sdk';
import { type AuthClient, GoogleAuth, IdentityPoolClient, JWT } from 'google-auth-library';
import { z } from 'zod';
import type { Provider } from '../../core/config/providers.js';
import { parseJson } from '../../core/packing.js';
import { Stop } from '../../core/stop.js';
import { registerSecret } from '../../text/redact.js';
import { envVariable, type ModelAccess, parseUrlVariable } from '../access.js';
import type { Client, ClientSettings } from './connection.js';
import { fetchIdentityToken, runTokenExchange } from './sign-in.js';

const scopes = ['https://www.googleapis.com/auth/cloud-platform'];

const urlFromEnv = (access: ModelAccess, name: string): string | undefined =>
  parseUrlVariable(name, envVariable(access, name));

function isPrivateKey(text: string): boolean {
  try {
    return createPrivateKey(text).asymmetricKeyType === 'rsa';
  } catch {
    return false;
  }
}

/**
 * A service account's key file. Only these fields are read, since other kinds of credential file can name programs to
 * run and URLs to call.
 */
const KeyFile = z.object({
  client_email: z.string(),
  private_key: z.string().refine(isPrivateKey),
  private_key_id: z.string().optional(),
});

function serviceAccountAuth({ value, source }: { value: string; source: string }): AuthClient {
  const file = KeyFile.safeParse(parseJson(value.startsWith('{') ? value : Buffer.from(value, 'base64').toString()));
  if (!file.success) {
    const remedy = `Put the key's JSON file in ${source}, on one line or in base64.`;
    throw new Stop('usage', "The key for vertex is not a service account's.", remedy);
  }
  const { client_email: email, private_key: key, private_key_id: keyId } = file.data;
  registerSecret(key);
  // With this flag the client signs its own access tokens, which saves a token exchange.
  return Object.assign(new JWT({ email, key, keyId, scopes }), { useJWTAccessWithScope: true });
}

function federatedAuth(oidc: NonNullable<Provider<'vertex'>['oidc']>, access: ModelAccess): AuthClient {
  const account = oidc['service-account'];
  const sts = urlFromEnv(access, 'FIX_ISSUE_GOOGLE_STS_URL') ?? 'https://sts.googleapis.com';
  const iam = urlFromEnv(access, 'FIX_ISSUE_GOOGLE_IAM_URL') ?? 'https://iamcredentials.googleapis.com';
  const audience = `//iam.googleapis.com/${oidc.provider}`;
  const client = new IdentityPoolClient({
    audience,
    scopes,
    subject_token_type: 'urn:ietf:params:oauth:token-type:jwt',
    token_url: `${sts}/v1/token`,
    service_account_impersonation_url: account && `${iam}/v1/projects/-/serviceAccounts/${account}:generateAccessToken`,
    subject_token_supplier: { getSubjectToken: () => fetchIdentityToken(access, `https:${audience}`) },
  });
  client.on('tokens', ({ access_token }) => registerSecret(access_token ?? undefined));
  const getAccessToken = client.getAccessToken.bind(client);
  return Object.assign(client, { getAccessToken: () => runTokenExchange(getAccessToken) });
}

export function createVertexClient({
  provider,
  credential,
  access,
  options,
}: ClientSettings<Provider<'vertex'>>): Client {
  const { project: projectId, region, oidc } = provider;
  const shared = { ...options, projectId, region, baseURL: urlFromEnv(access, 'ANTHROPIC_VERTEX_BASE_URL') };
  if (credential.kind === 'key') return new AnthropicVertex({ ...shared, authClient: serviceAccountAuth(credential) });
  if (credential.kind === 'oidc' && oidc)
    return new AnthropicVertex({ ...shared, authClient: federatedAuth(oidc, access) });
  // Passing the project stops the library from running gcloud to look for one.
  return new AnthropicVertex({ ...shared, googleAuth: new GoogleAuth({ scopes, projectId }) });
}
