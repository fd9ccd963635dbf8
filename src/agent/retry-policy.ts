import type { ApiError } from './protocols/api-error.js';

/** How long an outage or a rate limit is waited out. */
const RETRY_FOR_MS = 600_000;
/** The tries for a failure that waiting is unlikely to cure, or that costs money each time. */
const FEW_TRIES = 6;
const FIRST_PAUSE_MS = 500;
const LONGEST_PAUSE_MS = 60_000;
const BUSY = [429, 503, 529];

/** How long the server asks us to wait. `retry-after` holds seconds or a date. */
function requestedPause({ headers }: ApiError): number {
  const after = headers?.get('retry-after') ?? '';
  const inSeconds = Number.isNaN(Number(after)) ? Date.parse(after) - Date.now() : Number(after) * 1000;
  return Number(headers?.get('retry-after-ms')) || inSeconds || 0;
}

/** Decides whether, and when, one request is tried again. */
export class ModelRetryPolicy {
  #tries = 0;
  #unpromisingTries = 0;
  #firstFailure: number | undefined;

  constructor(private readonly limits: { tries: number; deadline: number }) {}

  /**
   * The pause before the next try, or undefined to give up. `paid` says that the failed try cost money, and `reached`
   * that the server has answered before, so that its address is right.
   */
  nextPause(error: ApiError, { paid, reached }: { paid: boolean; reached: boolean }): number | undefined {
    const now = Date.now();
    this.#firstFailure ??= now;
    const isUnpromising = paid ? !BUSY.includes(error.status ?? 0) : error.status === undefined && !reached;
    if (isUnpromising && ++this.#unpromisingTries >= FEW_TRIES) return undefined;
    const backoff = Math.min(LONGEST_PAUSE_MS, FIRST_PAUSE_MS * 2.5 ** this.#tries) * (1 + Math.random() / 4);
    const pause = Math.max(backoff, requestedPause(error));
    const isOver = now - this.#firstFailure >= RETRY_FOR_MS || pause > RETRY_FOR_MS;
    return ++this.#tries >= this.limits.tries || isOver || now + pause >= this.limits.deadline ? undefined : pause;
  }
}
