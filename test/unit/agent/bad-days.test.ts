// How a conversation gets through a provider's outages, limits and refusals.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { describe, expect, onTestFinished, test } from 'vitest';
import { adaptTranscript } from '../../../src/agent/adapt-request.ts';
import { checkRole } from '../../../src/agent/check-role.ts';
import { openingTranscript } from '../../../src/agent/opening.ts';
import { ProviderLimits } from '../../../src/agent/providers/limits.ts';
import { Config } from '../../../src/core/config/config.ts';
import type { Answer, Messages, RequestBody } from '../../support/messages/index.ts';
import { configFor, keysFor, PROTOCOLS, startModels } from '../../support/models.ts';
import { png } from '../../support/png.ts';
import { skipWaits } from '../../support/skip-waits.ts';
import { agentOn, echo, KEY, type Options, RESULT, SUBMIT } from './conversation.ts';

const http = (status: number, more: object = {}) => ({ fault: 'http', status, ...more }) as const;
const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);
const blocksIn = ({ messages }: RequestBody) => messages.flatMap(({ content }) => [...content]);

describe.each(PROTOCOLS)('on %s', (protocol) => {
  function agentFor(answers: Parameters<typeof agentOn>[0], options: Options = {}) {
    skipWaits();
    return agentOn(answers, { protocol, ...options });
  }
  const modelsOf = ({ requests }: { requests: Messages['requests'] }) => requests.map(({ body }) => body.model);

  test.each([
    [40_000, [64_000]],
    [100_000, [64_000, 128_000]],
  ])('a reply of %i tokens gets the caps %j', async (needed, caps) => {
    const agent = await agentFor(({ max_tokens }) => (max_tokens < needed ? { fault: 'max-tokens' } : SUBMIT));
    expect(await agent.run()).toEqual(RESULT);
    expect(agent.requests.map(({ body }) => body.max_tokens)).toEqual(caps);
  });

  test.each<[string, Answer]>([
    ['529', http(529)],
    ['429 with a retry-after of 150', http(429, { headers: { 'retry-after': '150' } })],
    ['429 with a retry-after of 0', http(429, { headers: { 'retry-after': '0' } })],
    ['an overload inside the stream', { fault: 'stream-error' }],
  ])('nine minutes of %s are waited out', async (_name, fault) => {
    const waits = skipWaits();
    const agent = await agentFor(() => (sum(waits) < 540_000 ? fault : SUBMIT));
    expect(await agent.run()).toEqual(RESULT);
    expect(agent.requests.length).toBeLessThan(20);
    expect(Math.min(...waits)).toBeGreaterThanOrEqual(Number(Object(fault).headers?.['retry-after'] ?? 0) * 1000);
  });

  test('an outage that would pass the deadline stops with its own cause and the request id', async () => {
    const agent = await agentFor([http(529)], { config: { deadlines: { plan: '2m' } } });
    await expect(agent.run()).rejects.toThrow(/keeps failing .*\(request req_\w+\)/);
    expect(sum(skipWaits())).toBeLessThan(120_000);
  });

  test('a stream that keeps breaking is paid for six times at most', async () => {
    const agent = await agentFor([{ fault: 'drop', blocks: echo('half') }]);
    await expect(agent.run()).rejects.toThrow('keeps failing');
    expect(agent.charges).toHaveLength(6);
  });

  test("a refusal is followed by the role's next model, which carries on from the same point", async () => {
    const agent = await agentFor([echo('one'), { fault: 'refusal', category: 'cyber', blocks: echo('no') }, SUBMIT]);
    expect(await agent.run()).toEqual(RESULT);
    const [first, , next] = modelsOf(agent);
    expect(next).not.toBe(first);
    expect([agent.echoed, agent.told(2)]).toEqual([['one'], agent.told(1)]);
    expect(agent.notes).toContain(`${first} refused to answer; using ${next}`);
    expect(agent.charges.at(-1)).toMatchObject({ model: next, insteadOf: first });
  });

  test('a silent stream is given up, charged and retried', async () => {
    const agent = await agentFor([{ fault: 'hang', blocks: echo('half') }, SUBMIT], { idleTimeoutMs: 1500 });
    expect(await agent.run()).toEqual(RESULT);
    expect(agent.echoed).toEqual([]);
    expect(agent.charges.length).toBeGreaterThanOrEqual(2);
  });

  test.each(['invalid_request_error', ...(protocol === 'messages' ? ['validationException'] : [])])(
    '%s inside a stream is handled as outside one',
    async (type) => {
      const rejected = await agentFor([{ fault: 'stream-error', type, message: 'Something new' }]);
      await expect(rejected.run()).rejects.toThrow(/refused a request .*Something new/);
      expect(rejected.requests).toHaveLength(1);

      const full = { fault: 'stream-error', type, message: 'prompt is too long' } as const;
      const agent = await agentFor([echo('one'), full, [{ text: 'Notes.' }], SUBMIT]);
      expect(await agent.run()).toEqual(RESULT);
      expect(agent.notes).toContain('the context is full; carrying on from a summary');
    },
  );

  test.each([
    "This request would exceed your organization's rate limit of 0 input tokens per minute",
    'Quota exceeded for metric: generate_content_requests, limit: 0, model: large',
  ])('a quota of zero leads to the next model: %s', async (message) => {
    const agent = await agentFor([
      http(429, { message }),
      http(429, { message: 'Rate limit of 0.5 a second' }),
      SUBMIT,
    ]);
    expect(await agent.run()).toEqual(RESULT);
    const [first, second, third] = modelsOf(agent);
    expect([second === first, third === second]).toEqual([false, true]);
  });

  test.each([
    [http(429, { type: 'budget_exceeded', message: 'Budget has been exceeded!' }), 'cannot spend any more'],
    [http(403, { errorCode: 'ip_not_in_allowed_range', message: 'Your IP is not allowed' }), 'from this address'],
  ])('%j stops at once with the true cause', async (fault, cause) => {
    const agent = await agentFor([fault]);
    await expect(agent.run()).rejects.toThrow(cause);
    expect(agent.requests).toHaveLength(1);
  });

  test('rejected reasoning is left out once, and later reasoning is kept', async () => {
    const message = {
      messages: 'messages.3.content.0: Invalid `signature` in `thinking` block',
      responses: 'The encrypted content for item rs_1 could not be verified.',
      chat: 'Corrupted thought signature.',
    }[protocol];
    const agent = await agentFor([echo('one'), http(400, { message }), echo('two'), SUBMIT]);
    expect(await agent.run()).toEqual(RESULT);
    const thoughts = agent.requests.map(({ body }) => blocksIn(body).filter(({ type }) => type === 'thinking').length);
    expect(thoughts).toEqual([0, 1, 0, 1]);

    const hopeless = await agentFor([echo('one'), http(400, { message })]);
    await expect(hopeless.run()).rejects.toThrow(message.slice(0, -1));
    expect(hopeless.requests).toHaveLength(3);
  });

  test('a server that refuses an invented call gets the briefing and the notes as marked text', async () => {
    const refusal = http(400, {
      message: 'The `content[].thinking` in the thinking mode must be passed back to the API.',
    });
    const answers: Answer[] = [echo('one'), http(413), [{ text: 'My notes.' }], SUBMIT];
    const isInvented = (body: RequestBody) => blocksIn(body).some(({ name }) => name === 'briefing');
    const agent = await agentFor((body) => (isInvented(body) ? refusal : (answers.shift() as Answer)));
    expect(await agent.run()).toEqual(RESULT);
    expect(agent.told(-1)).toMatch(
      /<briefing about.*A question\.\\n<\/briefing>\\n\\nAnswer it\..*<briefing.*My notes/,
    );
  });

  test.each<[Answer, boolean]>([
    [[{ tool: 'submit', input: {} }], true],
    [{ fault: 'max-tokens' }, true],
    [[{ text: '<tool_call>submit</tool_call>' }], false],
  ])("a role's check that is answered with %j passes: %s", async (answer, ok) => {
    const models = await startModels({ key: KEY, protocol, answer: () => answer });
    onTestFinished(models.close);
    const access = { key: undefined, baseUrl: undefined, keyName: '', keys: keysFor(KEY) };
    const config = Config.parse(configFor(models, protocol));
    expect(await checkRole(access, config, 'planner', new AbortController().signal)).toMatchObject({ ok });
  });

  test("a role's check opens as real work does", async () => {
    const answer = (body: RequestBody) =>
      blocksIn(body).some(({ type }) => type === 'tool_result') ? http(400, { message: 'No results here' }) : [];
    const models = await startModels({ key: KEY, protocol, answer });
    onTestFinished(models.close);
    const access = { key: undefined, baseUrl: undefined, keyName: '', keys: keysFor(KEY) };
    const check = await checkRole(
      access,
      Config.parse(configFor(models, protocol)),
      'planner',
      new AbortController().signal,
    );
    expect(check).toMatchObject({ ok: false, cause: expect.stringContaining('No results here') });
  });
});

