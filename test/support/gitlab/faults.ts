// GitLab's rate limits, and a client that dies at a write.
import type { Fault, LoggedRequest, Traffic } from '../forge/traffic.ts';

type Hooks = Pick<Traffic['controls'], 'beforeRequest' | 'afterRequest'>;

const MINUTE = 60_000;

/** With `seconds`, the limit on all requests, which is plain text. Without, a route's own limit, which has no headers. */
export function tooManyRequests(seconds?: number): Fault {
  if (seconds === undefined)
    return { status: 429, message: { error: 'This endpoint has been requested too many times. Try again later.' } };
  const reset = `${Math.ceil(Date.now() / 1000) + seconds}`;
  const headers = { 'retry-after': `${seconds}`, 'ratelimit-remaining': '0', 'ratelimit-reset': reset };
  return { status: 429, text: 'Retry later\n', headers };
}

/**
 * From now on, refuses what goes beyond a user's limits for a minute, on the clock of `Date.now`. The defaults are
 * those of GitLab.com. Returns the refusals, which it keeps adding to.
 */
export function enforceLimits({ beforeRequest }: Hooks, { requests = 2000, notes = 60 } = {}): LoggedRequest[] {
  const refused: LoggedRequest[] = [];
  const counts = new Map<string, number>();
  beforeRequest((request) => {
    const { route, actor } = request;
    if (route.startsWith('git ')) return undefined;
    const now = Date.now();
    const count = (limit: string) => {
      const key = `${limit} ${actor} ${Math.floor(now / MINUTE)}`;
      counts.set(key, (counts.get(key) ?? 0) + 1);
      return counts.get(key) as number;
    };
    let fault: Fault | undefined;
    if (count('requests') > requests) fault = tooManyRequests(Math.ceil((MINUTE - (now % MINUTE)) / 1000));
    else if (/^POST .*\/(notes|discussions)$/.test(route) && count('notes') > notes) fault = tooManyRequests();
    if (fault) refused.push(request);
    return fault;
  });
  return refused;
}

/** Clients do not retry it. */
const DEAD: Fault = { status: 403, message: 'The client is gone' };

/**
 * The client dies at its write number `at`, counted from 0, before or after that takes effect. From then on nothing
 * reaches GitLab, until `revive` is called. `fatal` is that write, once it has come.
 */
export function dieAtWrite({ beforeRequest, afterRequest }: Hooks, at: number, when: 'before' | 'after') {
  let writes = 0;
  const hooks = [
    beforeRequest((request) => {
      if (crash.fatal) return DEAD;
      if (!request.write || writes++ !== at) return undefined;
      crash.fatal = request;
      return when === 'before' ? DEAD : undefined;
    }),
    afterRequest((request) => (request === crash.fatal ? DEAD : undefined)),
  ];
  const crash = {
    fatal: undefined as LoggedRequest | undefined,
    revive(): void {
      for (const remove of hooks) remove();
    },
  };
  return crash;
}
