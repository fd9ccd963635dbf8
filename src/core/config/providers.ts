// The settings of the providers that serve the models. A configuration can name a key, but never contains one. Only a
// custom provider can be given a URL, and it gets no credential except the key that it names.

import { z } from 'zod';
import { type ModelChoices, type Price, priceOf, ROLES, type RoleName, VENDORS } from './models.js';

const matching = (form: RegExp, what: string): z.ZodString => z.string().max(300).regex(form, `must be ${what}`);

export const ProviderName = matching(/^[a-z][a-z\d-]{0,39}$/, 'a name in small letters, such as bedrock or my-gateway');
export const KEY_NAME = /^[A-Z][A-Z\d_]{0,63}$/;

const key = matching(KEY_NAME, 'the name of a line in `model-keys`, such as GATEWAY_KEY, and never the key itself');
// These become part of a host name, so they may not contain a dot or a slash.
const hostLabel = (what: string): z.ZodString => matching(/^[a-z\d][a-z\d-]*$/i, what);
const HeaderName = matching(/^[\w-]+$/, "a header's name");

const Anthropic = z.strictObject({
  oidc: z
    .strictObject({
      rule: matching(/^[\w-]+$/, "a federation rule's id"),
      organization: matching(/^[\w-]+$/, "an organization's id"),
      'service-account': matching(/^[\w-]+$/, "a service account's id").optional(),
      workspace: matching(/^[\w-]+$/, "a workspace's id").optional(),
    })
    .optional(),
});

const Bedrock = z.strictObject({
  region: hostLabel('a region, such as us-east-1'),
  'inference-profile': hostLabel('the start of an inference profile, such as global, us or eu').default('global'),
  key: key.optional(),
  oidc: z.strictObject({ role: matching(/^arn:aws[\w-]*:iam::\d{12}:role\/\S+$/, "a role's ARN") }).optional(),
});

const Vertex = z.strictObject({
  project: matching(/^[a-z][a-z\d.:-]+$/, "a project's id"),
  region: hostLabel('a region, such as global or us-east5').default('global'),
  key: key.optional(),
  oidc: z
    .strictObject({
      provider: matching(
        /^projects\/\d+\/locations\/global\/workloadIdentityPools\/[\w-]+\/providers\/[\w-]+$/,
        'of the form projects/NUMBER/locations/global/workloadIdentityPools/POOL/providers/NAME',
      ),
      'service-account': matching(/^[\w.-]+@[\w.-]+$/, "a service account's address").optional(),
    })
    .optional(),
});

const azureResource = hostLabel("the resource's name, without the rest of its address");
const EntraOidc = z.strictObject({
  tenant: matching(/^\w[\w.-]+$/, "a tenant's id"),
  client: hostLabel("an application's client id"),
});

/** Claude on Foundry, or Azure OpenAI. */
const AzureResource = z.strictObject({ resource: azureResource, key: key.optional(), oidc: EntraOidc.optional() });

const OpenAi = z.strictObject({
  oidc: z
    .strictObject({
      provider: matching(/^[\w-]+$/, "an identity provider's id"),
      'service-account': matching(/^[\w-]+$/, "a service account's id"),
    })
    .optional(),
});

export const Protocol = z.enum(['messages', 'responses', 'chat']);
export type Protocol = z.infer<typeof Protocol>;

export const Feature = z.enum(['thinking', 'effort', 'caching', 'images']);
export type Feature = z.infer<typeof Feature>;

