// The dummy accounts that the providers' test doubles know, and the settings that name them.
import { generateKeyPairSync } from 'node:crypto';

export const KEYS = {
  BEDROCK_KEY: 'dummy-bedrock-api-key',
  FOUNDRY_KEY: 'dummy-foundry-key',
  AZURE_KEY: 'dummy-azure-key',
  GATEWAY_KEY: 'dummy-gateway-key',
};
export const OPENAI_KEY = 'dummy-openai-key';
export const AWS_USER = { id: 'DUMMYACCESSKEYID0001', secret: 'dummy-aws-secret-of-a-user' };
export const REQUEST_TOKEN = 'dummy-oidc-request-token';

export const OIDC = {
  anthropic: { rule: 'fdrl_1', organization: 'org-1', 'service-account': 'svac_1' },
  bedrock: { role: 'arn:aws:iam::123456789012:role/fix-issue' },
  vertex: {
    provider: 'projects/1/locations/global/workloadIdentityPools/github/providers/demo',
    'service-account': 'fix-issue@demo.iam.gserviceaccount.com',
  },
  foundry: { tenant: 'tenant-1', client: 'client-1' },
  openai: { provider: 'idp_1', 'service-account': 'sa_1' },
  azure: { tenant: 'tenant-1', client: 'client-2' },
};

export const PLACES = {
  anthropic: {},
  bedrock: { region: 'us-east-1' },
  vertex: { project: 'demo-project' },
  foundry: { resource: 'demo' },
  openai: {},
  azure: { resource: 'demo' },
};
export type Vendor = keyof typeof PLACES;

export const keyless = (vendor: Vendor) => ({ ...PLACES[vendor], oidc: OIDC[vendor] });

export const keyLines = (keys: Record<string, string>) =>
  Object.entries(keys)
    .map((pair) => pair.join('='))
    .join('\n');

let pair: { privateKey: string; publicKey: string } | undefined;

/** Made when it is first needed, since that takes a moment. */
export function googleKey() {
  pair ??= generateKeyPairSync('rsa', {
    modulusLength: 2048,
    privateKeyEncoding: { type: 'pkcs8', format: 'pem' },
    publicKeyEncoding: { type: 'spki', format: 'pem' },
  });
  const file = { type: 'service_account', client_email: OIDC.vertex['service-account'], private_key: pair.privateKey };
  return { file: JSON.stringify(file), publicKey: pair.publicKey };
}
