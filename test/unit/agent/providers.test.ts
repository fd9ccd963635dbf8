// Each provider's real client, against a test double on loopback. The doubles fail a test that sends a secret to the
// wrong provider.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { type ModelAccess, readModelKeys } from '../../../src/agent/access.ts';
import { checkRole } from '../../../src/agent/check-role.ts';
import { Config } from '../../../src/core/config/config.ts';
import { redact } from '../../../src/text/redact.ts';
import type { Answer } from '../../support/messages/index.ts';
import {
  AWS_USER,
  googleKey,
  KEYS,
  keyLines,
  keyless,
  OIDC,
  OPENAI_KEY,
  PLACES,
} from '../../support/providers/accounts.ts';
import { type ProviderOptions, type Providers, startProviders } from '../../support/providers/index.ts';
import { startProxy } from '../../support/providers/proxy.ts';
import { skipWaits } from '../../support/skip-waits.ts';
import { temporaryFolder } from '../workspace/clone.ts';
import { agentOn, echo, KEY, RESULT, SUBMIT } from './conversation.ts';

afterEach(() => vi.unstubAllEnvs());

interface Setting extends ProviderOptions {
  keys?: Record<string, string>;
  env?: Record<string, string>;
  config?: object;
  answers?: Answer[];
  unavailable?: string[];
  /** The address of a proxy. The providers then get a host name that only it can reach. */
  proxy?: string;
}

const VENDOR_MODEL = { models: { planner: 'vendor/large' }, prices: { 'vendor/large': { input: 1, output: 5 } } };

const OPENAI_VARIABLES = {
  OPENAI_API_KEY: OPENAI_KEY,
  OPENAI_ORG_ID: 'dummy-openai-organization',
  OPENAI_PROJECT_ID: 'dummy-openai-project',
  OPENAI_CUSTOM_HEADERS: 'X-Proxy-Key: dummy-openai-header',
};

/** The planner at one provider, on a machine that holds every other's credentials too. */
async function plannerAt(name: string, settings: object, setting: Setting = {}) {
  skipWaits();
  let providers!: Providers;
  let access!: ModelAccess;
  let config!: object;
  const agent = await agentOn(setting.answers ?? [echo('hello'), SUBMIT], {
    unavailable: setting.unavailable,
    protocol: name === 'openai' || name === 'azure' ? 'responses' : 'messages',
    async through(models) {
      providers = await startProviders({ url: models.url, openAiUrl: models.url, key: KEY }, setting);
      const others = {
        ANTHROPIC_API_KEY: KEY,
        ANTHROPIC_AUTH_TOKEN: KEY,
        ANTHROPIC_CUSTOM_HEADERS: `X-Proxy-Key: ${KEY}`,
        ...OPENAI_VARIABLES,
      };
      const direct = JSON.stringify({ ...providers.env, ...providers.oidc });
      const addresses = JSON.parse(setting.proxy ? direct.replaceAll('127.0.0.1', 'providers.invalid') : direct);
      const proxy = setting.proxy && { http_proxy: setting.proxy, no_proxy: 'example.com' };
      const environment = { ...addresses, ...proxy, ...others, ...setting.env };
      for (const [variable, value] of Object.entries(environment)) vi.stubEnv(variable, value);
      const keys = readModelKeys(keyLines({ ...KEYS, ...setting.keys }), '`model-keys`');
      const own = name === 'gateway' ? { url: `${providers.gateway}/v1`, ...settings } : settings;
      config = {
        provider: name,
        providers: { [name]: own },
        ...(name === 'gateway' && VENDOR_MODEL),
        ...setting.config,
      };
      const openai = { key: environment.OPENAI_API_KEY, keyName: 'the other secret' };
      access = { key: KEY, keyName: 'the secret', baseUrl: environment.ANTHROPIC_BASE_URL, openai, keys, environment };
      return { ...access, config };
    },
  });
  const check = () => checkRole(access, Config.parse(config), 'planner', new AbortController().signal);
  return { ...agent, providers, check };
}

const VENDORS = ['anthropic', 'bedrock', 'vertex', 'foundry'] as const;
const withKey = (vendor: keyof typeof PLACES) => ({ ...PLACES[vendor], key: 'OWN' });
const AWS_PAIR = `${AWS_USER.id}:${AWS_USER.secret}`;

