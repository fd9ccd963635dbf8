// `doctor`: checks a repository's setup for anything that would make the work fail.

import type { ModelAccess } from '../../agent/access.js';
import { type Config, SETUP_ACTION_PATH } from '../../core/config/config.js';
import { Stop, stopRecord } from '../../core/stop.js';
import { GITHUB_WORDING } from '../../core/wording.js';
import type { Administration } from '../../forge/administration.js';
import type { Engine } from '../../forge/engine.js';
import type { Forge } from '../../forge/forge.js';
import { type Caller, callerIn, typicalPullBranches } from '../../forge/github/caller-workflow.js';
import { readWorkflow, WORKFLOWS_FOLDER } from '../../forge/github/workflow-file.js';
import { GITLAB_WORDING } from '../../forge/gitlab/wording.js';
import { redactDeep } from '../../text/redact.js';
import type { Workspace } from '../../workspace/workspace.js';
import { checkBase } from './base.js';
import { ruleLines } from './branch-rules.js';
import { callLines, lateFailureLines, permissionLines, triggerLines } from './caller.js';
import { ciLines } from './ci.js';
import { checkGitLab, type GitLabAccess } from './gitlab.js';
import { type Attempt, type DoctorLine, type DoctorPart, linesAbout, problemsOr } from './line.js';
import { modelLines } from './models.js';
import { notesLines } from './notes.js';
import { patternLines } from './patterns.js';
import type { ProjectFiles } from './project-files.js';
import { defaultBranchLines, gateLine, policyLines, pullsLine } from './repository.js';
import { describeWorkflowRoles, neededSecrets, secretLines, setupEnvLines } from './secrets.js';
import { exampleCaller, reusableWorkflow } from './shipped-workflows.js';
import { sourceLines } from './source.js';

type GitHubAccess = { forge: Forge; engine: Engine; administration: Administration };

/** The forge that the project is on, with access to it or the reason why there is none. */
export type DoctorSite =
  { kind: 'github'; access: GitHubAccess | Stop } | { kind: 'gitlab'; access: GitLabAccess | Stop };

export interface DoctorContext {
  /** The folder in which fix-issue is installed. */
  product: string;
  files: ProjectFiles;
  workspace: Workspace;
  site: DoctorSite;
  defaultBranch: string;
  models: ModelAccess;
  /** True in a workflow run, and false at a terminal. */
  onRunner: boolean;
  /** Checks that only the entry point can make, such as trying a secret's value. */
  extraChecks?(caller: Caller | undefined): Promise<DoctorLine[]>;
  signal: AbortSignal;
  show(line: DoctorLine): void;
  note(line: string): void;
}

function callerLines({ product, files }: DoctorContext, caller: Caller | undefined, config: Config): DoctorLine[] {
  if (!caller) {
    const broken = files
      .workflowPaths()
      .find((path) => /fix-issue/.test(path) && !readWorkflow(path, files.read(path) ?? ''));
    const say = linesAbout('caller');
    return broken
      ? [say.fault(`${broken} is not valid YAML.`, 'Fix it, or delete it and run `fix-issue init`.')]
      : [say.fault(`No workflow in ${WORKFLOWS_FOLDER} calls fix-issue.`, 'Run `fix-issue init`.')];
  }
  const example = exampleCaller(product, caller.calls ? 'workflow' : 'job');
  const called = caller.calls ? reusableWorkflow(product, caller.calls) : undefined;
  if (caller.calls && !called)
    return [linesAbout('caller').fault(`This release has no workflow ${caller.calls}.`, `Call ${example.calls}.`)];
  const lateFailures = [...lateFailureLines(caller, config), ...setupEnvLines(caller, config)];
  const triggers = [...lateFailures.filter(({ topic }) => topic === 'triggers'), ...triggerLines(caller, example)];
  return [
    ...(called
      ? callLines(caller, called)
      : [linesAbout('caller').ok(`${caller.workflow.path} uses the root action.`)]),
    ...permissionLines(caller, called ? Object.values(called.jobs) : [example.job]),
    ...problemsOr(triggers, linesAbout('triggers').ok('The calling workflow has all the triggers that it needs.')),
    ...lateFailures.filter(({ topic }) => topic !== 'triggers'),
  ];
}

