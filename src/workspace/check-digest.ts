import type { CheckResult } from '../core/checks/checks.js';
import { cutBytes, cutMiddle } from '../text/cut.js';
import { redact } from '../text/redact.js';
import { ending, logDigestOf, type Ran } from './command-runner.js';

/** What the implementer is shown of the checks. */

export interface JudgedCheck {
  result: CheckResult;
  ran?: Ran | undefined;
  /** For a check that fails on the base too: what fails only with the change. */
  newFailures?: string[] | undefined;
}

export const DIGEST_BYTES = 4096;
const LEAST_EXCERPT_BYTES = 600;
const LEAST_FAILURE_LENGTH = 200;

const STATUS_WORDS = {
  passed: 'passed',
  failed: 'FAILED',
  'failing-before': 'failing before this change',
  inconclusive: 'inconclusive',
  'no-tests': 'ran no test',
  'not-needed': 'not needed',
};

function statusLine({ result }: JudgedCheck): string {
  const { name, status, why } = result;
  return `${name}: ${STATUS_WORDS[status]}${status === 'failed' ? ` (${ending(result)})` : ''}${why ? `. ${why}` : ''}`;
}

/** Old failures could fill the space, so only the new ones are shown. */
function newFailuresText(failures: string[], room: number): string {
  const opening = `This check fails on the base too. Leave those failures alone. New with your change (${failures.length}):`;
  const each = Math.max(LEAST_FAILURE_LENGTH, Math.floor((room - opening.length) / failures.length) - 1);
  const shown = failures.slice(0, Math.ceil(room / 20)).map((failure) => cutMiddle(redact(failure), each));
  return cutBytes([opening, ...shown].join('\n'), room);
}

/** One line per check, then what is left of the space shared among those that block. */
export async function checksDigest(checks: JudgedCheck[]): Promise<string> {
  let text = checks.map(statusLine).join('\n');
  const blocking = checks.filter(({ result }) => result.status === 'failed');
  const shown = blocking.length > 0 ? blocking : checks.filter(({ ran, result }) => ran && result.status !== 'passed');
  for (const [index, { result, ran, newFailures }] of shown.entries()) {
    const heading = `\n\n--- ${result.name}\n`;
    const left = DIGEST_BYTES - Buffer.byteLength(text + heading);
    if (!ran || left < LEAST_EXCERPT_BYTES) break;
    const room = Math.max(LEAST_EXCERPT_BYTES, Math.floor(left / (shown.length - index)));
    text += heading + (newFailures ? newFailuresText(newFailures, room) : await logDigestOf(ran, room));
  }
  return cutBytes(text, DIGEST_BYTES);
}
