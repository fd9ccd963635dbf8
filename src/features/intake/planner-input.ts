import type { ProposedTest } from '../../core/plan/plan.js';
import { issueThread } from '../../core/thread.js';
import type { Forge } from '../../forge/forge.js';
import type { Comment } from '../../forge/threads.js';
import { refuseConfidential } from '../../state/confidential.js';
import type { IssueState } from '../../state/issue-state.js';
import { readLastIntake } from './record.js';

export interface PlannerInput {
  /** The issue's comments. For an umbrella, the item's comments follow them. */
  comments: Comment[];
  triage: { summary: string; test: ProposedTest | null } | undefined;
}

/** An item can be made confidential after it was chosen. */
async function readItemComments(forge: Forge, number: number): Promise<Comment[]> {
  const { issue, comments } = await forge.readThread(issueThread(number));
  refuseConfidential(issue);
  return comments;
}

/**
 * Reads the comments and the triage result for the planner. For an umbrella it takes the item's triage, since the
 * umbrella's own says nothing about any one item.
 */
export async function readPlannerInput(forge: Forge, { comments, ledger }: IssueState): Promise<PlannerInput> {
  const item = ledger?.work.item;
  const own = item ? (item.number === null ? [] : await readItemComments(forge, item.number)) : comments;
  const record = (await readLastIntake(forge, own))?.record;
  return {
    comments: item ? [...comments, ...own] : comments,
    triage: record && { summary: record.summary, test: record.test },
  };
}