const isAddress = (text: string): boolean => /^https?:\/\/[^\s@?#]+$/.test(text) && URL.canParse(text);
const VENDOR_HINT =
  'Only providers named anthropic, openai, azure, bedrock, vertex and foundry take their settings and need no "url"';

/** A custom provider: any server that speaks one of the protocols. */
const Compatible = z.strictObject(
  {
    url: z
      .string({ error: `must give the server's address. ${VENDOR_HINT}` })
      .refine(isAddress, 'must start with https:// or http://, and hold no login or query'),
    protocol: Protocol.optional(),
    key: key.optional(),
    'key-header': HeaderName.optional(),
    headers: z.record(HeaderName, matching(/^[\x20-\x7e]*$/, 'plain text on one line')).default({}),
    without: z.array(Feature).default([]),
    'max-tokens': z.int().min(2000).optional(),
    'context-tokens': z.int().min(8000).optional(),
  },
  {
    error: (issue) =>
      issue.code === 'unrecognized_keys' && !Object.hasOwn(issue.input as object, 'url')
        ? `is not a setting here. ${VENDOR_HINT}`
        : undefined,
  },
);

/**
 * The names `openai` and `azure` mean a custom provider when they have a `url`. One object takes the settings of both
 * kinds, because a union's errors name no setting. `settingProblems` keeps the two kinds apart.
 */
const CustomSettings = Compatible.partial().extend({
  headers: Compatible.shape.headers.unwrap().optional(),
  without: Compatible.shape.without.unwrap().optional(),
});

const BUILT_IN = {
  anthropic: Anthropic,
  bedrock: Bedrock,
  vertex: Vertex,
  foundry: AzureResource,
  openai: OpenAi,
  azure: AzureResource,
};
type BuiltIn = keyof typeof BUILT_IN;

export const Providers = z
  .object({
    ...BUILT_IN,
    openai: z.strictObject({ ...CustomSettings.shape, ...OpenAi.shape }),
    azure: z.strictObject({ ...CustomSettings.shape, ...AzureResource.partial().shape }),
  })
  .partial()
  .catchall(Compatible);

type SettingsOf = { [B in BuiltIn]: z.output<(typeof BUILT_IN)[B]> } & { compatible: z.output<typeof Compatible> };
export type Provider<K extends keyof SettingsOf = keyof SettingsOf> = {
  [Kind in K]: { kind: Kind; name: string; protocol: Protocol } & SettingsOf[Kind];
}[K];

/** The part of the configuration that sets each role's model, its provider and its price. */
export interface ModelSettings {
  /** Undefined until `withVendors` has chosen one by the keys. Until then, Anthropic is assumed. */
  provider?: string | undefined;
  providers: z.output<typeof Providers>;
  models: ModelChoices;
  prices: Record<string, Price>;
  review: readonly unknown[];
}

export function findProvider({ providers }: ModelSettings, name: string): Provider | undefined {
  const settings = Object.hasOwn(providers, name) ? providers[name] : undefined;
  if (!settings && !VENDORS.some((vendor) => vendor === name)) return undefined;
  if (settings?.url !== undefined || !Object.hasOwn(BUILT_IN, name)) {
    const { protocol = 'messages', headers = {}, without = [] } = settings ?? {};
    return { ...settings, name, kind: 'compatible', protocol, headers, without } as Provider;
  }
  const protocol = settings?.protocol ?? (name === 'openai' || name === 'azure' ? 'responses' : 'messages');
  return { ...settings, name, kind: name, protocol } as Provider;
}

/** Undefined only in a configuration that is being rejected. */
export function findProviderOf(config: ModelSettings, role: RoleName): Provider | undefined {
  return findProvider(config, config.models[role]?.provider ?? config.provider ?? 'anthropic');
}

export function providerOf(config: ModelSettings, role: RoleName): Provider {
  return findProviderOf(config, role) as Provider;
}

export function rolesInUse({ review }: ModelSettings): RoleName[] {
  return ROLES.filter((role) => role !== 'reviewer' || review.length > 0);
}

/** Whether a job must be able to ask GitHub for an OIDC token. */
export function isKeyless(config: ModelSettings): boolean {
  if (!config.provider && config.providers.openai?.oidc) return true;
  return rolesInUse(config).some((role) => Reflect.get(providerOf(config, role), 'oidc') !== undefined);
}

/** The provider's id for a model. Bedrock serves the current models only through inference profiles. */
export function modelIdAt(provider: Provider, model: string): string {
  const isPlain = provider.kind === 'bedrock' && model.startsWith('claude-');
  return isPlain ? `${provider['inference-profile']}.anthropic.${model}` : model;
}

/** Whether requests stay within a region, for which Bedrock and Vertex charge 10% more. */
function isRegional(provider: Provider, model: string): boolean {
  if (provider.kind === 'vertex') return provider.region !== 'global';
  return provider.kind === 'bedrock' && !/(^|\/)global\./.test(modelIdAt(provider, model));
}

/** A model's price at a provider. It always exists, because a configuration without it is rejected. */
export function priceAt(config: ModelSettings, provider: Provider, model: string, promptTokens: number): Price {
  return priceOf(model, config.prices, promptTokens, isRegional(provider, model) ? 1.1 : 1) as Price;
}

export type Problem = [path: string[], message: string];

/** Finds the settings of `openai` or `azure` that belong to the other kind of provider. */
function* settingProblems(config: ModelSettings, name: 'openai' | 'azure'): Generator<Problem> {
  const settings = config.providers[name];
  if (!settings) return;
  const isCustom = settings.url !== undefined;
  const allowed = ['protocol', ...Object.keys((isCustom ? Compatible : BUILT_IN[name]).shape)];
  const builtInHint = name === 'openai' ? '. OpenAI itself takes its key from `openai-api-key` or OPENAI_API_KEY' : '';
  for (const [setting, value] of Object.entries(settings)) {
    if (value === undefined || allowed.includes(setting)) continue;
    yield [['providers', name, setting], isCustom ? 'cannot go with a "url"' : `needs a "url"${builtInHint}`];
  }
  if (isCustom) return;
  if (settings.protocol === 'messages') yield [['providers', name, 'protocol'], 'must be responses or chat'];
  if (name === 'azure' && !config.providers.azure?.resource) yield [['providers', name, 'resource'], 'needs a value'];
}

export function* providerProblems(config: ModelSettings & { allow: { variables: string[] } }): Generator<Problem> {
  const known = [...new Set([...VENDORS, ...Object.keys(config.providers)])].flatMap(
    (name) => findProvider(config, name) ?? [],
  );
  const unknown = (name: string): string =>
    `names ${name}, which is not described under "providers". Known are: ${known.map((each) => each.name).join(', ')}`;
  yield* settingProblems(config, 'openai');
  yield* settingProblems(config, 'azure');
  if (config.provider && !findProvider(config, config.provider)) yield [['provider'], unknown(config.provider)];
  for (const role of ROLES) {
    const name = config.models[role]?.provider;
    if (name && !findProvider(config, name)) yield [['models', role, 'provider'], unknown(name)];
  }

  const providerByKey = new Map<string, Provider>();
  const addressOf = (provider: Provider): string =>
    provider.kind === 'compatible' && isAddress(provider.url) ? new URL(provider.url).origin : provider.kind;
  for (const provider of known) {
    const [misnamed] = ProviderName.safeParse(provider.name).error?.issues ?? [];
    if (misnamed) yield [['providers', provider.name], misnamed.message];
    if (provider.kind === 'anthropic' || provider.kind === 'openai' || !provider.key) continue;
    const keyOwner = providerByKey.get(provider.key) ?? provider;
    providerByKey.set(provider.key, keyOwner);
    if (addressOf(keyOwner) !== addressOf(provider))
      yield [['providers', provider.name, 'key'], `is ${keyOwner.name}'s key, and no key is sent to two addresses`];
  }

  const { bedrock } = config.providers;
  const shared = config.allow.variables.find((name) => /^AWS_(SECRET_ACCESS_KEY|SESSION_TOKEN|CONTAINER_)/.test(name));
  if (shared && bedrock && !bedrock.key && !bedrock.oidc)
    yield [['allow', 'variables'], `names ${shared}, which pays for the models. Give bedrock a "key" or "oidc"`];
}
