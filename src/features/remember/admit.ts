import { isWiredForConversation, requireEngine } from '../../context/context.js';
import { notesPaths } from '../../core/config/locations.js';
import { Stop } from '../../core/stop.js';
import { linesToAddText } from '../../render/remember.js';
import type { AdmitSidePass } from '../../state/pass-input.js';
import { findNoteCommand } from './command.js';

/** Decides whether a comment's note is added. Whatever the work is doing does not matter. */
export const admitRemember: AdmitSidePass = async (services, state, { request, config }) => {
  const { forge, progress } = services;
  if (request.cause !== 'command') throw new Error('Only a command adds a note');
  if (request.reviewOnly && (await requireEngine(services).hasMainWorkflow()))
    return { refusal: 'The fix-issue workflow adds the note.' };
  const command = await findNoteCommand(forge, state, request);
  if ('refusal' in command) return command;
  if (request.reviewOnly || !isWiredForConversation(services)) {
    const stop = request.reviewOnly
      ? new Stop('usage', 'The review workflow pushes nothing.', '')
      : new Stop('usage', 'This workflow does not set `conversation` on `route`.', '');
    const base = config.base ?? (await forge.readRepository()).defaultBranch;
    await command.reply(
      linesToAddText(command.note, { stop, path: notesPaths(forge.paths.config)[0], base }, forge.wording),
    );
    return { refusal: `${stop.message} The reply has the lines to add.` };
  }
  // A reaction is optional, so its failure must not lose the note.
  await command.react()?.catch(({ message }) => progress.warn(message));
  return { route: { remember: request } };
};
