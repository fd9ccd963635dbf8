/** The issue and comments that are posted when work starts from a description, and not from an issue. */

import { digestOf } from '../core/digest.js';
import { marker } from '../core/ledger/markers.js';
import { MAX_BODY } from '../core/plan/plan-format.js';
import { Stop } from '../core/stop.js';
import { codeSpan, inline, plainLine, prose } from '../text/escape.js';
import { descriptionAsMarkdown, splitDescription } from '../text/similarity.js';
import { collapseWhitespace } from '../text/whitespace.js';
import { blocks, link } from './markdown.js';

/** Identifies a description, ignoring differences in white space. */
export const requestDigest = (description: string): string => digestOf(collapseWhitespace(description)).slice(0, 16);

function requireFits(body: string): string {
  if (body.length <= MAX_BODY) return body;
  throw new Stop('usage', `The description is too long to post: over ${MAX_BODY} characters.`, 'Shorten it.');
}

export function requestIssue(description: string, similarIssues: number[]): { title: string; body: string } {
  const { title, body } = splitDescription(description);
  const related =
    similarIssues.length > 0 &&
    `## Related\n\nSimilar titles: ${similarIssues.map((number) => `#${number}`).join(', ')}`;
  return {
    title: plainLine(title) || 'Untitled',
    body: requireFits(
      `${marker('request', { digest: requestDigest(description) })}\n${blocks(prose(body || description), related)}`,
    ),
  };
}

/** Posts the description on an existing issue, which may not say everything that it does. */
export function descriptionComment(description: string): string {
  const text = prose(descriptionAsMarkdown(description));
  return requireFits(`${marker('request', { digest: requestDigest(description) })}\n${text}`);
}

export interface DispatchedRequest {
  by: string;
  run: string;
  runUrl: string | null;
  verb: 'continue' | 'plan';
  /** A plan file on the default branch. */
  file: string | undefined;
}

/** The comment that takes the place of `/fix-issue` when somebody dispatched the workflow with a description. */
export function requestCommand({ by, run, runUrl, verb, file }: DispatchedRequest): string {
  const fields = { by, run, verb, ...(file && { file: encodeURIComponent(file) }) };
  const plan = file ? `, with the plan in ${codeSpan(file)}` : '';
  return `${marker('dispatch', fields)}\n${inline(by)} ${link('asked', runUrl)} fix-issue to work on this${plan}.`;
}
