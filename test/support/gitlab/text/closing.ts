// Finds the issues that a merge request or a commit message closes.
import { type Reference, SHORT_ISSUE_REFERENCE, scanReferences } from './references.ts';

const VERBS = [
  ['close', 'closes', 'closed', 'closing'],
  ['fix', 'fixes', 'fixed', 'fixing'],
  ['resolve', 'resolves', 'resolved', 'resolving'],
  ['implement', 'implements', 'implemented', 'implementing'],
].flat();

/** Any URL, or another tracker's key, keeps the list going, although it closes nothing here. */
const ITEM = String.raw`(?:issues? +)?(?:https?://[^\s>,]+|${SHORT_ISSUE_REFERENCE}|[A-Z]\w+-\d+)`;

/**
 * A verb and its list of issues. It is matched on the raw text, so code does not protect. GitLab's default takes only
 * `fixes` and `Fixes`, but an administrator can change it, so this takes any case.
 */
export const CLOSING_PATTERN = new RegExp(String.raw`\b(?:${VERBS.join('|')}):? +(?:${ITEM} *,? *(?:and +)?)+`, 'i');

export function findClosingReferences(text: string): Reference[] {
  return [...text.matchAll(new RegExp(CLOSING_PATTERN, 'gi'))]
    .flatMap(([statement]) => statement.split(/[ ,]+/).flatMap(scanReferences))
    .filter(({ kind }) => kind === 'issue');
}
