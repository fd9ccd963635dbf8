// The same conversations through Responses and Chat Completions, at each kind of server. The test doubles fail a test
// whose request breaks a server's rules, has no output cap, or loses a reply's reasoning.
import { describe, expect, test } from 'vitest';
import { splitTokens } from '../../../src/agent/protocols/openai.ts';
import type { Answer } from '../../support/messages/index.ts';
import { DIALECTS } from '../../support/openai/dialects.ts';
import { png } from '../../support/png.ts';
import { skipWaits } from '../../support/skip-waits.ts';
import { agentOn, echo, type Options, RESULT, SUBMIT } from './conversation.ts';

const SERVERS = [
  ['responses', 'openai', 'gpt-6.2-sol'],
  ['responses', 'azure', 'gpt-6.2-sol'],
  ['responses', 'openrouter', 'openai/gpt-oss'],
  ['responses', 'vllm', 'qwen'],
  ['chat', 'azure', 'gpt-5.2'],
  ['chat', 'gemini', 'gemini-4-carbon'],
  ['chat', 'openrouter', 'anthropic/claude-opus-5.6'],
  ['chat', 'vllm', 'qwen'],
  ['chat', 'ollama', 'qwen'],
  ['chat', 'deepseek', 'deepseek-v4'],
] as const;

const PRICE = { input: 2, output: 10, 'cache-read': 0.1 };

function agentAt([protocol, dialect, model]: (typeof SERVERS)[number], answers: Answer[], options: Options = {}) {
  skipWaits();
  const config = { models: { planner: { model, effort: 'xhigh' } }, prices: { [model]: PRICE } };
  return agentOn(answers, { protocol, dialect, config, ...options });
}

describe.each(SERVERS)('%s at %s', (...server) => {
  const [, dialect, model] = server;

  test('runs calls in order, carries reasoning back, shows images, and reads from the cache', async () => {
    const several = [{ text: 'Three at once.' }, ...echo('fail'), ...echo('twö 😀'), { tool: 'echo', input: '{"wor' }];
    const agent = await agentAt(server, [echo('one'), several, [{ text: 'Nearly.' }], SUBMIT]);
    const images = [{ caption: 'A screen:', type: 'image/png' as const, bytes: png(2, 2) }];
    expect(await agent.run({ briefing: 'A long question. '.repeat(500), images })).toEqual(RESULT);
    expect(agent.echoed).toEqual(['one', 'fail', 'twö 😀']);
    expect(agent.told(-2)).toMatch(/It failed.*"is_error":true.*twö 😀.*not a valid JSON object/);

    const [before, last] = agent.requests.slice(-2);
    expect(JSON.stringify(last.body)).toContain(images[0].bytes.toString('base64'));
    expect(last.usage.cache_read_input_tokens).toBeGreaterThan(2000);
    expect(last.usage.cache_read_input_tokens).toBe(
      before.usage.cache_read_input_tokens + before.usage.cache_creation_input_tokens,
    );
    // Gemini refuses the field, and Chat Completions stores nothing by default.
    expect(agent.sent.at(-1).store).toBe(dialect === 'gemini' ? undefined : false);
    expect(agent.notes.join()).not.toMatch(/not take (thinking|effort|caching|images)/);
  });

  test('charges each kind of token once, reasoning included', async () => {
    const usage = {
      input_tokens: 1000,
      cache_read_input_tokens: 2000,
      cache_creation_input_tokens: 4000,
      output_tokens: 500,
    };
    const agent = await agentAt(server, [{ blocks: SUBMIT, usage }]);
    await agent.run();
    const listPrice = (1000 * 2 + 2000 * 0.1 + 4000 * 2.5 + 500 * 10) / 1e6;
    expect(agent.spent()).toBeCloseTo(DIALECTS[dialect].price?.cost ?? listPrice, 8);
  });

  test('caps the reply at what the budget allows', async () => {
    const agent = await agentAt(server, [SUBMIT], { allowance: 0.1 });
    await agent.run();
    expect((agent.requests.at(-1).body.max_tokens * PRICE.output) / 1e6).toBeLessThan(0.1);
  });

  test('outlasts broken and cut-off replies and a full context, and runs none of their calls', async () => {
    const broken = (['stream-error', 'drop', 'early-end', 'max-tokens'] as const).map((fault) => ({
      fault,
      blocks: [...echo('whole'), ...echo('half')],
    }));
    const full = { fault: 'http', status: 400, message: 'prompt is too long' } as const;
    const agent = await agentAt(server, [echo('one'), ...broken, echo('two'), full, [{ text: 'Notes.' }], SUBMIT]);
    expect(await agent.run()).toEqual(RESULT);
    expect(agent.echoed).toEqual(['one', 'two']);
    expect(agent.notes).toContain('the context is full; carrying on from a summary');
  });

  test('names the cause of a refusal, a wrong key, an unknown model and an empty account', async () => {
    const stopOf = async (answer: Answer, options?: Options) =>
      (await agentAt(server, [answer], options)).run().catch(({ message }) => message);
    expect(await stopOf({ fault: 'refusal', blocks: SUBMIT })).toContain(`(${model}) refused to answer`);
    expect(await stopOf(SUBMIT, { key: 'wrong' })).toBe('The provider server refused the key.');
    expect(await stopOf(SUBMIT, { unavailable: [model] })).toContain(`cannot use ${model}`);
    const empty = { fault: 'http', status: 429, errorCode: 'enforced_spend_limit_reached' } as const;
    expect(await stopOf(empty)).toMatch(/cannot spend any more: .*\(request req_/);
  });
});

test('reviewers that share a briefing share its cache on Responses, and a single call writes none', async () => {
  const agent = await agentAt(SERVERS[0], [SUBMIT]);
  const briefing = 'A long diff. '.repeat(500);
  for (const instruction of ['First lens.', 'Second lens.']) await agent.run({ briefing, instruction });
  await agent.run({ briefing, tools: [] });
  const [first, second, single] = agent.requests.map(({ usage }) => usage);
  expect(second.cache_read_input_tokens).toBeGreaterThan(first.cache_creation_input_tokens * 0.95);
  expect(single.cache_creation_input_tokens).toBe(0);
});

test('input that does not include the cached tokens is still charged', () => {
  const details = { cached_tokens: 400, cache_write_tokens: 0 };
  expect(splitTokens({ input: 300, details })).toMatchObject({ input: 300, cacheRead: 400 });
  expect(splitTokens({ input: 700, details })).toMatchObject({ input: 300, cacheRead: 400 });
});

test('GPT-6 through Chat Completions stops with the setting to change', async () => {
  const agent = await agentOn([SUBMIT], { protocol: 'chat', dialect: 'openai' });
  await expect(agent.run()).rejects.toMatchObject({ remedy: 'Set `providers.server.protocol` to `responses`.' });
  expect(agent.sent).toHaveLength(1);
});
