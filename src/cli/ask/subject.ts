// Works out what `fix-issue ask` is about: an issue, a pull request, local work, or just this clone.

import { join } from 'node:path';
import { MAX_COMMAND_LENGTH } from '../../core/ledger/command.js';
import { Stop } from '../../core/stop.js';
import { issueThread, type Thread, threadOf } from '../../core/thread.js';
import { localForge } from '../../forge/local.js';
import { type CliContext, requireClone } from '../project/context.js';
import { openLocalProject, openThread, type Project } from '../project/index.js';
import { parseTarget, type ThreadTarget } from '../project/target.js';

const EXAMPLE = 'For example: fix-issue ask "Where are retries decided?"';

export interface AskSubject extends Pick<Project, 'git' | 'forge' | 'remote'> {
  thread: Thread;
  /** Empty if the issue itself is the question. */
  question: string;
  /** Set for a question about the clone alone. */
  commit?: string;
}

/** The first argument is the subject if that is all it holds. The rest is the question. */
function splitArguments(args: string[], context: CliContext): { target: ThreadTarget | undefined; question: string } {
  const first = args[0]?.trim() ? parseTarget(args[0], context) : undefined;
  const target = first && 'number' in first ? first : undefined;
  const question = args
    .slice(target ? 1 : 0)
    .join(' ')
    .trim();
  if (!target && !question) throw new Stop('usage', 'There is no question.', EXAMPLE);
  if (question.length > MAX_COMMAND_LENGTH)
    throw new Stop('usage', `A question may hold at most ${MAX_COMMAND_LENGTH} characters.`, 'Shorten it.');
  return { target, question };
}

/** `folder` is the run's temporary folder. */
export async function openAskSubject(
  context: CliContext,
  { args, local, folder }: { args: string[]; local: boolean; folder: string },
): Promise<AskSubject> {
  const { target, question } = splitArguments(args, context);
  if (!target) return openClone(context, question, folder);
  if (local) {
    if (!target.isBareNumber)
      throw new Stop('usage', '`--local` takes the number of local work.', 'See `fix-issue list`.');
    // The work's own base is in its ledger, so any branch may be checked out, or none.
    const branch = await requireClone(context).tryRun(['symbolic-ref', '--quiet', '--short', 'HEAD']);
    const project = await openLocalProject(context, { number: target.number }, branch ?? 'HEAD');
    return { ...project, thread: await project.openWork(), question };
  }
  const otherwise = 'For local work, add `--local`. To ask about this clone, give only the question, in quotes.';
  const { project, issue } = await openThread(context, target, { writes: false, otherwise });
  if (issue.kind === 'pull' && !question) throw new Stop('usage', 'There is no question.', `Put it after ${args[0]}.`);
  return { ...project, thread: threadOf(issue), question };
}

async function openClone(context: CliContext, question: string, folder: string): Promise<AskSubject> {
  const git = requireClone(context);
  const commit = await git.tryRun(['rev-parse', '--verify', '--quiet', 'HEAD']);
  if (!commit) throw new Stop('usage', 'This repository has no commit yet.', 'Commit the project first.');
  const { configPaths, wording } = context.home;
  const place = { git, root: git.folder, folder: join(folder, 'work'), branch: 'HEAD' };
  const forge = localForge({ ...place, user: '', description: question, configPaths, wording });
  return { git, forge, remote: { url: '.' }, thread: issueThread(forge.number), question, commit };
}