describe('a conversation runs and is charged', () => {
  test.each<[string, string, object, () => Setting]>([
    ['a key', 'anthropic', {}, () => ({})],
    ['an API key', 'bedrock', withKey('bedrock'), () => ({ keys: { OWN: KEYS.BEDROCK_KEY } })],
    ['an access key', 'bedrock', withKey('bedrock'), () => ({ keys: { OWN: AWS_PAIR } })],
    [
      "the machine's access key",
      'bedrock',
      PLACES.bedrock,
      () => ({ env: { AWS_ACCESS_KEY_ID: AWS_USER.id, AWS_SECRET_ACCESS_KEY: AWS_USER.secret } }),
    ],
    ['a key file', 'vertex', withKey('vertex'), () => ({ keys: { OWN: googleKey().file } })],
    ['a key file in base64', 'vertex', withKey('vertex'), () => ({ keys: { OWN: btoa(googleKey().file) } })],
    ['a key', 'foundry', withKey('foundry'), () => ({ keys: { OWN: KEYS.FOUNDRY_KEY } })],
    ["the machine's key", 'foundry', PLACES.foundry, () => ({ env: { ANTHROPIC_FOUNDRY_API_KEY: KEYS.FOUNDRY_KEY } })],
    ['a key', 'openai', {}, () => ({})],
    ['a key', 'azure', withKey('azure'), () => ({ keys: { OWN: KEYS.AZURE_KEY } })],
    ['a key', 'gateway', { key: 'GATEWAY_KEY' }, () => ({})],
    [
      'a key in its own header',
      'gateway',
      { key: 'GATEWAY_KEY', 'key-header': 'X-Api-Key' },
      () => ({ keyHeader: 'x-api-key' }),
    ],
  ])('with %s at %s', async (_how, name, settings, setting) => {
    const agent = await plannerAt(name, settings, setting());
    expect(await agent.run()).toEqual(RESULT);
    expect(agent.providers.to(name)).toHaveLength(2);
    expect(agent.providers.to('github')).toEqual([]);
    expect(agent.spent()).toBeGreaterThan(0);
  });

  test("with the machine's application default credentials at vertex", async () => {
    const file = join(temporaryFolder(), 'credentials.json');
    const agent = await plannerAt('vertex', PLACES.vertex, { env: { GOOGLE_APPLICATION_CREDENTIALS: file } });
    const { url, oidc } = agent.providers;
    const audience = `//iam.googleapis.com/${OIDC.vertex.provider}`;
    const credentials = {
      type: 'external_account',
      audience,
      subject_token_type: 'urn:ietf:params:oauth:token-type:jwt',
      token_url: `${url}/google/v1/token`,
      service_account_impersonation_url: `${url}/google/v1/projects/-/serviceAccounts/${OIDC.vertex['service-account']}:generateAccessToken`,
      credential_source: {
        url: `${oidc.ACTIONS_ID_TOKEN_REQUEST_URL}&audience=https:${audience}`,
        headers: { authorization: `Bearer ${oidc.ACTIONS_ID_TOKEN_REQUEST_TOKEN}` },
        format: { type: 'json', subject_token_field_name: 'value' },
      },
    };
    writeFileSync(file, JSON.stringify(credentials));
    expect(await agent.run()).toEqual(RESULT);
  });

  test('with no key at all at a server that names none', async () => {
    const agent = await plannerAt('gateway', { headers: { 'x-team': 'tools' } }, { keyHeader: null });
    expect(await agent.run()).toEqual(RESULT);
    const headers = agent.providers.to('gateway')[0]?.headers;
    expect(headers).toMatchObject({ 'x-team': 'tools' });
    expect(Object.keys(headers ?? {}).filter((name) => /authorization|key/.test(name))).toEqual([]);
  });
});

