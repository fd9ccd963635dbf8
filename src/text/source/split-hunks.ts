// Splits the change to one file into hunks that can each be taken out again. A hunk is a run of changed lines, so
// edits with even one unchanged line between them are separate, though git would print them as one.

import { diffArrays } from 'diff';
import { importedNames, usesName } from './imports.js';
import { inlineTestLines } from './inline-tests.js';
import { codeSignature, codeTokens } from './tokens.js';

export interface FileHunk {
  /** Its first line of code in the new file. For a deletion, the line that now stands in its place. */
  line: number;
  /** The lines of code that it changes or removes, counted in the old file. */
  oldLines: number[];
  /** The new file without this hunk. */
  without(): string;
}

interface Line {
  /** Without its line end. */
  text: string;
  number: number;
}

/** The new file has `added` where the old one had `removed`. `at` is the new file's line at which that starts. */
interface Edit {
  at: number;
  removed: Line[];
  added: Line[];
}

/** With more changed lines than this, the file is one hunk, since the time to compare grows with their square. */
const MAX_EDIT_LENGTH = 3000;

/** Texts are Latin-1, one character for each byte, so that a file in any encoding is put back exactly. */
const BOM = /^\xef\xbb\xbf/;
const normalise = (text: string): string => text.replace(BOM, '').replaceAll('\r\n', '\n');

interface Source {
  /** Its lines, without those of its tests. */
  lines: Line[];
  /** For each line that holds code, its names and numbers. */
  code: Map<number, string>;
  hasTests: boolean;
}

function readSource(path: string, text: string): Source {
  const plain = normalise(text);
  const tokens = codeTokens(path, plain);
  const tests = inlineTestLines(path, tokens);
  const code = new Map<number, string>();
  for (const { text: token, line, lastLine, isString } of tokens) {
    const word = !isString && /^\w/.test(token) ? `${token} ` : '';
    for (let number = line; number <= lastLine; number++) code.set(number, (code.get(number) ?? '') + word);
  }
  const all = plain === '' ? [] : plain.replace(/\n$/, '').split('\n');
  const lines = all
    .map((line, index) => ({ text: line, number: index + 1 }))
    .filter(({ number }) => !tests.has(number));
  return { lines, code, hasTests: tests.size > 0 };
}

export const hasInlineTests = (path: string, text: string): boolean => readSource(path, text).hasTests;

function findEdits(before: Line[], after: Line[]): Edit[] {
  const texts = (lines: Line[]): string[] => lines.map(({ text }) => text);
  const changes = diffArrays(texts(before), texts(after), { maxEditLength: MAX_EDIT_LENGTH });
  if (!changes) return [{ at: after[0]?.number ?? 1, removed: before, added: after }];
  const edits: Edit[] = [];
  let [old, now] = [0, 0];
  let open: Edit | undefined;
  for (const { added, removed, count } of changes) {
    if (!added && !removed) open = undefined;
    else if (!open) {
      open = { at: (after[now - 1]?.number ?? 0) + 1, removed: [], added: [] };
      edits.push(open);
    }
    if (open && removed) open.removed = before.slice(old, old + count);
    if (open && added) open.added = after.slice(now, now + count);
    if (!added) old += count;
    if (!removed) now += count;
  }
  return edits;
}

/** The new file with some edits undone. Restored lines get the new file's line ends. */
function undo(text: string, edits: Edit[]): string {
  const end = text.includes('\r\n') ? '\r\n' : '\n';
  const lines = text.replace(BOM, '').split(/(?<=\n)/);
  const last = lines.at(-1);
  if (last && !last.endsWith('\n')) lines[lines.length - 1] += end;
  for (const { added } of edits) for (const { number } of added) lines[number - 1] = '';
  for (const { at, added, removed } of edits.toSorted((a, b) => b.at - a.at)) {
    const index = (added[0]?.number ?? at) - 1;
    lines[index] = removed.map((line) => line.text + end).join('') + (lines[index] ?? '');
  }
  return (BOM.exec(text)?.[0] ?? '') + lines.join('');
}

