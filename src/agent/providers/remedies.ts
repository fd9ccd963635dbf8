/** Where to look when a provider refuses, in that provider's own terms. */
import type { Provider } from '../../core/config/providers.js';
import type { Connection } from './connection.js';

type Whose = Pick<Connection, 'provider' | 'credential'>;

const TRUST: Record<Provider['kind'], string> = {
  anthropic: 'the federation rule',
  bedrock: "the role's trust policy",
  vertex: "the provider's attribute condition",
  foundry: "the application's federated credential",
  compatible: 'the server',
};

export function nameOf({ provider }: Whose): string {
  return provider.kind === 'anthropic' ? 'The model API' : `The provider ${provider.name}`;
}

export function credentialRemedy({ provider, credential }: Whose): string {
  const setting = `providers.${provider.name}`;
  switch (credential.kind) {
    case 'key':
      return `Put a valid ${provider.kind === 'anthropic' ? 'Anthropic API ' : ''}key in ${credential.source}.`;
    case 'oidc':
      return `Check \`${setting}.oidc\`, and that ${TRUST[provider.kind]} admits this repository and branch.`;
    case 'machine': {
      const command = provider.kind === 'vertex' ? 'gcloud auth application-default login' : 'aws configure';
      return `Give \`${setting}\` a \`key\` or \`oidc\`, or sign this machine in, as with \`${command}\`.`;
    }
    case 'none':
      return `Name a key as \`${setting}.key\`.`;
  }
}

/** The setting that the address comes from. */
export function addressOf({ provider }: Whose): string {
  if (provider.kind === 'anthropic') return 'ANTHROPIC_BASE_URL';
  const setting = { bedrock: 'region', vertex: 'region', foundry: 'resource', compatible: 'url' }[provider.kind];
  return `\`providers.${provider.name}.${setting}\``;
}
