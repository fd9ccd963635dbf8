/** Lists of any length, in comments of limited size. */

/** What a bullet or a blank line adds to each piece. */
const SEPARATOR = 3;

/** The pieces in order, in groups of at most `room` characters. A longer piece is a group by itself. */
export function inGroups(pieces: string[], room: number): string[][] {
  const groups: string[][] = [];
  let used = Number.POSITIVE_INFINITY;
  for (const piece of pieces.filter(Boolean)) {
    if (used + piece.length > room) {
      groups.push([]);
      used = 0;
    }
    groups.at(-1)?.push(piece);
    used += piece.length + SEPARATOR;
  }
  return groups;
}

/** The first lines that fit, and a count of the others. For a summary of something that is listed in full elsewhere. */
export function firstOf(lines: string[], room: number, others = 'more'): string[] {
  const [fitting = []] = inGroups(lines, room);
  const rest = lines.length - fitting.length;
  return rest > 0 ? [...fitting, `and ${rest} ${others}`] : fitting;
}
