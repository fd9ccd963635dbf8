import Anthropic from '@anthropic-ai/sdk';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { png } from '../png.js';
import { type Answer, type MessagesOptions, startMessages } from './index.js';

const read = { name: 'read', input_schema: { type: 'object' } };
const user = (...content: unknown[]) => ({ role: 'user', content });
const assistant = (...content: unknown[]) => ({ role: 'assistant', content });
const text = (words: string, ttl?: string) => ({
  type: 'text',
  text: words,
  ...(ttl && { cache_control: { type: 'ephemeral', ttl } }),
});
const image = (bytes: Buffer, media_type = 'image/png') => ({
  type: 'image',
  source: { type: 'base64', media_type, data: bytes.toString('base64') },
});
const hello = user(text('hello'));
const call = { type: 'tool_use', id: 'call_1', name: 'read', input: {} };
const result = { type: 'tool_result', tool_use_id: 'call_1', content: 'done' };

async function connect(options: Partial<MessagesOptions> = {}) {
  const server = await startMessages({ key: 'dummy', answer: () => [{ text: 'hi' }], ...options });
  onTestFinished(server.close);
  const client = new Anthropic({ apiKey: 'dummy', baseURL: server.url, maxRetries: 0 });
  const stream = (changes: object = {}) =>
    client.messages.stream({
      model: 'claude-opus-5-6',
      max_tokens: 2000,
      tools: [read],
      messages: [hello],
      ...changes,
    } as Anthropic.MessageStreamParams);
  return { server, stream, send: (changes?: object) => stream(changes).finalMessage() };
}

test.each<[string, object]>([
  ['"temperature"', { temperature: 0 }],
  ['prefill', { messages: [hello, assistant(text('{'))] }],
  ['thinking.type.disabled', { thinking: { type: 'disabled' } }],
  ['thinking.type.enabled', { thinking: { type: 'enabled', budget_tokens: 1024 } }],
  ['thinking.type.adaptive', { model: 'claude-haiku-4-5', thinking: { type: 'adaptive' } }],
  ['greater than', { model: 'claude-haiku-4-5', thinking: { type: 'enabled', budget_tokens: 2000 } }],
  ['cannot be disabled', { model: 'claude-opus-5', thinking: { type: 'disabled' }, output_config: { effort: 'max' } }],
  ["effort level 'xhigh'", { model: 'claude-sonnet-4-6', output_config: { effort: 'xhigh' } }],
  ['media type image/jpeg', { messages: [user(image(png(1, 1), 'image/jpeg'))] }],
  ['8000 pixels', { messages: [hello, assistant(call), user({ ...result, content: [image(png(8001, 1))] })] }],
  ['2000 pixels', { messages: [user(...Array(21).fill(image(png(2001, 1))))] }],
  ['at most 100 images', { model: 'claude-haiku-4-5', messages: [user(...Array(101).fill(image(png(1, 1))))] }],
  ['tool_choice', { tool_choice: { type: 'any' } }],
  ['unexpected `tool_use_id`', { messages: [user(result)] }],
  ['without `tool_result`', { messages: [hello, assistant(call), hello] }],
  ['immediately after', { messages: [hello, assistant(call), user(text('first'), result)] }],
  ["'read' not found", { tools: [], messages: [hello, assistant(call), user(result)] }],
  ['cannot be empty', { messages: [hello, assistant(call), user({ ...result, content: '', is_error: true })] }],
  ['`status`', { messages: [hello, assistant(call), user({ ...result, status: 'failed', is_error: true })] }],
  ['non-whitespace', { system: [text(' \n')] }],
  ['non-empty content', { messages: [hello, assistant(), hello] }],
  ['"citations"', { messages: [user({ ...text('hello'), citations: [] })] }],
  ['surrogate', { system: '😀'.slice(0, 1) }],
  ['tools.0.name', { tools: [{ ...read, name: 'read file' }] }],
  ['must be unique', { tools: [read, read] }],
  ['input_schema.type', { tools: [{ ...read, input_schema: { type: 'array' } }] }],
  ['maximum of 4', { system: [...'abcd'].map((each) => text(each, '5m')), cache_control: { type: 'ephemeral' } }],
  ['must not come after', { system: [text('a', '5m'), text('b', '1h')] }],
  ['conflicting ttl', { messages: [user(text('a', '1h'))], cache_control: { type: 'ephemeral' } }],
  ['max_tokens: 128001', { max_tokens: 128_001 }],
  ['prompt is too long', { model: 'claude-haiku-4-5', system: 'x'.repeat(800_001) }],
  ['Invalid `signature`', { messages: [hello, assistant({ type: 'thinking', thinking: '', signature: 'x' }), hello] }],
])('answers 400 with %s', async (words, changes) => {
  const { server, send } = await connect();
  await expect(send(changes)).rejects.toMatchObject({ status: 400, type: 'invalid_request_error' });
  expect(server.violations).toEqual([expect.stringContaining(words)]);
});