async function checkGitHub(
  context: DoctorContext,
  github: GitHubAccess | Stop,
  config: Config,
  attempt: Attempt,
): Promise<void> {
  const { files, onRunner, signal } = context;
  const caller = files.workflows().map(callerIn).find(Boolean);
  const proposal = typicalPullBranches(config, context.defaultBranch);
  let keyIsOnGitHub = false;
  await attempt('caller', () => callerLines(context, caller, config));
  // A workflow run could not have started without it.
  if (caller && !onRunner)
    await attempt('source', () => sourceLines(github instanceof Stop ? undefined : github.administration, caller));
  if (caller) await attempt('CI', () => ciLines({ files, caller, config, proposal }));

  if (github instanceof Stop) {
    const say = linesAbout('GitHub');
    const cause = `${github.message} So the approval environment, secrets, Actions settings and branch rules were not checked.`;
    await attempt('GitHub', () => [(github.reason === 'gate' ? say.unknown : say.fault)(cause, github.remedy)]);
  } else {
    const { forge, administration } = github;
    // A workflow run skips these: it is running, it has the default branch's files, and it holds the secrets.
    if (!onRunner) {
      const setupAction = files.find(`${SETUP_ACTION_PATH}/action.yml`, `${SETUP_ACTION_PATH}/action.yaml`);
      const paths = [caller?.workflow.path, files.configPath(), setupAction];
      await attempt('default branch', () => defaultBranchLines(forge, files, paths));
      await attempt('Actions', () => policyLines(administration, caller));
      await attempt('secrets', async () => {
        if (!caller) return [];
        const stored = await administration.listSecretNames();
        keyIsOnGitHub = neededSecrets(caller, config, stored).every((name) => stored?.includes(name));
        return [
          ...secretLines(caller, config, stored),
          linesAbout('roles').ok(describeWorkflowRoles(caller, config, stored)),
        ];
      });
    }
    await attempt('gate', async () => [await gateLine(github, config, caller)]);
    await attempt('pull requests', async () => [await pullsLine(administration, caller)]);
    await attempt('branch rules', () => ruleLines(administration, { config, caller, proposal }));
  }
  await attempt('secrets', async () => (await context.extraChecks?.(caller)) ?? []);
  await attempt('key', () => modelLines(context.models, config, { signal, keyIsOnGitHub }));
}

async function checkSettings(context: DoctorContext, config: Config, attempt: Attempt): Promise<void> {
  const { site, models, signal } = context;
  if (site.kind === 'github') return checkGitHub(context, site.access, config, attempt);
  await checkGitLab(site.access, { ...context, config }, attempt);
  await attempt('key', () => modelLines(models, config, { signal, keyIsOnGitHub: false, wording: GITLAB_WORDING }));
}

/** The commit to run the checks on. Without access to the forge, it comes from this clone. */
async function resolveBaseCommit(
  { workspace, site }: DoctorContext,
  base: string | undefined,
  defaultBranch: string,
): Promise<string> {
  const repository = await workspace.requireClone();
  if (!(site.access instanceof Stop)) return repository.fetchBranch(base ?? defaultBranch);
  const commit = await repository.git.tryRun([
    'rev-parse',
    '--verify',
    '--quiet',
    '--end-of-options',
    `${base ?? 'HEAD'}^{commit}`,
  ]);
  if (commit) return commit;
  throw new Stop(
    'usage',
    `This clone has no commit on \`${base ?? defaultBranch}\`.`,
    'Commit the project, or fetch that branch.',
  );
}

/** Tries everything that could end the work after money was spent. A check that fails does not stop the others. */
export async function doctor(context: DoctorContext, parts: readonly DoctorPart[]): Promise<DoctorLine[]> {
  const { files, site, signal } = context;
  const wording = site.kind === 'gitlab' ? GITLAB_WORDING : GITHUB_WORDING;
  const lines: DoctorLine[] = [];
  const report = (line: DoctorLine): void => {
    lines.push(redactDeep(line));
    context.show(lines.at(-1) as DoctorLine);
  };
  const attempt: Attempt = async (topic, check) => {
    try {
      signal.throwIfAborted();
      for (const line of await check()) report(line);
    } catch (error) {
      signal.throwIfAborted();
      if (!(error instanceof Stop)) throw error;
      report(linesAbout(error.reason === 'sandbox' ? 'sandbox' : topic, wording).stopped(stopRecord(error)));
    }
  };

  let parsed: Config | undefined;
  await attempt('configuration', () => {
    parsed = files.config();
    const path = files.configPath();
    return [linesAbout('configuration').ok(path ? `${path} is valid.` : 'There is none, so the defaults apply.')];
  });
  const config = parsed;
  if (!config) {
    report(linesAbout('the rest').unknown('It depends on the configuration.', 'Fix that first.'));
    return lines;
  }
  if (parts.includes('settings')) await checkSettings(context, config, attempt);
  if (parts.includes('checks')) {
    await attempt('base', async () => {
      const commit = await resolveBaseCommit(context, config.base, context.defaultBranch);
      for (const line of await patternLines(context.workspace.repository, commit, config, files.configPaths))
        report(line);
      for (const line of await notesLines(context.workspace.repository, commit, files.configPaths)) report(line);
      await checkBase({ ...context, commit, hasSetupAction: site.kind === 'github' }, config, report);
      return [];
    });
  }
  return lines;
}
