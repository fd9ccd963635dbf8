import { digestOf } from '../core/digest.js';
import { marker } from '../core/ledger/markers.js';
import { MAX_BODY } from '../core/plan/plan-format.js';
import { Stop } from '../core/stop.js';
import { codeSpan, inline, plainLine, prose } from '../text/escape.js';
import { asIssue } from '../text/likeness.js';
import { collapseWhitespace } from '../text/whitespace.js';
import { blocks, link } from './markdown.js';

/** The same words are the same request, however they are spaced. */
export const requestDigest = (words: string): string => digestOf(collapseWhitespace(words)).slice(0, 16);

function fitting(body: string): string {
  if (body.length <= MAX_BODY) return body;
  throw new Stop('usage', `The words are too long for GitHub: over ${MAX_BODY} characters.`, 'Shorten them.');
}

export function requestIssue(words: string, near: number[]): { title: string; body: string } {
  const { title, body } = asIssue(words);
  const related = near.length > 0 && `## Related\n\nSimilar titles: ${near.map((number) => `#${number}`).join(', ')}`;
  return {
    title: plainLine(title) || 'Untitled',
    body: fitting(`${marker('request', { digest: requestDigest(words) })}\n${blocks(prose(body || words), related)}`),
  };
}

/** For an issue that was there already, and may not say all that the words do. */
export function requestWordsComment(words: string): string {
  return fitting(`${marker('request', { digest: requestDigest(words) })}\n${prose(words)}`);
}

export interface Dispatched {
  by: string;
  run: string;
  runUrl: string | null;
  verb: 'continue' | 'plan';
  /** A plan file on the default branch. */
  file: string | undefined;
}

/** Stands for the `/fix-issue` that somebody who dispatched words did not type. */
export function requestCommand({ by, run, runUrl, verb, file }: Dispatched): string {
  const fields = { by, run, verb, ...(file && { file: encodeURIComponent(file) }) };
  const plan = file ? `, with the plan in ${codeSpan(file)}` : '';
  return `${marker('dispatch', fields)}\n${inline(by)} ${link('asked', runUrl)} fix-issue to work on this${plan}.`;
}
