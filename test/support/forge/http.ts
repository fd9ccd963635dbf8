// The HTTP server of a code host's test double.
import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders } from 'node:http';
import type { AddressInfo } from 'node:net';

// biome-ignore lint/suspicious/noExplicitAny: tests read any field of what was sent
export type Json = any;

export interface HttpRequest {
  method: string;
  url: URL;
  headers: IncomingHttpHeaders;
  body: Buffer;
}

export interface Reply {
  status: number;
  headers?: Record<string, string>;
  body?: string | Buffer;
}

/** A request or reply that breaks the host's description of its API, or that the test double cannot answer truthfully. */
export class Violation extends Error {}

export function jsonReply(status: number, value: unknown, headers: Reply['headers'] = {}): Reply {
  return {
    status,
    headers: { 'content-type': 'application/json; charset=utf-8', ...headers },
    body: JSON.stringify(value),
  };
}

export function textReply(status: number, body: string | Buffer, headers: Reply['headers'] = {}): Reply {
  return { status, headers: { 'content-type': 'text/plain', ...headers }, body };
}

/** Undefined for an empty or broken body. */
export function readJson(body: Buffer): Json {
  try {
    return JSON.parse(body.toString());
  } catch {
    return undefined;
  }
}

/** Answered with 400, which clients do not retry. A fault in the test double or in a hook ends up here too. */
export function reportViolation(violations: string[], request: string, error: unknown): Reply {
  const message = `${request}: ${error instanceof Violation ? error.message : (error as Error).stack}`;
  violations.push(message);
  return jsonReply(400, { message });
}

/** Serves on a free loopback port. Where `serve` gives no reply, the connection is cut. */
export async function listen(serve: (request: HttpRequest) => Promise<Reply | undefined>, violations: () => string[]) {
  const server = createServer(async (request, response) => {
    const body = await request.toArray().then(Buffer.concat, () => undefined);
    if (!body) return;
    const { method = 'GET', url, headers } = request;
    let reply: Reply | undefined;
    try {
      reply = await serve({ method, url: new URL(`http://127.0.0.1:${port}${url}`), headers, body });
    } catch (error) {
      reply = reportViolation(violations(), `${method} ${url}`, error);
    }
    if (reply) response.writeHead(reply.status, reply.headers).end(reply.body);
    else response.destroy();
  });
  // An idle connection that the server closes can race with a client's next request.
  server.keepAliveTimeout = 0;
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  return {
    port,
    async stop(): Promise<void> {
      server.closeAllConnections();
      await new Promise((resolve) => server.close(resolve));
    },
  };
}
