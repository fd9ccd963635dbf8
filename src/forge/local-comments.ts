import { parseCommand } from '../core/ledger/command.js';
import { isSameThread, issueThread, type Thread } from '../core/thread.js';
import type { Forge } from './forge.js';
import type { Comment } from './threads.js';

/**
 * Wraps a forge so that our comments on one issue go to a local forge instead, and that issue gets no labels. Pull
 * requests still use the real one.
 */
export function withLocalComments(forge: Forge, issue: number, local: Forge): Forge {
  const { labels } = forge;
  const isLocal = (thread: Thread): boolean => isSameThread(thread, issueThread(issue));
  const forgeFor = (thread: Thread): Forge => (isLocal(thread) ? local : forge);

  async function withLocalOnes(thread: Thread, posted: Comment[]): Promise<Comment[]> {
    if (!isLocal(thread)) return posted;
    // Hide the commands posted there: they are meant for the workflow, which knows nothing of this work.
    return [...posted.filter(({ body }) => !parseCommand(body)), ...(await local.listComments(thread))];
  }

  return {
    ...forge,
    deleteComment: undefined,
    async readThread(thread, hints) {
      const { issue, comments } = await forge.readThread(thread, hints);
      return { issue, comments: await withLocalOnes(issue, comments) };
    },
    listComments: async (thread) => withLocalOnes(thread, await forge.listComments(thread)),
    readComment: (comment) => forgeFor(comment.thread).readComment(comment),
    wasEdited: (comment) => (comment.author.login === LOCAL_AUTHOR ? local : forge).wasEdited(comment),
    addComment: (thread, body) => forgeFor(thread).addComment(thread, body),
    editComment: (comment, body) => forgeFor(comment.thread).editComment(comment, body),
    foldComments: async (thread, ids) => forgeFor(thread).foldComments?.(thread, ids),
    labels: labels && {
      set: async (thread, name, present) => forgeFor(thread).labels?.set(thread, name, present),
      // We would only create labels for that issue, so do not create them on the real forge.
      ensure: async () => true,
    },
    isTrusted: async (author) => author.login === LOCAL_AUTHOR || forge.isTrusted(author),
  };
}

/** The author of the local comments. No real account can have this name. */
export const LOCAL_AUTHOR = 'this terminal';
