// Prepares the sandbox before a model's first command, for both `implement` and a diagnosis.

import type { Agent } from '../agent/agent.js';
import { findChecksTask } from '../agent/roles/planner.js';
import type { CheckSuite } from '../core/results/index.js';
import { Stop } from '../core/stop.js';
import { CONFIG_FILE, phrase, thenResume } from '../core/wording.js';
import {
  type CommandRunner,
  describeExit,
  describeRestrictions,
  type PrepareOptions,
  readLogDigest,
} from '../workspace/commands/command-runner.js';
import type { AnyContext } from './context.js';
import { describeMachine } from './machine.js';
import { readGuidesAndNotes } from './notes.js';

/** Has a model find the setup and the checks in the base commit. A configured setup takes precedence. */
export async function findCheckSuite(context: AnyContext, agent: Agent, base: string): Promise<CheckSuite> {
  const { workspace, route } = context;
  const guides = await readGuidesAndNotes(context, base, { paths: [], mayChangeOthers: true });
  const machine = await describeMachine(context, base);
  const found = await workspace.withTree(base, (tree) => agent.run(findChecksTask({ guides, machine }, tree)));
  const { setup } = route.config;
  return { setup: setup ?? found.setup, checks: found.checks, setupIsConfigured: setup !== undefined };
}

/** The order's setup, if a person approved it. With `approval: none`, nobody has read what the planner wrote. */
export function approvedSetupOf(
  { route }: AnyContext,
  { exam }: { exam?: { setup: string[] } | null },
): string[] | undefined {
  return route.gate === 'none' ? undefined : exam?.setup;
}

/** Runs the setup. If a configured setup fails, the work stops. Any other failure is returned as text for the model. */
export async function runSetup(
  { progress }: AnyContext,
  runner: CommandRunner,
  { commit, exam, setup, keep }: { commit: string; exam: CheckSuite; setup: string[] } & Pick<PrepareOptions, 'keep'>,
): Promise<string | undefined> {
  if (setup.length > 0) progress.note(`setup: ${setup.join('; ')}`);
  const { failure } = await runner.prepare(commit, setup, { keep });
  if (!failure) return undefined;
  const summary = `\`${failure.command}\` failed (${describeExit(failure)}).${describeRestrictions(runner)}`;
  const digest = await readLogDigest(failure, 4096);
  if (!exam.setupIsConfigured) return `${summary}\n${digest}`;
  const remedy = thenResume(phrase`Fix \`setup\` in ${CONFIG_FILE}`);
  throw new Stop('setup-failed', `The configured setup ${summary}`, remedy, digest);
}
