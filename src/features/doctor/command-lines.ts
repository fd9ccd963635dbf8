// What `doctor` says about a run of a setup command or a check.

import { failedTests } from '../../core/checks/check-comparison.js';
import { hasRunNoTest } from '../../core/checks/check-verdict.js';
import { describeDenials } from '../../core/checks/denial.js';
import type { TestResults } from '../../core/checks/test-results.js';
import { SETUP_ACTION_PATH } from '../../core/config/config.js';
import { milliseconds } from '../../core/config/duration.js';
import { counted } from '../../render/markdown.js';
import { cutEnd } from '../../text/cut.js';
import { redact } from '../../text/redact.js';
import type { CommandRun } from '../../workspace/commands/command-runner.js';
import { formatSeconds } from '../../workspace/commands/long-command.js';
import type { FailedHosts } from '../../workspace/sandbox/failed-hosts.js';
import { describeSetupHosts } from '../../workspace/sandbox/hosts.js';
import type { TestRun } from '../../workspace/test-results/index.js';
import { type DoctorLine, linesAbout } from './line.js';

const COMMAND_NOT_FOUND = 127;
const MAX_FAILED_TESTS = 3;
const MAX_NAME = 150;
/** A command that takes more than this share of its time limit may well reach the limit on a busier machine. */
const NEAR_LIMIT = 2 / 3;

/** What differs between the setup and each check. */
export interface CommandKind {
  topic: string;
  /** The time limit, as the configuration gives it. */
  limit: string;
  raiseLimit: string;
  /** The remedy when the command itself is at fault. */
  remedy: string;
}

interface Circumstances {
  hosts: FailedHosts;
  hasSetupAction: boolean;
  /** The repository has a setup action, which has not run here. */
  skippedSetupAction: boolean;
}

/** Names the failed tests, which other errors may crowd out of the log's excerpt. Empty if none is known. */
function describeFailedTests(results: TestResults): string {
  const names = failedTests(results).map(({ name }) => cutEnd(redact(name), MAX_NAME));
  if (names.length === 0) return '';
  const more = names.length > MAX_FAILED_TESTS ? `; and ${names.length - MAX_FAILED_TESTS} more` : '';
  return ` ${counted(names.length, 'test')} failed: ${names.slice(0, MAX_FAILED_TESTS).join('; ')}${more}.`;
}

export function failureLine(kind: CommandKind, ran: CommandRun | TestRun, circumstances: Circumstances): DoctorLine {
  const { hosts, hasSetupAction, skippedSetupAction } = circumstances;
  const { command, exitCode, timedOut } = ran;
  const blockedHosts = ran.blockedHosts.filter((host) => !hosts.refused.includes(host.replace(/:\d+$/, '')));
  const remedies = [
    blockedHosts.length > 0 &&
      `The sandbox blocked ${blockedHosts.join(', ')}. If the command needs a host, list it under \`allow.hosts\`.`,
    describeSetupHosts(blockedHosts),
    hosts.refused.length > 0 &&
      `The sandbox allows ${hosts.refused.join(', ')}, but blocked the address that the name resolves to, such as this machine's own. If the command needs that address, also list it under \`allow.hosts\`, as in \`127.0.0.1:8080\`.`,
    hosts.unreachable.length > 0 &&
      `The sandbox allows ${hosts.unreachable.join(', ')}, but this machine could not connect there. If the command needs that, check the machine's network and \`HTTPS_PROXY\`.`,
    ...describeDenials(ran.denied),
  ].filter(Boolean);
  if (timedOut) remedies.push(kind.raiseLimit);
  else if (exitCode === COMMAND_NOT_FOUND) {
    remedies.push(
      `Correct the command, or install its program ${hasSetupAction ? `in ${SETUP_ACTION_PATH}` : 'on this machine'}.`,
    );
  } else remedies.push(remedies.length > 0 ? `Otherwise: ${kind.remedy}` : kind.remedy);
  if (skippedSetupAction && !timedOut) {
    remedies.push(
      `${SETUP_ACTION_PATH} does not run at a terminal. To test with its tools and services, run the workflow with \`doctor\` set.`,
    );
  }
  const how = timedOut ? `timed out after ${kind.limit}` : `exit ${exitCode}`;
  const tests = 'results' in ran ? describeFailedTests(ran.results) : '';
  return linesAbout(kind.topic).fault(`\`${command}\` fails on the base (${how}).${tests}`, remedies.join(' '));
}

/** The line for a check that exited with 0. */
export function passedCheckLine({ topic }: CommandKind, ran: TestRun): DoctorLine {
  const { ok, warning } = linesAbout(topic);
  if (hasRunNoTest(ran)) {
    return warning(`\`${ran.command}\` exits with 0, but ran no test.`, 'Correct it under `checks`.');
  }
  const { counts } = ran.results;
  const failed = counts?.failed ? `, ${counts.failed} failed` : '';
  const tests = counts ? ` (${counted(counts.passed, 'test')} passed${failed})` : '';
  return ok(`\`${ran.command}\` passes on the base in ${formatSeconds(ran.seconds)}${tests}.`);
}

/** A warning if a command succeeded, but with little time to spare. */
export function nearLimitLines({ topic, limit, raiseLimit }: CommandKind, ran: CommandRun): DoctorLine[] {
  if (ran.seconds * 1000 <= milliseconds(limit) * NEAR_LIMIT) return [];
  const message = `\`${ran.command}\` took ${formatSeconds(ran.seconds)} of its ${limit}, so it may time out on a busier machine.`;
  return [linesAbout(topic).warning(message, raiseLimit)];
}
