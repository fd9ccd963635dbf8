// Where in a merge request's diff a comment on a line of the head goes.
import parseDiff from 'parse-diff';
import { z } from 'zod';
import { Text } from './api.js';

/** `diff` has only the hunks, and is empty for a file that is binary or too large. */
export const FileDiff = z.object({ old_path: z.string(), new_path: z.string(), diff: Text });
export type FileDiff = z.infer<typeof FileDiff>;

export interface LinePosition {
  old_path: string;
  new_path: string;
  old_line?: number;
  new_line: number;
}

/** An added line has only its new number, and an unchanged one needs both. Undefined if the diff does not show the line. */
export function positionOf(diffs: FileDiff[], path: string, line: number): LinePosition | undefined {
  const file = diffs.find(({ new_path }) => new_path === path);
  if (!file) return undefined;
  const position = { old_path: file.old_path, new_path: path, new_line: line };
  for (const change of parseDiff(file.diff).flatMap(({ chunks }) => chunks.flatMap(({ changes }) => changes))) {
    if (change.type === 'add' && change.ln === line) return position;
    if (change.type === 'normal' && change.ln2 === line) return { ...position, old_line: change.ln1 };
  }
  return undefined;
}
