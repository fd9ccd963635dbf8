import type { PlanRecord } from '../core/plan/plan.js';
import type { Forge } from '../forge/forge.js';
import { readPlan } from './consent.js';
import { type IssueState, marked } from './issue-state.js';

/** The plan that was posted last, whatever became of it. */
export async function earlierContract(forge: Forge, state: IssueState): Promise<PlanRecord | undefined> {
  const digest = (await marked(forge, state.comments, 'plan')).at(-1)?.fields.digest;
  return digest ? (await readPlan(forge, state, digest)).contract : undefined;
}
