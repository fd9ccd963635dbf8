// Decides what `fix-issue run` works on: an issue on GitHub, or local work.

import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type ModelAccess, requireCredentials } from '../../agent/access.js';
import { parseConfig } from '../../core/config/config-file.js';
import type { PlanFile } from '../../core/plan/plan-file.js';
import { Stop } from '../../core/stop.js';
import { issueThread, type Thread, threadOf } from '../../core/thread.js';
import { hasLocalWork, localWorkNumbers } from '../../forge/local-records.js';
import { requestDigest } from '../../render/request.js';
import { findMatchingIssues, recordDescription } from '../../stages/route/from-description/find-issue.js';
import { decodeText } from '../../text/decode.js';
import { redact } from '../../text/redact.js';
import {
  type CliContext,
  type ContextOptions,
  findStateFolder,
  readContext,
  requireClone,
} from '../project/context.js';
import { findConfigPaths } from '../project/gitlab-project.js';
import { openGitHubProject, openLocalProject, type Project, type WorkOpener } from '../project/index.js';
import { TARGET_HINT } from '../project/target.js';
import type { Terminal } from '../terminal/index.js';
import { readRunArgument } from './argument.js';
import { chooseIssue } from './choose-issue.js';
import { interview } from './interview.js';

export interface ResolveOptions extends ContextOptions {
  argument: string | undefined;
  planPath?: string;
  /** Where a description goes, if `--local` or `--github` was given. */
  destination?: 'local' | 'github';
  approve: boolean;
  base: string | undefined;
  models: ModelAccess;
}

export interface ResolvedWork extends Project, WorkOpener {
  planFile: PlanFile | undefined;
}

/** No signal handlers are installed yet, so Ctrl-C simply ends the process. */
const NEVER_ABORTED = new AbortController().signal;

/** Turns the user's argument into a project and the work in it. It may ask questions, but opens no issue yet. */
export async function resolveWork(terminal: Terminal, options: ResolveOptions): Promise<ResolvedWork> {
  const context = await readContext(options);
  const { target, planFile } = readRunArgument({ ...options, serverUrl: context.serverUrl });
  if (target && 'number' in target) {
    const { number, repository } = target;
    if (options.destination === 'local' && repository) {
      const cause = '`--local` takes a description or the number of local work, but this is an issue on GitHub.';
      throw new Stop('usage', cause, 'Leave out one or the other.');
    }
    if (options.destination === 'local')
      return { ...(await openLocalProject(context, { number }, options.base)), planFile };
    if (!repository && !(context.remotes[0] && context.token)) await refuseIfLocalWork(context, number);
    const project = await openGitHubProject(context, target.repository ?? context.remotes[0], `issue ${target.number}`);
    const thread = threadOf(await project.forge.readIssue({ kind: target.kind ?? 'issue', number }));
    return { ...project, planFile, openWork: async () => thread };
  }
  const description = target?.description ?? (await askForDescription(terminal, context, options));
  const onGitHub = await resolveOnGitHub(terminal, context, {
    ...options,
    description,
    isPlan: planFile !== undefined,
  });
  if (onGitHub) return { ...onGitHub, planFile };
  return { ...(await openLocalProject(context, { description }, options.base)), planFile };
}

/** For when GitHub is not available: if local work has this number, the user probably forgot `--local`. */
async function refuseIfLocalWork({ clone, remotes }: CliContext, number: number): Promise<void> {
  if (!clone || !localWorkNumbers(join(await findStateFolder(clone), 'work')).includes(number)) return;
  const cause = `A number alone is an issue on GitHub, and there is no ${remotes[0] ? 'token in GH_TOKEN' : 'GitHub remote'} here.`;
  throw new Stop('usage', cause, `For this clone's local work ${number}, run \`fix-issue run ${number} --local\`.`);
}

/** Interviews the user, and saves the description in a file, since resuming needs exactly the same text. */
async function askForDescription(terminal: Terminal, context: CliContext, { models }: ResolveOptions): Promise<string> {
  if (!terminal.interactive)
    throw new Stop('usage', 'There is nothing to work on, and no terminal to ask at.', TARGET_HINT);
  const folder = join(await findStateFolder(requireClone(context)), 'reports');
  // Check the keys before asking anything. The checkout's configuration is enough here, since the run checks them
  // again.
  const inClone = (path: string): string => join(requireClone(context).folder, path);
  const paths = await findConfigPaths(requireClone(context), context.environment);
  const path = paths.find((each) => existsSync(inClone(each)));
  requireCredentials(models, parseConfig(path ? decodeText(readFileSync(inClone(path))) : '', path ?? paths[0]));
  const description = redact(await interview(terminal, NEVER_ABORTED));
  const file = join(folder, `${requestDigest(description)}.txt`);
  mkdirSync(folder, { recursive: true });
  writeFileSync(file, description);
  terminal.progress.note(`To resume later: fix-issue run "$(cat '${file.replaceAll("'", "'\\''")}')"`);
  return description;
}

/**
 * Chooses the GitHub issue for a description. Undefined if the work is to be local, as it is once it has started
 * locally.
 */
async function resolveOnGitHub(
  terminal: Terminal,
  context: CliContext,
  { description, destination, approve, isPlan }: ResolveOptions & { description: string; isPlan: boolean },
): Promise<Omit<ResolvedWork, 'planFile'> | undefined> {
  const stateFolder = await findStateFolder(requireClone(context));
  const [remote] = context.remotes;
  if (
    destination === 'local' ||
    (!destination && (!remote || !context.token || hasLocalWork(join(stateFolder, 'work'), description)))
  )
    return undefined;
  const project = await openGitHubProject(context, remote, 'an issue');
  const { forge } = project;
  const repository = (await forge.readRepository()).name;
  const candidates = await findMatchingIssues(forge, description);
  const agreed = approve || destination === 'github';
  const choice = await chooseIssue(terminal, { repository, candidates, agreed, signal: NEVER_ABORTED });
  if (choice === 'local') return undefined;

  async function openWork(): Promise<Thread> {
    const existing = typeof choice === 'number' ? choice : undefined;
    // A plan file's text is posted in the plan's comment, so an existing issue needs no copy of it.
    const thread =
      isPlan && existing
        ? threadOf(await forge.readIssue(issueThread(existing)))
        : await recordDescription(forge, description, { number: existing, candidates });
    const url = `${context.serverUrl}/${repository}/issues/${thread.number}`;
    terminal.show(existing ? `Working on ${url}` : `Filed as ${url}`);
    return thread;
  }
  return { ...project, openWork };
}
