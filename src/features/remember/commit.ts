import type { Context } from '../../context/context.js';
import { fillPattern } from '../../core/config/patterns.js';
import { withNoteAdded } from '../../core/notes/add.js';
import { sourceTrailer } from '../../core/notes/branch.js';
import { Stop } from '../../core/stop.js';
import { commitText } from '../../text/escape.js';
import type { NotesFile } from '../../workspace/project/notes-file.js';
import type { NoteCommand } from './command.js';

/** The note's text stays out of the message, where it could close an issue or skip CI. */
async function messageFor({ route, workspace }: Context<'publish'>, url: string): Promise<string> {
  const values = { subject: 'Add a note for fix-issue', type: 'docs', number: route.thread.number };
  const trailers = [sourceTrailer(url)];
  if (route.config['sign-off']) {
    const committer = await workspace.repository.git.run(['var', 'GIT_COMMITTER_IDENT']);
    trailers.push(`Signed-off-by: ${committer.slice(0, committer.lastIndexOf('>') + 1)}`);
  }
  // A team's pattern may hold closing keywords, and a note must not close the issue on which it was given.
  return `${commitText(fillPattern(route.config.patterns.commit, values))}\n\n${trailers.join('\n')}`;
}

/** Creates a commit on `parent` that adds the note, and changes no other file. */
export async function commitNote(
  context: Context<'publish'>,
  { note, url }: NoteCommand,
  { parent, path, file }: { parent: string; path: string; file: NotesFile | undefined },
): Promise<string> {
  const { repository, tempCommits } = context.workspace;
  if (file && !file.bytes) throw new Stop('usage', `${path} is a link or a folder.`, 'Make it a file.');
  const bytes = withNoteAdded(file?.bytes, note, path);
  const commit = await tempCommits.createFromBytes(parent, path, bytes, await messageFor(context, url));
  const inTheWay = (await repository.listChangedFiles(parent, commit)).find((changed) => changed.path !== path);
  if (inTheWay) throw new Stop('usage', `${inTheWay.path} is not a folder.`, 'Make it one.');
  return commit;
}
