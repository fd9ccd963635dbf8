// OpenAI's Responses and Chat Completions on loopback. It refuses what the real servers refuse, and otherwise replies
// from the same scripts as the Messages test double.
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import type { Messages, MessagesOptions, RecordedRequest } from '../messages/index.js';
import { newId } from '../messages/respond.js';
import { PromptCache } from './cache.js';
import { chatProtocol } from './chat.js';
import { DIALECTS, type DialectName } from './dialects.js';
import { type Prompt, Rejection, Violation } from './exchange.js';
import { asMessagesRequest, requirePairedCalls } from './prompt.js';
import { responsesProtocol } from './responses.js';
import { complete, errorFor } from './script.js';

export type { DialectName };

export interface OpenAiOptions extends Omit<MessagesOptions, 'key'> {
  /** Null for a server that wants no key. */
  key: string | null;
  protocol: 'responses' | 'chat';
  dialect?: DialectName;
}

/** `url` is a client's base URL. Each request's `body` is in the form of the Messages API, as scripts see it. */
export interface OpenAi extends Messages {
  /** Every body as it was sent, including those that were refused before they reached the script. */
  sent: Record<string, unknown>[];
}

export async function startOpenAi(options: OpenAiOptions): Promise<OpenAi> {
  const dialect = DIALECTS[options.dialect ?? 'openai'];
  const protocol = (options.protocol === 'chat' ? chatProtocol : responsesProtocol)(dialect);
  const cache = new PromptCache();
  const requests: RecordedRequest[] = [];
  const sent: OpenAi['sent'] = [];
  const violations: string[] = [];
  /** Once a script has rejected a request, the client may rightly go on without the reasoning. */
  let mayDropReasoning = false;

  function admit({ method, url, headers }: IncomingMessage): void {
    const path = `${dialect.base}/${options.protocol === 'chat' ? 'chat/completions' : 'responses'}`;
    const isServed = options.protocol === 'chat' || dialect.servesResponses;
    if (method !== 'POST' || url !== path || !isServed) throw new Violation(`Not found: ${method} ${url}`, 404);
    const keys = [headers.authorization?.replace(/^Bearer /, ''), dialect.name === 'azure' && headers['api-key']];
    if (options.key !== null && !keys.includes(options.key)) throw dialect.badKey;
  }

  function examine(prompt: Prompt, promptTokens: number): number {
    const { model, maxTokens } = prompt;
    if (options.unavailable?.includes(model) || (dialect.name === 'openai' && !model.startsWith('gpt-')))
      throw dialect.unknownModel(model, options.protocol);
    requirePairedCalls(prompt);
    if (maxTokens === undefined) throw new Violation('Nothing that this server reads caps the reply.');
    if (maxTokens > dialect.outputTokens)
      throw new Rejection(400, `max_tokens is too large: this model gives at most ${dialect.outputTokens}.`);
    const tooLong = dialect.tooLong(promptTokens, maxTokens);
    if (tooLong) throw tooLong;
    return maxTokens;
  }

  async function reply(incoming: IncomingMessage, json: string, response: ServerResponse): Promise<void> {
    admit(incoming);
    const body = JSON.parse(json, (_key, value) => {
      if (typeof value === 'string' && !value.isWellFormed()) throw new Violation('The body has a lone surrogate.');
      return value;
    });
    sent.push(body);
    const prompt = protocol.read(body, mayDropReasoning);
    const record: RecordedRequest = { body: asMessagesRequest(prompt), headers: incoming.headers };
    const quote = cache.quote(prompt);
    requests.push(record);
    response.on('finish', () => Object.assign(record, { status: response.statusCode }));
    const maxTokens = examine(prompt, quote.tokens);

    const given = await options.answer(record.body);
    const answer = Array.isArray(given) ? { blocks: given } : given;
    if ('fault' in answer && answer.fault === 'http') {
      mayDropReasoning ||= answer.status === 400;
      for (const [name, value] of Object.entries(answer.headers ?? {})) response.setHeader(name, value);
      throw errorFor(answer, dialect);
    }
    const completion = complete(answer, maxTokens, quote.usage);
    const { content, closing } = protocol.write(completion, body);
    record.usage = completion.usage;
    quote.commit();
    response.writeHead(200, { 'content-type': 'text/event-stream; charset=utf-8' });
    const half = content.slice(0, -1).join('');
    if (!('fault' in answer) || answer.fault === 'refusal') response.end([...content, ...closing].join(''));
    else if (answer.fault === 'max-tokens') response.end(half + closing.join(''));
    else if (answer.fault === 'stream-error') response.end(half + protocol.fail(errorFor(answer, dialect)).join(''));
    else if (answer.fault === 'early-end') response.end(half);
    else response.write(`${half}\n`, () => answer.fault === 'drop' && response.destroy());
  }

  const server = createServer(async (incoming, response) => {
    response.setHeader('x-request-id', newId('req'));
    const json = await text(incoming).catch(() => undefined);
    if (json === undefined) return;
    await reply(incoming, json, response).catch((error) => {
      const rejection = error instanceof Rejection ? error : new Violation(`The script threw ${error}`);
      if (rejection instanceof Violation) violations.push(rejection.message);
      response.writeHead(rejection.status, { 'content-type': 'application/json' });
      response.end(JSON.stringify(dialect.errorBody(rejection)));
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}${dialect.base}`,
    requests,
    sent,
    violations,
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}
