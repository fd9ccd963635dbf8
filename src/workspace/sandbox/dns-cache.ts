// The sandbox's proxy looks a host up for every tunnel, and Yarn opens a tunnel for every package. Node runs two lookups
// at a time, so without a cache each slow DNS answer holds up the whole install.

import dns, { type LookupAddress, type LookupAllOptions } from 'node:dns';
import { callbackify, promisify } from 'node:util';

const KEEP_MS = 30_000;

export type LookupAll = (
  host: string,
  options: LookupAllOptions,
  callback: (error: NodeJS.ErrnoException | null, addresses: LookupAddress[]) => void,
) => void;

/** Returns a `dns.lookup` that reuses an answer, also one that is still on its way. A failure is not kept. */
export function cachedLookup(): LookupAll {
  const answers = new Map<string, Promise<LookupAddress[]>>();
  return callbackify((host: string, options: LookupAllOptions) => {
    const key = JSON.stringify([host, options]);
    const known = answers.get(key);
    if (known) return known;
    const answer = promisify(dns.lookup as LookupAll)(host, options);
    const forget = (): boolean => answers.delete(key);
    answers.set(key, answer);
    answer.then(() => setTimeout(forget, KEEP_MS).unref(), forget);
    return answer;
  });
}
