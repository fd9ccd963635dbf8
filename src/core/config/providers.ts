// The settings of the providers that serve the models. A configuration can name a key, but never contains one. Only a
// custom provider can be given a URL, and it gets no credential except the key that it names.

import { z } from 'zod';
import { type ModelChoices, type Price, priceOf, ROLES, type RoleName } from './models.js';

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

const Foundry = z.strictObject({
  resource: hostLabel("the resource's name, without the rest of its address"),
  key: key.optional(),
  oidc: z
    .strictObject({ tenant: matching(/^\w[\w.-]+$/, "a tenant's id"), client: hostLabel("an application's client id") })
    .optional(),
});

export const Feature = z.enum(['thinking', 'effort', 'caching', 'images']);
export type Feature = z.infer<typeof Feature>;

const isAddress = (text: string): boolean => /^https?:\/\/[^\s@?#]+$/.test(text) && URL.canParse(text);
const VENDOR_HINT = 'Only providers named anthropic, bedrock, vertex and foundry take their settings and need no "url"';

/** A custom provider: any server that speaks the Messages API. */
const Compatible = z.strictObject(
  {
    url: z
      .string({ error: `must give the server's address. ${VENDOR_HINT}` })
      .refine(isAddress, 'must start with https:// or http://, and hold no login or query'),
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

const VENDORS = { anthropic: Anthropic, bedrock: Bedrock, vertex: Vertex, foundry: Foundry };
type Vendor = keyof typeof VENDORS;

export const Providers = z.object(VENDORS).partial().catchall(Compatible);

type SettingsOf = { [V in Vendor]: z.output<(typeof VENDORS)[V]> } & { compatible: z.output<typeof Compatible> };
export type Provider<K extends keyof SettingsOf = keyof SettingsOf> = {
  [Kind in K]: { kind: Kind; name: string } & SettingsOf[Kind];
}[K];

/** The part of the configuration that sets each role's model, its provider and its price. */
export interface ModelSettings {
  provider: string;
  providers: z.output<typeof Providers>;
  models: ModelChoices;
  prices: Record<string, Price>;
  review: readonly unknown[];
}

function findProvider({ providers }: ModelSettings, name: string): Provider | undefined {
  const settings = Object.hasOwn(providers, name) ? providers[name] : undefined;
  if (!settings && name !== 'anthropic') return undefined;
  return { ...settings, name, kind: Object.hasOwn(VENDORS, name) ? name : 'compatible' } as Provider;
}

const providerNameFor = (config: ModelSettings, role: RoleName): string =>
  config.models[role]?.provider ?? config.provider;

export function providerOf(config: ModelSettings, role: RoleName): Provider {
  return findProvider(config, providerNameFor(config, role)) as Provider;
}

export function rolesInUse({ review }: ModelSettings): RoleName[] {
  return ROLES.filter((role) => role !== 'reviewer' || review.length > 0);
}

/** Whether a job must be able to ask GitHub for an OIDC token. */
export function isKeyless(config: ModelSettings): boolean {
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

export function* providerProblems(config: ModelSettings & { allow: { variables: string[] } }): Generator<Problem> {
  const known = [...new Set(['anthropic', ...Object.keys(config.providers)])].flatMap(
    (name) => findProvider(config, name) ?? [],
  );
  const unknown = (name: string): string =>
    `names ${name}, which is not described under "providers". Known are: ${known.map((each) => each.name).join(', ')}`;
  if (!findProvider(config, config.provider)) yield [['provider'], unknown(config.provider)];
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
    if (provider.kind === 'anthropic' || !provider.key) continue;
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
