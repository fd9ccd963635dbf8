import type { PlanRecord } from '../core/plan/plan.js';
import type { PlanFile } from '../core/plan/plan-file.js';
import type { Thread } from '../core/thread.js';
import type { Forge } from '../forge/forge.js';
import { readPlan } from './consent.js';
import { findOwnComments, type IssueState, readIssueState } from './issue-state.js';

/** Reads the most recently posted plan, whether or not it was approved. */
export async function readLastPlan(forge: Forge, state: IssueState): Promise<PlanRecord | undefined> {
  const digest = (await findOwnComments(forge, state.comments, 'plan')).at(-1)?.fields.digest;
  return digest ? (await readPlan(forge, state, digest)).contract : undefined;
}

/** The command that a plan file implies: `continue` if the issue's last plan was made from it, and otherwise `plan`. */
export async function chooseVerbForPlanFile(
  forge: Forge,
  thread: Thread,
  file: PlanFile,
): Promise<'continue' | 'plan'> {
  const earlier = await readLastPlan(forge, await readIssueState(forge, thread));
  return earlier?.planFile === file.digest ? 'continue' : 'plan';
}