/**
 * Groups imports with the edits that need them. An import is taken out with the last edit that uses it, since an unused
 * one may break the build, which would look as if a test had noticed. An import that no edit explains is a hunk itself.
 */
function groupWithImports(path: string, edits: Edit[], sides: Record<'removed' | 'added', Line[]>): Edit[][] {
  const namesOf = ({ text }: Line): string[] | undefined => importedNames(path, text);
  const linesOf = ({ removed, added }: Edit): Line[] => [...removed, ...added].filter(({ text }) => text.trim());
  const isImport = (edit: Edit): boolean => linesOf(edit).every(namesOf);
  const codeEdits = edits.filter((edit) => !isImport(edit));
  const groups = new Map(codeEdits.map((edit) => [edit, [edit]]));
  const usesOf = (name: string, side: 'removed' | 'added'): Line[] =>
    sides[side].filter((line) => usesName(path, line.text, name) && !namesOf(line));

  const parts = edits
    .filter(isImport)
    .flatMap((edit) =>
      edit.removed.length > 0 ? edit : edit.added.map((line) => ({ at: line.number, removed: [], added: [line] })),
    );
  for (const part of parts) {
    const isMoved = (line: Line): boolean =>
      Object.values(sides).every((all) => all.some(({ text }) => text === line.text));
    if (linesOf(part).every(isMoved)) continue;
    const [old, now] = [part.removed, part.added].map((lines) => lines.flatMap((line) => namesOf(line) ?? []));
    const gained = (now ?? []).filter((name) => !old?.includes(name)).map((name) => usesOf(name, 'added'));
    const lost = (old ?? []).filter((name) => !now?.includes(name)).map((name) => usesOf(name, 'removed'));
    const ownerOf = (line: Line): Edit | undefined => codeEdits.find((edit) => linesOf(edit).includes(line));
    const uses = [...gained, ...lost];
    if (uses.length === 0 || !uses.every((lines) => lines.length > 0 && lines.every(ownerOf))) {
      groups.set(part, [part]);
      continue;
    }
    for (const edit of codeEdits) {
      const isOnlyUser = gained.flat().every((line) => ownerOf(line) === edit);
      const needsBack = gained.length > 0 || lost.flat().some((line) => ownerOf(line) === edit);
      if (isOnlyUser && needsBack) groups.get(edit)?.push(part);
    }
  }
  return [...groups.values()];
}

/** The hunks that change what a file does. Comments, formatting, line ends and the file's own tests make none. */
export function splitHunks(path: string, before: string, after: string): FileHunk[] {
  const signatureOf = (text: string): string => codeSignature(path, normalise(text));
  const signature = signatureOf(after);
  if (signatureOf(before) === signature) return [];
  const [old, now] = [readSource(path, before), readSource(path, after)];
  const wordsIn = (lines: Line[], { code }: Source): string => lines.map(({ number }) => code.get(number)).join('');
  // Comparing the words is quick. Otherwise the whole file is read again, since an edit may open a comment or a string.
  const changesCode = (edit: Edit): boolean =>
    wordsIn(edit.removed, old) !== wordsIn(edit.added, now) || signatureOf(undo(after, [edit])) !== signature;
  const edits = findEdits(old.lines, now.lines).filter(changesCode);
  const lastLine = normalise(after).replace(/\n$/, '').split('\n').length;
  const codeOf = ({ lines, code }: Source): Line[] => lines.filter(({ number }) => code.has(number));
  return groupWithImports(path, edits, { removed: codeOf(old), added: codeOf(now) })
    .map((group) => {
      const { at, added, removed } = group[0] as Edit;
      const first = added.find(({ number }) => now.code.has(number)) ?? added[0];
      const oldLines = removed.map(({ number }) => number).filter((number) => old.code.has(number));
      return { line: first?.number ?? Math.min(at, lastLine), oldLines, without: () => undo(after, group) };
    })
    .sort((a, b) => a.line - b.line);
}
