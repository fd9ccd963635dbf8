// Each provider's own paths, credentials and errors, in front of the Messages test double, whose rules still hold.
import { verify } from 'node:crypto';
import { AWS_USER, googleKey, KEYS, OPENAI_KEY, PLACES, type Vendor } from './accounts.ts';
import { frameOf, isSigned } from './aws.ts';
import { bearerOf, insist, json, type Service } from './exchange.ts';

/** How a server that is not Anthropic's falls short. */
export interface Shortcomings {
  /** It answers 400 with these words to a request whose text matches. */
  refuses?: [RegExp, string][];
  /** Changes each event that it sends. */
  // biome-ignore lint/suspicious/noExplicitAny: any part of any event
  garbles?(event: any): void;
  /** Null when it wants no key. */
  keyHeader?: string | null;
  movedTo?: string;
}

interface Behind {
  ask(body: object): Promise<Response>;
  /** Asks the Responses test double. */
  askOpenAi(body: string): Promise<Response>;
  accepts(vendor: Vendor, token: string): boolean;
  /** The key of the account at Anthropic. */
  key: string;
  shortcomings: Shortcomings;
}

const eventsOf = async (reply: Response) => (await reply.text()).match(/(?<=^data: ).*/gm) ?? [];
const refusalOf = async (reply: Response) => ((await reply.json()) as { error: { message: string } }).error.message;

function isSelfSigned(token: string): boolean {
  const [header, claims, signature] = token.split('.');
  if (!signature) return false;
  return verify(
    'sha256',
    Buffer.from(`${header}.${claims}`),
    googleKey().publicKey,
    Buffer.from(signature, 'base64url'),
  );
}

export function fronts({ ask, askOpenAi, accepts, key, shortcomings }: Behind) {
  const anthropic: Service = (request) => {
    insist(request.path === '/v1/messages', `Not found: ${request.path}`);
    const federated = accepts('anthropic', bearerOf(request)) && request.headers['anthropic-beta']?.includes('oauth-');
    if (federated || bearerOf(request) === key) return ask(JSON.parse(request.body));
    return json({ type: 'error', error: { type: 'authentication_error', message: 'invalid x-api-key' } }, 401);
  };

  const bedrock: Service = async (request) => {
    const [, id] = /^\/model\/(.+)\/invoke-with-response-stream$/.exec(request.path) ?? [];
    const { anthropic_version, ...body } = JSON.parse(request.body);
    insist(id && anthropic_version && !body.model && !body.stream, 'Not a request for Bedrock');
    const session = String(request.headers['x-amz-security-token']);
    const secret = accepts('bedrock', session) ? `${session}-secret` : AWS_USER.secret;
    if (bearerOf(request) !== KEYS.BEDROCK_KEY && !isSigned(request, secret, PLACES.bedrock.region))
      return json({ message: 'The security token included in the request is invalid.' }, 403);
    const [, model] = /^(?:global|us)\.anthropic\.(.+)/.exec(id) ?? [];
    if (!model) return json({ message: 'The provided model identifier is invalid.' }, 400);
    const reply = await ask({ ...body, model, stream: true });
    if (reply.status === 404) return json({ message: "You don't have access to the model." }, 403);
    if (!reply.ok) return json({ message: await refusalOf(reply) }, reply.status);
    const headers = { 'content-type': 'application/vnd.amazon.eventstream' };
    return new Response(Buffer.concat((await eventsOf(reply)).map(frameOf)), { headers });
  };

  const vertex: Service = async (request) => {
    const path =
      /^\/v1\/projects\/demo-project\/locations\/[\w-]+\/publishers\/anthropic\/models\/(.+):streamRawPredict$/;
    const [, model] = path.exec(request.path) ?? [];
    const { anthropic_version, ...body } = JSON.parse(request.body);
    insist(model && anthropic_version && !body.model, 'Not a request for Vertex');
    const refuse = (code: number, message: string) => json([{ error: { code, message } }], code);
    if (!accepts('vertex', bearerOf(request)) && !isSelfSigned(bearerOf(request)))
      return refuse(401, 'Request had invalid authentication credentials.');
    const reply = await ask({ ...body, model });
    return reply.status === 404 ? refuse(404, 'Publisher Model was not found.') : reply;
  };

  const foundry: Service = async (request) => {
    insist(request.path === '/anthropic/v1/messages', `Not found: ${request.path}`);
    if (request.headers['x-api-key'] !== KEYS.FOUNDRY_KEY && !accepts('foundry', bearerOf(request)))
      return json({ error: { code: '401', message: 'Access denied.' } }, 401);
    const reply = await ask(JSON.parse(request.body));
    const missing = { code: 'DeploymentNotFound', message: 'The API deployment for this resource does not exist.' };
    return reply.status === 404 ? json({ error: missing }, 404) : reply;
  };

  const openai: Service = (request) => {
    insist(request.path === '/v1/responses', `Not found: ${request.path}`);
    if (shortcomings.movedTo) return new Response(null, { status: 307, headers: { location: shortcomings.movedTo } });
    if (bearerOf(request) === OPENAI_KEY || accepts('openai', bearerOf(request))) return askOpenAi(request.body);
    return json({ error: { code: 'invalid_api_key', message: 'Incorrect API key provided.' } }, 401);
  };

  const azure: Service = (request) => {
    insist(request.path === '/openai/v1/responses', `Not found: ${request.path}`);
    const { authorization, 'api-key': given } = request.headers;
    if (authorization ? accepts('azure', bearerOf(request)) : given === KEYS.AZURE_KEY) return askOpenAi(request.body);
    return json({ error: { code: '401', message: 'Access denied.' } }, 401);
  };

  /** Its models are named `vendor/…`. */
  const gateway: Service = async ({ path, headers, body }) => {
    const { refuses = [], garbles, keyHeader = 'authorization', movedTo } = shortcomings;
    if (movedTo) return new Response(null, { status: 307, headers: { location: movedTo } });
    if (path !== '/v1/messages') return new Response('404 page not found', { status: 404 });
    const wanted = `${keyHeader === 'authorization' ? 'Bearer ' : ''}${KEYS.GATEWAY_KEY}`;
    if (keyHeader && headers[keyHeader] !== wanted) return json({ error: 'Unauthorized' }, 401);
    const [, message] = refuses.find(([form]) => form.test(JSON.stringify(headers) + body)) ?? [];
    if (message) return json({ error: { message } }, 400);
    const asked = JSON.parse(body);
    if (!asked.model.startsWith('vendor/')) return json({ error: `model '${asked.model}' not found` }, 404);
    const reply = await ask({ ...asked, model: 'claude-opus-4-8' });
    if (!reply.ok || !garbles) return reply;
    const events = (await eventsOf(reply)).map((text) => JSON.parse(text));
    for (const event of events) garbles(event);
    const stream = events.map((event) => `event: ${event.type}\r\ndata: ${JSON.stringify(event)}\r\n\r\n`);
    return new Response(stream.join(''), { headers: { 'content-type': 'text/event-stream' } });
  };

  return { anthropic, bedrock, vertex, foundry, openai, azure, gateway };
}
