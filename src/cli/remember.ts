import { lstatSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { unmatchedGlobs } from '../core/config/globs.js';
import { notesPaths } from '../core/config/locations.js';
import { hasNote, newNote, withNoteAdded } from '../core/notes/add.js';
import { parseNotes } from '../core/notes/parse.js';
import { Stop } from '../core/stop.js';
import { scopeText } from '../render/remember.js';
import { decodeText } from '../text/decode.js';
import { codeSpan } from '../text/escape.js';
import { type ContextOptions, readContext, requireClone } from './project/context.js';
import type { Terminal } from './terminal/index.js';

export interface RememberRequest extends ContextOptions {
  text: string;
  json: boolean;
}

const statOf = (path: string) => lstatSync(path, { throwIfNoEntry: false });

/** The notes file at that path, with its name in any case. Stops at a link, since no role reads notes through one. */
function findNotesFile(root: string, wanted: string): string | undefined {
  const folder = posix.dirname(wanted);
  for (const path of [posix.dirname(folder), folder]) {
    const stats = statOf(join(root, path));
    if (!stats) return undefined;
    if (!stats.isDirectory()) throw new Stop('usage', `${path} is a link or a file.`, 'Make it a folder.');
  }
  const path = readdirSync(join(root, folder))
    .map((name) => `${folder}/${name}`)
    .find((found) => found.toLowerCase() === wanted);
  if (path && !statOf(join(root, path))?.isFile())
    throw new Stop('usage', `${path} is a link or a folder.`, 'Make it a file.');
  return path;
}

/** `fix-issue remember`: adds a note to the file in this clone. It commits nothing, and needs no token or key. */
export async function remember(terminal: Terminal, request: RememberRequest): Promise<void> {
  const context = await readContext(request);
  const git = requireClone(context);
  const note = newNote(request.text);
  const paths = notesPaths(context.home.configPaths);
  const existing = paths.reduce<string | undefined>(
    (found, path) => found ?? findNotesFile(git.folder, path),
    undefined,
  );
  const path = existing ?? paths[0];
  const file = join(git.folder, path);
  const before = existing ? readFileSync(file) : undefined;
  const added = !before || !hasNote(parseNotes(decodeText(before)), note);
  if (added) {
    const after = withNoteAdded(before, note, path);
    mkdirSync(join(file, '..'), { recursive: true });
    // Only the new bytes are written, so a failure loses none of the old ones.
    writeFileSync(file, after.subarray(before?.length ?? 0), { flag: 'a' });
    const unmatched = unmatchedGlobs(note.scopes.flat(), await git.list(['ls-files', '-z']));
    terminal.show(
      `Added the note to ${codeSpan(path)}. ${scopeText(note, unmatched)} It counts once it is committed and merged into the base branch.`,
    );
  } else terminal.show(`That note is in ${codeSpan(path)} already.`);
  if (request.json) terminal.print({ path, added, paths: note.scopes.flat(), error: null });
}
