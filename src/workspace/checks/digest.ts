// Builds the short summary of the checks that the implementer is shown.

import type { CheckResult } from '../../core/checks/checks.js';
import { cutBytes, cutMiddle } from '../../text/cut.js';
import { redact } from '../../text/redact.js';
import { type CommandRun, describeExit, readLogDigest } from '../commands/command-runner.js';

export interface CheckWithRun {
  result: CheckResult;
  run?: CommandRun | undefined;
  /** For a check that also fails on the base: the failures that only the change has. */
  newFailures?: string[] | undefined;
}

export const DIGEST_BYTES = 4096;
const MIN_EXCERPT_BYTES = 600;
const MIN_FAILURE_LENGTH = 200;

const STATUS_TEXT = {
  passed: 'passed',
  failed: 'FAILED',
  'failing-before': 'failing before this change',
  inconclusive: 'inconclusive',
  'no-tests': 'ran no test',
  'not-needed': 'not needed',
};

function statusLine({ result }: CheckWithRun): string {
  const { name, status, why } = result;
  return `${name}: ${STATUS_TEXT[status]}${status === 'failed' ? ` (${describeExit(result)})` : ''}${why ? `. ${why}` : ''}`;
}

/** Lists only the new failures, because the old ones could use up all the space. */
function newFailuresText(failures: string[], maxBytes: number): string {
  const opening = `This check fails on the base too. Leave those failures alone. New with your change (${failures.length}):`;
  const maxPerFailure = Math.max(MIN_FAILURE_LENGTH, Math.floor((maxBytes - opening.length) / failures.length) - 1);
  const shown = failures.slice(0, Math.ceil(maxBytes / 20)).map((failure) => cutMiddle(redact(failure), maxPerFailure));
  return cutBytes([opening, ...shown].join('\n'), maxBytes);
}

/** One status line per check, then log excerpts. The checks that block the change share the remaining space. */
export async function digestChecks(checks: CheckWithRun[]): Promise<string> {
  let text = checks.map(statusLine).join('\n');
  const blocking = checks.filter(({ result }) => result.status === 'failed');
  const shown = blocking.length > 0 ? blocking : checks.filter(({ run, result }) => run && result.status !== 'passed');
  for (const [index, { result, run, newFailures }] of shown.entries()) {
    const heading = `\n\n--- ${result.name}\n`;
    const bytesLeft = DIGEST_BYTES - Buffer.byteLength(text + heading);
    if (!run || bytesLeft < MIN_EXCERPT_BYTES) break;
    const maxBytes = Math.max(MIN_EXCERPT_BYTES, Math.floor(bytesLeft / (shown.length - index)));
    text += heading + (newFailures ? newFailuresText(newFailures, maxBytes) : await readLogDigest(run, maxBytes));
  }
  return cutBytes(text, DIGEST_BYTES);
}
