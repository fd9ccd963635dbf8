// An HTTP proxy on loopback, for one test. It leads every name to loopback, so a made-up host works only through it.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { type AddressInfo, connect } from 'node:net';
import type { Duplex } from 'node:stream';
import { onTestFinished } from 'vitest';

export async function startProxy() {
  const tunnels: { host: string; login: string }[] = [];
  const clients: Duplex[] = [];
  const proxy = createServer().on('connect', ({ url = '', headers }, client) => {
    const { hostname, port } = new URL(`http://${url}`);
    tunnels.push({ host: hostname, login: atob(headers['proxy-authorization']?.replace('Basic ', '') ?? '') });
    clients.push(client);
    const server = connect(Number(port), '127.0.0.1');
    client.on('error', () => undefined).on('close', () => server.destroy());
    client.write('HTTP/1.1 200 OK\r\n\r\n');
    client.pipe(server.on('error', () => client.destroy())).pipe(client);
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    for (const client of clients) client.destroy();
    proxy.close();
  });
  return { address: `127.0.0.1:${(proxy.address() as AddressInfo).port}`, tunnels };
}
