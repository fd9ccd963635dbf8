// The one Messages server that both sides talk to. It plays a script, and bills by the tests' model of the cache.
import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageEvents, writeEvents } from '../../src/cli/demo/message-stream.ts';
import { PromptCache } from '../../test/support/messages/cache.ts';
import type { Reply, StreamFault } from '../../test/support/messages/index.ts';
import { MODELS } from '../../test/support/messages/models.ts';
import { partsOf } from '../../test/support/messages/prompt.ts';
import { MessagesRequest } from '../../test/support/messages/request.ts';
import { compose, sendError } from '../../test/support/messages/respond.ts';
import { problemsOf } from '../../test/support/messages/rules.ts';
import type { Billed } from './bill.ts';

export const KEY = 'dummy-model-key-for-benchmarks';

export interface Script {
  /** `turn` counts the replies that this conversation has had. */
  reply(turn: number, request: MessagesRequest): Reply | StreamFault | Promise<Reply | StreamFault>;
  /** The peer uses beta features that the tests' test double does not know, so only our own requests are held to it. */
  lenient?: boolean;
  /** From a request's arrival to its reply's first event, and to its last. */
  pace?: { beginsMs: number; endsMs: number };
}

export interface Exchange extends Billed {
  request: MessagesRequest;
}

/** One process's dealings with the server. Each begins with an empty cache. */
export interface Session {
  url: string;
  exchanges: Exchange[];
  faults: string[];
}

type Loose = Record<string, unknown>;
const blocksOf = (content: unknown): Loose[] =>
  typeof content === 'string' ? [{ type: 'text', text: content }] : ((content ?? []) as Loose[]);

/** A request of the peer's in the shape that the cache model reads, without what the API would not bill. */
function asBilled(body: Loose): MessagesRequest {
  const block = (each: Loose): Loose =>
    each.type === 'tool_result' ? { ...each, content: blocksOf(each.content) } : each;
  return {
    ...body,
    tools: ((body.tools ?? []) as Loose[]).filter((tool) => !tool.defer_loading),
    system: blocksOf(body.system).filter(({ text }) => !`${text}`.startsWith('x-anthropic-billing-header:')),
    messages: (body.messages as Loose[]).map(({ role, content }) => ({ role, content: blocksOf(content).map(block) })),
  } as MessagesRequest;
}

function conversationWith(script: Script, { exchanges }: Session) {
  const cache = new PromptCache();
  const issuedCalls = new Set<string>();

  return async (body: Loose, arrivedAt: number, response: ServerResponse): Promise<void> => {
    const request = script.lenient ? asBilled(body) : MessagesRequest.parse(body);
    const model = MODELS.get(request.model);
    if (!model) throw new Error(`There is no model ${request.model}.`);
    const examined = { request, parts: partsOf(request), model, issuedCalls };
    const [problem] = script.lenient ? [] : problemsOf(examined);
    if (problem) throw new Error(problem);

    const quote = cache.quote(request, examined.parts, model);
    const turn = request.messages.filter(({ content }) =>
      content.some((block) => block.type === 'tool_use' && issuedCalls.has(block.id)),
    ).length;
    const message = compose({ thinking: false, ...(await script.reply(turn, request)) }, examined, quote);
    for (const block of message.content) if (block.type === 'tool_use') issuedCalls.add(block.id);
    exchanges.push({ request, model: request.model, usage: message.usage });

    const until = (milliseconds?: number) =>
      milliseconds && sleep(Math.max(0, arrivedAt + milliseconds - performance.now()));
    const events = messageEvents(message);
    await until(script.pace?.beginsMs);
    quote.commit();
    writeEvents(response, events.slice(0, 1));
    await until(script.pace?.endsMs);
    writeEvents(response, events.slice(1));
    response.end();
  };
}

export type Server = Awaited<ReturnType<typeof startServer>>;

export async function startServer() {
  const sessions: { faults: string[]; answer: ReturnType<typeof conversationWith> }[] = [];
  const server = createServer(async (incoming, response) => {
    const [, number, path] = /^\/(\d+)([^?]*)/.exec(incoming.url ?? '') ?? [];
    const session = sessions[Number(number)];
    try {
      const bytes = Buffer.concat(await incoming.toArray());
      const arrivedAt = performance.now();
      if (!session || path !== '/v1/messages') throw new Error(`Not found: ${incoming.method} ${incoming.url}`);
      await session.answer(JSON.parse(bytes.toString()), arrivedAt, response);
    } catch (error) {
      session?.faults.push(`${error}`);
      sendError(response, { status: 400, message: `${error}` });
    }
  });
  server.keepAliveTimeout = 0;
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;

  return {
    open(script: Script): Session {
      const session: Session = { url: `http://127.0.0.1:${port}/${sessions.length}`, exchanges: [], faults: [] };
      sessions.push({ faults: session.faults, answer: conversationWith(script, session) });
      return session;
    },
    close(): void {
      server.close();
      server.closeAllConnections();
    },
  };
}
