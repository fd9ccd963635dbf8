// The manual's examples for other servers, each against the test double of that server.
import { readFileSync } from 'node:fs';
import { afterEach, expect, test, vi } from 'vitest';
import { parse } from 'yaml';
import type { ModelAccess } from '../../../src/agent/access.ts';
import { serverBaseUrl } from '../../../src/agent/providers/openai.ts';
import { agentOn, echo, KEY, RESULT, SUBMIT } from './conversation.ts';

afterEach(() => vi.unstubAllEnvs());

const page = readFileSync(new URL('../../../docs/providers.md', import.meta.url), 'utf8');
const EXAMPLES = [...page.matchAll(/```yaml\n(.*?)```/gs)].map(([, text]) => parse(text as string));

/** Everything that is meant for OpenAI alone, both as we read it and as its library does. */
function openAiEnvironment(more: Record<string, string> = {}): Partial<ModelAccess> {
  const environment = {
    OPENAI_API_KEY: 'for-openai-key',
    OPENAI_ADMIN_KEY: 'for-openai-admin',
    OPENAI_ORG_ID: 'for-openai-organization',
    OPENAI_PROJECT_ID: 'for-openai-project',
    OPENAI_CUSTOM_HEADERS: 'X-Proxy-Key: for-openai-header\nauthorization: Bearer for-openai-token',
    OPENAI_BASE_URL: 'http://127.0.0.1:1/v1',
    ...more,
  };
  for (const [name, value] of Object.entries(environment)) vi.stubEnv(name, value);
  return { environment, openai: { key: environment.OPENAI_API_KEY, keyName: 'the variable' } };
}

test.each(['azure', 'gemini', 'openrouter', 'vllm', 'ollama'] as const)(
  "the example for %s runs a conversation, and gets nothing of OpenAI's",
  async (name) => {
    const example = EXAMPLES.find(({ providers }) => providers?.[name]);
    const settings = example.providers[name];
    const role = Object.values<{ provider: string }>(example.models ?? {}).find(({ provider }) => provider === name);
    const agent = await agentOn([echo('hello'), SUBMIT], {
      protocol: settings.protocol ?? 'responses',
      dialect: name,
      wantsNoKey: !settings.key,
      async through({ url }) {
        const { origin } = new URL(url);
        const here = { ...settings, ...(settings.url && { url: origin + new URL(settings.url).pathname }) };
        return {
          ...openAiEnvironment({ FIX_ISSUE_AZURE_OPENAI_URL: origin }),
          keys: { values: new Map([[settings.key, KEY]]), source: '`model-keys`' },
          config: { provider: name, providers: { [name]: here }, models: { planner: role }, prices: example.prices },
        };
      },
    });
    expect(await agent.run()).toEqual(RESULT);
    expect(agent.echoed).toEqual(['hello']);
    expect(agent.charges).toMatchObject([{ provider: name }, { provider: name }]);
    const headers = JSON.stringify(agent.requests.map((request) => request.headers));
    expect(headers).not.toMatch(/for-openai|never-sent/);
    expect(headers.includes(KEY)).toBe(settings.key !== undefined);
  },
);

test.each([undefined, 'responses', 'chat'] as const)(
  'a provider named openai with a url and the protocol %s never gets OPENAI_API_KEY',
  async (protocol) => {
    const agent = await agentOn([SUBMIT], {
      protocol,
      through: async ({ url }) => ({
        ...openAiEnvironment(),
        config: { provider: 'openai', providers: { openai: { url, protocol, key: 'MODEL_KEY' } } },
      }),
    });
    expect(await agent.run()).toEqual(RESULT);
    expect(JSON.stringify(agent.requests.map(({ headers }) => headers))).not.toContain('for-openai');
  },
);

test.each([
  ['https://a.example', 'https://a.example/v1'],
  ['https://a.example/api/', 'https://a.example/api/v1'],
  ['https://a.example/v1beta/openai/', 'https://a.example/v1beta/openai'],
  ['https://a.example/v1/responses', 'https://a.example/v1'],
  ['https://a.example/chat/completions', 'https://a.example'],
])('the url %s has the base %s', (url, base) => {
  expect(serverBaseUrl(url)).toBe(base);
});
