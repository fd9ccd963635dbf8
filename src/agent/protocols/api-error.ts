/** One error type for every protocol, whether the server failed before or inside a stream. */

import { Stop } from '../../core/stop.js';

/** The HTTP status that an error inside a stream would have had outside one, by its type or code. */
const STATUS_BY_CODE: [RegExp, number][] = [
  [/overloaded|unavailable/i, 503],
  [/rate.?limit|throttl|quota|slow_down|too_many|exhausted/i, 429],
  [/authentication|api_key/i, 401],
  [/billing/i, 402],
  [/permission|access.?denied/i, 403],
  [/not.?found/i, 404],
  [/request_too_large/i, 413],
  [/invalid|validation|bad.?request|context|policy|image|content_filter/i, 400],
];

const isText = (value: unknown): value is string => typeof value === 'string' && value !== '';

export class ApiError extends Error {
  /** Undefined if the server gave no error of its own: it was not reached, or its stream broke. */
  readonly status: number | undefined;
  /** The server's type and codes for the error, joined by spaces. */
  readonly codes: string;
  readonly requestId: string | undefined;
  readonly headers: Headers | undefined;

  constructor(message: string, response: { status?: number; body?: unknown; headers?: Headers; cause?: unknown } = {}) {
    // Google may wrap the body in a list. Bedrock and some gateways put the fields at its top level.
    const body = Object([response.body].flat()[0]);
    const error = typeof body.error === 'object' && body.error ? body.error : body;
    const text = [error.message, error.Message, body.error, error.detail, response.body].find(isText);
    const detail = error.detail && JSON.stringify(error.detail);
    // OpenRouter's own message says only that the provider behind it failed.
    super([text ?? detail ?? message, error.metadata?.raw].filter(isText).join(': '), { cause: response.cause });
    this.name = 'ApiError';
    this.codes = [error.details?.error_code, error.code, error.type, error.status].filter(isText).join(' ');
    this.status = response.status ?? (response.body ? statusInStream(Number(error.code), this.codes) : undefined);
    this.headers = response.headers;
    const ids = ['request-id', 'x-request-id', 'x-amzn-requestid', 'apim-request-id'];
    this.requestId = [...ids.map((name) => response.headers?.get(name)), body.request_id].find(isText);
  }
}

function statusInStream(code: number, codes: string): number {
  if (code >= 400 && code < 600) return code;
  return STATUS_BY_CODE.find(([pattern]) => pattern.test(codes))?.[1] ?? 500;
}

export const earlyEnd = (): ApiError => new ApiError('the stream ended before the reply did');

/** Converts whatever a client threw. Both vendors' clients keep the response in the same fields of their errors. */
export function toApiError(thrown: unknown): Error {
  if (thrown instanceof ApiError || thrown instanceof Stop) return thrown;
  const { message, status, error: body, headers } = Object(thrown);
  const response = headers instanceof Headers ? { status, body, headers } : {};
  return new ApiError(String(message ?? thrown), { ...response, cause: thrown });
}
