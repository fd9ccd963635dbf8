/** Chooses the credential for each model provider. Nothing here loads a client or makes a request. */

import type { Config } from '../core/config/config.js';
import { type RoleName, VENDORS, type Vendor } from '../core/config/models.js';
import { KEY_NAME, type ModelSettings, type Provider, providerOf, rolesInUse } from '../core/config/providers.js';
import { modelProblems, modelsForRole } from '../core/config/role-models.js';
import { withVendors } from '../core/config/vendors.js';
import type { Charge } from '../core/ledger/spend.js';
import { Stop } from '../core/stop.js';
import { readAssignments } from '../text/assignments.js';
import { registerSecret } from '../text/redact.js';

export interface NamedKeys {
  values: Map<string, string>;
  /** Where the keys were given, as error messages name it. */
  source: string;
}

export interface ModelAccess {
  /** Anthropic's key and base URL. No other provider gets either. */
  key: string | undefined;
  baseUrl: string | undefined;
  /** Where the key was given, as error messages name it. */
  keyName: string;
  /** OpenAI's key, and where it is given. Only the built-in `openai` provider gets it. */
  openai?: { key: string | undefined; keyName: string };
  /** The keys were passed as secrets, and not found in a terminal's environment. */
  passed?: boolean;
  keys?: NamedKeys;
  /** Has the variables for GitHub's OIDC service, and any overrides of a cloud's URLs. */
  environment?: NodeJS.ProcessEnv;
  /** How long a streamed reply may send nothing before the request is retried. */
  idleTimeoutMs?: number;
}

export type Credential =
  | { kind: 'key'; value: string; source: string }
  | { kind: 'oidc' }
  /** The cloud's own client finds credentials on this machine. */
  | { kind: 'machine' }
  | { kind: 'none' };

const MAX_KEYS_BYTES = 48 * 1024;
const MACHINE_SECRETS = ['AWS_SECRET_ACCESS_KEY', 'AWS_SESSION_TOKEN', 'AWS_BEARER_TOKEN_BEDROCK'];

/** Parses `NAME=key` lines, and registers each key for redaction. */
export function readModelKeys(text: string | undefined, source: string): NamedKeys {
  const remedy = 'Write one `NAME=key` on each line, with the name in capitals.';
  if (Buffer.byteLength(text ?? '') > MAX_KEYS_BYTES)
    throw new Stop('usage', `${source} is larger than 48 KiB.`, remedy);
  const values = new Map<string, string>();
  for (const { line, name, value } of readAssignments(text ?? '')) {
    if (!name || !KEY_NAME.test(name)) throw new Stop('usage', `Line ${line} of ${source} names no key.`, remedy);
    if (values.has(name)) throw new Stop('usage', `${source} gives ${name} twice.`, remedy);
    registerSecret(value);
    values.set(name, value);
  }
  return { values, source };
}

export function envVariable({ environment }: ModelAccess, name: string): string | undefined {
  return environment?.[name]?.trim() || undefined;
}

