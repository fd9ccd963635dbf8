import { clock, RETRY_PAUSES_MS } from '../../core/clock.js';
import type { GitResult } from './git.js';

const SERVER_FAILED = /(?:HTTP|returned error:) (?:5\d\d|408|429)\b/;
const SERVER_REFUSED = /(?:HTTP|returned error:) [34]\d\d\b/;
const CONNECTION_FAILED = /unable to access|RPC failed|unexpected disconnect|early EOF|hung up unexpectedly/;

/**
 * Retries a git command after a temporary network or server error. Repeating a push that had succeeded changes nothing.
 */
export async function withNetworkRetries(run: () => Promise<GitResult>): Promise<GitResult> {
  let result = await run();
  for (const pause of RETRY_PAUSES_MS) {
    const { exitCode, stderr } = result;
    const isTemporary = SERVER_FAILED.test(stderr) || (CONNECTION_FAILED.test(stderr) && !SERVER_REFUSED.test(stderr));
    if (exitCode === 0 || !isTemporary) break;
    await clock.pause(pause);
    result = await run();
  }
  return result;
}
