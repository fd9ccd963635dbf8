/** Classifies errors from a model API, and gives each a message and a remedy. */

import { Stop } from '../core/stop.js';
import type { ApiError } from './protocols/api-error.js';
import type { Connection } from './providers/connection.js';
import { NEEDS_RESPONSES } from './providers/limits.js';
import { credentialRemedy, providerLabel, urlSetting } from './providers/remedies.js';
import { SignInFailed } from './providers/sign-in.js';

/**
 * - `unavailable`: the account cannot use this model, and `refused`: the model declined. The role's next model may work.
 * - `rejected`: the server found fault with the request. It may work with something left out.
 * - `transient`: worth retrying as it is.
 */
export interface Failure {
  kind: 'unavailable' | 'refused' | 'rejected' | 'transient' | 'fatal';
  /** What ends the work if nothing helps. */
  stop: Stop;
}

interface CallInfo {
  model: string;
  role: string;
  connection: Connection;
}

/** An error and its call. `said` is the server's message with the request's id, and `text` is for matching. */
interface Case extends CallInfo {
  error: ApiError;
  status: number | undefined;
  said: string;
  text: string;
  who: string;
}

export class ContextFullError extends Stop {
  constructor({ role, model }: { role: string; model: string }) {
    super('model', `The ${role}'s conversation has outgrown ${model}.`, 'Try again, or split the issue.');
  }
}

/** The server rejected a request at once for one of its images, so it costs nothing to try with other ones. */
export class ImageRejectedError extends Stop {}

const OUT_OF_MONEY =
  /spend_limit|usage limits|usage_limit_exceeded|credit.balance|billing_error|billing_hard_limit|insufficient_quota|budget_exceeded|budget has been exceeded|key limit exceeded/i;
/** Bedrock answers 403 both for a bad credential and for a model that is not enabled, so the message decides. */
const BAD_CREDENTIAL = /security token|signature|authentication failed|api key/i;
/** Gemini answers 400 for a bad key. */
const BAD_KEY = /api.key.(not valid|invalid|expired)|valid api key/i;
const WRONG_PLACE =
  /ip_not_|\bIP\b.*\b(allow|authori[sz]|permit)|region_not_supported|unsupported_country|location is not supported|firewall rules|public access is disabled/i;
const NO_SUCH_MODEL = /retention|model identifier|invalid model|not a valid model|inference profile|model_not_found/i;
/** A rate limit that no request of this size will ever pass. */
const NO_QUOTA = /\b(limit|quota)(_value)?( of| is|:)? "?0(?![.,]?\d)|request too large for/i;
const CONTEXT_FULL =
  /(prompt|input|request|message)s? (is |are )?too long|context.(limit|window|length|size)|input token count.*exceeds/i;
const POLICY = /\b(invalid_prompt|\w+_policy(_violation)?|content_filter)\b/;
const BAD_REASONING =
  /(invalid|corrupted).{0,20}signature|signature.{0,40}(invalid|not valid|required)|blocks.*cannot be modified|different conversation|invalid_encrypted_content|encrypted content.*(verif|decrypt)|without its required|items are not persisted/i;
/** The error from the AWS and Google clients when this machine is not signed in. */
const NOT_SIGNED_IN = /^Failed to (resolve AWS|acquire Google OAuth) credentials/;

const failure = (kind: Failure['kind'], ...stop: ConstructorParameters<typeof Stop>): Failure => ({
  kind,
  stop: new Stop(...stop),
});
const isTransient = (status: number | undefined): boolean =>
  status === undefined || status >= 500 || [408, 409, 429].includes(status);

const tidyMessage = (message: string): string =>
  message
    .replace(/\s+/g, ' ')
    .slice(0, 400)
    .replace(/[. ]+$/, '');

/** Whether the server rejected signed or encrypted reasoning that we sent back. */
export const isReasoningRejected = ({ codes, message }: ApiError): boolean => BAD_REASONING.test(`${codes} ${message}`);

export function refusal({ role, model }: CallInfo, category: string | undefined): Failure {
  const remedy = 'Harmless work is sometimes refused. Try again, or give the role another model in the configuration.';
  const message = `The ${role} (${model}) refused to answer${category ? ` (${category})` : ''}.`;
  return failure('refused', 'model-refused', message, remedy);
}

/** The clients wrap errors from a credential source, so the chain of causes is searched. */
function signInFailure({ error, connection }: Case): Failure | undefined {
  let cause: unknown = error;
  while (cause instanceof Error && !(cause instanceof SignInFailed)) cause = cause.cause;
  const failed = `Signing in to ${connection.provider.name} failed`;
  if (cause instanceof SignInFailed) {
    const message = `${failed}: ${tidyMessage(cause.message)}.`;
    return isTransient(cause.status)
      ? failure('transient', 'model', message, 'Check the network, or try again later.')
      : failure('fatal', 'usage', message, credentialRemedy(connection));
  }
  if (!NOT_SIGNED_IN.test(error.message)) return undefined;
  const why = tidyMessage(Object(Object(error.cause).cause).message ?? error.message);
  return failure('fatal', 'usage', `${failed}: ${why}.`, credentialRemedy(connection));
}

