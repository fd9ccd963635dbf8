import type { ProposedTest } from '../../core/plan/plan.js';
import type { Comment, Forge } from '../../forge/forge.js';
import type { IssueState } from '../../state/issue-state.js';
import { lastIntake } from './record.js';

export interface HandOver {
  /** The umbrella's, and then its item's. */
  comments: Comment[];
  triage: { summary: string; test: ProposedTest | null } | undefined;
}

/** What the planner gets beside the text. An umbrella's own triage says nothing of any one item. */
export async function handOver(forge: Forge, { comments, ledger }: IssueState): Promise<HandOver> {
  const item = ledger?.work.item;
  const own = item ? (item.number === null ? [] : await forge.comments(item.number)) : comments;
  const record = (await lastIntake(forge, own))?.record;
  return {
    comments: item ? [...comments, ...own] : comments,
    triage: record && { summary: record.summary, test: record.test },
  };
}
