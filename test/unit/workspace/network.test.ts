import { expect, test } from 'vitest';
import { proxyFor } from '../../../src/workspace/network.ts';

const PROXY = 'http://proxy.example:8080';

test.each<[string, string, boolean]>([
  ['https://api.example.com', '', true],
  ['https://api.example.com', 'ample.com, api.example.com:8443 example.org 10.0.0.0/8 10.0.0.0/99', true],
  ['https://api.example.com', '*', false],
  ['https://api.example.com', 'other.org, Example.com', false],
  ['https://api.example.com', '.example.com', false],
  ['https://api.example.com', '*.example.com', false],
  ['https://api.example.com', 'api.example.com:443', false],
  ['https://10.1.2.3', '10.0.0.0/8', false],
  ['https://11.1.2.3', '10.0.0.0/8', true],
  ['https://[fd00::1]', 'fd00::/8', false],
  ['https://localhost:11434', '', false],
  ['https://127.0.0.1:8000', '', false],
  ['https://[::1]:8000', '', false],
  ['https://127.example.com', '', true],
  ['http://api.example.com', '', false],
])('%s with HTTPS_PROXY and NO_PROXY=%j is proxied: %s', (url, NO_PROXY, isProxied) => {
  expect(proxyFor(new URL(url), { HTTPS_PROXY: PROXY, NO_PROXY })).toBe(isProxied ? PROXY : undefined);
});

test('a proxy may be named in small letters and with no scheme, and a wrong one is not quoted', () => {
  const url = new URL('https://api.example.com');
  expect(proxyFor(url, { https_proxy: ' proxy.example:8080 ' })).toBe(PROXY);
  expect(() => proxyFor(url, { HTTPS_PROXY: 'socks5://me:password@proxy.example' })).toThrow(
    /^HTTPS_PROXY is not the address of an HTTP proxy\.$/,
  );
});
