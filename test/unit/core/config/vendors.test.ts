import { expect, test } from 'vitest';
import { requireCredentials, vendorSoFar } from '../../../../src/agent/access.ts';
import { readModelAccess } from '../../../../src/cli/project/model-access.ts';
import { parseConfig } from '../../../../src/core/config/config-file.ts';
import { INDEPENDENT_ROLES, priceOf, ROLES, type Vendor } from '../../../../src/core/config/models.ts';
import { providerOf } from '../../../../src/core/config/providers.ts';
import { modelsForRole } from '../../../../src/core/config/role-models.ts';
import { describeRoles, withVendors } from '../../../../src/core/config/vendors.ts';
import { redact } from '../../../../src/text/redact.ts';
import { allowedVariables } from '../../../../src/workspace/sandbox/variables.ts';

const parse = (text: string) => parseConfig(text, 'fix-issue.yml');
const KEYS: Record<string, Vendor[]> = { no: [], a: ['anthropic'], o: ['openai'], both: ['anthropic', 'openai'] };
const GATEWAY = 'providers: { gateway: { url: "https://a.example" } }';
const KEYLESS_OPENAI = 'providers: { openai: { oidc: { provider: idp, service-account: sa } } }';
const KEYLESS_ANTHROPIC = 'providers: { anthropic: { oidc: { rule: r, organization: o } } }';

// Each result has the first letter of the provider of the classifier, planner, implementer, reviewer and judge.
test.each([
  ['', 'no', 'aaaaa', 'aaaaa'],
  ['', 'a', 'aaaaa', 'aaaaa'],
  ['', 'o', 'ooooo', 'ooooo'],
  ['', 'both', 'aaaoa', 'aaaaa'],
  ['provider: anthropic', 'both', 'aaaaa', 'aaaaa'],
  ['provider: anthropic', 'o', 'aaaaa', 'aaaaa'],
  ['provider: openai', 'both', 'ooooo', 'ooooo'],
  ['models: { reviewer: { effort: high } }', 'both', 'aaaoa', 'aaaaa'],
  ['models: { reviewer: claude-opus-5-5 }', 'both', 'aaaaa', 'aaaaa'],
  ['models: { reviewer: { provider: anthropic } }', 'both', 'aaaaa', 'aaaaa'],
  ['models: { reviewer: { provider: openai } }', 'both', 'aaaoa', 'aaaoa'],
  ['models: { implementer: gpt-6.1-sol }', 'both', 'aaoaa', 'aaoaa'],
  ['models: { implementer: gpt-6.1-sol }', 'o', 'ooooo', 'ooooo'],
  ['models: { implementer: claude-opus-4-8 }', 'o', 'ooaoo', 'aaaaa'],
  [`${GATEWAY}\nmodels: { implementer: { provider: gateway } }`, 'both', 'aagoa', 'aagaa'],
  [`${GATEWAY}\nmodels: { implementer: { provider: gateway } }`, 'o', 'oogoo', 'aagaa'],
  ['providers: { openai: { url: "https://a.example" } }', 'both', 'aaaaa', 'aaaaa'],
  ['providers: { openai: { url: "https://a.example" } }', 'o', 'aaaaa', 'aaaaa'],
  [KEYLESS_OPENAI, 'no', 'ooooo', 'ooooo'],
  [KEYLESS_OPENAI, 'a', 'aaaoa', 'ooooo'],
  [KEYLESS_ANTHROPIC, 'o', 'aaaoa', 'aaaaa'],
])('%j with %s key gives %s in a workflow and %s at a terminal', (text, keys, ...expected) => {
  const configs = [true, false].map((passed) => withVendors(parse(text), { vendors: KEYS[keys] as Vendor[], passed }));
  expect(configs.map((config) => ROLES.map((role) => providerOf(config, role).name[0]).join(''))).toEqual(expected);
  for (const config of configs) {
    const lists = INDEPENDENT_ROLES.map((role) => modelsForRole(role, config).models);
    expect(new Set(lists.flat()).size).toBe(lists.flat().length);
    for (const role of ROLES) {
      const { models } = modelsForRole(role, config);
      expect(models.map((model) => priceOf(model, {}))).not.toContain(undefined);
      if (!text && role !== 'classifier') expect(models.length).toBeGreaterThan(1);
    }
  }
});

test('a GPT model behind ANTHROPIC_BASE_URL stays there', () => {
  const config = parse('models: { reviewer: gpt-6.1-sol }\nprices: { gpt-6.1-sol: { input: 2, output: 10 } }');
  const reviewerAt = (anthropicGateway: boolean) =>
    providerOf(withVendors(config, { vendors: ['anthropic', 'openai'], passed: false, anthropicGateway }), 'reviewer');
  expect([reviewerAt(true).name, reviewerAt(false).name]).toEqual(['anthropic', 'openai']);
});

test('who does what is said in one line', () => {
  expect(describeRoles(withVendors(parse(''), { vendors: ['anthropic', 'openai'], passed: true }))).toMatch(
    /^anthropic serves the classifier .*implementer \(claude-sonnet-5-6\), judge .*; openai serves the reviewer \(gpt-6.2-sol\)$/,
  );
});

const BOTH_KEYS = { ANTHROPIC_API_KEY: 'dummy-anthropic-key', OPENAI_API_KEY: 'dummy-openai-key' };