test("an account's own troubles are no violations", async () => {
  const stranger = await connect({ key: 'other' });
  await expect(stranger.send()).rejects.toMatchObject({ status: 401, type: 'authentication_error' });
  const { server, send } = await connect({ unavailable: ['claude-opus-5-6', 'claude-sonnet-5-6'] });
  await expect(send()).rejects.toThrow(/^400 .*data retention/);
  await expect(send({ model: 'claude-sonnet-5-6' })).rejects.toMatchObject({ status: 404 });
  await expect(send({ model: 'claude-opus-5.5' })).rejects.toMatchObject({ status: 404 });
  expect([...stranger.server.violations, ...server.violations]).toEqual([]);
});

test('a reply arrives whole and can be sent back, even when it calls a tool that does not exist', async () => {
  const input = { path: 'a "b"\n😀😀😀😀.txt' };
  const { send } = await connect({ answer: () => [{ text: 'Looking.' }, { tool: 'invented', input }] });
  const { content, stop_reason } = await send();
  expect(stop_reason).toBe('tool_use');
  expect(content).toMatchObject([{ type: 'thinking', thinking: '' }, { text: 'Looking.' }, { input }]);
  const answered = user({ ...result, tool_use_id: (content[2] as Anthropic.ToolUseBlock).id });
  await expect(send({ messages: [hello, assistant(...content), answered] })).resolves.toHaveProperty('id');
});

test('thinking is bound to what precedes it', async () => {
  const { send } = await connect();
  const messages = [hello];
  for (let turn = 0; turn < 3; turn++) messages.push(assistant(...(await send({ messages })).content), hello);
  const without = (...turns: number[]) =>
    messages.map((message, index) => (turns.includes(index) ? assistant(...message.content.slice(1)) : message));

  for (const changes of [
    { messages, system: 'new' },
    { messages, tools: [{ ...read, description: 'reworded' }] },
    { messages: messages.with(0, user(text('changed'))) },
    { messages: without(3) },
  ]) {
    await expect(send(changes)).rejects.toThrow('different conversation');
  }
  for (const changes of [
    { messages: messages.with(0, user(text('hello', '1h'))), output_config: { effort: 'low' } },
    { messages: without(1) },
    { messages: without(5) },
    { messages: without(1, 3, 5), system: 'new' },
  ]) {
    await expect(send(changes)).resolves.toHaveProperty('stop_reason', 'end_turn');
  }
});

