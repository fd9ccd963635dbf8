import type { Work } from '../../core/ledger/ledger.js';
import { readMarker } from '../../core/ledger/markers.js';
import type { PlanRecord } from '../../core/plan/plan.js';
import type { Scope } from '../../core/umbrella/schema.js';
import type { Forge, Issue } from '../../forge/forge.js';
import { idOf } from '../../forge/tracker.js';
import { readItems } from '../../text/issue.js';

/** What the pull request may say that it closes, going by the issues as they stand now. */
export async function scopeOfWork(
  forge: Forge,
  issue: Issue,
  work: Work,
  contract: PlanRecord | undefined,
): Promise<Scope> {
  const item = work.item ?? null;
  const closing = item?.number ? await forge.findIssue(item.number) : issue;
  // Sub-issues that were added after the plan are no part of it.
  const hasGrown = Boolean(closing?.subIssues?.open);
  // Nobody has said how much of a list a plan file covers, unless the issue was filed from it.
  const isOwnPlan = !item && contract?.planFile !== undefined && !readMarker(issue.body, 'request');
  const mayRemain = !work.whole && (hasGrown || (isOwnPlan && readItems(issue.body).length > 0));
  const parent = issue.parent ? idOf(issue.parent, (await forge.repository()).name) : null;
  return { issue: issue.number, item, partial: Boolean(work.partial) || mayRemain, parent };
}
