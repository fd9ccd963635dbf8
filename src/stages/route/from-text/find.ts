import { readMarker } from '../../../core/ledger/markers.js';
import { Stop } from '../../../core/stop.js';
import type { Forge } from '../../../forge/forge.js';
import type { FoundIssue } from '../../../forge/tracker.js';
import { requestDigest, requestIssue, requestWordsComment } from '../../../render/request.js';
import { postOnce } from '../../../state/issue-state.js';
import { asIssue, likeness } from '../../../text/likeness.js';
import { redact } from '../../../text/redact.js';

const MAX_NEAR = 3;

/** The issues that some words could be about. Code tells, since `route` has no model. */
export interface Candidates {
  /** Filed earlier for these very words. It may be closed. */
  filed: FoundIssue | undefined;
  same: FoundIssue[];
  near: FoundIssue[];
}

export async function findCandidates(forge: Forge, words: string): Promise<Candidates> {
  const title = redact(asIssue(words).title);
  const found = [...(await forge.searchIssues({ words: title })), ...(await forge.newestIssues())];
  // Closed issues could crowd the open ones out of a search.
  if (found.some(({ open }) => !open)) found.push(...(await forge.searchIssues({ words: title, onlyOpen: true })));
  const issues = [...new Map(found.map((issue) => [issue.number, issue])).values()];
  const open = issues.filter((issue) => issue.open);
  return {
    filed: await filedFor(forge, words, issues),
    same: open.filter((issue) => likeness(title, issue) === 'same'),
    near: open.filter((issue) => likeness(title, issue) === 'near').slice(0, MAX_NEAR),
  };
}

async function filedFor(forge: Forge, words: string, issues: FoundIssue[]): Promise<FoundIssue | undefined> {
  const digest = requestDigest(words);
  for (const issue of issues)
    if (readMarker(issue.body, 'request')?.digest === digest && (await forge.isTrusted(issue.author))) return issue;
  return undefined;
}

/** The issue to take when nobody can be asked, or undefined for a new one. */
export function onlyMatch({ filed, same }: Candidates): FoundIssue | undefined {
  if (filed || same.length < 2) return filed ?? same[0];
  const listed = same.map(({ number }) => `#${number}`).join(', ');
  throw new Stop('usage', `Several open issues match these words: ${listed}.`, 'Give the number of the one you mean.');
}

/** Leaves the words on GitHub once: in a new issue, or on the one given if they say more than its title. */
export async function recordWords(
  forge: Forge,
  words: string,
  { number, candidates }: { number: number | undefined; candidates?: Candidates },
): Promise<number> {
  if (number === undefined) {
    const near = [...(candidates?.same ?? []), ...(candidates?.near ?? [])].map((issue) => issue.number);
    return (await forge.openIssue(requestIssue(words, near.slice(0, MAX_NEAR)))).number;
  }
  const { title, body } = asIssue(words);
  const issue = await forge.issue(number);
  const isKnown = readMarker(issue.body, 'request')?.digest === requestDigest(words);
  if (issue.open && !isKnown && (body || likeness(title, issue) !== 'same'))
    await postOnce(forge, number, 'request', requestWordsComment(words));
  return number;
}
