import { parseCommand } from '../core/ledger/command.js';
import { NO_GLANCES } from './batch.js';
import type { Forge } from './forge.js';

/** A forge on which what we say on one issue goes into a local one instead. Its pull request is the real forge's. */
export function unposted(forge: Forge, issue: number, local: Forge): Forge {
  return {
    ...forge,
    ...NO_GLANCES,
    removal: undefined,
    async comments(number) {
      const posted = await forge.comments(number);
      if (number !== issue) return posted;
      // Commands there are for the workflow, which knows nothing of this work.
      return [...posted.filter(({ body }) => !parseCommand(body)), ...(await local.comments(number))];
    },
    addComment: (number, body) => (number === issue ? local : forge).addComment(number, body),
    editComment: async (id, body) => ((await local.comment(id)) ? local : forge).editComment(id, body),
    setLabel: (number, label, present) => (number === issue ? local : forge).setLabel(number, label, present),
    foldComments: (number, ids) => (number === issue ? local : forge).foldComments(number, ids),
    // Only labels on that issue would need them.
    ensureLabel: local.ensureLabel,
    isTrusted: async (author) => author.login === UNPOSTED_AUTHOR || forge.isTrusted(author),
  };
}

/** No account can have this name. */
export const UNPOSTED_AUTHOR = 'this terminal';
