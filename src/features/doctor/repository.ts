// Checks the repository's settings on GitHub: the gate, what Actions may do, and the files on the default branch.

import { DEFAULT_ENVIRONMENT, type RunMode } from '../../context/context.js';
import type { Config } from '../../core/config/config.js';
import type { Administration } from '../../forge/administration.js';
import { type Engine, reviewerLabel } from '../../forge/engine.js';
import type { Forge } from '../../forge/forge.js';
import { type Caller, hasPushCredential } from '../../forge/github/caller-workflow.js';
import { resolveGate, USE_COMMENT_GATE } from '../../state/consent.js';
import { codeList, type DoctorLine, linesAbout, problemsOr } from './line.js';
import type { ProjectFiles } from './project-files.js';

export const ALLOW_PULLS =
  'Turn on "Allow GitHub Actions to create and approve pull requests" under Settings, Actions, General';

export const environmentOf = (caller: Caller | undefined): string => caller?.inputs.environment ?? DEFAULT_ENVIRONMENT;

export async function gateLine(
  { forge, engine }: { forge: Forge; engine: Engine },
  config: Config,
  caller: Caller | undefined,
): Promise<DoctorLine> {
  const say = linesAbout('gate');
  const name = environmentOf(caller);
  if (name.includes('${{') && config.approval !== 'none' && config.approval !== 'comment')
    return say.unknown("The environment's name is an expression.", 'Make sure that it has required reviewers.');
  const environment = name ? await engine.readEnvironment(name) : undefined;
  const reviewers = environment?.reviewers ?? [];
  // Assume that a reviewer starts the work, which shows whether a ban on self-review would block it.
  const actor = reviewers.find(({ isTeam }) => !isTeam)?.name ?? '';
  const mode: RunMode = caller?.calls === null ? { kind: 'job' } : { kind: 'workflow', environment: name, actor };
  const gate = await resolveGate({ engine, mode }, config);
  if (typeof gate === 'object') {
    if (reviewers.length === 0 || mode.kind === 'job') return say.stopped(gate);
    const cause = `${actor} is the only reviewer of \`${name}\` and self-review is prevented, so nobody could approve what ${actor} starts.`;
    return say.fault(cause, `Allow self-review, add a reviewer, or ${USE_COMMENT_GATE}.`);
  }
  if (gate === 'none') return say.ok('It is turned off: a label or a command from a maintainer is the only consent.');
  if (gate !== 'environment') return say.ok('A maintainer approves each plan by commenting `/fix-issue approve`.');
  const teams = reviewers.filter(({ isTeam }) => isTeam).map(reviewerLabel);
  const maintainers = [];
  for (const reviewer of reviewers)
    if (!reviewer.isTeam && (await forge.canWrite(reviewer.name))) maintainers.push(reviewer.name);
  const waiting = `Plans wait in the environment \`${name}\` for ${[...maintainers, ...teams].join(' or ')}.`;
  if (maintainers.length > 0) return say.ok(waiting);
  if (teams.length > 0)
    return say.unknown(`${waiting} A team's access was not read.`, 'Only approvals with write access count.');
  const cause = `No reviewer of \`${name}\` has write access, so no approval would count.`;
  return say.fault(cause, `Add one who has, or ${USE_COMMENT_GATE}.`);
}

export async function pullsLine(administration: Administration, caller: Caller | undefined): Promise<DoctorLine> {
  const say = linesAbout('pull requests');
  if (caller && hasPushCredential(caller)) return say.ok('The App or the push token opens them.');
  const allowed = await administration.actionsMayOpenPulls();
  if (allowed) return say.ok('GitHub Actions may open them.');
  return allowed === false
    ? say.fault('This repository does not let GitHub Actions open pull requests.', `${ALLOW_PULLS}.`)
    : say.unknown(
        "Only an administrator's token can read whether Actions may open them.",
        `${ALLOW_PULLS}, if it is off.`,
      );
}

/** Checks that the Actions policy lets fix-issue run. Only a terminal asks, since a workflow run is its own proof. */
export async function policyLines(administration: Administration, caller: Caller | undefined): Promise<DoctorLine[]> {
  const say = linesAbout('Actions');
  const policy = await administration.readActionsPolicy();
  const where = 'under Settings, Actions, General';
  if (!policy) return [say.unknown("Only an administrator's token can read what may run.", 'A dispatch shows it.')];
  if (!policy.enabled) return [say.fault('GitHub Actions is turned off for this repository.', `Turn it on ${where}.`)];
  if (policy.allowed === 'local_only')
    return [
      say.fault("Only this owner's own actions may run, which rules out even the checkout.", `Allow others ${where}.`),
    ];
  if (policy.allowed === 'selected')
    return [
      say.unknown(
        'Only listed actions may run.',
        `Make sure that fix-issue and the setup's actions are listed ${where}.`,
      ),
    ];
  const action = caller?.calls === null && caller.job.steps.find(({ uses }) => /\/fix-issue@/.test(uses ?? ''))?.uses;
  if (policy.pinsRequired && action && !/@[0-9a-f]{40}$/.test(action))
    return [say.fault(`Actions must be pinned by commit here, and \`${action}\` is not.`, 'Name a full commit id.')];
  return [say.ok('Workflows may run.')];
}

/** Checks that these files of the clone match the default branch, where runs read them. */
export async function defaultBranchLines(
  forge: Forge,
  files: ProjectFiles,
  pathsIfThere: (string | undefined)[],
): Promise<DoctorLine[]> {
  const say = linesAbout('default branch');
  const { defaultBranch } = await forge.readRepository();
  const paths = pathsIfThere.filter((path) => path !== undefined);
  const withUnixNewlines = (text: string | undefined): string | undefined => text?.replaceAll('\r\n', '\n');
  const differing = [];
  for (const path of paths)
    if (withUnixNewlines(await forge.readFile(path)) !== withUnixNewlines(files.read(path))) differing.push(path);
  const cause = `\`${defaultBranch}\` on ${forge.wording.forge} does not have ${codeList(differing)} as it is here, and runs read only that.`;
  return paths.length === 0
    ? []
    : problemsOr(
        differing.length > 0 ? [say.fault(cause, 'Commit and push, or pull.')] : [],
        say.ok(`\`${defaultBranch}\` has these same files.`),
      );
}