test('a chat template that refuses text after a tool result gets an opening without one', async () => {
  const agent = await agentOn([http(400, { message: "Unexpected role 'user' after role 'tool'" }), SUBMIT], {
    protocol: 'chat',
  });
  expect(await agent.run()).toEqual(RESULT);
  expect(agent.sent[1].messages.map(({ role }) => role)).toEqual(['system', 'user']);
});

test('a 400 for a slow upload is retried', async () => {
  skipWaits();
  const agent = await agentOn([http(400, { errorCode: 'request_body_timeout', message: 'It took too long' }), SUBMIT]);
  expect(await agent.run()).toEqual(RESULT);
});

test.each<Answer>([
  http(400, { errorCode: 'cyber_policy' }),
  { fault: 'stream-error', type: 'invalid_request_error', errorCode: 'bio_policy' },
])('a policy error counts as a refusal: %j', async (fault) => {
  const agent = await agentOn([fault], { protocol: 'responses' });
  await expect(agent.run()).rejects.toMatchObject({
    code: 'model-refused',
    message: expect.stringContaining('_policy'),
  });
  expect(agent.requests).toHaveLength(2);
});

test.each([
  ['after the last event', (stream: string) => stream],
  ['in place of the last event', (stream: string) => stream.replace(/event: message_stop.*/s, '')],
])('a Messages stream with `[DONE]` %s is taken', async (_name, change) => {
  const agent = await agentOn([echo('one'), SUBMIT], {
    async through({ url }) {
      const gateway = createServer(async (request, response) => {
        const headers = { 'x-api-key': KEY, 'anthropic-version': '2023-06-01' };
        const body = Buffer.concat(await request.toArray());
        const reply = await fetch(url + request.url, { method: 'POST', headers, body });
        response.end(`${change(await reply.text())}event: data\ndata: [DONE]\n\n`);
      });
      await once(gateway.listen(0, '127.0.0.1'), 'listening');
      onTestFinished(() => gateway.close().closeAllConnections());
      return { baseUrl: `http://127.0.0.1:${gateway.address().port}` };
    },
  });
  expect(await agent.run()).toEqual(RESULT);
  expect(agent.requests).toHaveLength(2);
});

