// How each server that speaks OpenAI's protocols differs from the others.
import { Rejection } from './exchange.js';

export type DialectName = 'openai' | 'azure' | 'gemini' | 'openrouter' | 'vllm' | 'ollama' | 'deepseek';

export interface Dialect {
  name: DialectName;
  /** The path that a client's base URL ends in. */
  base: string;
  servesResponses: boolean;
  /** Whether it has OpenAI's own models, with encrypted reasoning and priced cache writes. */
  isGpt: boolean;
  outputTokens: number;
  /** What it adds to the usage, to state each call's price in dollars. */
  price?: { cost: number; is_byok: boolean };
  badKey: Rejection;
  unknownModel(model: string, protocol: 'responses' | 'chat'): Rejection;
  /** Undefined if the request fits. */
  tooLong(prompt: number, maxTokens: number): Rejection | undefined;
  errorBody(error: Rejection): unknown;
}

const standardError = ({ message, type, code }: Rejection) => ({ error: { message, type, param: null, code } });

/** These servers count the output cap as part of the context. */
const tooLongWithOutput = (subject: string, context: number) => (prompt: number, maxTokens: number) =>
  prompt + maxTokens > context
    ? new Rejection(
        400,
        `This ${subject}'s maximum context length is ${context} tokens. However, you requested ${prompt + maxTokens} tokens.`,
      )
    : undefined;

const openai: Dialect = {
  name: 'openai',
  base: '/v1',
  servesResponses: true,
  isGpt: true,
  outputTokens: 128_000,
  badKey: new Rejection(401, 'Incorrect API key provided: sk-pr***cdef.', 'invalid_api_key'),
  unknownModel: (model, protocol) =>
    new Rejection(protocol === 'chat' ? 404 : 400, `The requested model '${model}' does not exist.`, 'model_not_found'),
  tooLong: (prompt) =>
    prompt > 922_000
      ? new Rejection(400, 'Your input exceeds the context window of this model.', 'context_length_exceeded')
      : undefined,
  errorBody: standardError,
};

const other: Dialect = {
  ...openai,
  isGpt: false,
  badKey: new Rejection(401, 'Unauthorized'),
  unknownModel: (model) => new Rejection(404, `model '${model}' not found`),
};

export const DIALECTS: Record<DialectName, Dialect> = {
  openai,
  azure: {
    ...openai,
    name: 'azure',
    base: '/openai/v1',
    badKey: new Rejection(401, 'Access denied due to invalid subscription key or wrong API endpoint.', '401'),
    unknownModel: () =>
      new Rejection(404, 'The API deployment for this resource does not exist.', 'DeploymentNotFound'),
    errorBody: ({ status, code, message }) => ({
      error: { code: status === 429 && code === 'rate_limit_exceeded' ? 'RateLimitReached' : code, message },
    }),
  },
  gemini: {
    ...other,
    name: 'gemini',
    base: '/v1beta/openai',
    servesResponses: false,
    outputTokens: 65_536,
    badKey: new Rejection(400, 'API key not valid. Please pass a valid API key.'),
    tooLong: (prompt) =>
      prompt > 922_000
        ? new Rejection(400, `The input token count (${prompt}) exceeds the maximum number of tokens allowed.`)
        : undefined,
    errorBody: ({ status, message }) => [
      { error: { code: status, message, status: status === 429 ? 'RESOURCE_EXHAUSTED' : 'INVALID_ARGUMENT' } },
    ],
  },
  openrouter: {
    ...other,
    name: 'openrouter',
    base: '/api/v1',
    price: { cost: 0.0123, is_byok: false },
    unknownModel: (model) => new Rejection(400, `${model} is not a valid model ID`),
    tooLong: tooLongWithOutput('endpoint', 200_000),
    errorBody: ({ status, message }) => ({
      error: { code: status, message: 'Provider returned error', metadata: { raw: message } },
    }),
  },
  vllm: {
    ...other,
    name: 'vllm',
    tooLong: tooLongWithOutput('model', 65_536),
    errorBody: ({ status, message }) => ({ object: 'error', message, type: 'BadRequestError', code: status }),
  },
  ollama: {
    ...other,
    name: 'ollama',
    tooLong: (prompt) =>
      prompt > 922_000 ? new Rejection(400, 'prompt too long; exceeded max context length by 1000 tokens') : undefined,
  },
  deepseek: { ...other, name: 'deepseek', tooLong: tooLongWithOutput('model', 922_000) },
};
