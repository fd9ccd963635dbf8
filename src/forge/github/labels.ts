import { z } from 'zod';
import { cutEnd } from '../../text/cut.js';
import type { Labels } from '../labels.js';
import { type Api, Body, ignoreStatus } from './api.js';
import type { ResponseCache } from './cache.js';

const MAX_DESCRIPTION = 100;

export function githubLabels(api: Api, { labels, refusedLabels, batchedPulls }: ResponseCache): Labels {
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
    async set({ number }, name, present) {
      batchedPulls.delete(number);
      const path = '/issues/{issue_number}/labels';
      // Setting a label that is missing creates it, which GitHub may refuse as it did before.
      const tolerated = refusedLabels.has(name) ? [403, 422] : [];
      if (present) await ignoreStatus(tolerated, api.write('POST', path, { issue_number: number, labels: [name] }));
      else await ignoreStatus([404], api.write('DELETE', `${path}/{name}`, { issue_number: number, name }));
    },
    async ensure(name, { color, description, mark }) {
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
