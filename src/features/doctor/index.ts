import type { ModelAccess } from '../../agent/access.js';
import { CONFIG_PATHS, type Config } from '../../core/config/config.js';
import { Stop, stopRecord } from '../../core/stop.js';
import type { Administration } from '../../forge/administration.js';
import type { Forge } from '../../forge/forge.js';
import { type Caller, callerIn, typicalProposal } from '../../forge/github/caller-workflow.js';
import { readWorkflow, WORKFLOWS_FOLDER } from '../../forge/github/workflow-file.js';
import { redactDeep } from '../../text/redact.js';
import type { Workspace } from '../../workspace/workspace.js';
import { examineBase } from './base.js';
import { callLines, latePitfalls, permissionLines, triggerLines } from './caller.js';
import { about, type Line, orElse, type Part } from './checkup.js';
import { ciLines } from './ci.js';
import { modelLines } from './models.js';
import { patternLines } from './patterns.js';
import type { ProjectFiles } from './project-files.js';
import { gateLine, policyLines, publishedLines, pullsLine } from './repository.js';
import { ruleLines } from './rules.js';
import { neededSecrets, secretLines, setupEnvLines } from './secrets.js';
import { exampleCaller, reusableWorkflow } from './shipped.js';

export interface DoctorContext {
  product: string;
  files: ProjectFiles;
  workspace: Workspace;
  /** Or why GitHub cannot be asked. */
  github: { forge: Forge; administration: Administration } | Stop;
  defaultBranch: string;
  models: ModelAccess;
  onRunner: boolean;
  /** What only the door can try, such as a secret's value. */
  more?(caller: Caller | undefined): Promise<Line[]>;
  signal: AbortSignal;
  show(line: Line): void;
  note(line: string): void;
}

type Attempt = (topic: string, examine: () => Line[] | Promise<Line[]>) => Promise<void>;

function callerLines({ product, files }: DoctorContext, caller: Caller | undefined, config: Config): Line[] {
  if (!caller) {
    const broken = files
      .workflowPaths()
      .find((path) => /fix-issue/.test(path) && !readWorkflow(path, files.read(path) ?? ''));
    const say = about('caller');
    return broken
      ? [say.fault(`${broken} is not valid YAML.`, 'Mend it, or delete it and run `fix-issue init`.')]
      : [say.fault(`No workflow in ${WORKFLOWS_FOLDER} calls fix-issue.`, 'Run `fix-issue init`.')];
  }
  const example = exampleCaller(product, caller.calls ? 'workflow' : 'job');
  const called = caller.calls ? reusableWorkflow(product, caller.calls) : undefined;
  if (caller.calls && !called)
    return [about('caller').fault(`This release has no workflow ${caller.calls}.`, `Call ${example.calls}.`)];
  const pitfalls = [...latePitfalls(caller, config), ...setupEnvLines(caller, config)];
  const triggers = [...pitfalls.filter(({ topic }) => topic === 'triggers'), ...triggerLines(caller, example)];
  return [
    ...(called ? callLines(caller, called) : [about('caller').ok(`${caller.workflow.path} uses the root action.`)]),
    ...permissionLines(caller, called ? Object.values(called.jobs) : [example.job]),
    ...orElse(triggers, about('triggers').ok('The caller listens for all that it should.')),
    ...pitfalls.filter(({ topic }) => topic !== 'triggers'),
  ];
}

async function examineSettings(patient: DoctorContext, config: Config, attempt: Attempt): Promise<void> {
  const { files, github, onRunner, signal } = patient;
  const caller = files.workflows().map(callerIn).find(Boolean);
  const proposal = typicalProposal(config, patient.defaultBranch);
  let keptElsewhere = false;
  await attempt('caller', () => callerLines(patient, caller, config));
  if (caller) await attempt('CI', () => ciLines({ files, caller, config, proposal }));

  if (github instanceof Stop) {
    const say = about('GitHub');
    const cause = `${github.message} So the gate, the secrets, the setting for pull requests and the branch rules were not checked.`;
    await attempt('GitHub', () => [(github.reason === 'gate' ? say.unknown : say.fault)(cause, github.remedy)]);
  } else {
    const { forge, administration } = github;
    // A run has its own proof of these: it runs, on the default branch's files, with the secrets themselves.
    if (!onRunner) {
      await attempt('default branch', () => publishedLines(forge, files, caller));
      await attempt('Actions', () => policyLines(administration, caller));
      await attempt('secrets', async () => {
        if (!caller) return [];
        const stored = await administration.secretNames();
        keptElsewhere = neededSecrets(caller, config).every((name) => stored?.includes(name));
        return secretLines(caller, config, stored);
      });
    }
    await attempt('gate', async () => [await gateLine(forge, config, caller)]);
    await attempt('pull requests', async () => [await pullsLine(administration, caller)]);
    await attempt('branch rules', () => ruleLines(administration, { config, caller, proposal }));
  }
  await attempt('secrets', async () => (await patient.more?.(caller)) ?? []);
  await attempt('key', () => modelLines(patient.models, config, { signal, keptElsewhere }));
}

/** Without GitHub, the base is whatever this clone has. */
async function baseCommit(
  { workspace, github }: DoctorContext,
  base: string | undefined,
  usual: string,
): Promise<string> {
  const repository = await workspace.requireClone();
  if (!(github instanceof Stop)) return repository.obtainBranch(base ?? usual);
  const commit = await repository.git.attempt([
    'rev-parse',
    '--verify',
    '--quiet',
    '--end-of-options',
    `${base ?? 'HEAD'}^{commit}`,
  ]);
  if (commit) return commit;
  throw new Stop(
    'usage',
    `This clone has no commit on \`${base ?? usual}\`.`,
    'Commit the project, or fetch that branch.',
  );
}

/** Tries all that could end the work after money was spent. One examination that fails does not keep the others from running. */
export async function doctor(patient: DoctorContext, parts: readonly Part[]): Promise<Line[]> {
  const { files, signal } = patient;
  const lines: Line[] = [];
  const report = (line: Line): void => {
    lines.push(redactDeep(line));
    patient.show(lines.at(-1) as Line);
  };
  const attempt: Attempt = async (topic, examine) => {
    try {
      signal.throwIfAborted();
      for (const line of await examine()) report(line);
    } catch (error) {
      signal.throwIfAborted();
      if (!(error instanceof Stop)) throw error;
      report(about(error.reason === 'sandbox' ? 'sandbox' : topic).stopped(stopRecord(error)));
    }
  };

  let read: Config | undefined;
  await attempt('configuration', () => {
    read = files.config();
    const path = files.find(...CONFIG_PATHS);
    return [about('configuration').ok(path ? `${path} is valid.` : 'There is none, so the defaults hold.')];
  });
  const config = read;
  if (!config) {
    report(about('the rest').unknown('It depends on the configuration.', 'Mend that first.'));
    return lines;
  }
  if (parts.includes('settings')) await examineSettings(patient, config, attempt);
  if (parts.includes('checks')) {
    await attempt('base', async () => {
      const commit = await baseCommit(patient, config.base, patient.defaultBranch);
      for (const line of await patternLines(patient.workspace.repository, commit, config)) report(line);
      await examineBase({ ...patient, commit }, config, report);
      return [];
    });
  }
  return lines;
}