describe.each([...VENDORS, 'openai', 'azure'] as const)('keyless at %s', (vendor) => {
  test('signs in once for all conversations, again before the token expires, and redacts what it got', async () => {
    const env = { ANTHROPIC_FOUNDRY_API_KEY: 'a-stale-key', AWS_BEARER_TOKEN_BEDROCK: 'a-stale-key' };
    const agent = await plannerAt(vendor, keyless(vendor), { answers: [SUBMIT], env });
    const { to, issued } = agent.providers;
    expect(await Promise.all([agent.run(), agent.run()])).toEqual([RESULT, RESULT]);
    await agent.run();
    expect(to('github')).toHaveLength(1);

    // Google's library reads the date without `Date.now`.
    vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 3590_000 });
    await agent.run().finally(() => vi.useRealTimers());
    expect(to('github')).toHaveLength(2);
    expect(issued.map(redact).filter((left) => !/REDACTED|google-sts/.test(left))).toEqual([]);
  });

  test('is reached through the proxy', async () => {
    const { address, tunnels } = await startProxy();
    // Anthropic's library signs in over plain HTTP only on loopback, which is never proxied.
    const settings = vendor === 'anthropic' ? {} : keyless(vendor);
    const agent = await plannerAt(vendor, settings, { answers: [SUBMIT], proxy: `http://me:p%40ss@${address}` });
    expect(await agent.run()).toEqual(RESULT);
    expect(tunnels).toContainEqual({ host: 'providers.invalid', login: 'me:p@ss' });
  });

  test('says where to look when the exchange is refused, and does not try again', async () => {
    const [field, value] = Object.entries(OIDC[vendor]).find(([name]) => name !== 'tenant') as [string, string];
    const agent = await plannerAt(vendor, { ...PLACES[vendor], oidc: { ...OIDC[vendor], [field]: `${value}x` } });
    await expect(agent.run()).rejects.toMatchObject({
      reason: 'usage',
      message: expect.stringMatching(`^Signing in to ${vendor} failed: `),
      remedy: expect.stringContaining(`providers.${vendor}.oidc`),
    });
    expect(agent.providers.to('github')).toHaveLength(1);
  });
});

