// Chooses between Anthropic and OpenAI for the roles whose provider the configuration leaves open.

import { ROLES, type RoleName, VENDORS, type Vendor, vendorOf } from './models.js';
import { findProvider, type ModelSettings, providerOf, rolesInUse } from './providers.js';
import { modelsForRole } from './role-models.js';

export interface VendorKeys {
  /** The vendors for which there is a key. */
  vendors: Vendor[];
  /** The keys were passed to us, as a workflow's secrets are. At a terminal, one may be set for some other program. */
  passed: boolean;
  /** ANTHROPIC_BASE_URL is set, so Anthropic's provider may be a gateway that serves other vendors' models too. */
  anthropicGateway?: boolean;
}

/** The vendors that the roles may be given to, preferred first. */
function usableVendors(config: ModelSettings, { vendors, passed }: VendorKeys): Vendor[] {
  const builtIn = VENDORS.filter((name) => findProvider(config, name)?.kind === name);
  const keyless = builtIn.filter((name) => config.providers[name]?.oidc);
  if (passed) return builtIn.filter((name) => keyless.includes(name) || vendors.includes(name));

  // At a terminal, a key alone never adds a vendor to those that the configuration names.
  if (keyless.length > 0) return keyless.slice(0, 1);
  const namesAnother = Object.values(config.models).some(({ provider, model } = {}) =>
    provider ? provider !== 'openai' : model && vendorOf(model) !== 'openai',
  );
  return namesAnother ? [] : builtIn.filter((name) => vendors.includes(name)).slice(0, 1);
}

/** The vendor's own provider for a model that is named without one. */
function providerForModel(config: ModelSettings, keys: VendorKeys, model: string): Vendor | undefined {
  const vendor = vendorOf(model);
  if (vendor !== 'openai') return vendor;
  const isAtGateway = keys.anthropicGateway && Object.hasOwn(config.prices, model);
  // A name such as `openai/gpt-6-sol` is a gateway's.
  return isAtGateway || model.includes('/') || findProvider(config, vendor)?.kind !== vendor ? undefined : vendor;
}

function withProvider<C extends ModelSettings>(config: C, role: RoleName, provider: string | undefined): C {
  if (!provider || provider === config.provider || config.models[role]?.provider) return config;
  return { ...config, models: { ...config.models, [role]: { ...config.models[role], provider } } };
}

/**
 * Gives every role a provider. A configured `provider` decides alone. Otherwise Anthropic is the default, or OpenAI if
 * only that can be used. If both can, the reviewers come from the vendor that did not make the implementer.
 */
export function withVendors<C extends ModelSettings>(config: C, keys: VendorKeys): C {
  if (config.provider) return config;
  const usable = usableVendors(config, keys);
  let chosen: C = { ...config, provider: usable[0] ?? 'anthropic' };
  for (const role of ROLES) {
    const model = config.models[role]?.model;
    if (model) chosen = withProvider(chosen, role, providerForModel(config, keys, model));
  }
  if (usable.length < 2 || config.models.reviewer?.model) return chosen;
  const [implementer = ''] = modelsForRole('implementer', chosen).models;
  return withProvider(chosen, 'reviewer', vendorOf(implementer) === 'anthropic' ? 'openai' : undefined);
}

/** Says who does what, such as "anthropic serves the planner (claude-opus-5-6), …; openai serves the reviewer (…)". */
export function describeRoles(config: ModelSettings): string {
  const byProvider = new Map<string, string[]>();
  for (const role of rolesInUse(config)) {
    const { name } = providerOf(config, role);
    byProvider.set(name, [...(byProvider.get(name) ?? []), `${role} (${modelsForRole(role, config).models[0]})`]);
  }
  return [...byProvider].map(([name, roles]) => `${name} serves the ${roles.join(', ')}`).join('; ');
}
