import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { credentialFor, readModelKeys } from '../../../../src/agent/access.ts';
import { Config } from '../../../../src/core/config/config.ts';
import { parseConfig } from '../../../../src/core/config/config-file.ts';
import { isKeyless, priceAt, providerOf } from '../../../../src/core/config/providers.ts';
import { type Stop, stopRecord } from '../../../../src/core/stop.ts';
import { redact, redactDeep } from '../../../../src/text/redact.ts';
import { keyless, PLACES } from '../../../support/providers/accounts.ts';

const parse = (text: string) => parseConfig(text, 'fix-issue.yml');

function attempt(work: () => string): string {
  try {
    return work();
  } catch (error) {
    const { message, mend } = stopRecord(error as Stop);
    return `${message} ${mend}`;
  }
}

test("the manual's examples are valid, cover every kind of provider, and pass between jobs unchanged", () => {
  const page = readFileSync(new URL('../../../../docs/providers.md', import.meta.url), 'utf8');
  const settings = [...page.matchAll(/```yaml\n((?:provider|prices).*?)```/gs)].map(([, text]) =>
    parse(text as string),
  );
  const examples = settings.flatMap((config) =>
    Object.keys(config.providers).map((provider) => {
      const chosen = { ...config, provider };
      return [provider, providerOf(chosen, 'planner').kind, isKeyless(chosen)];
    }),
  );
  expect(examples).toEqual([
    ['gateway', 'compatible', false],
    ['anthropic', 'anthropic', true],
    ['openai', 'openai', true],
    ['bedrock', 'bedrock', true],
    ['vertex', 'vertex', true],
    ['foundry', 'foundry', true],
    ['azure', 'azure', false],
    ...['gemini', 'openrouter', 'vllm', 'ollama'].map((name) => [name, 'compatible', false]),
  ]);
  for (const config of settings) expect(Config.parse(JSON.parse(JSON.stringify(redactDeep(config))))).toEqual(config);
});

