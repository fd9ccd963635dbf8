// Decides what `fix-issue run` works on: an issue on a forge, or local work.

import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type ModelAccess, requireCredentials } from '../../agent/access.js';
import { parseConfig } from '../../core/config/config-file.js';
import type { PlanFile } from '../../core/plan/plan-file.js';
import { Stop } from '../../core/stop.js';
import { issueThread, type Thread, threadOf } from '../../core/thread.js';
import { threadName } from '../../core/wording.js';
import { hasLocalWork, localWorkNumbers } from '../../forge/local-records.js';
import { requestDigest } from '../../render/request.js';
import { findMatchingIssues, recordDescription } from '../../stages/route/from-description/find-issue.js';
import { refuseConfidential } from '../../state/confidential.js';
import { decodeText } from '../../text/decode.js';
import { visibleText } from '../../text/issue.js';
import { redact } from '../../text/redact.js';
import {
  type CliContext,
  type ContextOptions,
  findStateFolder,
  readContext,
  requireClone,
} from '../project/context.js';
import { openLocalProject, openProject, openThread, type Project, type WorkOpener } from '../project/index.js';
import { chooseRemote } from '../project/remotes.js';
import type { Site } from '../project/site.js';
import { TARGET_HINT, type ThreadTarget } from '../project/target.js';
import type { Terminal } from '../terminal/index.js';
import { readRunArgument } from './argument.js';
import { chooseIssue } from './choose-issue.js';
import { interview } from './interview.js';

export interface ResolveOptions extends ContextOptions {
  argument: string | undefined;
  planPath?: string;
  /** Where a description goes, if `--local`, `--github` or `--gitlab` was given. */
  destination?: 'local' | Site['kind'];
  approve: boolean;
  base: string | undefined;
  models: ModelAccess;
}

export interface ResolvedWork extends Project, WorkOpener {
  planFile: PlanFile | undefined;
}

const LOCAL_HINT = 'For a local branch, give a description of the problem and add `--local`.';

/** No signal handlers are installed yet, so Ctrl-C simply ends the process. */
const NEVER_ABORTED = new AbortController().signal;

/** Turns the user's argument into a project and the work in it. It may ask questions, but opens no issue yet. */
export async function resolveWork(terminal: Terminal, options: ResolveOptions): Promise<ResolvedWork> {
  const context = withDestination(await readContext(options), options.destination);
  const { target, planFile } = readRunArgument(options, context);
  if (target && 'run' in target) {
    const { destination, approve, base } = options;
    const how = {
      isLocal: destination === 'local',
      agreed: approve || destination !== undefined,
      base,
      signal: NEVER_ABORTED,
    };
    const { resolveFailedRun } = await import('./failed-run.js');
    return { ...(await resolveFailedRun(terminal, context, target, how)), planFile };
  }
  if (target && 'number' in target) {
    const resolve = options.destination === 'local' ? resolveLocally : resolveThread;
    return { ...(await resolve(context, target, { ...options, terminal })), planFile };
  }
  const description = target?.description ?? (await askForDescription(terminal, context, options));
  const hosted = await resolveDescription(terminal, context, {
    ...options,
    description,
    isPlan: planFile !== undefined,
  });
  return { ...(hosted ?? (await openLocalProject(context, { description }, options.base))), planFile };
}

/** With `--github` or `--gitlab`, only the remotes on that forge count. */
function withDestination(context: CliContext, destination: ResolveOptions['destination']): CliContext {
  if (!destination || destination === 'local') return context;
  const remotes = context.remotes.filter(({ site }) => site.kind === destination);
  return { ...context, remotes, remote: chooseRemote(remotes), onlyOn: destination };
}

async function resolveThread(context: CliContext, target: ThreadTarget): Promise<Project & WorkOpener> {
  if (target.isBareNumber && !target.project?.site.token) await refuseIfLocalWork(context, target);
  const { project, issue } = await openThread(context, target, { writes: true, otherwise: LOCAL_HINT });
  refuseConfidential(issue);
  return { ...project, openWork: async () => threadOf(issue) };
}

