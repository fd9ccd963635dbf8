import type { PlanRecord } from '../core/plan/plan.js';
import type { PlanFile } from '../core/plan/plan-file.js';
import type { Forge } from '../forge/forge.js';
import { readPlan } from './consent.js';
import { type IssueState, marked, readIssueState } from './issue-state.js';

/** The plan that was posted last, whatever became of it. */
export async function earlierContract(forge: Forge, state: IssueState): Promise<PlanRecord | undefined> {
  const digest = (await marked(forge, state.comments, 'plan')).at(-1)?.fields.digest;
  return digest ? (await readPlan(forge, state, digest)).contract : undefined;
}

/** A file that the issue's plan was not made from asks for a new plan. */
export async function verbFor(forge: Forge, number: number, file: PlanFile): Promise<'continue' | 'plan'> {
  const earlier = await earlierContract(forge, await readIssueState(forge, number));
  return earlier?.planFile === file.digest ? 'continue' : 'plan';
}
