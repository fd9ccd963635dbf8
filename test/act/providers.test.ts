import { expect, onTestFinished, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { expectReady, FIRST_PASS, jobsOf, runOnce } from '../support/act/scene.ts';
import { startModels } from '../support/models.ts';
import { KEYS, keyless, OPENAI_KEY, REQUEST_TOKEN } from '../support/providers/accounts.ts';
import { REFUTED_FINDING } from '../support/providers/casting.ts';
import { startProviders } from '../support/providers/index.ts';
import { example, KEY, setScene } from '../support/scene/index.ts';
import { call, commit, FIXED, TEST_WITH_REGRESSION } from '../support/scene/project.ts';

const secret = (name: string) => `\${{ secrets.${name} }}`;

// It counts in the command itself, since redaction would hide a secret that was printed.
const ALL_IT_CAN_SEE = '{ env; cat /proc/*/environ; } 2>/dev/null | tr "\\0" "\\n"';
const SPY = `echo "PATH $(${ALL_IT_CAN_SEE} | grep -acm1 ^PATH=), secrets $(${ALL_IT_CAN_SEE} | grep -acE 'dumm[y]-|ID_TOKE[N]')"`;

test('the keyless workflow takes an issue to ready with five providers and all three protocols, and code sees no credential', async () => {
  const caller = parse(example('fix-issue.yml'));
  const job = caller.jobs['fix-issue'];
  job.uses = job.uses.replace('.yml', '-keyless.yml');
  job.permissions['id-token'] = 'write';
  // No Anthropic key anywhere: Claude by OIDC, OpenAI by its secret, and a gateway by its named key.
  job.secrets = { 'openai-api-key': secret('OPENAI_API_KEY'), 'model-keys': `GATEWAY_KEY=${secret('GATEWAY_KEY')}\n` };
  const look = call('shell', { command: `cat seen.log; ${SPY}` });
  const scene = await setScene({
    caller: stringify(caller),
    files: { '.gitignore': '*.log\n' },
    script: { ...REFUTED_FINDING, implement: [[look], commit({ 'mean.js': FIXED, 'test.js': TEST_WITH_REGRESSION })] },
  });
  const openAi = await startModels({ key: KEY, answer: scene.answer, protocol: 'responses' });
  const gateway = await startModels({ key: KEYS.GATEWAY_KEY, answer: scene.answer, protocol: 'chat' });
  onTestFinished(async () => void (await Promise.all([openAi.close(), gateway.close()])));
  const providers = await startProviders({ url: scene.models.url, openAiUrl: openAi.url, key: KEY });
  const config = {
    review: 'correctness',
    providers: {
      anthropic: keyless('anthropic'),
      bedrock: keyless('bedrock'),
      vertex: keyless('vertex'),
      gateway: { url: gateway.url, protocol: 'chat', key: 'GATEWAY_KEY' },
    },
    // The reviewer is left to the secrets.
    models: {
      planner: { provider: 'gateway', model: 'vendor/large' },
      implementer: { provider: 'bedrock' },
      judge: { provider: 'vertex' },
    },
    prices: { 'vendor/large': { input: 1, output: 5 } },
    approval: 'none',
    ci: { wait: '0s', grace: '0s' },
    setup: [`${SPY} > seen.log`],
    allow: { variables: Object.keys(providers.oidc) },
  };
  scene.github.commit('main', { '.github/fix-issue.yml': stringify(config) });
  const secrets = { GATEWAY_KEY: KEYS.GATEWAY_KEY, OPENAI_API_KEY: OPENAI_KEY };
  const run = await runOnce(scene, scene.label(), {
    secrets,
    env: { ...providers.env, OPENAI_API_KEY: OPENAI_KEY },
    oidc: providers.oidc,
  });

  expect(jobsOf(run), run.log).toBe(FIRST_PASS);
  expectReady(scene);
  expect([...openAi.violations, ...gateway.violations]).toEqual([]);
  const paid = scene.ledger().work.account.charges.map(({ provider = 'anthropic', model }) => [provider, model]);
  expect([...new Set(paid.map((pair) => pair.join(' ')))]).toEqual([
    'anthropic claude-haiku-5-5',
    'gateway vendor/large',
    'bedrock claude-sonnet-5-6',
    'openai gpt-6.2-sol',
    'vertex claude-fable-5-2',
  ]);
  expect(['anthropic', 'bedrock', 'openai', 'vertex'].filter((host) => providers.to(host).length === 0)).toEqual([]);
  expect(scene.status()).toContain('gpt-6.2-sol at openai');
  // The setup, and then the model's shell, although the configuration tries to pass the variables on.
  expect(scene.asked('implement')[1]?.results.match(/PATH \d+, secrets \d+/g)).toEqual([
    'PATH 1, secrets 0',
    'PATH 1, secrets 0',
  ]);
  const shown = JSON.stringify([run.log, scene.github.comments, scene.github.pulls]);
  expect([REQUEST_TOKEN, OPENAI_KEY, ...providers.issued].filter((value) => shown.includes(value))).toEqual([]);
});
