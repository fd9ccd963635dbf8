// The real loop and meter, against a model that works until it is told to stop and a cache that may miss at any time.
import fc from 'fast-check';
import { afterEach, expect, test, vi } from 'vitest';
import { z } from 'zod';
import { LAST_CALL_NOTICE } from '../../src/agent/last-call.ts';
import { runConversation } from '../../src/agent/loop.ts';
import { Meter } from '../../src/agent/meter.ts';
import type { Adapter } from '../../src/agent/protocols/adapter.ts';
import { ProviderLimits } from '../../src/agent/providers/limits.ts';
import { tool } from '../../src/agent/tools/tool.ts';
import type { Transcript, UserTurn } from '../../src/agent/transcript.ts';
import { Config } from '../../src/core/config/config.ts';
import { providerOf } from '../../src/core/config/providers.ts';

afterEach(() => vi.useRealTimers());

const Step = fc.record({
  replyTokens: fc.constantFrom(300, 1500, 6000, 128_000),
  calls: fc.integer({ min: 1, max: 6 }),
  resultCharacters: fc.constantFrom(100, 8000, 30_000),
  minutes: fc.constantFrom(0, 0, 0, 6, 61),
  misses: fc.boolean(),
});

const Stage = fc.record({
  model: fc.constantFrom('claude-opus-5-6', 'claude-fable-5-2', 'gpt-6.2-sol'),
  lifetime: fc.constantFrom('5m' as const, '1h' as const),
  cache: fc.constantFrom('works', 'unreliable', 'absent'),
  allowance: fc.constantFrom(0.1, 0.5, 1.5, 4.5),
  margin: fc.constantFrom(0, 0.5, 10),
  conversations: fc.integer({ min: 1, max: 3 }),
  briefingCharacters: fc.constantFrom(1000, 100_000, 600_000),
  steps: fc.array(Step, { minLength: 1, maxLength: 8 }),
});
type Stage = typeof Stage extends fc.Arbitrary<infer T> ? T : never;

/** Counts three characters as a token, and bills a reply's hidden reasoning again in every later prompt. */
function countTokens({ turns }: Transcript): number {
  const sizes = turns.map((turn) =>
    turn.role === 'user'
      ? turn.results.reduce((sum, { text }) => sum + text.length, turn.text?.length ?? 0) / 3
      : Object(turn.original?.[0]).tokens,
  );
  return Math.ceil(sizes.reduce((sum, size) => sum + (size ?? 0), 0));
}

function modelFor(stage: Stage, seen: { calls: number; lastReplyTokens: number }): Adapter {
  const isClaude = stage.model.startsWith('claude');
  const lifetimeMs = (isClaude ? { '5m': 5, '1h': 60 }[stage.lifetime] : 30) * 60_000;
  let cached = { tokens: 0, until: 0 };
  return {
    async send({ transcript, maxTokens }) {
      const step = stage.steps[seen.calls++ % stage.steps.length] as Stage['steps'][number];
      const prompt = countTokens(transcript);
      const isHit = Date.now() < cached.until && !(stage.cache === 'unreliable' && step.misses);
      const cacheRead = isHit && stage.cache !== 'absent' ? cached.tokens : 0;
      cached = { tokens: prompt, until: Date.now() + lifetimeMs };
      const write = isClaude && stage.lifetime === '1h' ? 'cacheWrite1h' : 'cacheWrite5m';
      const output = Math.min(maxTokens, step.replyTokens);
      const rest = { [stage.cache === 'absent' ? 'input' : write]: prompt - cacheRead };
      const tokens = { input: 0, cacheWrite5m: 0, cacheWrite1h: 0, cacheRead, output, ...rest };

      const isLast = (transcript.turns.at(-1) as UserTurn).text?.includes(LAST_CALL_NOTICE);
      if (isLast) seen.lastReplyTokens = maxTokens;
      const call = isLast ? { name: 'submit', input: {} } : { name: 'read', input: { size: step.resultCharacters } };
      const calls = Array.from({ length: isLast ? 1 : step.calls }, (_, at) => ({
        id: `${seen.calls}-${at}`,
        ...call,
      }));
      if (stage.cache === 'unreliable') vi.setSystemTime(Date.now() + step.minutes * 60_000);
      const original = [{ tokens: output, signature: 'x'.repeat(output * 4) }];
      return { end: 'finished', tokens, turn: { role: 'assistant', text: '', calls, original } };
    },
  };
}

const read = tool({
  name: 'read',
  description: 'Reads.',
  input: z.object({ size: z.int() }),
  run: async ({ size }) => 'word '.repeat(size / 5),
});

async function runStage(stage: Stage) {
  const vendor = stage.model.startsWith('claude') ? 'anthropic' : 'openai';
  const config = Config.parse({ provider: vendor, models: { planner: stage.model } });
  const provider = providerOf(config, 'planner');
  const limits = new ProviderLimits(provider, { key: undefined, baseUrl: undefined, keyName: '' });
  let spent = 0;
  let mayUseMargin = false;
  const recordMarginUse = async () => {
    mayUseMargin = true;
  };
  const meter = new Meter({ ...stage, recordMarginUse }, ({ usd }) => {
    spent += usd;
  });
  const converse = async () => {
    const seen = { calls: 0, lastReplyTokens: 0 };
    const adapter = modelFor(stage, seen);
    const connect = async () => ({ provider, limits, adapter, credential: { kind: 'none' } as const });
    const { signal } = new AbortController();
    const context = { config, meter, connect, signal, deadline: Infinity, note() {}, timeShareSpent: () => 0 };
    const briefing = 'word '.repeat(stage.briefingCharacters / 5);
    const task = { system: '', instruction: 'Work.', briefing, tools: [read], result: z.object({}) };
    const end = await runConversation(context, { ...task, role: 'planner', cache: stage.lifetime }).then(
      () => 'submitted',
      (error) => error.code ?? error,
    );
    return { ...seen, end };
  };
  const conversations = await Promise.all(Array.from({ length: stage.conversations }, converse));
  return { spent, conversations, mayUseMargin };
}

test('whatever the cache does, spend stays within the budget, and a role that has begun gets to submit', async () => {
  vi.useFakeTimers({ toFake: ['Date'] });
  const reached = { submits: 0, pastAllowance: 0 };
  const holds = fc.asyncProperty(Stage, async (stage) => {
    const { spent, conversations, mayUseMargin } = await runStage(stage);
    expect(spent).toBeLessThanOrEqual(stage.allowance + stage.margin);
    if (stage.cache === 'works' || !mayUseMargin) expect(spent).toBeLessThanOrEqual(stage.allowance);
    for (const { calls, end, lastReplyTokens } of conversations) {
      expect(end).toBe(calls > 0 ? 'submitted' : 'budget');
      if (calls > 0) expect(lastReplyTokens).toBeGreaterThanOrEqual(2000);
      if (calls > 2) reached.submits++;
    }
    if (spent > stage.allowance) reached.pastAllowance++;
  });
  await fc.assert(holds, { seed: 1, numRuns: 80 });
  expect(reached.submits).toBeGreaterThan(20);
  expect(reached.pastAllowance).toBeGreaterThan(0);
});
