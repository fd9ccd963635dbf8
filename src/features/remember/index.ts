import type { Context } from '../../context/context.js';
import { notesBranchOf } from '../../context/notes.js';
import { unmatchedGlobs } from '../../core/config/globs.js';
import { notesPaths } from '../../core/config/locations.js';
import { fillPattern } from '../../core/config/patterns.js';
import { readMarker } from '../../core/ledger/markers.js';
import { hasNote } from '../../core/notes/add.js';
import type { Value } from '../../core/results/index.js';
import { Stop } from '../../core/stop.js';
import type { Pull } from '../../forge/pulls.js';
import {
  addedNoteText,
  knownNoteText,
  linesToAddText,
  notesPullBody,
  unopenedPullText,
} from '../../render/remember.js';
import { pushChange } from '../../state/push.js';
import { plainLine } from '../../text/escape.js';
import { readNotesFile } from '../../workspace/project/notes-file.js';
import { findNoteCommand, type NoteCommand } from './command.js';
import { commitNote } from './commit.js';
import { findNotesBranch, type NotesBranch } from './notes-branch.js';

/** Each try that is overtaken means that another command's note got in, so this many can be given at once. */
const MAX_TRIES = 10;

interface Outcome {
  report: string;
  pull?: Pull;
}

/**
 * `publish` in a remember pass: adds a maintainer's note to the one pull request for the notes file, and replies. It
 * calls no model, and leaves the ledger alone. Each step checks first, so it can be repeated after a crash.
 */
export async function remember(context: Context<'publish'>): Promise<Value<'publish'>> {
  const { forge, route } = context;
  if (route.remember?.cause !== 'command') throw new Error('A remember pass has no command');
  const command = await findNoteCommand(forge, await forge.readThread(route.thread), route.remember);
  const { report, pull }: Outcome =
    'refusal' in command ? { report: command.refusal } : await addOrExplain(context, command);
  if ('reply' in command) await command.reply(report);
  return {
    number: pull?.number ?? null,
    url: pull?.url ?? null,
    branch: pull?.branch ?? null,
    reviewOrder: null,
    report,
  };
}

/** Adds the note. If that cannot be done, the report has the cause and the lines to add. */
async function addOrExplain(context: Context<'publish'>, command: NoteCommand): Promise<Outcome> {
  const { forge, route, signal } = context;
  for (let tries = 1; ; tries++) {
    try {
      return await addNote(context, command);
    } catch (stop) {
      signal.throwIfAborted();
      if (!(stop instanceof Stop)) throw stop;
      if (stop.reason === 'overtaken' && tries < MAX_TRIES) continue;
      const place = { path: notesPaths(forge.paths.config)[0], base: notesBranchOf(route) };
      return { report: linesToAddText(command.note, { stop, ...place }, forge.wording) };
    }
  }
}

async function addNote(context: Context<'publish'>, command: NoteCommand): Promise<Outcome> {
  const { forge, route, workspace, signal } = context;
  const { note } = command;
  const repository = await workspace.requireClone();
  const base = notesBranchOf(route);
  const tip = await repository.fetchBranch(base);
  const onBase = await readNotesFile(repository, tip, forge.paths.config);
  const path = onBase?.path ?? notesPaths(forge.paths.config)[0];
  if (hasNote(onBase?.notes ?? [], note)) return { report: knownNoteText({ path, base }) };

  const branch = await findNotesBranch(context, { base, path });
  const parent = branch.head ?? tip;
  const file = await readNotesFile(repository, parent, forge.paths.config);
  if (!hasNote(file?.notes ?? [], note)) {
    const head = await commitNote(context, command, { parent, path, file });
    const target = { branch: branch.name, base, remote: branch.head, beforeMove: async () => signal.throwIfAborted() };
    await pushChange(context, { start: parent, base: parent, head }, target);
    // After a merge, nothing would take this commit into the base.
    if (branch.pull && (await forge.listPulls(branch.name)).every(({ state }) => state !== 'open'))
      throw new Stop('overtaken', 'The notes were merged or closed meanwhile.', '');
  }

  const unmatched = unmatchedGlobs(note.scopes.flat(), await repository.listFiles(tip));
  try {
    const pull = await openNotesPull(context, command, branch, { base, path });
    return { pull, report: addedNoteText(note, { pull, unmatched }, forge) };
  } catch (stop) {
    signal.throwIfAborted();
    if (!(stop instanceof Stop)) throw stop;
    const url = forge.compareUrl?.(base, branch.name);
    return { report: unopenedPullText(note, { stop, path, base, url }, forge.wording) };
  }
}

async function openNotesPull(
  { forge, route, progress }: Context<'publish'>,
  command: NoteCommand,
  branch: NotesBranch,
  { base, path }: { base: string; path: string },
): Promise<Pull> {
  const values = { title: 'Add notes for fix-issue', type: 'docs', number: route.thread.number };
  const title = plainLine(fillPattern(route.config.patterns.title, values));
  const pull =
    branch.pull ?? (await forge.openPull({ branch: branch.name, base, title, body: notesPullBody(command, path) }));
  // It is opened as a draft. One that a person has made a draft since stays one.
  if (pull.draft && Number(readMarker(pull.body, 'notes')?.from) === command.id)
    await forge.setDraft(pull.number, false).catch(({ message }) => progress.warn(message));
  return pull;
}
