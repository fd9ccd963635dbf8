import { AnthropicError, APIError } from '@anthropic-ai/sdk';
import { Stop } from '../core/stop.js';
import type { Connection } from './providers/connection.js';
import { addressOf, credentialRemedy, nameOf } from './providers/remedies.js';
import { SignInFailed } from './providers/sign-in.js';

export type Failure =
  /** The account cannot use this model; the role's next one may work. */
  | { kind: 'unavailable'; stop: Stop }
  | { kind: 'passing'; stop: Stop; retryAfterMs: number | undefined }
  | { kind: 'final'; stop: Stop };

interface Call {
  model: string;
  role: string;
  connection: Connection;
}

export class ContextFull extends Stop {
  constructor({ role, model }: { role: string; model: string }) {
    super('model', `The ${role}'s conversation has outgrown ${model}.`, 'Try again, or split the issue.');
  }
}

const OUT_OF_MONEY = /spend_limit|usage limits|credit balance|billing_error/i;
/** Bedrock answers 403 both to a bad credential and to a model that is not enabled. */
const BAD_CREDENTIAL = /security token|signature|authentication failed|api key/i;
const NO_SUCH_MODEL = /retention|model identifier|invalid model|not a valid model|inference profile/i;
/** How the clouds' clients say that this machine is not signed in. */
const NOT_SIGNED_IN = /^Failed to (resolve AWS|acquire Google OAuth) credentials/;

const final = (...stop: ConstructorParameters<typeof Stop>): Failure => ({ kind: 'final', stop: new Stop(...stop) });
const isPassing = (status: number | undefined): boolean =>
  status === undefined || status >= 500 || [408, 409, 429].includes(status);

const tidy = (words: string): string =>
  words
    .replace(/\s+/g, ' ')
    .slice(0, 400)
    .replace(/[. ]+$/, '');

/** The server's own words. Bedrock puts them at the top of the body, and Vertex may put that in a list. */
function wordsOf(error: AnthropicError): string {
  const body = Object([error instanceof APIError ? error.error : undefined].flat()[0]);
  const words = [body.error?.message, body.message, body.Message, body.error, body.detail];
  return words.find((each) => typeof each === 'string' && each) ?? error.message;
}

/** What a server said against the request itself, if that is what the error is. */
export function refusalIn(error: unknown): string | undefined {
  return error instanceof APIError && (error.status === 400 || error.status === 422) ? wordsOf(error) : undefined;
}

/** The clients wrap what a source of credentials throws. */
function signInFailure(error: unknown, connection: Connection): Failure | undefined {
  let cause = error;
  while (cause instanceof Error && !(cause instanceof SignInFailed)) cause = cause.cause;
  const failed = `Signing in to ${connection.provider.name} failed`;
  if (cause instanceof SignInFailed) {
    const message = `${failed}: ${tidy(cause.message)}.`;
    if (!isPassing(cause.status)) return final('usage', message, credentialRemedy(connection));
    const stop = new Stop('model', message, 'Check the network, or try again later.');
    return { kind: 'passing', stop, retryAfterMs: undefined };
  }
  if (!(error instanceof Error && NOT_SIGNED_IN.test(error.message))) return undefined;
  return final(
    'usage',
    `${failed}: ${tidy(Object(error.cause).message ?? error.message)}.`,
    credentialRemedy(connection),
  );
}

/** Sorts an error from the API by what is worth doing about it. Anything else is thrown on. */
export function failureOf(error: unknown, call: Call): Failure {
  if (!(error instanceof AnthropicError)) throw error;
  const { connection, model, role } = call;
  const notSignedIn = signInFailure(error, connection);
  if (notSignedIn) return notSignedIn;

  const { status, errorCode, type, headers }: Partial<APIError> = error instanceof APIError ? error : {};
  const said = tidy(wordsOf(error));
  const { provider, credential } = connection;
  const [who, address] = [nameOf(connection), addressOf(connection)];

  if (status === 401 || (status === 403 && provider.kind !== 'anthropic' && BAD_CREDENTIAL.test(said))) {
    const what = credential.kind === 'key' ? 'refused the key' : `did not let us in: ${said}`;
    return final('usage', `${who} ${what}.`, credentialRemedy(connection));
  }
  if (status === 402 || OUT_OF_MONEY.test(`${errorCode} ${type} ${said}`)) {
    const where = provider.kind === 'anthropic' ? 'in the Anthropic Console' : `at ${provider.name}`;
    const remedy = `Add credit or raise the limit ${where}, then try again.`;
    return final('usage', `The model account cannot spend any more: ${said}.`, remedy);
  }
  if (status !== undefined && status >= 300 && status < 400) {
    const remedy = `Check ${address}: it must be the address that answers.`;
    return final('usage', `${who} answered with a redirect, which is never followed.`, remedy);
  }
  if (status === 404 && !/model|deployment/i.test(said) && !said.includes(model)) {
    const remedy = `Check ${address}${connection.limits.loose ? ': it is the address without `/v1`' : ''}.`;
    return final('usage', `${who} was not found at its address: ${said}.`, remedy);
  }
  if (status === 404 || status === 403 || (status === 400 && NO_SUCH_MODEL.test(said))) {
    const account = provider.kind === 'anthropic' ? 'This account' : `The account at ${provider.name}`;
    const remedy = `Name a model that it can use as \`models.${role}\` in the configuration.`;
    return { kind: 'unavailable', stop: new Stop('usage', `${account} cannot use ${model}: ${said}.`, remedy) };
  }
  if (status === 413 || (status === 400 && /too long|context (?:limit|window|length|size)/i.test(said))) {
    return { kind: 'final', stop: new ContextFull(call) };
  }
  const code = /image/i.test(said) ? 'image-refused' : 'model';
  if (!isPassing(status)) {
    const remedy =
      provider.kind === 'compatible'
        ? `Check \`models.${role}\`, or list what the server lacks as \`providers.${provider.name}.without\`.`
        : `Check \`models.${role}\` in the configuration. If it is right, report this to the fix-issue project.`;
    return final(code, `${who} refused a request for ${model}: ${said}.`, remedy);
  }
  const seconds = Number(headers?.get('retry-after') ?? Number.NaN);
  const remedy = status ? 'Try again later.' : `Check the network and ${address}, or try again later.`;
  const stop = new Stop(code, `${who} keeps failing for ${model}: ${said}.`, remedy);
  return { kind: 'passing', stop, retryAfterMs: seconds >= 0 ? seconds * 1000 : undefined };
}
