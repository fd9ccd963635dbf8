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
import { installHosts } from './conventions.js';
import { type FindCommit, pinActions } from './pin-actions.js';
import { sourceOf } from './source.js';
import { chooseTooling, type Tooling } from './steps/index.js';
import { type Comment, callerText, configText, setupActionText } from './texts.js';

const CALLER_PATH = `${WORKFLOWS_FOLDER}/fix-issue.yml`;

export interface Proposal {
  /** What was recognised, in words. */
  found: string[];
  /** What CI does and the proposal does not, and why. */
  leftOut: string[];
  /** Only those that the repository lacks. */
  files: { path: string; text: string }[];
  kept: string[];
  notes: string[];
  /** As they will be once the files are written. */
  config: Config;
  caller: Caller;
  /** The proposed configuration, marked with what was seen to pass. */
  configTextAfter(passed: Passed): string;
}

export interface Passed {
  setup: boolean;
  checks: string[];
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

function commentsOn({ setup, checks }: Tooling, passed: Passed): Comment[] {
  const from = (origin: string, hasPassed: boolean): string =>
    `From ${origin}.${hasPassed ? '' : ' Not seen to pass.'}`;
  return [
    [['setup'], 'Runs in the sandbox, before the checks.'],
    ...setup.map(({ origin }, index): Comment => [['setup', index], from(origin, passed.setup)]),
    [['checks'], 'A change must pass these before it is pushed.'],
    ...Object.entries(checks).map(
      ([name, { origin }]): Comment => [['checks', name], from(origin, passed.checks.includes(name))],
    ),
    [['allow'], `What the setup downloads from, and the services that ${SETUP_ACTION_PATH} starts.`],
    [['patterns'], 'CI demands Conventional Commits.'],
    [['ci'], 'No CI was found that checks pull requests. Remove this once there is.'],
  ];
}

export async function propose(
  files: ProjectFiles,
  asked: {
    product: string;
    source: string | undefined;
    defaultBranch: string;
    findCommit?: FindCommit | undefined;
    environment?: NodeJS.ProcessEnv;
  },
): Promise<Proposal> {
  const config = files.config();
  const workflows = files.workflows();
  const branches = typicalPullBranches(config, asked.defaultBranch);
  const ci = ciWorkflows(workflows, branches);
  const tooling = chooseTooling(files, readGitHubActions(files, ci, branches));
  const { services } = tooling;
  const rules = Object.entries(readMessageRules(workflows));
  const ciNames = [...new Set(ci.map(({ name }) => name))];
  const otherCi = files.find(...OTHER_CI_FILES);

  const existing = workflows.map(callerIn).find(Boolean);
  if (!existing && files.has(CALLER_PATH)) {
    const cause = `${CALLER_PATH} exists, but is no workflow that calls fix-issue.`;
    throw new Stop('usage', cause, 'Fix, rename or delete it, and run this again.');
  }
  const text =
    existing?.workflow.text ??
    callerText(exampleCaller(asked.product), {
      source: sourceOf(asked.product, asked.source),
      ci: ciNames.map(patternFor),
      branches: branchesOf(config),
      vendors: vendorsInUse(config, asked.environment),
    });
  const written = readWorkflow(CALLER_PATH, text);
  const caller = existing ?? (written && callerIn(written));
  if (!caller) throw new Error('The example workflow does not call fix-issue.');

  const checks = Object.entries(tooling.checks).map(([name, { run, cwd, paths }]) => [
    name,
    cwd || paths ? { run, cwd, paths } : run,
  ]);
  const hasChecks = checks.length > 0;
  const { variables } = services;
  const hosts = [...services.hosts, ...installHosts(files)];
  const settings = {
    version: 1,
    ...(tooling.setup.length > 0 && { setup: tooling.setup.map(({ run }) => run) }),
    ...(hasChecks && { checks: Object.fromEntries(checks) }),
    ...(hosts.length > 0 && { allow: { hosts, ...(variables.length > 0 && { variables }) } }),
    ...(rules.length > 0 && { patterns: Object.fromEntries(rules.map(([name, { pattern }]) => [name, pattern])) }),
    ...(ci.length === 0 && !otherCi && { ci: 'none' }),
  };
  const ruleComments = rules.map(([name, { origin }]): Comment => [['patterns', name], `From ${origin}.`]);
  const configTextAfter = (passed: Passed): string =>
    configText(settings, [...commentsOn(tooling, passed), ...ruleComments]);
  const configFile = configTextAfter({ setup: false, checks: [] });
  const ownConfig = files.find(...CONFIG_PATHS);
  const ownAction = files.find(`${SETUP_ACTION_PATH}/action.yml`, `${SETUP_ACTION_PATH}/action.yaml`);
  const steps = ownAction ? [] : [...(await pinActions(tooling.tools, asked.findCommit)), ...services.steps];
  const unopened = hosts.filter((host) => !config.allow.hosts.includes(host));
  const present = <T>(items: (T | false | undefined | '')[]): T[] => items.filter(Boolean) as T[];

  return {
    found: present([
      ciNames.length > 0 ? `CI: ${codeList(ciNames)}` : otherCi && `CI: ${otherCi}`,
      tooling.origins.length > 0 && `Steps: ${[...new Set(tooling.origins)].join('; ')}`,
      tooling.hasSubmodules && 'Submodules, which fix-issue checks out by itself',
      services.names.length > 0 && `Services: ${codeList(services.names)}`,
    ]),
    leftOut: ownConfig ? [] : tooling.leftOut,
    files: present([
      !existing && { path: CALLER_PATH, text },
      !ownConfig && { path: CONFIG_PATHS[0], text: configFile },
      steps.length > 0 && { path: `${SETUP_ACTION_PATH}/action.yml`, text: setupActionText(steps) },
    ]),
    kept: present([existing?.workflow.path, ownConfig, ownAction]),
    notes: present([
      !ownConfig &&
        !hasChecks &&
        'No checks were recognised, so the planner will choose them. Name yours under `checks`.',
      ownConfig &&
        !ownAction &&
        unopened.length > 0 &&
        `List ${codeList(unopened)} under \`allow.hosts\` in ${ownConfig}${variables.length > 0 ? `, and ${codeList(variables)} under \`allow.variables\`` : ''}.`,
      ...rules.map(
        ([name, { pattern }]) =>
          ownConfig &&
          !config.patterns[name as 'title' | 'commit'].includes(': ') &&
          `CI demands Conventional Commits, so set \`patterns.${name}\` to \`${pattern}\` in ${ownConfig}.`,
      ),
      ...(ownAction ? [] : services.notes),
    ]),
    config: ownConfig ? config : parseConfig(configFile, CONFIG_PATHS[0]),
    caller,
    configTextAfter,
  };
}
