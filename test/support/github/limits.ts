// GitHub's rate limits for one repository's Actions tokens, on the clock of `Date.now`.
import type { Fault, GitHub, LoggedRequest } from './index.ts';
import { ACTIONS_BOT } from './model/state.ts';

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const HOURLY = 1000;

type Api = 'REST' | 'GraphQL';

/** Undefined for git and for the artifact service, which are no part of either API. */
export function apiOf({ route }: LoggedRequest): Api | undefined {
  if (route.startsWith('graphql ')) return 'GraphQL';
  return /^[A-Z]+ \//.test(route) ? 'REST' : undefined;
}

/** Every answer but a 304 counts against the hourly limit of its API. Each of our queries costs one point. */
export const counts = (request: LoggedRequest) => apiOf(request) !== undefined && request.status !== 304;

const points = ({ write }: LoggedRequest) => (write ? 5 : 1);
/** GitHub does not say which requests create content, so every write is taken to. */
const creations = ({ write }: LoggedRequest) => (write ? 1 : 0);

const SECONDARY = [
  { span: MINUTE, most: 900, cost: (request: LoggedRequest) => (apiOf(request) === 'REST' ? points(request) : 0) },
  { span: MINUTE, most: 2000, cost: (request: LoggedRequest) => (apiOf(request) === 'GraphQL' ? points(request) : 0) },
  { span: MINUTE, most: 80, cost: creations },
  { span: HOUR, most: 500, cost: creations },
];

/** From now on, refuses what goes beyond a limit. Returns the refusals, which it keeps adding to. */
export function enforceLimits(github: GitHub) {
  const refused = { hourly: [] as LoggedRequest[], secondary: [] as LoggedRequest[] };
  const hours: Record<Api, { reset: number; used: number }> = {
    REST: { reset: 0, used: 0 },
    GraphQL: { reset: 0, used: 0 },
  };
  const windows = SECONDARY.map((limit) => ({ ...limit, spent: [] as number[] }));
  const hourOf = (request: LoggedRequest) => {
    const api = request.actor === ACTIONS_BOT ? apiOf(request) : undefined;
    return api && hours[api];
  };

  github.beforeRequest((request): Fault | undefined => {
    const [hour, now] = [hourOf(request), Date.now()];
    if (!hour) return undefined;
    if (now >= hour.reset) Object.assign(hour, { reset: Math.ceil((now + HOUR) / 1000) * 1000, used: 0 });
    if (hour.used >= HOURLY) {
      refused.hourly.push(request);
      const headers = { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': `${hour.reset / 1000}` };
      return { status: 403, message: 'API rate limit exceeded for installation', headers };
    }
    for (const { spent, span } of windows) while ((spent[0] ?? now) <= now - span) spent.shift();
    if (windows.some(({ spent, cost, most }) => spent.length + cost(request) > most)) {
      refused.secondary.push(request);
      // It does not tell how long the limit will last.
      return { status: 403, message: 'You have exceeded a secondary rate limit', headers: { 'retry-after': '60' } };
    }
    for (const { spent, cost } of windows) spent.push(...Array(cost(request)).fill(now));
    hour.used++;
    return undefined;
  });
  github.afterRequest((request) => {
    const hour = hourOf(request);
    if (hour && !counts(request)) hour.used--;
  });
  return refused;
}
