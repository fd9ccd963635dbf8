/** Splits a diff into parts that each fit one review. */

import parseDiff from 'parse-diff';

/** A part of a diff that is a valid diff itself. `from` is the first line that it shows of the new file. */
export interface DiffPart {
  diff: string;
  files: { path: string; from: number }[];
}

export interface Patch {
  path: string;
  /** The old name of a file that was moved. */
  oldPath?: string;
  text: string;
}

export interface SplitDiff {
  parts: DiffPart[];
  /** Files with a line that no part could hold. */
  unsplittable: string[];
  /** Files that are wholly or partly missing, because the limit on parts was reached. */
  overflow: string[];
}

/** The characters reserved for a hunk's `@@` line. */
const HUNK_HEADER = 60;

const headerOf = (patch: string): string => patch.slice(0, patch.indexOf('\n@@ ') + 1 || undefined);

export function patchesOf(diff: string): Patch[] {
  return diff.split(/(?<=\n)(?=diff --git )/).flatMap((text) => {
    const { from = '', to = '' } = parseDiff(headerOf(text))[0] ?? {};
    const path = to === '/dev/null' ? from : to;
    const moved = from !== path && from !== '/dev/null';
    return text ? { path, ...(moved && { oldPath: from }), text } : [];
  });
}

export const isBinary = ({ text }: Patch): boolean => /^Binary files .* differ$/m.test(headerOf(text));

/** Fills parts in order, and never splits a file that fits in one. There is always at least one part. */
export function splitDiff(patches: Patch[], { size, maxParts }: { size: number; maxParts: number }): SplitDiff {
  const parts: DiffPart[] = [{ diff: '', files: [] }];
  const unsplittable: string[] = [];
  for (const [index, { path, text }] of patches.entries()) {
    const pieces = text.length <= size ? [{ text, from: 1 }] : splitPatch(text, size);
    if (!pieces) unsplittable.push(path);
    for (const { text, from } of pieces ?? []) {
      if ((parts.at(-1) as DiffPart).diff.length + text.length > size) {
        if (parts.length === maxParts)
          return { parts, unsplittable, overflow: patches.slice(index).map(({ path }) => path) };
        parts.push({ diff: '', files: [] });
      }
      const part = parts.at(-1) as DiffPart;
      part.diff += text;
      part.files.push({ path, from });
    }
  }
  return { parts, unsplittable, overflow: [] };
}

/** Splits one file's patch into several, each with the file's header. Undefined if a line is too long for any. */
function splitPatch(patch: string, size: number): { text: string; from: number }[] | undefined {
  const header = headerOf(patch);
  const room = size - header.length - HUNK_HEADER;
  const hunks = patch.slice(header.length).split(/(?<=\n)(?=@@ )/);
  const pieces: { text: string; from: number }[] = [];
  for (const hunk of hunks.flatMap((whole) => (whole.length <= room ? whole : cutHunk(whole, room)))) {
    if (header.length + hunk.length > size) return undefined;
    const last = pieces.at(-1);
    if (last && last.text.length + hunk.length <= size) last.text += hunk;
    else pieces.push({ text: header + hunk, from: startsOf(hunk).now });
  }
  return pieces;
}

function startsOf(hunk: string): { old: number; now: number } {
  const [, old, now] = /^@@ -(\d+)(?:,\d+)? \+(\d+)/.exec(hunk) ?? [];
  return { old: Number(old), now: Number(now) };
}

function cutHunk(hunk: string, room: number): string[] {
  const start = startsOf(hunk);
  const hunks: string[] = [];
  let open = { text: '', old: 0, now: 0 };
  const close = (): void => {
    hunks.push(`@@ -${start.old},${open.old} +${start.now},${open.now} @@\n${open.text}`);
    start.old += open.old;
    start.now += open.now;
    open = { text: '', old: 0, now: 0 };
  };
  for (const line of hunk.split(/(?<=\n)/).slice(1)) {
    if (open.text && open.text.length + line.length > room) close();
    open.text += line;
    if (line[0] === ' ' || line[0] === '-') open.old++;
    if (line[0] === ' ' || line[0] === '+') open.now++;
  }
  close();
  return hunks;
}
