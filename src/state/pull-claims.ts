import { readLinkedIssues } from '../context/issue-context/linked-issues.js';
import type { Claims } from '../core/review/lenses.js';
import type { Forge } from '../forge/forge.js';
import type { Pull } from '../forge/pulls.js';
import { cutMiddle } from '../text/cut.js';
import { visibleText } from '../text/issue.js';
import { findOwnComments } from './issue-state.js';

const MAX_TEXT = 20_000;

/**
 * Reads what a pull request claims to do: its own text, our summary of this head, and the issues that it would close.
 */
export async function readPullClaims(forge: Forge, pull: Pull, head: string): Promise<Claims> {
  const body = visibleText(pull.body);
  const summaries = await findOwnComments(forge, await forge.listComments(pull), 'summary');
  const summary = summaries.findLast(({ fields }) => fields.head === head);
  const { issues, leftOut } = await readLinkedIssues(forge, pull, forge.syntax.issuesClosedBy(body));
  return [
    {
      about: `the ${forge.wording.pullRequest}`,
      text: `Title: ${visibleText(pull.title)}\n\n${cutMiddle(body, MAX_TEXT)}`,
    },
    { about: 'the summary of its last push', text: cutMiddle(visibleText(summary?.body ?? ''), MAX_TEXT) },
    ...issues.map(({ about, text, isPull }) => ({
      about: `${about}, which merging would close`,
      text,
      isIssue: !isPull,
    })),
    { about: 'closing references that could not be followed', text: leftOut.join('\n') },
  ].filter(({ text }) => text);
}
