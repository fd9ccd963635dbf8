// Sends this process's `fetch` requests through the proxy that the environment names, which Node does not do itself.

import { BlockList, isIP } from 'node:net';
import { Agent, Pool, ProxyAgent, setGlobalDispatcher } from 'undici';
import { Stop } from '../core/stop.js';

const LOOPBACK = ['127.0.0.0/8', '::1'];

const setting = (environment: NodeJS.ProcessEnv, name: string): string =>
  (environment[name.toLowerCase()] || environment[name] || '').trim();

function readProxy(environment: NodeJS.ProcessEnv, name: 'HTTP_PROXY' | 'HTTPS_PROXY'): string | undefined {
  const value = setting(environment, name);
  if (!value) return undefined;
  const url = value.includes('://') ? value : `http://${value}`;
  if (/^https?:/i.test(url) && URL.canParse(url)) return url;
  // The value is not quoted, since it may hold a password.
  const remedy = 'Give an address such as http://proxy.example.com:8080, or unset it.';
  throw new Stop('usage', `${name} is not the address of an HTTP proxy.`, remedy);
}

function isInNetwork(host: string, entry: string): boolean {
  const [address = '', bits] = entry.split('/');
  const version = isIP(address);
  const longest = version === 4 ? 32 : 128;
  if (version === 0 || isIP(host) !== version || !(Number(bits ?? longest) <= longest)) return false;
  const family = version === 4 ? 'ipv4' : 'ipv6';
  const network = new BlockList();
  network.addSubnet(address, Number(bits ?? longest), family);
  return network.check(host, family);
}

/** Whether an entry of NO_PROXY covers the URL: `*`, a domain with its subdomains, either with a port, or a network. */
function isExempt({ hostname, port, protocol }: URL, entry: string): boolean {
  const domain = entry.toLowerCase().replace(/^\*?\./, '');
  const names = [hostname, `${hostname}:${port || (protocol === 'https:' ? 443 : 80)}`];
  if (entry === '*' || names.some((name) => name === domain || name.endsWith(`.${domain}`))) return true;
  return isInNetwork(hostname.replace(/^\[|\]$/g, ''), entry);
}

/**
 * The proxy for a URL, or undefined to connect directly. undici's own rule is not used, because it proxies a server on
 * this machine, and does not take `example.com` to cover its subdomains as git and the Actions runner do.
 */
export function proxyFor(url: URL, environment: NodeJS.ProcessEnv): string | undefined {
  const exempt = [...LOOPBACK, ...(setting(environment, 'NO_PROXY').match(/[^\s,]+/g) ?? [])];
  if (url.hostname === 'localhost' || exempt.some((entry) => isExempt(url, entry))) return undefined;
  return readProxy(environment, url.protocol === 'https:' ? 'HTTPS_PROXY' : 'HTTP_PROXY');
}

let installed = false;

/** Call this before a request. It also lifts Node's five-minute limits on silence, since callers set their own. */
export function followProxySettings(): void {
  // Inside `fetch`, this error would become "fetch failed".
  readProxy(process.env, 'HTTPS_PROXY');
  if (installed) return;
  installed = true;
  const timeouts = { headersTimeout: 0, bodyTimeout: 0 };
  const factory = (origin: string | URL, options: object): Pool | ProxyAgent => {
    const uri = proxyFor(new URL(origin), process.env);
    return uri ? new ProxyAgent({ uri, ...timeouts }) : new Pool(origin, options);
  };
  setGlobalDispatcher(new Agent({ ...timeouts, factory }));
}