/** The key, the money or the place that the request comes from. No other model would fare better. */
function accountFailure({ status, said, text, who, connection }: Case): Failure | undefined {
  const { provider, credential } = connection;
  if (status !== undefined && status < 500 && WRONG_PLACE.test(text)) {
    const remedy = "Allow this machine's address in the account's settings, or use a runner at an allowed address.";
    return failure('fatal', 'usage', `${who} takes no requests from this address: ${said}.`, remedy);
  }
  const isBadCredential = status === 403 && provider.kind !== 'anthropic' && BAD_CREDENTIAL.test(text);
  if (status === 401 || isBadCredential || (status === 400 && BAD_KEY.test(text))) {
    // The server's message may quote part of the key.
    const what = credential.kind === 'key' ? 'refused the key' : `refused access: ${said}`;
    return failure('fatal', 'usage', `${who} ${what}.`, credentialRemedy(connection));
  }
  if (status !== 402 && !OUT_OF_MONEY.test(text)) return undefined;
  const where = provider.kind === 'anthropic' ? 'in the Anthropic Console' : `at ${provider.name}`;
  const remedy = `Add credit or raise the limit ${where}, then try again.`;
  return failure('fatal', 'usage', `The model account cannot spend any more: ${said}.`, remedy);
}

function addressFailure({ error, status, said, text, who, model, connection }: Case): Failure | undefined {
  const address = urlSetting(connection);
  if (status !== undefined && status >= 300 && status < 400) {
    const remedy = `Check ${address}: it must be the final URL, which does not redirect.`;
    return failure('fatal', 'usage', `${who} answered with a redirect, which is never followed.`, remedy);
  }
  const isAboutRequest = /model|deployment|endpoints/i.test(text) || text.includes(model) || isReasoningRejected(error);
  if (status !== 404 || isAboutRequest) return undefined;
  const { provider, limits } = connection;
  const gatewayHint = limits.isThirdParty ? ': give the URL without `/v1`' : '';
  const hint = provider.kind === 'compatible' ? ` and \`providers.${provider.name}.protocol\`` : gatewayHint;
  return failure('fatal', 'usage', `${who} was not found at its address: ${said}.`, `Check ${address}${hint}.`);
}

function modelFailure(found: Case): Failure | undefined {
  const { error, status, said, text, model, role, connection } = found;
  const policy = POLICY.exec(error.codes)?.[0];
  if (policy && !policy.startsWith('image')) return refusal(found, policy);
  // OpenRouter answers 404 when no server behind it takes images.
  if (isReasoningRejected(error) || /support image/i.test(text)) return undefined;
  const isUnavailable =
    status === 404 ||
    status === 403 ||
    (status === 400 && NO_SUCH_MODEL.test(text) && !/prompt.cach/i.test(text)) ||
    (status === 429 && NO_QUOTA.test(text));
  if (!isUnavailable) return undefined;
  const { provider } = connection;
  const account = provider.kind === 'anthropic' ? 'This account' : `The account at ${provider.name}`;
  const remedy = `${status === 429 ? 'Raise its quota, or name' : 'Name'} a model that it can use as \`models.${role}\` in the configuration.`;
  return failure('unavailable', 'usage', `${account} cannot use ${model}: ${said}.`, remedy);
}

function requestFailure(found: Case): Failure {
  const { status, said, text, who, model, role, connection } = found;
  const { provider } = connection;
  if (status === 413 || (status !== undefined && status !== 429 && CONTEXT_FULL.test(text)))
    return { kind: 'rejected', stop: new ContextFullError(found) };
  const code = /image/i.test(text) ? 'image-refused' : 'model';
  if (isTransient(status) || /request_body_timeout/.test(text)) {
    let remedy = status ? 'Try again later.' : `Check the network and ${urlSetting(connection)}, or try again later.`;
    // Azure words a prompt that is larger than a minute's quota just like any other rate limit.
    if (status === 429 && provider.kind === 'azure')
      remedy = "Try again later, or raise the deployment's tokens per minute, which one request may exceed.";
    return failure('transient', code, `${who} keeps failing for ${model}: ${said}.`, remedy);
  }
  const setting = `providers.${provider.name}`;
  const serverRemedy = NEEDS_RESPONSES.test(text)
    ? `Set \`${setting}.protocol\` to \`responses\`.`
    : `Check \`models.${role}\`, or list what the server lacks as \`${setting}.without\`.`;
  const remedy =
    provider.kind === 'compatible'
      ? serverRemedy
      : `Check \`models.${role}\` in the configuration. If it is right, report this to the fix-issue project.`;
  const Rejection = code === 'image-refused' ? ImageRejectedError : Stop;
  return { kind: 'rejected', stop: new Rejection(code, `${who} refused a request for ${model}: ${said}.`, remedy) };
}

/** Decides whether an API error calls for a retry, a changed request, another model or a stop. */
export function classifyFailure(error: ApiError, call: CallInfo): Failure {
  const found: Case = {
    ...call,
    error,
    status: error.status,
    said: tidyMessage(error.message) + (error.requestId ? ` (request ${tidyMessage(error.requestId)})` : ''),
    text: `${error.codes} ${error.message}`,
    who: providerLabel(call.connection),
  };
  return (
    signInFailure(found) ??
    accountFailure(found) ??
    addressFailure(found) ??
    modelFailure(found) ??
    requestFailure(found)
  );
}
