import { shellQuoted } from '../../text/shell-command.js';
import type { LocalService } from './hosts.js';

/**
 * Shell lines that make the machine's loopback services reachable in a Linux sandbox, which has its own loopback.
 * Database clients cannot use a proxy, so each port gets a relay that forwards through it.
 */
export function relayLines(services: LocalService[], socat: string, proxy: { port: number; token: string }): string[] {
  return services.flatMap(({ host, port }) => {
    const listen = `TCP4-LISTEN:${port},bind=127.0.0.1,fork,reuseaddr,backlog=1024`;
    const connect = `PROXY:127.0.0.1:${host}:${port},proxyport=${proxy.port},proxyauth=srt:${proxy.token}`;
    const listening = `0100007F:${port.toString(16).toUpperCase().padStart(4, '0')} 00000000:0000 0A`;
    return [
      `relay=$(${shellQuoted(socat)} ${listen} ${connect} >/dev/null 2>&1 & echo $!)`,
      `until grep -q '${listening}' /proc/net/tcp || ! kill -0 "$relay" 2>/dev/null; do sleep 0.01; done`,
    ];
  });
}
