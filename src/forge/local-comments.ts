import { parseCommand } from '../core/ledger/command.js';
import { NO_BATCH_READER } from './batch.js';
import type { Forge } from './forge.js';

/**
 * Wraps a forge so that our comments and labels on one issue go to a local forge instead. Pull requests still use the
 * real one.
 */
export function withLocalComments(forge: Forge, issue: number, local: Forge): Forge {
  return {
    ...forge,
    ...NO_BATCH_READER,
    removal: undefined,
    async listComments(number) {
      const posted = await forge.listComments(number);
      if (number !== issue) return posted;
      // Hide the commands posted there: they are meant for the workflow, which knows nothing of this work.
      return [...posted.filter(({ body }) => !parseCommand(body)), ...(await local.listComments(number))];
    },
    addComment: (number, body) => (number === issue ? local : forge).addComment(number, body),
    editComment: async (id, body) => ((await local.readComment(id)) ? local : forge).editComment(id, body),
    setLabel: (number, label, present) => (number === issue ? local : forge).setLabel(number, label, present),
    foldComments: (number, ids) => (number === issue ? local : forge).foldComments(number, ids),
    // We would only create labels for that issue, so do not create them on the real forge.
    ensureLabel: local.ensureLabel,
    isTrusted: async (author) => author.login === LOCAL_AUTHOR || forge.isTrusted(author),
  };
}

/** The author of the local comments. No real account can have this name. */
export const LOCAL_AUTHOR = 'this terminal';
