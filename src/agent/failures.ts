/** Classifies errors from a model API, and gives each a message and a remedy. */

import { AnthropicError, APIError } from '@anthropic-ai/sdk';
import { Stop } from '../core/stop.js';
import type { Connection } from './providers/connection.js';
import { credentialRemedy, providerLabel, urlSetting } from './providers/remedies.js';
import { SignInFailed } from './providers/sign-in.js';

export type Failure =
  /** The account cannot use this model; the role's next one may work. */
  | { kind: 'unavailable'; stop: Stop }
  /** Worth retrying. */
  | { kind: 'transient'; stop: Stop; retryAfterMs: number | undefined }
  | { kind: 'fatal'; stop: Stop };

interface CallInfo {
  model: string;
  role: string;
  connection: Connection;
}

export class ContextFullError extends Stop {
  constructor({ role, model }: { role: string; model: string }) {
    super('model', `The ${role}'s conversation has outgrown ${model}.`, 'Try again, or split the issue.');
  }
}

const OUT_OF_MONEY = /spend_limit|usage limits|credit balance|billing_error/i;
/** Bedrock answers 403 both for a bad credential and for a model that is not enabled, so the message decides. */
const BAD_CREDENTIAL = /security token|signature|authentication failed|api key/i;
const NO_SUCH_MODEL = /retention|model identifier|invalid model|not a valid model|inference profile/i;
/** The error from the AWS and Google clients when this machine is not signed in. */
const NOT_SIGNED_IN = /^Failed to (resolve AWS|acquire Google OAuth) credentials/;

const fatal = (...stop: ConstructorParameters<typeof Stop>): Failure => ({ kind: 'fatal', stop: new Stop(...stop) });
const isTransient = (status: number | undefined): boolean =>
  status === undefined || status >= 500 || [408, 409, 429].includes(status);

const tidyMessage = (message: string): string =>
  message
    .replace(/\s+/g, ' ')
    .slice(0, 400)
    .replace(/[. ]+$/, '');

/**
 * The server's own error message. Bedrock puts it at the top level of the body, and Vertex may wrap the body in a list.
 */
function serverMessage(error: AnthropicError): string {
  const body = Object([error instanceof APIError ? error.error : undefined].flat()[0]);
  const candidates = [body.error?.message, body.message, body.Message, body.error, body.detail];
  return candidates.find((each) => typeof each === 'string' && each) ?? error.message;
}

/** The server's message if it rejected the request as invalid (400 or 422). */
export function badRequestMessage(error: unknown): string | undefined {
  return error instanceof APIError && (error.status === 400 || error.status === 422) ? serverMessage(error) : undefined;
}

/**
 * Recognises a failed sign-in. The clients wrap errors from a credential source, so the chain of causes is searched.
 */
function signInFailure(error: unknown, connection: Connection): Failure | undefined {
  let cause = error;
  while (cause instanceof Error && !(cause instanceof SignInFailed)) cause = cause.cause;
  const failed = `Signing in to ${connection.provider.name} failed`;
  if (cause instanceof SignInFailed) {
    const message = `${failed}: ${tidyMessage(cause.message)}.`;
    if (!isTransient(cause.status)) return fatal('usage', message, credentialRemedy(connection));
    const stop = new Stop('model', message, 'Check the network, or try again later.');
    return { kind: 'transient', stop, retryAfterMs: undefined };
  }
  if (!(error instanceof Error && NOT_SIGNED_IN.test(error.message))) return undefined;
  return fatal(
    'usage',
    `${failed}: ${tidyMessage(Object(error.cause).message ?? error.message)}.`,
    credentialRemedy(connection),
  );
}

/** Decides whether an API error calls for a retry, another model or a stop. Any other error is rethrown. */
export function classifyFailure(error: unknown, call: CallInfo): Failure {
  if (!(error instanceof AnthropicError)) throw error;
  const { connection, model, role } = call;
  const notSignedIn = signInFailure(error, connection);
  if (notSignedIn) return notSignedIn;

  const { status, errorCode, type, headers }: Partial<APIError> = error instanceof APIError ? error : {};
  const serverText = tidyMessage(serverMessage(error));
  const { provider, credential } = connection;
  const [who, address] = [providerLabel(connection), urlSetting(connection)];

  if (status === 401 || (status === 403 && provider.kind !== 'anthropic' && BAD_CREDENTIAL.test(serverText))) {
    const what = credential.kind === 'key' ? 'refused the key' : `refused access: ${serverText}`;
    return fatal('usage', `${who} ${what}.`, credentialRemedy(connection));
  }
  if (status === 402 || OUT_OF_MONEY.test(`${errorCode} ${type} ${serverText}`)) {
    const where = provider.kind === 'anthropic' ? 'in the Anthropic Console' : `at ${provider.name}`;
    const remedy = `Add credit or raise the limit ${where}, then try again.`;
    return fatal('usage', `The model account cannot spend any more: ${serverText}.`, remedy);
  }
  if (status !== undefined && status >= 300 && status < 400) {
    const remedy = `Check ${address}: it must be the final URL, which does not redirect.`;
    return fatal('usage', `${who} answered with a redirect, which is never followed.`, remedy);
  }
  if (status === 404 && !/model|deployment/i.test(serverText) && !serverText.includes(model)) {
    const remedy = `Check ${address}${connection.limits.isThirdParty ? ': give the URL without `/v1`' : ''}.`;
    return fatal('usage', `${who} was not found at its address: ${serverText}.`, remedy);
  }
  if (status === 404 || status === 403 || (status === 400 && NO_SUCH_MODEL.test(serverText))) {
    const account = provider.kind === 'anthropic' ? 'This account' : `The account at ${provider.name}`;
    const remedy = `Name a model that it can use as \`models.${role}\` in the configuration.`;
    return { kind: 'unavailable', stop: new Stop('usage', `${account} cannot use ${model}: ${serverText}.`, remedy) };
  }
  if (status === 413 || (status === 400 && /too long|context (?:limit|window|length|size)/i.test(serverText))) {
    return { kind: 'fatal', stop: new ContextFullError(call) };
  }
  const code = /image/i.test(serverText) ? 'image-refused' : 'model';
  if (!isTransient(status)) {
    const remedy =
      provider.kind === 'compatible'
        ? `Check \`models.${role}\`, or list what the server lacks as \`providers.${provider.name}.without\`.`
        : `Check \`models.${role}\` in the configuration. If it is right, report this to the fix-issue project.`;
    return fatal(code, `${who} refused a request for ${model}: ${serverText}.`, remedy);
  }
  const seconds = Number(headers?.get('retry-after') ?? Number.NaN);
  const remedy = status ? 'Try again later.' : `Check the network and ${address}, or try again later.`;
  const stop = new Stop(code, `${who} keeps failing for ${model}: ${serverText}.`, remedy);
  return { kind: 'transient', stop, retryAfterMs: seconds >= 0 ? seconds * 1000 : undefined };
}