test('a custom Messages server never gets text and tool results in one message', async () => {
  const agent = await agentOn([SUBMIT], { through: async (models) => ({ config: configFor(models, 'messages') }) });
  await agent.run();
  const types = agent.requests[0].body.messages.map(({ content }) => content.map(({ type }) => type));
  expect(types).toEqual([['text'], ['tool_use'], ['tool_result'], ['text']]);
});

const limitsAt = (kind: string, baseUrl?: string) => new ProviderLimits({ kind, name: kind }, { baseUrl });

test("only Anthropic's own API, which sends pings, is taken for dead after three silent minutes", () => {
  const others = [
    limitsAt('anthropic', 'https://gateway.test'),
    ...['compatible', 'openai', 'bedrock'].map((kind) => limitsAt(kind)),
  ];
  expect(limitsAt('anthropic').idleTimeoutMs).toBe(180_000);
  expect(others.map(({ idleTimeoutMs }) => idleTimeoutMs)).toEqual(Array(4).fill(1_200_000));
});

describe('an image over 5 MB in base64', () => {
  const image = (caption: string, size: number) => {
    const start = png(2, 2);
    return { caption, type: 'image/png' as const, bytes: Buffer.concat([start, Buffer.alloc(size - start.length)]) };
  };
  const images = [image('Large:', 3_932_161), image('Small:', 3_932_160)];

  test.each([
    ['bedrock', ['Small:']],
    ['vertex', ['Small:']],
    ['anthropic', ['Large:', 'Small:']],
  ])('at %s leaves %j', (kind, shown) => {
    const opening = openingTranscript({ system: '', briefing: '', instruction: '', images }, [], null);
    const [result] = adaptTranscript(opening, limitsAt(kind).of('claude-opus-5-6').lacks).turns[2].results;
    expect(result.images.map(({ caption }) => caption)).toEqual(shown);
    expect(result.text.includes('Large: [This image cannot be shown')).toBe(shown.length === 1);
  });

  test('is the only one left out when a gateway refuses it, and the user is told', async () => {
    const agent = await agentOn([http(400, { message: 'image.source.base64: image exceeds 5 MB maximum' }), SUBMIT]);
    await agent.run({ images: [images[0], { ...images[1], bytes: png(2, 2) }] });
    expect(agent.told(1).match(/"type":"image"/g)).toHaveLength(1);
    expect(agent.notes).toContain('left out, since anthropic takes no image over 5 MB: Large');
  });
});
