// Finds and reads the team's notes in a commit.

import { posix } from 'node:path';
import { type ConfigPaths, notesPaths } from '../../core/config/locations.js';
import { type Note, parseNotes } from '../../core/notes/parse.js';
import { decodeText } from '../../text/decode.js';
import type { Repository } from '../git/repository.js';

export interface NotesFile {
  path: string;
  /** Undefined for a link or a folder. A link is not followed, since its target would not be protected. */
  bytes: Buffer | undefined;
  notes: Note[];
}

/** The name's case is ignored, since people also write `NOTES.md`. */
export async function readNotesFile(
  { git }: Repository,
  commit: string,
  configPaths: ConfigPaths,
): Promise<NotesFile | undefined> {
  const wanted = notesPaths(configPaths);
  const folders = wanted.map((path) => `${posix.dirname(path)}/`);
  const entries = await git.list(['ls-tree', '-z', '--full-tree', commit, '--', ...folders]);
  const [entry] = wanted.flatMap((path) => entries.filter((one) => one.toLowerCase().endsWith(`\t${path}`)));
  if (!entry) return undefined;
  const path = entry.slice(entry.indexOf('\t') + 1);
  const bytes = entry.startsWith('100') ? await git.readBytes(commit, path) : undefined;
  return { path, bytes, notes: bytes ? parseNotes(decodeText(bytes)) : [] };
}
