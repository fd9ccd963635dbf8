// Detects a regression test that was weakened after it was seen to fail.

import parseDiff from 'parse-diff';

/**
 * Strips formatting and comments from code, so that reformatting is no change and a commented-out test counts as gone.
 */
function normaliseCode(code: string): string {
  return code
    .replace(/^[ \t]*\/\*.*?(?:\*\/|(?!.))/gms, '')
    .replace(/^[ \t]*(?:\/\/|#(?![[!])).*/gm, '')
    .replace(/[\s,;()'"`]+/g, '');
}

const countOccurrences = (text: string, piece: string): number => text.split(piece).length - 1;

/** The blocks of consecutive added or removed lines. */
function hunksOf({ chunks }: parseDiff.File, side: 'add' | 'del'): { code: string; line: number }[] {
  const hunks: { code: string; line: number; next: number }[] = [];
  for (const change of chunks.flatMap(({ changes }) => changes)) {
    if (change.type !== side || change.content.startsWith('\\')) continue;
    const last = hunks.at(-1);
    if (last?.next === change.ln)
      Object.assign(last, { code: `${last.code}\n${change.content.slice(1)}`, next: last.next + 1 });
    else hunks.push({ code: change.content.slice(1), line: change.ln, next: change.ln + 1 });
  }
  return hunks;
}

/**
 * The first line of a snapshot's change to one file that the final file undoes: either what it added is no longer there
 * in one piece, or what it removed is back. Undefined if the change is intact.
 */
export function undoneLine(diff: string, texts: { red: string; final: string }): number | undefined {
  const [file] = parseDiff(diff);
  if (!file) return undefined;
  const [red, final] = [normaliseCode(texts.red), normaliseCode(texts.final)];
  // A hunk that begins or ends inside a comment is not found even in its own file, and says nothing.
  const lost = hunksOf(file, 'add').find(
    ({ code }) => red.includes(normaliseCode(code)) && !final.includes(normaliseCode(code)),
  );
  const back = hunksOf(file, 'del').find(
    ({ code }) =>
      /\w/.test(normaliseCode(code)) &&
      countOccurrences(final, normaliseCode(code)) > countOccurrences(red, normaliseCode(code)),
  );
  return (lost ?? back)?.line;
}
