import { distance } from 'fastest-levenshtein';
import { collapseWhitespace } from './whitespace.js';

const MAX_LINES = 50_000;
const MAX_COMPARED = 2_000;
const CANDIDATES = 40;

const trigramsOf = (text: string): string[] =>
  Array.from({ length: Math.max(0, text.length - 2) }, (_, at) => text.slice(at, at + 3));

/**
 * Finds the run of lines that is most like a text, whatever their white space. `start` counts from 0. Undefined if
 * more than half of the text would have to change.
 */
export function findNearestLines(lines: string[], text: string): { start: number; count: number } | undefined {
  const comparable = (whole: string): string => collapseWhitespace(whole).slice(0, MAX_COMPARED);
  const [wanted, count] = [comparable(text), Math.min(lines.length, text.trim().split('\n').length)];
  const trigrams = new Set(trigramsOf(wanted));
  // Shared trigrams pick a few candidates cheaply, and the edit distance decides between them.
  const sums = [0];
  for (const line of lines.slice(0, MAX_LINES)) {
    const shared = new Set(trigramsOf(comparable(line)).filter((trigram) => trigrams.has(trigram)));
    sums.push((sums.at(-1) ?? 0) + shared.size);
  }
  const [best] = sums
    .slice(count)
    .map((sum, start) => ({ start, shared: sum - (sums[start] ?? 0) }))
    .filter(({ shared }) => shared * 3 > trigrams.size)
    .sort((a, b) => b.shared - a.shared)
    .slice(0, CANDIDATES)
    .map(({ start }) => {
      const found = comparable(lines.slice(start, start + count).join('\n'));
      const edits = distance(wanted, found);
      // The text may begin and end inside a line, so what the lines have in excess counts for little.
      const excess = Math.max(0, found.length - wanted.length);
      return { start, missing: edits - excess, cost: edits - 0.8 * excess };
    })
    .sort((a, b) => a.cost - b.cost);
  return best && best.missing * 2 <= wanted.length ? { start: best.start, count } : undefined;
}
