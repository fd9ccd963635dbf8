import { descendants, parseMarkdown, rangeOf } from '../markdown.js';

const BOX = /\[([ xX])\]/;

/** Replaces a task list's checkboxes with symbols, for a comment that a click must not edit. Code is left alone. */
export function withoutCheckboxes(markdown: string): string {
  if (!BOX.test(markdown)) return markdown;
  const items = [...descendants(parseMarkdown(markdown))].filter(
    (node) => node.type === 'listItem' && typeof node.checked === 'boolean',
  );
  return items.reduceRight((text, item) => {
    const { start } = rangeOf(item);
    return text.slice(0, start) + text.slice(start).replace(BOX, (_box, mark) => (mark === ' ' ? '☐' : '☑'));
  }, markdown);
}
