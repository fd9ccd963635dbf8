import { describe, expect, test } from 'vitest';
import { PRICES } from '../../../src/core/config/models.ts';
import { Stop } from '../../../src/core/stop.ts';
import { MODELS } from '../../support/messages/models.ts';
import { skipWaits } from '../../support/skip-waits.ts';
import { agentOn, echo, RESULT, SUBMIT } from './conversation.ts';

const http = (status: number, more: object = {}) => ({ fault: 'http', status, ...more }) as const;
const AT_ONCE = { headers: { 'retry-after': '0' } };

describe('a transient failure', () => {
  test.each([
    http(429, AT_ONCE),
    http(529, AT_ONCE),
    http(500, AT_ONCE),
    { fault: 'stream-error', blocks: echo('half') },
    { fault: 'drop', blocks: echo('half') },
    { fault: 'early-end', blocks: echo('half') },
  ] as const)('is tried again with the same request: $fault $status', async (fault) => {
    skipWaits();
    const agent = await agentOn([fault, SUBMIT]);
    expect(await agent.run()).toEqual(RESULT);
    expect(agent.requests.map(({ body }) => body)).toEqual([agent.requests[0].body, agent.requests[0].body]);
    expect(agent.echoed).toEqual([]);
    // A stream that began is billed.
    expect(agent.charges).toHaveLength(fault.fault === 'http' ? 1 : 2);
  });

  test('is tried for ten minutes', async () => {
    const waits = skipWaits();
    const agent = await agentOn([http(429, AT_ONCE)]);
    await expect(agent.run()).rejects.toMatchObject({ reason: 'model', remedy: 'Try again later.' });
    expect(waits.reduce((sum, wait) => sum + wait)).toSatisfy((total: number) => total > 590_000 && total < 680_000);
  });

  test('is not waited out for an hour', async () => {
    const agent = await agentOn([http(429, { headers: { 'retry-after': '3600' } })]);
    await expect(agent.run()).rejects.toMatchObject({ reason: 'model' });
    expect(agent.requests).toHaveLength(1);
  });
});

describe('a permanent failure', () => {
  test.each([
    [http(429, { errorCode: 'enforced_spend_limit_reached' }), 'cannot spend any more'],
    [http(400, { message: 'You have reached your specified API usage limits.' }), 'cannot spend any more'],
    [http(400, { message: 'Your credit balance is too low.' }), 'cannot spend any more'],
    [http(402), 'cannot spend any more'],
    [http(400, { message: 'prompt is too long: 1000001 tokens' }), 'has outgrown'],
    [http(400, { message: 'something new' }), 'something new'],
    [http(404, { message: 'Not Found' }), 'was not found at its address'],
  ])('is not tried again: %j', async (fault, words) => {
    const agent = await agentOn([fault]);
    await expect(agent.run()).rejects.toThrow(words);
    expect(agent.requests).toHaveLength(1);
  });

  test('a wrong key names where the key comes from', async () => {
    const agent = await agentOn([SUBMIT], { key: 'wrong' });
    await expect(agent.run()).rejects.toMatchObject({ reason: 'usage', remedy: expect.stringContaining('the secret') });
  });

  test('a key that cannot be sent is not quoted', async () => {
    await expect(agentOn([], { key: 'half\nof-it' })).rejects.toThrow(/^The model key holds a space, a line break/);
  });
});

describe('models', () => {
  test("the role's second model replaces one that the account cannot use, and the charge says so", async () => {
    const agent = await agentOn([echo('x'), SUBMIT], { unavailable: ['claude-opus-5-6'] });
    await agent.run();
    expect(agent.requests.map(({ body }) => body.model)).toEqual([
      'claude-opus-5-6',
      'claude-opus-5-5',
      'claude-opus-5-5',
    ]);
    expect(agent.charges[0]).toMatchObject({ model: 'claude-opus-5-5', insteadOf: 'claude-opus-5-6' });
    expect(agent.notes[0]).toBe('claude-opus-5-6 is not available to this account; using claude-opus-5-5');
  });

  test('a configured model has no fallback', async () => {
    const config = { models: { planner: 'claude-sonnet-5-5' } };
    const agent = await agentOn([SUBMIT], { config, unavailable: ['claude-sonnet-5-5'] });
    await expect(agent.run()).rejects.toMatchObject({
      reason: 'usage',
      remedy: expect.stringContaining('models.planner'),
    });
  });

  test.each(Object.keys(PRICES).filter((model) => MODELS.has(model)))('%s accepts our requests', async (model) => {
    const agent = await agentOn([echo('x'), SUBMIT], { config: { models: { planner: { model, effort: 'xhigh' } } } });
    expect(await agent.run()).toEqual(RESULT);
  });
});

describe('a hanging stream', () => {
  test('ends at the deadline', async () => {
    const agent = await agentOn([{ fault: 'hang' }], { config: { deadlines: { plan: '1s' } } });
    await expect(agent.run()).rejects.toMatchObject({
      reason: 'deadline',
      remedy: expect.stringContaining('deadlines.plan'),
    });
  });

  test('ends when the run is cancelled, and is paid for', async () => {
    const run = new AbortController();
    const agent = await agentOn([{ fault: 'hang' }], { signal: run.signal });
    const cancelled = new Stop('cancelled', 'Cancelled.', '');
    await expect(agent.run({ onBegin: () => run.abort(cancelled) })).rejects.toBe(cancelled);
    expect(agent.spent()).toBeGreaterThan(0);
  });
});