describe('faults', () => {
  const blocks = [{ tool: 'read', input: { path: 'a', note: 'long '.repeat(20) } }];

  test.each<[Answer, object]>([
    [
      { fault: 'http', status: 429, errorCode: 'enforced_spend_limit_reached' },
      { status: 429, type: 'rate_limit_error', errorCode: 'enforced_spend_limit_reached' },
    ],
    [{ fault: 'stream-error' }, { status: undefined, type: 'overloaded_error' }],
    [{ fault: 'drop', blocks }, { name: 'APIConnectionError' }],
    [{ fault: 'early-end', blocks }, { name: 'AnthropicError' }],
  ])('%j throws', async (answer, error) => {
    const { send } = await connect({ answer: () => answer });
    await expect(send()).rejects.toMatchObject(error);
  });

  test('a refusal is a 200', async () => {
    const { send } = await connect({ answer: () => ({ fault: 'refusal', category: 'cyber' }) });
    expect(await send()).toMatchObject({ stop_reason: 'refusal', stop_details: { category: 'cyber' } });
  });

  test.each<[Answer, number]>([
    [{ fault: 'max-tokens', blocks }, 2000],
    [blocks, 5],
  ])('max_tokens leaves a plausible half of a tool call', async (answer, max_tokens) => {
    const { send } = await connect({ answer: () => answer });
    const message = await send({ max_tokens });
    expect(message.stop_reason).toBe('max_tokens');
    expect(message.content.at(-1)).toHaveProperty('input', { path: 'a' });
  });

  test('a hanging stream ends when the client gives up', async () => {
    const { stream } = await connect({ answer: () => ({ fault: 'hang' }) });
    const hanging = stream().on('streamEvent', () => hanging.abort());
    await expect(hanging.finalMessage()).rejects.toBeInstanceOf(Anthropic.APIUserAbortError);
  });
});

describe('the cache', () => {
  const long = 'x'.repeat(4000);
  const marked = { messages: [user(text(long, '5m'))] };
  const filler = (count: number) => Array.from({ length: count }, () => text('more'));

  test('bills each lifetime apart, then reads', async () => {
    const { server, send } = await connect();
    const request = { tools: [], system: [text(long, '1h')], messages: [user(text(long, '5m'), text('tail'))] };
    const first = await send(request);
    expect(first.usage).toMatchObject({
      input_tokens: 8,
      cache_read_input_tokens: 0,
      cache_creation_input_tokens: 2014,
      cache_creation: { ephemeral_1h_input_tokens: 1007, ephemeral_5m_input_tokens: 1007 },
    });
    expect(server.requests[0]?.usage).toEqual(first.usage);
    expect((await send(request)).usage).toMatchObject({
      cache_read_input_tokens: 2014,
      cache_creation_input_tokens: 0,
    });
  });

  test.each<[string, object, boolean]>([
    ['19 blocks further on', { messages: [user(text(long), ...filler(18), text('end', '5m'))] }, true],
    ['20 blocks further on', { messages: [user(text(long), ...filler(19), text('end', '5m'))] }, false],
    ['no marker', { messages: [user(text(long))] }, false],
    ['another model', { ...marked, model: 'claude-opus-5-5' }, false],
    ['another effort', { ...marked, output_config: { effort: 'low' } }, false],
  ])('a second request with %s', async (_name, second, hit) => {
    const { send } = await connect();
    await send(marked);
    expect((await send(second)).usage.cache_read_input_tokens !== 0).toBe(hit);
  });

  test('skips a short prompt', async () => {
    const { send } = await connect();
    expect((await send({ messages: [user(text('short', '5m'))] })).usage.cache_creation_input_tokens).toBe(0);
  });

  test('forgets an entry after its lifetime', async () => {
    const { send } = await connect();
    await send(marked);
    vi.setSystemTime(Date.now() + 301_000);
    onTestFinished(() => void vi.useRealTimers());
    expect((await send(marked)).usage.cache_read_input_tokens).toBe(0);
  });

  test('makes simultaneous requests each pay for the write', async () => {
    const { server, send } = await connect({
      answer: async () => {
        await vi.waitUntil(() => server.requests.length === 2, { timeout: 60_000 });
        return [{ text: 'hi' }];
      },
    });
    const replies = await Promise.all([send(marked), send(marked)]);
    expect(replies.map(({ usage }) => usage.cache_read_input_tokens)).toEqual([0, 0]);
  });
});