test.each([
  ['', 'openai'],
  ['models: { reviewer: { provider: openai } }', 'openai'],
  ['models: { classifier: gpt-6-luna, planner: { provider: openai } }', undefined],
])('with %j, work that was planned at OpenAI is bound to %s', (text, vendor) => {
  const charges = ['gpt-6-luna', 'gpt-6.2-sol'].map((model) => ({ stage: 'plan', model, provider: 'openai', usd: 1 }));
  expect(vendorSoFar(readModelAccess(BOTH_KEYS), parse(text), charges)).toBe(vendor);
});

test("`allow.variables` passes OPENAI_API_KEY to a project's tests, unless it pays for a role", () => {
  const allow = 'allow: { variables: [OPENAI_API_KEY] }';
  const access = readModelAccess(BOTH_KEYS);
  expect(() => requireCredentials(access, parse(allow))).not.toThrow();
  expect(allowedVariables(BOTH_KEYS, ['OPENAI_API_KEY']).OPENAI_API_KEY).toBe(BOTH_KEYS.OPENAI_API_KEY);
  expect(allowedVariables(BOTH_KEYS, [])).not.toHaveProperty('OPENAI_API_KEY');

  const mixed = parse(`${allow}\nmodels: { reviewer: { provider: openai } }`);
  expect(() => requireCredentials(access, mixed, ['implementer'])).toThrow('OPENAI_API_KEY, which pays for the models');
  const ownKey = { ...access, environment: { OPENAI_API_KEY: 'the-tests-own-key' } };
  expect(() => requireCredentials(ownKey, mixed)).not.toThrow();
});

test('an unused OPENAI_API_KEY is redacted, unless it is a placeholder', () => {
  const key = `sk-${'dummy'.repeat(8)}`;
  for (const OPENAI_API_KEY of [key, 'not-needed']) readModelAccess({ OPENAI_API_KEY });
  expect(redact(`not-needed ${key}`)).toMatch(/^not-needed (?!.*dummy)/);
});

test("models that leave the judge none of OpenAI's are refused before any work", () => {
  const access = {
    key: undefined,
    baseUrl: undefined,
    keyName: 'a',
    openai: { key: 'dummy-openai-key', keyName: 'o' },
  };
  expect(() => requireCredentials(access, parse(''))).not.toThrow();
  const config = parse('models: { implementer: gpt-6.2-astra, reviewer: gpt-6-astra }');
  expect(() => requireCredentials(access, config)).toThrow('"models.judge" must be named');
});

test.each([
  ['openai', '{ url: "https://a.example" }', 'compatible messages'],
  ['azure', '{ url: "https://a.example" }', 'compatible messages'],
  ['openai', '{ url: "https://a.example", protocol: Chat }', 'compatible chat'],
  ['openai', '{}', 'openai responses'],
  ['azure', '{ resource: demo }', 'azure responses'],
])('the provider %s: %s is %s', (name, settings, expected) => {
  const { kind, protocol } = providerOf(parse(`provider: ${name}\nproviders: { ${name}: ${settings} }`), 'judge');
  expect(`${kind} ${protocol}`).toBe(expected);
});

const onBedrock = (model: string) =>
  `provider: bedrock\nproviders: { bedrock: { region: us-east-1 } }\nmodels: { planner: "${model}" }`;

test.each([
  ['providers: { openai: { key: OPENAI_API_KEY } }', /"providers.openai.key" needs a "url". OpenAI itself takes/],
  ['providers: { openai: { protocol: messages } }', /must be responses or chat/],
  ['providers: { azure: { key: K } }', /"providers.azure.resource" needs a value/],
  ['providers: { azure: { url: "https://a.example", oidc: { tenant: ab, client: c } } }', /cannot go with a "url"/],
  ['providers: { mine: { url: "https://a.example", protocol: openai } }', /must be one of messages, responses, chat/],
  ['models: { implementer: gpt-6-sol, judge: openai/gpt-6-sol-2026-09-01 }', /must differ from the judge's model/],
  ['models: { judge: gpt-6.2-astro }', /Did you mean gpt-6.2-astra/],
  [onBedrock('claude-sonnet-4-6'), /line 3: .*only Claude 4.7 and later/],
  [onBedrock('us.anthropic.claude-haiku-4-5-20251001-v1:0'), /only Claude 4.7 and later/],
  [onBedrock('anthropic.claude-sonnet-4-20250514-v1:0'), /only Claude 4.7 and later/],
  [onBedrock('anthropic.claude-3-5-sonnet-20241022-v2:0'), /only Claude 4.7 and later/],
])('%j is refused', (text, message) => {
  expect(() => parse(text)).toThrow(message);
});

test.each(['claude-opus-4-7', 'claude-opus-5'])('%s is accepted on Bedrock', (model) => {
  expect(parse(onBedrock(model)).models.planner?.model).toBe(model);
});

test('a long prompt is priced at the long-context rates, listed or configured', () => {
  expect(priceOf('gpt-6.1-sol', {}, 272_000)).toEqual({ input: 2, output: 10, 'cache-read': 0.1 });
  expect(priceOf('gpt-6.1-sol', {}, 272_001)).toEqual({ input: 4, output: 15, 'cache-read': 0.2 });
  const { prices } = parse('prices: { m: { input: 1, output: 2, long-context: { above: 9, input: 3, output: 4 } } }');
  expect([9, 10].map((tokens) => priceOf('m', prices, tokens))).toEqual([
    { input: 1, output: 2 },
    { input: 3, output: 4 },
  ]);
});
