import type { Agent } from '../agent/agent.js';
import { findingChecks } from '../agent/roles/planner.js';
import type { CheckSuite } from '../core/results/index.js';
import { Stop } from '../core/stop.js';
import { thenResume } from '../core/wording.js';
import { blockedNote, type CommandRunner, ending, logDigestOf } from '../workspace/command-runner.js';
import { readGuides } from '../workspace/guides.js';
import type { AnyContext } from './context.js';

/** What comes before a model's first command, whether it is to change the code or to diagnose it. */

export async function examFromBase({ workspace, route }: AnyContext, agent: Agent, base: string): Promise<CheckSuite> {
  const guides = await readGuides(workspace.repository, base);
  const found = await workspace.withTree(base, (tree) => agent.run(findingChecks(guides, tree)));
  const { setup } = route.config;
  return { setup: setup ?? found.setup, checks: found.checks, setupIsConfigured: setup !== undefined };
}

/** A configured set-up that fails stops the work. Any other failure is returned, in words for the model. */
export async function setUpForWork(
  { progress }: AnyContext,
  runner: CommandRunner,
  { commit, exam, setup }: { commit: string; exam: CheckSuite; setup: string[] },
): Promise<string | undefined> {
  if (setup.length > 0) progress.note(`set-up: ${setup.join('; ')}`);
  const { failure } = await runner.prepare(commit, setup);
  if (!failure) return undefined;
  const what = `\`${failure.command}\` failed (${ending(failure)}).${blockedNote(runner)}`;
  const digest = await logDigestOf(failure, 4096);
  if (!exam.setupIsConfigured) return `${what}\n${digest}`;
  const remedy = thenResume('Mend `setup` in .github/fix-issue.yml');
  throw new Stop('setup-failed', `The configured set-up ${what}`, remedy, digest);
}
