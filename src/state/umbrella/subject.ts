import type { IssueText } from '../../core/results/index.js';
import type { Item } from '../../core/umbrella/schema.js';
import type { Forge, Issue } from '../../forge/forge.js';

/**
 * Reads the text that the work is about: the issue's, or one item's. The number is always that of the ledger's issue.
 */
export async function readSubject(
  forge: Forge,
  { number, title, body }: Issue,
  item?: Item | null,
): Promise<IssueText> {
  if (!item) return { number, title, body };
  const child = item.number === null ? undefined : await forge.findIssue(item.number);
  return { number, title: child?.title ?? item.title, body: child?.body ?? '', umbrella: { title, body } };
}
