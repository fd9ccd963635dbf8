import type { IssueText } from '../../core/results/index.js';
import { issueThread } from '../../core/thread.js';
import type { Item } from '../../core/umbrella/schema.js';
import type { Forge } from '../../forge/forge.js';
import type { Issue } from '../../forge/threads.js';

/**
 * Reads the text that the work is about: the issue's, or one item's. The number is always that of the ledger's issue.
 */
export async function readSubject(
  forge: Forge,
  { number, title, body }: Issue,
  item?: Item | null,
): Promise<IssueText> {
  if (!item) return { number, title, body };
  const child = item.number === null ? undefined : await forge.tracker?.findIssue(issueThread(item.number));
  return { number, title: child?.title ?? item.title, body: child?.body ?? '', umbrella: { title, body } };
}
