import { expect, onTestFinished, test } from 'vitest';
import { stringify } from 'yaml';
import { startModels } from '../support/models.ts';
import { AWS_USER, googleKey, KEYS, keyLines, keyless, OPENAI_KEY } from '../support/providers/accounts.ts';
import { expectEachRoleAtItsProvider, fiveProviders, REFUTED_FINDING } from '../support/providers/casting.ts';
import { startProviders } from '../support/providers/index.ts';
import { FILES } from '../support/scene/project.ts';
import { playing } from '../support/scene/script.ts';
import { newRepository } from '../unit/workspace/clone.ts';
import { DESCRIPTION, fixIssue, KEY, localProject, scriptedModels } from './terminal.ts';

test('a keyless configuration works at a terminal too, and nothing is spent while a key is missing', async () => {
  const models = await scriptedModels(REFUTED_FINDING);
  const providers = await startProviders({ url: models.env.ANTHROPIC_BASE_URL, key: KEY });
  const config = fiveProviders(providers, {
    anthropic: keyless('anthropic'),
    bedrock: keyless('bedrock'),
    vertex: { ...keyless('vertex'), key: 'VERTEX_KEY' },
    foundry: { ...keyless('foundry'), key: 'FOUNDRY_KEY' },
  });
  const { root } = newRepository({ ...FILES, '.github/fix-issue.yml': stringify({ ...config, sandbox: 'none' }) });
  const run = (keys: Record<string, string>) => {
    const machine = { ANTHROPIC_API_KEY: KEY, AWS_ACCESS_KEY_ID: AWS_USER.id, AWS_SECRET_ACCESS_KEY: AWS_USER.secret };
    const env = {
      ...providers.env,
      ...machine,
      FIX_ISSUE_MODEL_KEYS: keyLines({ ...keys, VERTEX_KEY: googleKey().file }),
    };
    return fixIssue(['run', DESCRIPTION, '--approve'], { cwd: root, env });
  };

  const refused = await run({ GATEWAY_KEY: KEYS.GATEWAY_KEY });
  expect(refused.said).toContain('Add the line `FOUNDRY_KEY=` with its key to FIX_ISSUE_MODEL_KEYS.');
  expect([refused.code, models.asked()]).toEqual([2, []]);

  const done = await run(KEYS);
  expect(done.code, done.said).toBe(0);
  expectEachRoleAtItsProvider(providers);
});

test('an OpenAI key is enough, and no key in the environment takes work to a second vendor', async () => {
  const openAi = await startModels({ key: OPENAI_KEY, answer: playing(REFUTED_FINDING).answer, protocol: 'responses' });
  onTestFinished(openAi.close);
  const both = { env: { OPENAI_API_KEY: OPENAI_KEY, OPENAI_BASE_URL: openAi.url } };
  const onlyOpenAi = { env: { ...both.env, ANTHROPIC_API_KEY: '' } };

  const withClaude = await localProject();
  await withClaude.run([], both);
  expect(withClaude.asked('plan')).toHaveLength(1);
  const refused = await withClaude.run(['--approve'], onlyOpenAi);
  expect(refused.said).toContain('There is no key for the provider anthropic.');
  expect(openAi.requests).toEqual([]);

  const withOpenAi = await localProject();
  await withOpenAi.run([], onlyOpenAi);
  const done = await withOpenAi.run(['--approve'], both);
  expect(done.code, done.said).toBe(0);
  expect([withOpenAi.requests, openAi.violations]).toEqual([[], []]);
  expect([...new Set(openAi.requests.map(({ body }) => body.model))]).toEqual([
    'gpt-6-luna',
    'gpt-6.2-sol',
    'gpt-6.1-sol',
    'gpt-6.2-astra',
  ]);
});
