import { z } from 'zod';
import { cutEnd } from '../../text/cut.js';
import type { Relations } from '../relations.js';
import type { FoundIssue } from '../tracker.js';
import { type Api, Body, ignoreStatus, User } from './api.js';
import type { ResponseCache } from './cache.js';
import { FoundIssueReply } from './tracker.js';

const ISSUE = '/issues/{issue_number}';
const MAX_DESCRIPTION = 100;

const Events = z.array(
  z.object({ id: z.int(), event: z.string(), actor: User, label: z.object({ name: z.string() }).optional() }),
);

export function githubRelations(api: Api, { labels, refusedLabels }: ResponseCache): Relations {
  const related = async (path: string, number: number): Promise<FoundIssue[]> =>
    (await ignoreStatus(
      [404, 410],
      api.list(`${ISSUE}/${path}`, z.array(FoundIssueReply), { issue_number: number }),
    )) ?? [];

  async function createLabel(label: { name: string; color: string; description: string }): Promise<boolean> {
    // 422: another run has made it meanwhile.
    const creating = ignoreStatus([422], api.write('POST', '/labels', label)).then(() => true);
    if (await ignoreStatus([403], creating)) return true;
    refusedLabels.add(label.name);
    api.connection.waiting?.note(
      `GitHub did not let this token create the label "${label.name}". Create it with the description "${label.description}", or grant \`issues: write\`.`,
    );
    return false;
  }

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
    async ensureLabel(name, { color, description, mark }) {
      const marked = (text: string): string =>
        mark ? `${cutEnd(text, MAX_DESCRIPTION - mark.length - 3)} (${mark})`.trim() : text;
      if (refusedLabels.has(name)) return false;
      const existing =
        labels.get(name) ??
        (await ignoreStatus([404], api.get('/labels/{name}', z.object({ description: Body }), { name })));
      if (!existing) return createLabel({ name, color, description: marked(description) });
      if (mark && !existing.description.includes(mark)) {
        // A token may be able to set a label that it cannot edit.
        await ignoreStatus(
          [403],
          api.write('PATCH', '/labels/{name}', { name, description: marked(existing.description) }),
        );
      }
      return true;
    },
  };
}
