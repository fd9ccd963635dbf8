/** Fits lists of any length into comments of limited size. */

/** What a bullet or a blank line adds to each piece. */
const SEPARATOR = 3;

/** Splits the pieces, in order, into groups of at most `maxLength` characters. A longer piece is a group by itself. */
export function groupBySize(pieces: string[], maxLength: number): string[][] {
  const groups: string[][] = [];
  let used = Number.POSITIVE_INFINITY;
  for (const piece of pieces.filter(Boolean)) {
    if (used + piece.length > maxLength) {
      groups.push([]);
      used = 0;
    }
    groups.at(-1)?.push(piece);
    used += piece.length + SEPARATOR;
  }
  return groups;
}

/** The first lines that fit, and a count of the others. Use it for something that is listed in full elsewhere. */
export function truncateList(lines: string[], maxLength: number, others = 'more'): string[] {
  const [fitting = []] = groupBySize(lines, maxLength);
  const rest = lines.length - fitting.length;
  return rest > 0 ? [...fitting, `and ${rest} ${others}`] : fitting;
}