/** With `--local`, a number is that of local work. An issue's URL starts local work from a copy of its title and text. */
async function resolveLocally(
  context: CliContext,
  target: ThreadTarget,
  { base, terminal }: ResolveOptions & { terminal: Terminal },
): Promise<Project & WorkOpener> {
  if (target.isBareNumber) return openLocalProject(context, { number: target.number }, base);
  requireClone(context);
  const { project, issue } = await openThread(context, target, { writes: false });
  const name = threadName(issue, project.forge.wording);
  if (issue.kind === 'pull') throw new Stop('usage', `${name} cannot become local work.`, 'Leave out `--local`.');
  if (!project.isCurrentClone)
    throw new Stop('usage', `${name} is in a project that this clone has no remote for.`, 'Run it in a clone of that.');
  terminal.progress.note(`${name} is copied without its comments. Nothing is posted or pushed.`);
  if (issue.confidential)
    terminal.progress.warn(
      "It is confidential. The branch's name and commits will describe it, so push them with care.",
    );
  return openLocalProject(context, { description: `${issue.title}\n\n${visibleText(issue.body)}`.trim() }, base);
}

/** For when the forge is not available: if local work has this number, the user probably forgot `--local`. */
async function refuseIfLocalWork({ clone, home }: CliContext, { number, project }: ThreadTarget): Promise<void> {
  if (!clone || !localWorkNumbers(join(await findStateFolder(clone), 'work')).includes(number)) return;
  const { wording, tokenName } = project?.site ?? home;
  const missing = project ? `token in ${tokenName}` : `${wording.forge} remote`;
  const cause = `A number alone is an issue on ${wording.forge}, and there is no ${missing} here.`;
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
  const paths = context.home.configPaths;
  const path = paths.find((each) => existsSync(inClone(each)));
  requireCredentials(models, parseConfig(path ? decodeText(readFileSync(inClone(path))) : '', path ?? paths[0], paths));
  const description = redact(await interview(terminal, NEVER_ABORTED));
  const file = join(folder, `${requestDigest(description)}.txt`);
  mkdirSync(folder, { recursive: true });
  writeFileSync(file, description);
  terminal.progress.note(`To resume later: fix-issue run "$(cat '${file.replaceAll("'", "'\\''")}')"`);
  return description;
}

/** Whether a description is for the forge, when no flag says where it goes. */
async function goesToForge(
  terminal: Terminal,
  context: CliContext,
  { description, approve }: { description: string; approve: boolean },
): Promise<boolean> {
  const site = context.remote?.site;
  const localWork = join(await findStateFolder(requireClone(context)), 'work');
  if (!site?.token || hasLocalWork(localWork, description)) return false;
  if (site.kind === 'github' || (terminal.interactive && !approve)) return true;
  // GITLAB_TOKEN is often set for other tools, and a script that makes local branches must not begin to publish.
  terminal.progress.note('This stays local. To find or open an issue on GitLab without being asked, add `--gitlab`.');
  return false;
}

/** Chooses the issue for a description. Undefined if the work is to be local, as it is once it has started locally. */
async function resolveDescription(
  terminal: Terminal,
  context: CliContext,
  options: ResolveOptions & { description: string; isPlan: boolean },
): Promise<(Project & WorkOpener) | undefined> {
  const { description, destination, approve, isPlan } = options;
  requireClone(context);
  if (destination === 'local' || (!destination && !(await goesToForge(terminal, context, options)))) return undefined;
  const project = await openProject(context, context.remote, { writes: true, otherwise: LOCAL_HINT });
  const { forge, site } = project;
  const repository = (await forge.readRepository()).name;
  const candidates = await findMatchingIssues(forge, description);
  const agreed = approve || destination !== undefined;
  const choice = await chooseIssue(terminal, { repository, site, candidates, agreed, signal: NEVER_ABORTED });
  if (choice === 'local') return undefined;

  async function openWork(): Promise<Thread> {
    const existing = typeof choice === 'number' ? choice : undefined;
    // A plan file's text is posted in the plan's comment, so an existing issue needs no copy of it.
    const thread =
      isPlan && existing
        ? threadOf(await forge.readIssue(issueThread(existing)))
        : await recordDescription(forge, description, { number: existing, candidates });
    const url = `${site.serverUrl}/${repository}/${site.kind === 'gitlab' ? '-/' : ''}issues/${thread.number}`;
    terminal.show(existing ? `Working on ${url}` : `Filed as ${url}`);
    return thread;
  }
  return { ...project, openWork };
}
