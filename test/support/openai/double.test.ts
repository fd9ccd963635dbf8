import { spawnSync } from 'node:child_process';
import { expect, onTestFinished, test } from 'vitest';
import { type OpenAiOptions, startOpenAi } from './index.ts';

const read = { name: 'read', parameters: { type: 'object' } };
const user = { role: 'user', content: 'Go.' };
const REQUESTS = {
  responses: {
    model: 'gpt-6.2-sol',
    input: [user],
    tools: [{ type: 'function', ...read, strict: false }],
    max_output_tokens: 100,
    store: false,
    stream: true,
  },
  chat: {
    model: 'large',
    messages: [user],
    tools: [{ type: 'function', function: read }],
    max_tokens: 100,
    stream: true,
  },
};

async function serverFor(protocol: OpenAiOptions['protocol'], dialect?: OpenAiOptions['dialect']) {
  const answer = () => [{ text: 'Reading.' }, { tool: 'read', input: {} }];
  const server = await startOpenAi({ key: null, protocol, dialect, answer });
  onTestFinished(server.close);
  async function post(changes: object) {
    const body = JSON.stringify({ ...REQUESTS[protocol], ...changes });
    const path = protocol === 'chat' ? 'chat/completions' : 'responses';
    const response = await fetch(`${server.url}/${path}`, { method: 'POST', body });
    const text = await response.text();
    return {
      status: response.status,
      text,
      events: (text.match(/(?<=^data: ){.*/gm) ?? []).map((json) => JSON.parse(json)),
    };
  }
  return { ...server, post };
}

test("its requests and events have the types of OpenAI's package", () => {
  const { status, stdout } = spawnSync('node_modules/.bin/tsc', ['-p', import.meta.dirname], { encoding: 'utf8' });
  expect([status, stdout]).toEqual([0, '']);
});

test.each<[OpenAiOptions['protocol'], object, OpenAiOptions['dialect']?]>([
  ['responses', { store: undefined }],
  ['responses', { temperature: 0 }],
  ['responses', { max_output_tokens: 15 }],
  ['responses', { max_output_tokens: undefined }],
  ['responses', { tools: [{ type: 'function', ...read }] }],
  ['responses', { input: [user, { type: 'function_call_output', call_id: 'a', output: 'b' }] }],
  ['responses', { input: [user, { type: 'function_call', call_id: 'a', name: 'read', arguments: '{}' }, user] }],
  ['chat', { store: true }, 'vllm'],
  ['chat', { store: false }, 'gemini'],
  ['chat', { max_tokens: undefined, max_completion_tokens: 100 }, 'ollama'],
  ['chat', { reasoning_effort: 'xhigh' }, 'ollama'],
])('%s refuses %j', async (protocol, changes, dialect) => {
  const { post } = await serverFor(protocol, dialect);
  expect([(await post({})).status, (await post(changes)).status]).toEqual([200, 400]);
});

test('Responses takes a reply back only whole and unchanged', async () => {
  const { post } = await serverFor('responses');
  const { events } = await post({});
  const items = (type: string) => events.filter((event) => event.type.endsWith(type)).map(({ item }) => item);
  const [reasoning, message, call] = items('item.done');
  const result = { type: 'function_call_output', call_id: call.call_id, output: 'Text.' };
  const replies = [
    [reasoning, message, call],
    [message, call],
    [{ ...call, id: undefined }],
    [items('item.added')[0], message, call],
    [reasoning, { ...message, phase: undefined }, call],
  ];
  const answers = await Promise.all(replies.map((reply) => post({ input: [user, ...reply, result] })));
  expect(answers.map(({ status }) => status)).toEqual([200, 400, 400, 400, 400]);
});

test('the cache is read only for the same prefix, key and effort', async () => {
  const { post, requests } = await serverFor('responses');
  const long = { role: 'user', content: 'word '.repeat(1000) };
  const changes = [
    {},
    { input: [long, user] },
    { prompt_cache_key: 'other' },
    { reasoning: { effort: 'low' } },
    { instructions: 'New.' },
  ];
  for (const change of changes) await post({ input: [long], ...change });
  expect(requests.map(({ usage }) => usage.cache_read_input_tokens > 0)).toEqual([false, true, false, false, false]);
});