test.each([
  [
    'provider: bedrock',
    /"provider" names bedrock, which is not described under "providers"\. Known are: anthropic, openai\./,
  ],
  ['models: { judge: { provider: constructor } }', /"models.judge.provider" names constructor, which is not/],
  ['providers: { bedrok: { region: us-east-1 } }', /"providers.bedrok.region" is not a setting here\. Only .*bedrock/],
  ['provider: bedrock\nproviders: { bedrock: }', /is not described .* Known are: anthropic, openai\./],
  ['providers: { bedrock: {} }', /"providers.bedrock.region" needs a value/],
  ['providers: { mine: {} }', /"providers.mine.url" must give the server's address/],
  ['providers: { mine: { url: "https://me:pw@example.com" } }', /must start with https:\/\/ .* no login/],
  [
    'providers: { mine: { url: "https://a.example", key: sk-pasted-by-mistake } }',
    /^(?!.*pasted).*never the key itself/,
  ],
  ['providers: { anthropic: { url: "https://a.example" } }', /"providers.anthropic.url" is not a setting/],
  ['providers: { vertex: { project: demo, region: a.example/ } }', /"providers.vertex.region" must be a region/],
  ['providers: { foundry: { resource: "a.example#" } }', /must be the resource's name/],
  [
    'providers: { foundry: { resource: a, key: K }, mine: { url: "https://a.example", key: K } }',
    /"providers.mine.key" is foundry's key, and no key is sent to two addresses/,
  ],
  [
    'providers: { bedrock: { region: us-east-1 } }\nallow: { variables: [AWS_SECRET_ACCESS_KEY] }',
    /line 2: "allow.variables" names AWS_SECRET_ACCESS_KEY, which pays for the models/,
  ],
  ['models: { judge: vendor/large }', /vendor\/large, which has no known price\. List it under "prices"/],
  ['prices: { vendor/large: 0 }', /must be free, or dollars per million tokens/],
  ['prices: { vendor/large: { input: 1 } }', /output" needs a value/],
  [
    'models: { implementer: anthropic/claude-opus-5.6, judge: us.anthropic.claude-opus-5-6 }',
    /must differ from the judge's model/,
  ],
])('%s is refused', (text, message) => {
  expect(attempt(() => JSON.stringify(parse(text).providers))).toMatch(message);
});

test.each<[string, object, string, object, number]>([
  ['bedrock', PLACES.bedrock, 'claude-opus-5-6', {}, 4],
  ['bedrock', { ...PLACES.bedrock, 'inference-profile': 'eu' }, 'claude-opus-5-6', {}, 4.4],
  ['bedrock', PLACES.bedrock, 'us.anthropic.claude-opus-4-7-20260101-v1:0', {}, 5.5],
  ['bedrock', PLACES.bedrock, 'us.anthropic.claude-opus-5-6', { 'claude-opus-5-6': { input: 3, output: 9 } }, 3],
  ['vertex', PLACES.vertex, 'claude-haiku-4-5@20251001', {}, 1],
  ['vertex', { ...PLACES.vertex, region: 'us-east5' }, 'claude-opus-5-6', {}, 4.4],
  ['mine', { url: 'https://a.example' }, 'anthropic/claude-opus-5.6', {}, 4],
  ['mine', { url: 'https://a.example' }, 'small:8b', { 'small:8b': 'free' }, 0],
])('at %s %j, input to %s with %j costs %d', (name, settings, model, prices, usd) => {
  const config = Config.parse({ provider: name, providers: { [name]: settings }, models: { planner: model }, prices });
  expect(priceAt(config, providerOf(config, 'planner'), model, 0).input).toBeCloseTo(usd);
});

describe('the credential', () => {
  const job = { GITHUB_ACTIONS: 'true' };
  const named = { ...PLACES.bedrock, key: 'OWN' };

  test.each<[string, object, object, string, RegExp]>([
    ['bedrock', { ...keyless('bedrock'), key: 'OWN' }, { ACTIONS_ID_TOKEN_REQUEST_URL: 'x' }, 'OWN=k', /^oidc$/],
    ['bedrock', { ...keyless('bedrock'), key: 'OWN' }, job, 'OWN=k', /^key$/],
    ['bedrock', keyless('bedrock'), job, '', /`id-token: write`.*`-keyless.yml`/],
    ['anthropic', keyless('anthropic'), job, '', /`id-token: write`/],
    ['anthropic', keyless('anthropic'), {}, '', /There is no model key/],
    ['bedrock', keyless('bedrock'), {}, '', /^machine$/],
    ['bedrock', named, {}, '', /^machine$/],
    ['bedrock', named, job, 'OWN=', /no key for the provider bedrock\. Add the line `OWN=` with its key to the lines/],
    ['foundry', PLACES.foundry, job, '', /Give it a `key` or `oidc`/],
    ['mine', { url: 'https://a.example', key: 'GH_TOKEN' }, { GH_TOKEN: 'mine' }, '', /no key for the provider mine/],
    ['mine', { url: 'https://a.example', key: 'OWN' }, {}, 'OWN=two words', /^(?!.*two words).*stray character/],
  ])('of %s %j, with %j and %j, is %s', (name, settings, environment, lines, expected) => {
    const provider = providerOf(Config.parse({ provider: name, providers: { [name]: settings } }), 'judge');
    const keys = readModelKeys(lines, 'the lines');
    const access = { key: undefined, baseUrl: undefined, keyName: 'the secret', keys, environment: { ...environment } };
    expect(attempt(() => credentialFor(provider, access).kind)).toMatch(expected);
  });

  test('is read from lines as people write them, redacted, and never quoted in an error', () => {
    const { values } = readModelKeys('# ours\r\n A = "first-dummy-key" \r\n\r\nB=second==\n', 'the lines');
    expect(Object.fromEntries(values)).toEqual({ A: 'first-dummy-key', B: 'second==' });
    expect(redact('first-dummy-key')).not.toContain('dummy');
    const refusal = (text: string) => attempt(() => String(readModelKeys(text, 'the lines')));
    expect(refusal('A=1\nbare-key==')).toMatch(/^Line 2 of the lines names no key\.(?!.*bare)/);
    expect(refusal('A=1\nA=2')).toContain('gives A twice');
    expect(refusal('A'.repeat(50_000))).toContain('larger than 48 KiB');
  });
});
