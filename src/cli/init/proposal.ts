import { withProviders } from '../../agent/access.js';
import { CONFIG_PATHS, type Config, SETUP_ACTION_PATH } from '../../core/config/config.js';
import { parseConfig } from '../../core/config/config-file.js';
import { VENDORS, type Vendor } from '../../core/config/models.js';
import { providerOf, rolesInUse } from '../../core/config/providers.js';
import { Stop } from '../../core/stop.js';
import { codeList } from '../../features/doctor/line.js';
import type { ProjectFiles } from '../../features/doctor/project-files.js';
import { exampleCaller } from '../../features/doctor/shipped-workflows.js';
import {
  type Caller,
  callerIn,
  ciWorkflows,
  OTHER_CI_FILES,
  typicalPullBranches,
} from '../../forge/github/caller-workflow.js';
import { patternFor, readWorkflow, WORKFLOWS_FOLDER } from '../../forge/github/workflow-file.js';
import { readModelAccess } from '../project/model-access.js';
import { readGitHubActions } from './ci/github-actions.js';
import { readMessageRules } from './ci/message-rules.js';
import { installHosts } from './install-hosts.js';
import { type FindCommit, pinActions } from './pin-actions.js';
import {
  type CorrectDraft,
  describeFound,
  NOTHING_PASSED,
  notesOnConfig,
  type Passed,
  type ProposedFiles,
  present,
  proposedConfigText,
  type Settings,
} from './proposed-config.js';
import { sourceOf } from './source.js';
import { chooseTooling } from './steps/index.js';
import { callerText, setupActionText } from './texts.js';
import { restyle, styleOf } from './yaml-style.js';

const CALLER_PATH = `${WORKFLOWS_FOLDER}/fix-issue.yml`;

export interface Proposal extends ProposedFiles {
  /** As it will be once the files are written. */
  caller: Caller;
}

/** The branches whose CI should wake us, where a configuration has its own names for them. */
function branchesOf({ patterns }: Config): string[] | undefined {
  const { branch, diagnosis } = parseConfig('', CONFIG_PATHS[0]).patterns;
  if (patterns.branch === branch && patterns.diagnosis === diagnosis) return undefined;
  return [...new Set([patterns.branch, patterns.diagnosis].map((pattern) => pattern.replace(/[^/]*\{.*/, '**')))];
}

/** The vendors that `run` would use at this terminal. */
function vendorsInUse(configured: Config, environment: NodeJS.ProcessEnv = {}): Vendor[] {
  const config = withProviders(readModelAccess(environment), configured);
  return VENDORS.filter((vendor) => rolesInUse(config).some((role) => providerOf(config, role).kind === vendor));
}

export async function propose(
  files: ProjectFiles,
  asked: {
    product: string;
    source: string | undefined;
    defaultBranch: string;
    findCommit?: FindCommit | undefined;
    environment?: NodeJS.ProcessEnv;
    correct?: CorrectDraft;
  },
): Promise<Proposal> {
  const config = files.config();
  const workflows = files.workflows();
  const branches = typicalPullBranches(config, asked.defaultBranch);
  const ci = ciWorkflows(workflows, branches);
  const ciNames = [...new Set(ci.map(({ name }) => name))];
  const otherCi = files.find(...OTHER_CI_FILES);
  const unread = files.workflowPaths().filter((path) => !workflows.some((each) => each.path === path));

  const existing = workflows.map(callerIn).find(Boolean);
  if (!existing && files.has(CALLER_PATH)) {
    const cause = `${CALLER_PATH} exists, but is no workflow that calls fix-issue.`;
    throw new Stop('usage', cause, 'Fix, rename or delete it, and run this again.');
  }
  const style = styleOf(
    files,
    workflows.map(({ text }) => text),
  );
  const text =
    existing?.workflow.text ??
    restyle(
      callerText(exampleCaller(asked.product), {
        source: sourceOf(asked.product, asked.source),
        ci: ciNames.map(patternFor),
        branches: branchesOf(config),
        vendors: vendorsInUse(config, asked.environment),
      }),
      style,
    );
  const written = readWorkflow(CALLER_PATH, text);
  const caller = existing ?? (written && callerIn(written));
  if (!caller) throw new Error('The example workflow does not call fix-issue.');

  const ownConfig = files.configPath();
  const read = readGitHubActions(files, ci, branches);
  const ciPaths = [...ci.map(({ path }) => path), ...OTHER_CI_FILES];
  const draft = { ci: read, ciPaths, tooling: chooseTooling(files, read), hasSetupAction: true };
  const tooling = (await asked.correct?.(draft)) ?? draft.tooling;
  const { services } = tooling;
  const allow = { hosts: [...new Set([...services.hosts, ...installHosts(files)])], variables: services.variables };
  const settings: Settings = {
    tooling,
    rules: readMessageRules(workflows),
    allow,
    startedBy: `${SETUP_ACTION_PATH} starts`,
    hasNoCi: ci.length === 0 && !otherCi && unread.length === 0,
  };
  const configTextAfter = (passed: Passed): string => restyle(proposedConfigText(settings, passed), style);
  const configFile = configTextAfter(NOTHING_PASSED);
  const ownAction = files.find(`${SETUP_ACTION_PATH}/action.yml`, `${SETUP_ACTION_PATH}/action.yaml`);
  const steps = ownAction ? [] : [...(await pinActions(tooling.tools, asked.findCommit)), ...services.steps];

  return {
    found: present([
      ciNames.length > 0 ? `CI: ${codeList(ciNames)}` : otherCi && `CI: ${otherCi}`,
      ...describeFound(tooling),
    ]),
    leftOut: ownConfig ? [] : tooling.leftOut,
    files: present([
      !existing && { path: CALLER_PATH, text },
      !ownConfig && { path: CONFIG_PATHS[0], text: configFile },
      steps.length > 0 && { path: `${SETUP_ACTION_PATH}/action.yml`, text: restyle(setupActionText(steps), style) },
    ]),
    kept: present([existing?.workflow.path, ownConfig, ownAction]),
    notes: [
      ...unread.map((path) => `\`${path}\` is not a valid workflow, and was not read.`),
      // A setup action of the user's own may start other services.
      ...notesOnConfig(
        ownAction ? { ...settings, allow: { ...allow, hosts: [] } } : settings,
        ownConfig ? { path: ownConfig, config } : undefined,
      ),
      ...(ownAction ? [] : services.notes),
      ...(ownAction && !ownConfig && tooling.tools.length > 0
        ? [
            `See that ${ownAction} has what the checks need: ${codeList(tooling.tools.map((step) => ('uses' in step ? step.uses : step.name)))}.`,
          ]
        : []),
    ],
    config: ownConfig ? config : parseConfig(configFile, CONFIG_PATHS[0]),
    caller,
    configTextAfter,
  };
}
