// Finds the issue that a description is about, or files a new one.

import { readMarker } from '../../../core/ledger/markers.js';
import { Stop } from '../../../core/stop.js';
import { issueThread, type Thread, threadOf } from '../../../core/thread.js';
import type { Forge } from '../../../forge/forge.js';
import { type FoundIssue, requireTracker } from '../../../forge/tracker.js';
import { descriptionComment, requestDigest, requestIssue } from '../../../render/request.js';
import { refuseConfidential } from '../../../state/confidential.js';
import { postOnce } from '../../../state/issue-state.js';
import { redact } from '../../../text/redact.js';
import { splitDescription, titleSimilarity } from '../../../text/similarity.js';

const MAX_NEAR = 3;

/** The issues that a description could be about. They are matched by code, since `route` has no model. */
export interface MatchingIssues {
  /** The issue that was filed earlier for this exact description. It may be closed. */
  filed: FoundIssue | undefined;
  /** Open issues whose title says the same. */
  same: FoundIssue[];
  /** Open issues whose title is similar. */
  near: FoundIssue[];
}

export async function findMatchingIssues(forge: Forge, description: string): Promise<MatchingIssues> {
  const tracker = requireTracker(forge);
  const title = redact(splitDescription(description).title);
  const found = [...(await tracker.searchIssues({ text: title })), ...(await tracker.listNewestIssues())];
  // Closed issues could crowd the open ones out of a search.
  if (found.some(({ open }) => !open)) found.push(...(await tracker.searchIssues({ text: title, onlyOpen: true })));
  const issues = [...new Map(found.map((issue) => [issue.number, issue])).values()];
  const open = issues.filter((issue) => issue.open && !issue.confidential);
  return {
    filed: await findFiledIssue(forge, description, issues),
    same: open.filter((issue) => titleSimilarity(title, issue) === 'same'),
    near: open.filter((issue) => titleSimilarity(title, issue) === 'near').slice(0, MAX_NEAR),
  };
}

async function findFiledIssue(
  forge: Forge,
  description: string,
  issues: FoundIssue[],
): Promise<FoundIssue | undefined> {
  const digest = requestDigest(description);
  for (const issue of issues)
    if (readMarker(issue.body, 'request')?.digest === digest && (await forge.isTrusted(issue.author))) return issue;
  return undefined;
}

/** The issue to use when nobody can be asked, or undefined to file a new one. Stops if several match. */
export function onlyMatch({ filed, same }: MatchingIssues): FoundIssue | undefined {
  if (filed || same.length < 2) return filed ?? same[0];
  const listed = same.map(({ number }) => `#${number}`).join(', ');
  throw new Stop(
    'usage',
    `Several open issues match this description: ${listed}.`,
    'Give the number of the one you mean.',
  );
}

/** Posts the description once: as a new issue, or as a comment on the given issue if it says more than the title. */
export async function recordDescription(
  forge: Forge,
  description: string,
  { number, candidates }: { number: number | undefined; candidates?: MatchingIssues },
): Promise<Thread> {
  if (number === undefined) {
    const near = [...(candidates?.same ?? []), ...(candidates?.near ?? [])].map((issue) => issue.number);
    return threadOf(await requireTracker(forge).openIssue(requestIssue(description, near.slice(0, MAX_NEAR))));
  }
  const { title, body } = splitDescription(description);
  const issue = await forge.readIssue(issueThread(number));
  refuseConfidential(issue);
  const isKnown = readMarker(issue.body, 'request')?.digest === requestDigest(description);
  if (issue.open && !isKnown && (body || titleSimilarity(title, issue) !== 'same'))
    await postOnce(forge, issue, 'request', descriptionComment(description));
  return threadOf(issue);
}