/** Validates the URL in a variable, and drops trailing slashes. Undefined if the variable is not set. */
export function parseUrlVariable(name: string, value: string | undefined): string | undefined {
  if (value === undefined || (/^https?:\/\//.test(value) && URL.canParse(value))) return value?.replace(/\/+$/, '');
  throw new Stop('usage', `${name} is not a web address.`, 'Give one that starts with https://, or unset it.');
}

/**
 * The configuration with a provider for every role, chosen by the keys where it names none. `only` replaces the keys.
 */
export function withProviders<C extends ModelSettings>(access: ModelAccess, config: C, only?: Vendor): C {
  const keys = { anthropic: access.key, openai: access.openai?.key };
  const vendors = only ? [only] : VENDORS.filter((vendor) => keys[vendor]);
  return withVendors(config, { vendors, passed: access.passed ?? false, anthropicGateway: Boolean(access.baseUrl) });
}

/** The vendor that work with these charges began with. A role that is configured to use OpenAI tells nothing. */
export function vendorSoFar(access: ModelAccess, configured: ModelSettings, charges: Charge[]): Vendor | undefined {
  const paid = charges.filter(({ model }) => model);
  if (paid.some(({ provider }) => provider !== 'openai')) return 'anthropic';
  const config = withProviders(access, configured, 'anthropic');
  const atOpenAiAnyway = rolesInUse(config)
    .filter((role) => providerOf(config, role).kind === 'openai')
    .flatMap((role) => modelsForRole(role, config).models);
  return paid.some(({ model }) => !atOpenAiAnyway.includes(model as string)) ? 'openai' : undefined;
}

function keyFor(provider: Provider, access: ModelAccess): Credential | undefined {
  const { keys } = access;
  const keyCredential = (value: string | undefined, source: string): Credential | undefined => {
    if (!value) return undefined;
    registerSecret(value);
    // Other characters cannot be sent in a header, and the resulting error would quote the key. A Vertex key is a file,
    // so it is exempt.
    if (/^[\x21-\x7e]+$/.test(value) || provider.kind === 'vertex') return { kind: 'key', value, source };
    const cause = 'The model key holds a space, a line break or a stray character.';
    throw new Stop('usage', cause, `Put only the key in ${source}.`);
  };
  if (provider.kind === 'anthropic') return keyCredential(access.key, access.keyName);
  if (provider.kind === 'openai') return access.openai && keyCredential(access.openai.key, access.openai.keyName);
  const namedKey =
    provider.key && keyCredential(keys?.values.get(provider.key), `the ${provider.key} line of ${keys?.source}`);
  if (namedKey || provider.kind !== 'foundry') return namedKey || undefined;
  return keyCredential(envVariable(access, 'ANTHROPIC_FOUNDRY_API_KEY'), 'the ANTHROPIC_FOUNDRY_API_KEY variable');
}

function missingVendorKey(vendor: Vendor, { key, keyName, openai }: ModelAccess): Stop {
  if (vendor === 'openai') {
    const remedy = `Put an OpenAI API key in ${openai?.keyName ?? '`openai-api-key`'}.`;
    return new Stop('key-missing', key ? 'There is no key for the provider openai.' : 'There is no model key.', remedy);
  }
  const remedy = `Put an Anthropic API key in ${keyName}.`;
  if (!openai?.key) {
    const alternative = openai ? ` Or put an OpenAI API key in ${openai.keyName}.` : '';
    return new Stop('key-missing', 'There is no model key.', remedy + alternative);
  }
  const alternative = 'To use OpenAI instead, set `provider: openai` in the configuration, and name no Claude model.';
  return new Stop('key-missing', 'There is no key for the provider anthropic.', `${remedy} ${alternative}`);
}

/**
 * Chooses OIDC where it is configured and available, and otherwise a key. The same configuration is used at a terminal,
 * so there a cloud provider falls back on the user's own sign-in. In a job it does not, because the runner's identity
 * must not silently replace a forgotten secret.
 */
export function credentialFor(provider: Provider, access: ModelAccess): Credential {
  const wantsOidc = provider.kind !== 'compatible' && provider.oidc !== undefined;
  if (wantsOidc && envVariable(access, 'ACTIONS_ID_TOKEN_REQUEST_URL')) return { kind: 'oidc' };
  const key = keyFor(provider, access);
  if (key) return key;

  const inJob = envVariable(access, 'GITHUB_ACTIONS') === 'true';
  if (wantsOidc && inJob) {
    throw new Stop(
      'usage',
      `\`providers.${provider.name}\` signs in with OIDC, but this job cannot ask GitHub for a token.`,
      "Grant it `id-token: write`, and if it calls one of our workflows, call the one that ends in `-keyless.yml`. A fork's pull request gets no token.",
    );
  }
  if (provider.kind === 'anthropic' || provider.kind === 'openai') throw missingVendorKey(provider.kind, access);
  if ((provider.kind === 'bedrock' || provider.kind === 'vertex') && !(provider.key && inJob)) {
    for (const name of MACHINE_SECRETS) registerSecret(envVariable(access, name));
    return { kind: 'machine' };
  }
  if (provider.kind === 'compatible' && !provider.key) return { kind: 'none' };
  const remedy = provider.key
    ? `Add the line \`${provider.key}=\` with its key to ${access.keys?.source ?? '`model-keys`'}.`
    : `Give it a \`key\` or \`oidc\` in the configuration${provider.kind === 'foundry' ? ', or at a terminal set ANTHROPIC_FOUNDRY_API_KEY' : ''}.`;
  throw new Stop('key-missing', `There is no key for the provider ${provider.name}.`, remedy);
}

/** A project's tests may need an OpenAI key of their own, so the variable is refused only where it pays for the models. */
function refuseSharedKey(access: ModelAccess, config: Config): void {
  const key = access.openai?.key;
  if (!key || !rolesInUse(config).some((role) => providerOf(config, role).kind === 'openai')) return;
  const shared = config.allow.variables.find((name) => envVariable(access, name) === key);
  if (!shared) return;
  const remedy = 'Remove it, and give your tests a key of their own under another name. Or set another `provider`.';
  throw new Stop('config-invalid', `"allow.variables" names ${shared}, which pays for the models.`, remedy);
}

/** Stops unless every role has a credential. `checkRole` tests whether the provider accepts it. */
export function requireCredentials(
  access: ModelAccess,
  configured: Config,
  roles: RoleName[] = rolesInUse(configured),
): void {
  const config = withProviders(access, configured);
  // The file was checked with Anthropic's default models, which may not be the ones in use.
  for (const [role, problem] of modelProblems(config))
    throw new Stop('config-invalid', `"models.${role}" ${problem}.`, 'Correct the configuration and try again.');
  refuseSharedKey(access, config);
  for (const provider of roles.map((role) => providerOf(config, role))) {
    credentialFor(provider, access);
    if (provider.kind === 'anthropic') parseUrlVariable('ANTHROPIC_BASE_URL', access.baseUrl);
    if (provider.kind === 'openai') parseUrlVariable('OPENAI_BASE_URL', envVariable(access, 'OPENAI_BASE_URL'));
  }
}
