// Finds an issue's criteria, and checks a plan against them.

import type { Agent } from '../../agent/agent.js';
import { findCriteriaTask, MAX_LISTED_CRITERIA } from '../../agent/roles/classifier.js';
import { coverageTask } from '../../agent/roles/judge.js';
import { type Coverage, issueDigest, type Plan, type PlanRecord } from '../../core/plan/plan.js';
import type { IssueText } from '../../core/results/index.js';
import { Stop } from '../../core/stop.js';
import { cutEnd } from '../../text/cut.js';
import { parseCriteria } from '../../text/issue.js';

/** Most failures only leave the plan without its checklist, and the plan's comment says why. Others are rethrown. */
function messageIfRecoverable(error: unknown): string {
  if (error instanceof Stop && error.reason !== 'cancelled' && error.reason !== 'vulnerability') return error.message;
  throw error;
}

export async function findCriteria(
  issue: IssueText,
  agent: Agent,
  earlierPlan: PlanRecord | undefined,
): Promise<Pick<PlanRecord, 'criteria' | 'criteriaFrom'> & { why?: string }> {
  // While the issue is unchanged, every plan is checked against the same criteria.
  if (earlierPlan?.issueDigest === issueDigest(issue) && earlierPlan.criteria.length > 0) return earlierPlan;
  const found = parseCriteria(issue.body);
  const listed = found.criteria.map((criterion) => cutEnd(criterion, 1000));
  if (listed.length > MAX_LISTED_CRITERIA) {
    return { criteria: [], criteriaFrom: 'headings', why: `the issue lists more than ${MAX_LISTED_CRITERIA}.` };
  }
  if (listed.length > 0 && found.areFormal) return { criteria: listed, criteriaFrom: 'headings' };
  try {
    const { criteria } = await agent.run(findCriteriaTask(issue, listed));
    if (criteria.length === 0) return { criteria, criteriaFrom: 'model', why: 'the issue states none.' };
    const areQuoted = criteria.every((criterion) => listed.some((item) => item.includes(criterion)));
    return { criteria, criteriaFrom: areQuoted ? 'headings' : 'model' };
  } catch (error) {
    const why = messageIfRecoverable(error);
    return listed.length > 0
      ? { criteria: listed, criteriaFrom: 'headings' }
      : { criteria: [], criteriaFrom: 'model', why };
  }
}

export async function checkCoverage(
  { issue, criteria, plan }: { issue: IssueText; criteria: string[]; plan: Plan },
  agent: Agent,
): Promise<Coverage> {
  if (criteria.length === 1 && plan.tasks.length === 1)
    return { ran: false, needless: true, why: 'it has one task, for one criterion.' };
  try {
    const mapped = await agent.run(coverageTask(issue, criteria, plan));
    return { ran: true, tasks: mapped.criteria.map(({ task, note }) => ({ task, note })) };
  } catch (error) {
    return { ran: false, why: messageIfRecoverable(error) };
  }
}
