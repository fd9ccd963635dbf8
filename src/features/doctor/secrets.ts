// Checks that the secrets which the calling workflow needs are passed and stored.

import type { Config } from '../../core/config/config.js';
import { VENDORS, type Vendor } from '../../core/config/models.js';
import { type Provider, providerOf, rolesInUse } from '../../core/config/providers.js';
import { modelsForRole } from '../../core/config/role-models.js';
import { describeRoles, withVendors } from '../../core/config/vendors.js';
import { type Caller, canUseOidc, secretNamesIn } from '../../forge/github/caller-workflow.js';
import { codeList, type DoctorLine, linesAbout, problemsOr } from './line.js';

const say = linesAbout('secrets');
const TRY_BY_DISPATCH = 'A dispatch of the workflow with `doctor` tries them.';
const MODEL_SECRETS = ['anthropic-api-key', 'openai-api-key', 'model-keys'];

const providersOf = (config: Config): Provider[] => rolesInUse(config).map((role) => providerOf(config, role));
const wantsOidc = (provider: Provider): boolean => 'oidc' in provider && provider.oidc !== undefined;
const secretOf = (provider: Provider): string | undefined =>
  provider.kind === 'anthropic' || provider.kind === 'openai'
    ? `${provider.kind}-api-key`
    : provider.key && 'model-keys';

const passedVendors = ({ secrets }: Caller): Vendor[] => VENDORS.filter((vendor) => `${vendor}-api-key` in secrets);

/**
 * The configuration as the workflow's jobs complete it. A secret that is passed but not stored is empty, and so does
 * not count. While none is known to be stored, the first is assumed.
 */
function configInWorkflow(caller: Caller, config: Config, stored: string[] | undefined): Config {
  const passed = passedVendors(caller);
  const isStored = (vendor: Vendor): boolean =>
    secretNamesIn(caller.secrets[`${vendor}-api-key`]).some((name) => stored?.includes(name));
  const chosen = withVendors(config, { vendors: passed.filter(isStored), passed: true });
  const signsIn = VENDORS.some((vendor) => config.providers[vendor]?.oidc);
  return passed.some(isStored) || signsIn ? chosen : withVendors(config, { vendors: passed.slice(0, 1), passed: true });
}

/** Says who does what in the workflow, and what storing the other vendor's key would change. */
export function describeWorkflowRoles(caller: Caller, config: Config, stored: string[] | undefined): string {
  const today = describeRoles(configInWorkflow(caller, config, stored));
  const withAllKeys = withVendors(config, { vendors: passedVendors(caller), passed: true });
  if (describeRoles(withAllKeys) === today) return `In the workflow, ${today}.`;
  const reviewer = `${modelsForRole('reviewer', withAllKeys).models[0]} at ${providerOf(withAllKeys, 'reviewer').name}`;
  return `In the workflow, ${today}. With both vendors' keys stored, the reviewer is ${reviewer}.`;
}

function passesKey({ secrets }: Caller, provider: Provider): boolean {
  const secret = secretOf(provider);
  return secret !== undefined && secret in secrets;
}

/** Whether every provider that would sign in with OIDC has a key to fall back on. */
export const hasFallbackKeys = (caller: Caller, config: Config): boolean =>
  providersOf(configInWorkflow(caller, config, undefined)).every(
    (provider) => !wantsOidc(provider) || passesKey(caller, provider),
  );

/** The names of the workflow's secrets that some role needs to reach its model. */
export function modelSecrets(caller: Caller, config: Config, stored?: string[]): string[] {
  const needed = providersOf(configInWorkflow(caller, config, stored))
    .filter((provider) => !wantsOidc(provider) || (!canUseOidc(caller) && passesKey(caller, provider)))
    .flatMap((provider) => secretOf(provider) ?? []);
  return [...new Set(needed)];
}

/**
 * The repository secrets that the work needs, by the names that the calling workflow reads. An optional secret counts
 * as needed once it is passed.
 */
export function neededSecrets(caller: Caller, config: Config, stored?: string[]): string[] {
  const { secrets } = caller;
  const others = Object.keys(secrets).filter((name) => !MODEL_SECRETS.includes(name));
  const names = [...modelSecrets(caller, config, stored), ...others].flatMap((name) => secretNamesIn(secrets[name]));
  return [...new Set(names)].filter((name) => name !== 'GITHUB_TOKEN');
}

export function secretLines(caller: Caller, config: Config, stored: string[] | undefined): DoctorLine[] {
  if (!stored) return [say.unknown('This token may not list them.', TRY_BY_DISPATCH)];
  const missing = neededSecrets(caller, config, stored).filter((name) => !stored.includes(name));
  const untraced = modelSecrets(caller, config, stored).filter(
    (name) => secretNamesIn(caller.secrets[name]).length === 0,
  );
  return problemsOr(
    missing.map((name) =>
      say.fault(
        `The repository has no secret \`${name}\`.`,
        `Store it with \`gh secret set ${name}\`, and not in an environment.`,
      ),
    ),
    untraced.length > 0
      ? say.unknown(`The calling workflow names no single secret for ${codeList(untraced)}.`, TRY_BY_DISPATCH)
      : say.ok('Those that the calling workflow needs exist.'),
  );
}

export function setupEnvLines({ workflow, secrets }: Caller, { setup }: Config): DoctorLine[] {
  if (setup || !('setup-env' in secrets)) return [];
  const cause = `${workflow.path} passes \`setup-env\`, which goes only to a configured setup, and there is none.`;
  return [say.fault(cause, 'Add `setup`, such as `setup: [npm ci]`, to the configuration.')];
}
