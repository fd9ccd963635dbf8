import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { AWS_USER, googleKey, KEYS, keyLines, keyless } from '../support/providers/accounts.ts';
import { expectEachRoleAtItsProvider, fiveProviders } from '../support/providers/casting.ts';
import { startProviders } from '../support/providers/index.ts';
import { FILES } from '../support/scene/project.ts';
import { newRepository } from '../unit/workspace/clone.ts';
import { DESCRIPTION, fixIssue, KEY, scriptedModels } from './terminal.ts';

test('a keyless configuration works at a terminal too, and nothing is spent while a key is missing', async () => {
  const models = await scriptedModels();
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
