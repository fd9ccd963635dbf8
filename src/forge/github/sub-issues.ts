import { z } from 'zod';
import type { Issue } from '../threads.js';

/** The fields of an issue that name its parent and count its sub-issues. For most issues they save a request. */
export const SubIssueLinks = z.object({
  parent_issue_url: z.string().nullish(),
  sub_issues_summary: z.object({ total: z.int(), completed: z.int() }).optional(),
});

export function parseSubIssueLinks({
  parent_issue_url,
  sub_issues_summary,
}: z.infer<typeof SubIssueLinks>): Pick<Issue, 'parent' | 'subIssues'> {
  const [, repository, number] = /\/repos\/([\w.-]+\/[\w.-]+)\/issues\/(\d+)$/.exec(parent_issue_url ?? '') ?? [];
  const { total = 0, completed = 0 } = sub_issues_summary ?? {};
  return {
    ...(repository && { parent: { repository, number: Number(number) } }),
    ...(sub_issues_summary && { subIssues: { total, open: total - completed } }),
  };
}
