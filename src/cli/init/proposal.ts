import { CONFIG_PATHS, type Config, SETUP_ACTION_PATH } from '../../core/config/config.js';
import { parseConfig } from '../../core/config/config-file.js';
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
import { servicesOf } from './services.js';
import { sourceOf } from './source.js';
import { toolingOf } from './stacks/index.js';
import { callerText, configText, setupActionText } from './texts.js';

const CALLER_PATH = `${WORKFLOWS_FOLDER}/fix-issue.yml`;

export interface Proposal {
  /** What was recognised, in words. */
  found: string[];
  /** Only those that the repository lacks. */
  files: { path: string; text: string }[];
  kept: string[];
  notes: string[];
  /** As they will be once the files are written. */
  config: Config;
  caller: Caller;
}

/** The branches whose CI should wake us, where a configuration has its own names for them. */
function branchesOf({ patterns }: Config): string[] | undefined {
  const { branch, diagnosis } = parseConfig('', CONFIG_PATHS[0]).patterns;
  if (patterns.branch === branch && patterns.diagnosis === diagnosis) return undefined;
  return [...new Set([patterns.branch, patterns.diagnosis].map((pattern) => pattern.replace(/[^/]*\{.*/, '**')))];
}

export function propose(
  files: ProjectFiles,
  asked: { product: string; source: string | undefined; defaultBranch: string },
): Proposal {
  const config = files.config();
  const workflows = files.workflows();
  const ci = ciWorkflows(workflows, typicalPullBranches(config, asked.defaultBranch));
  const jobs = ci.flatMap(({ env, jobs: own }) =>
    Object.values(own).map((job) => ({ ...job, env: { ...env, ...job.env } })),
  );
  const [tooling, services] = [toolingOf(files, jobs), servicesOf(jobs)];
  const ciNames = [...new Set(ci.map(({ name }) => name))];
  const otherCi = files.find(...OTHER_CI_FILES);

  const existing = workflows.map(callerIn).find(Boolean);
  if (!existing && files.has(CALLER_PATH)) {
    const cause = `${CALLER_PATH} exists, but is no workflow that calls fix-issue.`;
    throw new Stop('usage', cause, 'Mend, rename or delete it, and run this again.');
  }
  const text =
    existing?.workflow.text ??
    callerText(exampleCaller(asked.product), {
      source: sourceOf(asked.product, asked.source),
      ci: ciNames.map(patternFor),
      branches: branchesOf(config),
    });
  const written = readWorkflow(CALLER_PATH, text);
  const caller = existing ?? (written && callerIn(written));
  if (!caller) throw new Error('The example workflow does not call fix-issue.');

  const hasChecks = Object.keys(tooling.checks).length > 0;
  const { hosts, variables } = services;
  const settings = {
    version: 1,
    ...(tooling.setup.length > 0 && { setup: tooling.setup }),
    ...(hasChecks && { checks: tooling.checks }),
    ...(hosts.length > 0 && { allow: { hosts, ...(variables.length > 0 && { variables }) } }),
    ...(ci.length === 0 && !otherCi && { ci: 'none' }),
  };
  const configFile = configText(settings, {
    setup: 'Runs in the sandbox, before the checks.',
    checks: 'A change must pass these before it is pushed.',
    allow: `The services that ${SETUP_ACTION_PATH} starts.`,
    ci: 'No CI was found that checks pull requests. Remove this once there is.',
  });
  const steps = [...tooling.toolchain, ...services.steps];
  const ownConfig = files.find(...CONFIG_PATHS);
  const ownAction = files.find(`${SETUP_ACTION_PATH}/action.yml`, `${SETUP_ACTION_PATH}/action.yaml`);
  const unopened = hosts.filter((host) => !config.allow.hosts.includes(host));
  const present = <T>(items: (T | false | undefined | '')[]): T[] => items.filter(Boolean) as T[];

  return {
    found: present([
      ...tooling.names,
      ciNames.length > 0 ? `CI: ${codeList(ciNames)}` : otherCi && `CI: ${otherCi}`,
      services.names.length > 0 && `Services: ${codeList(services.names)}`,
    ]),
    files: present([
      !existing && { path: CALLER_PATH, text },
      !ownConfig && { path: CONFIG_PATHS[0], text: configFile },
      !ownAction && steps.length > 0 && { path: `${SETUP_ACTION_PATH}/action.yml`, text: setupActionText(steps) },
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
      ...(ownAction ? [] : services.notes),
    ]),
    config: ownConfig ? config : parseConfig(configFile, CONFIG_PATHS[0]),
    caller,
  };
}
