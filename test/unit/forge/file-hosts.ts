import { onTestFinished, vi } from 'vitest';
import type { GitHub } from '../../support/github/index.ts';

/**
 * Node does not resolve the test double's host names, so this takes DNS's place: whatever the name, `fetch` reaches the
 * test double. Returns the addresses that were asked for by name.
 */
export function resolveFileHosts({ apiUrl }: GitHub): URL[] {
  const real = fetch;
  const asked: URL[] = [];
  vi.stubGlobal('fetch', (address: string | URL, options: RequestInit) => {
    const url = new URL(address);
    if (url.hostname === '127.0.0.1') return real(url, options);
    asked.push(url);
    return real(apiUrl + url.pathname + url.search, options);
  });
  onTestFinished(() => void vi.unstubAllGlobals());
  return asked;
}
