// The `checks` part of `doctor`: tries the sandbox, the setup and the checks on the base commit.

import { DEFAULT_CHECK_TIMEOUT } from '../../core/checks/checks.js';
import { type Config, configuredChecks, SETUP_ACTION_PATH } from '../../core/config/config.js';
import { milliseconds } from '../../core/config/duration.js';
import { type CommandRun, readLogDigest } from '../../workspace/commands/command-runner.js';
import { type FailedHosts, withFailedHosts } from '../../workspace/sandbox/failed-hosts.js';
import { runTests } from '../../workspace/test-results/index.js';
import type { Workspace } from '../../workspace/workspace.js';
import { type CommandKind, failureLine, nearLimitLines, passedCheckLine } from './command-lines.js';
import { type DoctorLine, linesAbout } from './line.js';
import type { ProjectFiles } from './project-files.js';

const DIGEST_BYTES = 1500;

export interface BaseContext {
  workspace: Workspace;
  files: ProjectFiles;
  commit: string;
  signal: AbortSignal;
  /** False at a terminal, where the setup action has not run, so its tools and services may be missing. */
  onRunner: boolean;
  /** Whether the forge has such a thing. Otherwise tools are installed on the user's machine. */
  hasSetupAction: boolean;
  /** Reports progress during slow steps. */
  note(line: string): void;
}

/** Starts the sandbox, and runs the setup and every check on the base as `validate` would. */
export function checkBase(context: BaseContext, config: Config, report: (line: DoctorLine) => void): Promise<void> {
  const { workspace, files, commit, signal, onRunner, hasSetupAction, note } = context;
  const skippedSetupAction = hasSetupAction && !onRunner && files.has(SETUP_ACTION_PATH);

  async function reportFailure(kind: CommandKind, ran: CommandRun, hosts: FailedHosts): Promise<void> {
    const line = failureLine(kind, ran, { hosts, hasSetupAction, skippedSetupAction });
    report({ ...line, detail: await readLogDigest(ran, DIGEST_BYTES) });
  }

  return workspace.withSandbox({ head: commit, base: commit, config, signal }, async (runner) => {
    const sandbox = linesAbout('sandbox');
    const unconfined = "It is turned off, so the repository's and the model's commands run unconfined.";
    report(runner.shell.sandboxed ? sandbox.ok('It starts.') : sandbox.warning(unconfined, 'Remove `sandbox: none`.'));
    const getThem = `Give git access to it, or fetch it in ${hasSetupAction ? SETUP_ACTION_PATH : 'your clone'}.`;
    for (const missing of runner.shell.missing ?? []) report(linesAbout('files').warning(missing, getThem));

    const { setup = [] } = config;
    const setupKind: CommandKind = {
      topic: 'set-up',
      limit: config.deadlines.setup,
      raiseLimit: 'Raise `deadlines.setup`.',
      remedy: 'Fix `setup` in the configuration.',
    };
    if (setup.length > 0) note('running the setup');
    const { result: prepared, hosts } = await withFailedHosts(() => runner.prepare(commit, setup));
    if (prepared.failure) {
      await reportFailure(setupKind, prepared.failure, hosts);
      return report(linesAbout('checks').unknown('They were not run.', 'Fix the setup first.'));
    }
    if (setup.length > 0) report(linesAbout('set-up').ok(`It works on ${commit.slice(0, 7)}.`));
    for (const line of prepared.runs.flatMap((ran) => nearLimitLines(setupKind, ran))) report(line);

    const checks = configuredChecks(config) ?? [];
    if (checks.length === 0) {
      const remedy = 'Name them under `checks` to have them tried here.';
      report(linesAbout('checks').unknown('None is configured, so the planner chooses them each time.', remedy));
    }
    for (const { name, run, cwd, report: reports, timeout = DEFAULT_CHECK_TIMEOUT } of checks) {
      const kind: CommandKind = {
        topic: `check ${name}`,
        limit: timeout,
        raiseLimit: `Raise \`checks.${name}.timeout\`, or make a faster part of it the check and leave the rest to CI.`,
        remedy: 'Fix it, or change it under `checks`.',
      };
      note(`running the check ${name}`);
      const options = { cwd, report: reports, timeoutMs: milliseconds(timeout), label: kind.topic };
      const { result: ran, hosts } = await withFailedHosts(() => runTests(runner, run, options));
      await runner.restoreTracked();
      if (ran.exitCode === 0)
        for (const line of [passedCheckLine(kind, ran), ...nearLimitLines(kind, ran)]) report(line);
      else await reportFailure(kind, ran, hosts);
    }
  });
}