describe("a role's check", () => {
  test.each(VENDORS)('falls back on the second model at %s, for less than a cent', async (vendor) => {
    const config = { models: { reviewer: 'claude-opus-5', judge: 'claude-opus-4-8' } };
    const agent = await plannerAt(vendor, keyless(vendor), { unavailable: ['claude-opus-5-6'], config });
    const check = await agent.check();
    expect(check).toMatchObject({ ok: true, provider: vendor, model: 'claude-opus-5-5', insteadOf: 'claude-opus-5-6' });
    expect(check.usd).toSatisfy((usd: number) => usd > 0 && usd < 0.01);
  });

  test("falls back on OpenAI's second model", async () => {
    const agent = await plannerAt('openai', {}, { unavailable: ['gpt-6.2-sol'] });
    expect(await agent.check()).toMatchObject({ ok: true, model: 'gpt-6.1-sol', insteadOf: 'gpt-6.2-sol' });
    expect(agent.providers.to('openai')[0]?.headers).toMatchObject({ 'openai-project': 'dummy-openai-project' });
  });

  const wrong = { keys: { OWN: 'a-wrong-key' } };
  const absent = { config: { models: { planner: 'claude-opus-4-7' } }, unavailable: ['claude-opus-4-7'] };
  test.each<[string, object, Setting, RegExp]>([
    ['bedrock', withKey('bedrock'), wrong, /bedrock refused the key\. Put a valid key in the OWN line of `model-keys`/],
    ['foundry', withKey('foundry'), wrong, /foundry refused the key\. Put a valid key in the OWN line/],
    ['gateway', { key: 'OWN' }, wrong, /gateway refused the key\. Put a valid key in the OWN line/],
    ['azure', withKey('azure'), wrong, /azure refused the key\. Put a valid key in the OWN line/],
    ['openai', {}, { env: { OPENAI_API_KEY: 'a-wrong-key' } }, /Put a valid OpenAI API key in the other secret/],
    ['openai', {}, { movedTo: '/gateway/v1/messages' }, /redirect.*OPENAI_BASE_URL/],
    ['openai', keyless('openai'), { movedTo: '/gateway/v1/messages' }, /^Signing in to openai failed: .*307/],
    ['vertex', withKey('vertex'), wrong, /not a service account's\. Put the key's JSON file in the OWN line/],
    ['gateway', {}, {}, /refused access: Unauthorized\. Name a key as `providers.gateway.key`/],
    ['bedrock', PLACES.bedrock, {}, /^Signing in to bedrock failed: .* `aws configure`/],
    [
      'vertex',
      PLACES.vertex,
      { env: { GOOGLE_APPLICATION_CREDENTIALS: '/absent.json' } },
      /vertex failed: .*gcloud auth/,
    ],
    ['bedrock', keyless('bedrock'), absent, /at bedrock cannot use claude-opus-4-7: You don't have .*`models.planner`/],
    ['vertex', keyless('vertex'), absent, /at vertex cannot use claude-opus-4-7: Publisher Model .*`models.planner`/],
    ['foundry', keyless('foundry'), absent, /at foundry cannot use claude-opus-4-7: The API deployment/],
    ['bedrock', { ...keyless('bedrock'), 'inference-profile': 'moon' }, {}, /cannot use .*identifier is invalid/],
    ['gateway', { key: 'GATEWAY_KEY' }, absent, /at gateway cannot use claude-opus-4-7: model '.*' not found/],
    [
      'gateway',
      { key: 'GATEWAY_KEY' },
      { movedTo: '/foundry/anthropic/v1/messages' },
      /redirect.*`providers.gateway.url`/,
    ],
    ['anthropic', keyless('anthropic'), { movedTo: '/gateway/v1/messages' }, /^Signing in to anthropic failed: .*307/],
    ['gateway', { url: 'http://127.0.0.1:1' }, {}, /gateway keeps failing .*`providers.gateway.url`/],
    [
      'foundry',
      keyless('foundry'),
      { env: { ACTIONS_ID_TOKEN_REQUEST_URL: 'http://127.0.0.1:1/?a' } },
      /failed: .*network/,
    ],
  ])('gives the cause and the remedy at %s (%#)', async (name, settings, setting, words) => {
    const check = await (await plannerAt(name, settings, setting)).check();
    expect(check.ok ? 'ok' : `${check.cause} ${check.remedy}`).toMatch(words);
    expect(check.usd).toBe(0);
  });
});

describe('a server that lacks something', () => {
  const gateway = (setting: Setting, settings = {}) =>
    plannerAt('gateway', { key: 'GATEWAY_KEY', ...settings }, setting);
  const refuses: Setting['refuses'] = [
    [/"anthropic-version":"2026/, 'Unsupported anthropic-version'],
    [/"thinking"/, 'thinking: Extra inputs are not permitted'],
    [/"output_config"/, 'Unknown field output_config'],
    [/"cache_control"/, 'system.0.cache_control: not allowed'],
    [/"type":"image"/, 'This model does not support image input'],
    [/"max_tokens":\d{5}/, 'max_tokens must be at most 8192'],
  ];
  const images = [{ caption: 'A screen.', type: 'image/png' as const, bytes: Buffer.from('never sent') }];

  test('is asked again without it, once for all conversations', async () => {
    const agent = await gateway({ refuses, answers: [SUBMIT] });
    expect(await Promise.all([agent.run({ images }), agent.run({ images })])).toEqual([RESULT, RESULT]);
    expect([...new Set(agent.notes)].map((note) => /does not take (.*);/.exec(note)?.[1])).toEqual([
      ...["the API's newest version", 'thinking', 'effort', 'caching', 'images'],
      ...[32000, 16000, 8000].map((tokens) => `replies of more than ${tokens} tokens`),
    ]);
    expect(JSON.stringify(agent.requests[0].body)).toContain('This image cannot be shown to you');
    const before = agent.providers.to('gateway').length;
    await agent.run();
    expect(agent.providers.to('gateway')).toHaveLength(before + 1);
  });

  test('is never sent what the configuration says that it lacks', async () => {
    const without = ['thinking', 'effort', 'caching', 'images'];
    const headers = { 'anthropic-version': '2023-06-01' };
    const agent = await gateway({ refuses }, { without, headers, 'max-tokens': 8192 });
    expect(await agent.run({ images })).toEqual(RESULT);
    expect(agent.providers.to('gateway')).toHaveLength(2);
  });

  test('is not retried for ever when leaving features out does not help', async () => {
    const agent = await gateway({ refuses: [[/./, 'Bad thinking or max_tokens']] });
    await expect(agent.run()).rejects.toMatchObject({ remedy: expect.stringContaining('providers.gateway.without') });
    expect(agent.providers.to('gateway')).toHaveLength(6);
  });

  test.each([undefined, { input_tokens: 0, output_tokens: 0 }])(
    'is still charged when it reports the usage %j',
    async (usage) => {
      const counted = await gateway({}, { without: ['caching'] });
      await counted.run();
      const agent = await gateway({
        garbles(event) {
          if (event.type === 'message_start') event.message.usage = usage;
          if (event.type === 'message_delta') Object.assign(event, { usage, delta: { stop_reason: 'end_turn' } });
        },
      });
      expect(await agent.run()).toEqual(RESULT);
      expect(agent.echoed).toEqual(['hello']);
      expect(agent.spent()).toBeGreaterThanOrEqual(counted.spent());
    },
  );

  test('is never sent more than its context holds', async () => {
    const agent = await gateway({}, { 'context-tokens': 8000 });
    await expect(agent.run({ briefing: 'word '.repeat(4000) })).rejects.toThrow('has outgrown vendor/large');
    expect(agent.providers.to('gateway')).toEqual([]);
    await agent.run();
    expect(agent.requests[0]?.body.max_tokens).toBeLessThan(8000);
  });
});
