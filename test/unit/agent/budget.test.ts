import { expect, test } from 'vitest';
import { marginOf } from '../../../src/core/ledger/spend.ts';
import type { RequestBody } from '../../support/messages/index.ts';
import { agentOn, echo, RESULT, SUBMIT } from './conversation.ts';

/** A model that uses every token that it is allowed, and never finishes. */
const greedy = ({ max_tokens }: RequestBody) => ({ blocks: echo('more'), usage: { output_tokens: max_tokens } });

test('each kind of token is charged at its own price', async () => {
  const usage = {
    input_tokens: 1000,
    output_tokens: 1000,
    cache_read_input_tokens: 1000,
    cache_creation_input_tokens: 2000,
    cache_creation: { ephemeral_5m_input_tokens: 1000, ephemeral_1h_input_tokens: 1000 },
  };
  const agent = await agentOn([{ blocks: SUBMIT, usage }]);
  await agent.run();
  expect(agent.spent()).toBeCloseTo((4 + 20 + 0.2 + 5 + 8) / 1000, 8);
});

test('max_tokens is lowered to fit what is left', async () => {
  const agent = await agentOn(greedy, { allowance: 1 });
  await expect(agent.run()).rejects.toMatchObject({ reason: 'budget' });
  const [first, second] = agent.requests.map(({ body }) => body.max_tokens);
  expect(second).toBeLessThan(first);
  expect(agent.spent()).toBeLessThanOrEqual(1);
  expect(agent.spent()).toBeGreaterThan(0.9);
});

test.each([0, 0.03])('no call is made with $%s, which is too little for a useful reply', async (allowance) => {
  const agent = await agentOn([SUBMIT], { allowance });
  await expect(agent.run()).rejects.toMatchObject({ reason: 'budget' });
  expect(agent.requests).toEqual([]);
});

test.each([0.3, 1, 3])('concurrent conversations stay within $%s together', async (allowance) => {
  const agent = await agentOn(greedy, { allowance });
  const ends = await Promise.allSettled([agent.run(), agent.run(), agent.run()]);
  expect(ends).toMatchObject(Array(3).fill({ reason: { reason: 'budget' } }));
  expect(agent.spent()).toBeLessThanOrEqual(allowance);
  expect(agent.spent()).toBeGreaterThan(allowance - 0.1);
});

test("a conversation waits for another's reservation to be freed rather than fail", async () => {
  const agent = await agentOn([SUBMIT], { allowance: 0.3 });
  expect(await Promise.all([agent.run(), agent.run(), agent.run()])).toEqual([RESULT, RESULT, RESULT]);
});

test('the model is told once when most of the allowance is gone', async () => {
  const costly = { blocks: echo('x'), usage: { output_tokens: 20_000 } };
  const agent = await agentOn([costly, costly, echo('y'), SUBMIT], { allowance: 2.2 });
  await agent.run();
  expect([1, 2, 3].map((request) => agent.told(request).includes('Finish what matters'))).toEqual([false, true, false]);
});

test('a planner whose long context is cached uses nearly all of its share, is warned, and submits', async () => {
  const answer = (body: RequestBody) =>
    JSON.stringify(body.messages.at(-1)).includes('your last reply')
      ? SUBMIT
      : { blocks: echo('more'), usage: { output_tokens: 1000 } };
  const agent = await agentOn(answer, { allowance: 1, margin: marginOf('plan', 1) });
  expect(await agent.run({ briefing: 'word '.repeat(40_000) })).toEqual(RESULT);
  expect(agent.spent()).toSatisfy((usd: number) => usd > 0.8 && usd <= 1);
  const warned = agent.requests.findIndex((_request, index) => agent.told(index).includes('Finish what matters'));
  expect(warned).toSatisfy((index: number) => index > 0 && index < agent.requests.length - 3);
  expect(agent.notes.at(-1)).toBe('the planner had to submit, since its share of the budget is used up');
});
