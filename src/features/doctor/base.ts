// The `checks` part of `doctor`: tries the sandbox, the setup and the checks on the base commit.

import { DEFAULT_CHECK_TIMEOUT } from '../../core/checks/checks.js';
import { describeDenials } from '../../core/checks/denial.js';
import { type Config, configuredChecks, SETUP_ACTION_PATH } from '../../core/config/config.js';
import { milliseconds } from '../../core/config/duration.js';
import { type CommandRun, describeExit, readLogDigest } from '../../workspace/commands/command-runner.js';
import { describeSetupHosts } from '../../workspace/sandbox/hosts.js';
import type { Workspace } from '../../workspace/workspace.js';
import { type DoctorLine, linesAbout } from './line.js';

const DIGEST_BYTES = 1500;
const COMMAND_NOT_FOUND = 127;

export interface BaseContext {
  workspace: Workspace;
  commit: string;
  signal: AbortSignal;
  /** False at a terminal, where the setup action has not run, so its tools and services may be missing. */
  onRunner: boolean;
  /** Reports progress during slow steps. */
  note(line: string): void;
}

/** Starts the sandbox, and runs the setup and every check on the base as `validate` would. */
export function checkBase(context: BaseContext, config: Config, report: (line: DoctorLine) => void): Promise<void> {
  const { workspace, commit, signal, onRunner, note } = context;

  async function failureLine(topic: string, ran: CommandRun, defaultRemedy: string): Promise<DoctorLine> {
    const remedies = [
      ran.blockedHosts.length > 0 && `If it needs ${ran.blockedHosts.join(', ')}, list that under \`allow.hosts\`.`,
      describeSetupHosts(ran.blockedHosts),
      ...describeDenials(ran.denied),
      ran.exitCode === COMMAND_NOT_FOUND
        ? `Correct the command, or install its program in ${SETUP_ACTION_PATH}.`
        : defaultRemedy,
      !onRunner && `A terminal does not run ${SETUP_ACTION_PATH}; a dispatch does.`,
    ];
    const cause = `\`${ran.command}\` fails on the base (${describeExit(ran)}).`;
    return {
      ...linesAbout(topic).fault(cause, remedies.filter(Boolean).join(' ')),
      detail: await readLogDigest(ran, DIGEST_BYTES),
    };
  }

  return workspace.withSandbox({ head: commit, base: commit, config, signal }, async (runner) => {
    const sandbox = linesAbout('sandbox');
    const unconfined = "It is turned off, so the repository's and the model's commands run unconfined.";
    report(runner.shell.sandboxed ? sandbox.ok('It starts.') : sandbox.warning(unconfined, 'Remove `sandbox: none`.'));
    const getThem = `Give git access to it, or fetch it in ${SETUP_ACTION_PATH}.`;
    for (const missing of runner.shell.missing ?? []) report(linesAbout('files').warning(missing, getThem));

    const { setup = [] } = config;
    if (setup.length > 0) note('running the setup');
    const prepared = await runner.prepare(commit, setup);
    if (prepared.failure) {
      report(await failureLine('set-up', prepared.failure, 'Fix `setup` in the configuration.'));
      return report(linesAbout('checks').unknown('They were not run.', 'Fix the setup first.'));
    }
    if (setup.length > 0) report(linesAbout('set-up').ok(`It works on ${commit.slice(0, 7)}.`));

    const checks = configuredChecks(config) ?? [];
    if (checks.length === 0) {
      const remedy = 'Name them under `checks` to have them tried here.';
      report(linesAbout('checks').unknown('None is configured, so the planner chooses them each time.', remedy));
    }
    for (const { name, run, cwd, timeout = DEFAULT_CHECK_TIMEOUT } of checks) {
      note(`running the check ${name}`);
      const ran = await runner.run(run, { cwd, timeoutMs: milliseconds(timeout) });
      await runner.restoreTracked();
      const remedy = ran.timedOut ? 'Raise its `timeout`.' : 'Fix it, or change it under `checks`.';
      const topic = `check ${name}`;
      report(
        ran.exitCode === 0
          ? linesAbout(topic).ok(`\`${run}\` passes on the base.`)
          : await failureLine(topic, ran, remedy),
      );
    }
  });
}
