import { z } from 'zod';
import type { FoundIssue, Relations } from '../tracker.js';
import { type Api, ignoreStatus, User } from './api.js';
import { FoundIssueReply } from './tracker.js';

const ISSUE = '/issues/{issue_number}';

const Events = z.array(
  z.object({ id: z.int(), event: z.string(), actor: User, label: z.object({ name: z.string() }).optional() }),
);

export function githubRelations(api: Api): Relations {
  const related = async (path: string, number: number): Promise<FoundIssue[]> =>
    (await ignoreStatus(
      [404, 410],
      api.list(`${ISSUE}/${path}`, z.array(FoundIssueReply), { issue_number: number }),
    )) ?? [];

  return {
    listSubIssues: (number) => related('sub_issues', number),
    listBlockers: (number) => related('dependencies/blocked_by', number),
    async listChanges(number) {
      const events = await api.list(`${ISSUE}/events`, Events, { issue_number: number });
      return events.flatMap(({ id, event, actor, label }) =>
        event === 'labeled' || event === 'unlabeled' || event === 'reopened'
          ? [{ id, kind: event, label: label?.name ?? '', by: actor.login, bot: actor.bot }]
          : [],
      );
    },
    reopen: (number) => api.write('PATCH', ISSUE, { issue_number: number, state: 'open', state_reason: 'reopened' }),
    async closeAsDuplicate(number, original) {
      const { id } = await api.get(ISSUE, z.object({ id: z.int() }), { issue_number: original });
      const closing = { state: 'closed', state_reason: 'duplicate', duplicate_issue_id: id };
      await api.write('PATCH', ISSUE, { issue_number: number, ...closing });
    },
  };
}
