/** The provider-specific parts of error messages: its name, and which setting to check. */
import type { Provider } from '../../core/config/providers.js';
import type { Connection } from './connection.js';

type ProviderAccess = Pick<Connection, 'provider' | 'credential'>;

const OIDC_TRUST_SETTING: Record<Provider['kind'], string> = {
  anthropic: 'the federation rule',
  bedrock: "the role's trust policy",
  vertex: "the provider's attribute condition",
  foundry: "the application's federated credential",
  openai: "the service account's mapping",
  azure: "the application's federated credential",
  compatible: 'the server',
};

const KEY_KIND: Partial<Record<Provider['kind'], string>> = {
  anthropic: 'Anthropic API key',
  openai: 'OpenAI API key',
};

export function providerLabel({ provider }: ProviderAccess): string {
  return provider.kind === 'anthropic' ? 'The model API' : `The provider ${provider.name}`;
}

export function credentialRemedy({ provider, credential }: ProviderAccess): string {
  const setting = `providers.${provider.name}`;
  switch (credential.kind) {
    case 'key':
      return `Put a valid ${KEY_KIND[provider.kind] ?? 'key'} in ${credential.source}.`;
    case 'oidc':
      return `Check \`${setting}.oidc\`, and that ${OIDC_TRUST_SETTING[provider.kind]} admits this repository and branch.`;
    case 'machine': {
      const command = provider.kind === 'vertex' ? 'gcloud auth application-default login' : 'aws configure';
      return `Give \`${setting}\` a \`key\` or \`oidc\`, or sign this machine in, as with \`${command}\`.`;
    }
    case 'none':
      return `Name a key as \`${setting}.key\`.`;
  }
}

/** The name of the setting that decides the provider's URL. */
export function urlSetting({ provider }: ProviderAccess): string {
  if (provider.kind === 'anthropic') return 'ANTHROPIC_BASE_URL';
  if (provider.kind === 'openai') return 'OPENAI_BASE_URL';
  const setting = { bedrock: 'region', vertex: 'region', foundry: 'resource', azure: 'resource', compatible: 'url' }[
    provider.kind
  ];
  return `\`providers.${provider.name}.${setting}\``;
}
