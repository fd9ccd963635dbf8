import type { Work } from '../../core/ledger/ledger.js';
import { readMarker } from '../../core/ledger/markers.js';
import type { PlanRecord } from '../../core/plan/plan.js';
import { issueThread } from '../../core/thread.js';
import type { ClosingScope } from '../../core/umbrella/schema.js';
import type { Forge } from '../../forge/forge.js';
import type { Issue } from '../../forge/threads.js';
import { formatReference } from '../../text/issue/references.js';
import { parseUmbrellaItems } from '../../text/issue.js';

/** Decides what the pull request may say that it closes, from the current state of the issues. */
export async function readClosingScope(
  forge: Forge,
  issue: Issue,
  work: Work,
  contract: PlanRecord | undefined,
): Promise<ClosingScope> {
  const item = work.item ?? null;
  const closing = item?.number ? await forge.tracker?.findIssue(issueThread(item.number)) : issue;
  // Sub-issues that were added after the plan are no part of it.
  const hasOpenSubIssues = Boolean(closing?.subIssues?.open);
  // We do not know how much of the issue's list a plan file covers, unless the issue was filed from that file.
  const isFromPlanFile = !item && contract?.planFile !== undefined && !readMarker(issue.body, 'request');
  const mayRemain = !work.whole && (hasOpenSubIssues || (isFromPlanFile && parseUmbrellaItems(issue.body).length > 0));
  const parent = issue.parent
    ? formatReference(forge.syntax, { kind: 'issue', ...issue.parent }, (await forge.readRepository()).name)
    : null;
  return { issue: issue.number, item, partial: Boolean(work.partial) || mayRemain, parent };
}
