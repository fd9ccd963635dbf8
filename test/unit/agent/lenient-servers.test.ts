// Streams that the strict test doubles never send, but gateways and local servers may.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { Meter } from '../../../src/agent/meter.ts';
import { ModelClient } from '../../../src/agent/model-client.ts';
import { briefingTool, openingTranscript } from '../../../src/agent/opening.ts';
import { createConnector } from '../../../src/agent/providers/index.ts';
import { Config } from '../../../src/core/config/config.ts';

/** One try against a server that sends these events, or this web page. An output token costs $0.00001. */
async function replyTo(protocol: string, events: { type?: string }[] | string) {
  const server = createServer((request, response) => {
    request.resume();
    response.setHeader('content-type', typeof events === 'string' ? 'text/html' : 'text/event-stream');
    const lines = (event) => `${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`;
    response.end(typeof events === 'string' ? events : events.map(lines).join(''));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  let usd = 0;
  const context = {
    config: Config.parse({
      providers: { own: { url: `http://127.0.0.1:${server.address().port}`, protocol } },
      models: { planner: { provider: 'own', model: 'small' } },
      prices: { small: { input: 0, output: 10 } },
    }),
    connect: createConnector({ key: undefined, baseUrl: undefined, keyName: '' }),
    meter: new Meter({ allowance: 10 }, (charge) => (usd += charge.usd)),
    signal: new AbortController().signal,
    deadline: Number.POSITIVE_INFINITY,
    note: () => undefined,
  };
  const opening = openingTranscript({ system: '', briefing: '', instruction: '' }, [briefingTool], null);
  const client = new ModelClient(context, 'planner', { maxTokens: 50_000, tries: 1 });
  const outcome = await client.reply(opening).catch(({ message }) => ({ end: message }));
  return { ...outcome, usd };
}

const JSON_INPUT = '{"answer":42}';
const finish = (finish_reason: string, usage?: object) => ({ choices: [{ finish_reason }], usage });
const chatCall = (input: unknown = JSON_INPUT) => ({
  choices: [{ delta: { tool_calls: [{ function: { name: 'submit', arguments: input } }] } }],
});
const CALL = { type: 'function_call', name: 'submit', arguments: JSON_INPUT };
const done = (item: object) => ({ type: 'response.output_item.done', item, output_index: null });
const closed = (response: object, how = 'completed') => ({ type: `response.${how}`, response });
const messagesCall = (input: object) => [
  { type: 'message_start', message: { usage: { input_tokens: 10, output_tokens: 1 } } },
  { type: 'content_block_start', index: 0, content_block: { type: 'tool_use', name: 'submit', input } },
  { type: 'message_delta', delta: { stop_reason: 'tool_use' } },
];

test.each([
  ['chat', 'parsed arguments', [chatCall({ answer: 42 }), finish('tool_calls')]],
  ['chat', "the model's own finish reason", [chatCall(), finish('eos')]],
  ['responses', 'null fields and no call id', [done({ type: 'message', content: null }), done(CALL), closed({})]],
  [
    'responses',
    'a call in the last event only',
    [done({ type: 'reasoning' }), closed({ output: [{ type: 'reasoning' }, CALL] })],
  ],
  ['messages', 'no call id', messagesCall({ answer: 42 })],
])('%s with %s is taken', async (protocol, _name, events) => {
  const { end, turn } = await replyTo(protocol, events);
  expect([end, turn.calls]).toEqual(['finished', [{ id: expect.any(String), name: 'submit', input: { answer: 42 } }]]);
  expect(JSON.stringify(turn.original)).toContain(turn.calls[0].id);
});

const REFUSAL = { type: 'message', content: [{ type: 'refusal' }] };

test.each([
  ['chat', /refused/, [chatCall(), finish('tool_calls'), finish('content_filter')]],
  ['chat', /^max-tokens$/, [chatCall(), finish('tool_calls'), finish('length')]],
  ['chat', /text\/html instead of a stream/, '<h1>Sign in</h1>'],
  ['responses', /refused/, [done(CALL), closed({ output: [CALL, REFUSAL] })]],
  ['responses', /refused/, [done(CALL), closed({ status: 'failed', error: { code: 'cyber_policy' } })]],
  ['responses', /^cut-off$/, [done(CALL), closed({ status: 'cancelled' })]],
  ['responses', /^cut-off$/, [done(CALL), closed({ incomplete_details: { reason: 'reasoning_deadline_exceeded' } })]],
])('a reply on %s that only looks finished ends as %s', async (protocol, end, events) => {
  expect((await replyTo(protocol, events)).end).toMatch(end);
});

test.each([
  ['chat', 'a failure with counts', 0.3, [finish('error', { completion_tokens: 30_000 })]],
  ['responses', 'a failure with counts', 0.3, [closed({ usage: { output_tokens: 30_000 } }, 'failed')]],
  ['responses', 'a failure without counts', 0, [closed({ usage: null }, 'failed')]],
  ['chat', 'a reply that reached the cap uncounted', 0.5, [finish('length')]],
  ['messages', 'a long reply with only its first count', 0.2, messagesCall({ text: 'word '.repeat(10_000) })],
])('on %s, %s costs $%s', async (protocol, _name, usd, events) => {
  expect((await replyTo(protocol, events)).usd).toBeCloseTo(usd, 2);
});
