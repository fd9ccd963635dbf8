import type { IssueReference } from '../../text/issue/references.js';
import { descendants, parseMarkdown } from '../../text/markdown.js';

const CLOSING =
  /\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?\s+(?:(?:(?:https?:\/\/[^/\s]+\/)?([\w.-]+\/[\w.-]+))?(?:#|\/issues\/)|gh-)(\d{1,9})\b/gi;

/** The issues that merging a pull request with this text would close. Keywords inside code close nothing. */
export function issuesClosedBy(text: string): IssueReference[] {
  const words = [...descendants(parseMarkdown(text))].flatMap((node) => {
    if (node.type === 'text') return node.value;
    return ['strong', 'emphasis', 'link'].includes(node.type) ? [] : ' . ';
  });
  return [...words.join('').matchAll(CLOSING)].map(([, repository, number]) => ({
    kind: 'issue',
    repository,
    number: Number(number),
  }));
}
