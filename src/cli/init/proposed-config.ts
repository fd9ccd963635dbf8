// The configuration file that `init` proposes, on any forge.

import type { Config } from '../../core/config/config.js';
import { codeList } from '../../features/doctor/line.js';
import type { Ci } from './ci/job.js';
import type { MessageRules } from './ci/message-rules.js';
import type { Tooling } from './steps/index.js';
import { type Comment, configText } from './texts.js';

export interface Passed {
  setup: boolean;
  checks: string[];
}

export interface ProposedFiles {
  /** What was recognised, in words. */
  found: string[];
  /** What CI does and the proposal does not, and why. */
  leftOut: string[];
  /** Only those that the repository lacks. */
  files: { path: string; text: string }[];
  kept: string[];
  notes: string[];
  /** What the user must install or start before the checks can run. */
  needs?: string[];
  /** As it will be once the files are written. */
  config: Config;
  /** The proposed configuration, marked with what was seen to pass. */
  configTextAfter(passed: Passed): string;
}

/** What the rules made of a repository's CI. */
export interface Draft {
  ci: Ci;
  /** The files that CI starts from. */
  ciPaths: string[];
  tooling: Tooling;
  hasSetupAction: boolean;
}

export type CorrectDraft = (draft: Draft) => Promise<Tooling>;

export interface Settings {
  tooling: Tooling;
  rules: MessageRules;
  allow: { hosts: string[]; variables: string[] };
  /** Who starts the services, for the comment on `allow`. */
  startedBy: string;
  hasNoCi: boolean;
}

export const NOTHING_PASSED: Passed = { setup: false, checks: [] };

export const present = <T>(items: (T | false | undefined | '')[]): T[] => items.filter(Boolean) as T[];

function commentsOn({ tooling: { setup, checks }, rules, startedBy }: Settings, passed: Passed): Comment[] {
  const from = (origin: string, hasPassed: boolean): string =>
    `From ${origin}.${hasPassed ? '' : ' Not seen to pass.'}`;
  return [
    [['setup'], 'Runs in the sandbox, before the checks.'],
    ...setup.map(({ origin }, index): Comment => [['setup', index], from(origin, passed.setup)]),
    [['checks'], 'A change must pass these before it is pushed.'],
    ...Object.entries(checks).map(
      ([name, { origin }]): Comment => [['checks', name], from(origin, passed.checks.includes(name))],
    ),
    [['allow'], `What the setup downloads from, and the services that ${startedBy}.`],
    [['patterns'], 'CI demands Conventional Commits.'],
    ...Object.entries(rules).map(([name, { origin }]): Comment => [['patterns', name], `From ${origin}.`]),
    [['ci'], 'No CI was found that checks pull requests. Remove this once there is.'],
  ];
}

export function proposedConfigText(settings: Settings, passed: Passed): string {
  const { tooling, hasNoCi } = settings;
  const { hosts, variables } = settings.allow;
  const patterns = Object.entries(settings.rules).map(([name, { pattern }]) => [name, pattern]);
  const checks = Object.entries(tooling.checks).map(([name, { run, cwd, paths, timeout }]) => [
    name,
    cwd || paths || timeout ? { run, cwd, paths, timeout } : run,
  ]);
  const values = {
    version: 1,
    ...(tooling.setup.length > 0 && { setup: tooling.setup.map(({ run }) => run) }),
    ...(checks.length > 0 && { checks: Object.fromEntries(checks) }),
    ...(hosts.length > 0 && { allow: { hosts, ...(variables.length > 0 && { variables }) } }),
    ...(patterns.length > 0 && { patterns: Object.fromEntries(patterns) }),
    ...(hasNoCi && { ci: 'none' }),
  };
  return configText(values, commentsOn(settings, passed));
}

export const describeFound = ({ origins, hasSubmodules, services }: Tooling): string[] =>
  present([
    origins.length > 0 && `Steps: ${[...new Set(origins)].join('; ')}`,
    hasSubmodules && 'Submodules, which fix-issue checks out by itself',
    services.names.length > 0 && `Services: ${codeList(services.names)}`,
  ]);

/** What the configuration lacks. `own` is the one that the repository already has. */
export function notesOnConfig(
  { tooling, rules, allow: { hosts, variables } }: Settings,
  own: { path: string; config: Config } | undefined,
): string[] {
  if (!own)
    return Object.keys(tooling.checks).length > 0
      ? []
      : ['No checks were recognised, so the planner will choose them. Name yours under `checks`.'];
  const unopened = hosts.filter((host) => !own.config.allow.hosts.includes(host));
  return present([
    unopened.length > 0 &&
      `List ${codeList(unopened)} under \`allow.hosts\` in ${own.path}${variables.length > 0 ? `, and ${codeList(variables)} under \`allow.variables\`` : ''}.`,
    ...Object.entries(rules).map(
      ([name, { pattern }]) =>
        !own.config.patterns[name as 'title' | 'commit'].includes(': ') &&
        `CI demands Conventional Commits, so set \`patterns.${name}\` to \`${pattern}\` in ${own.path}.`,
    ),
  ]);
}
