// Answers commands in review threads that are not a finding's, where nothing carries them out.

import { parseCommand } from '../core/ledger/command.js';
import type { Forge } from '../forge/forge.js';
import { listReviewThreads } from '../forge/review-threads.js';
import { strayCommandComment } from '../render/answer.js';
import { toFindingThread } from './finding-threads.js';
import { isPosted } from './issue-state.js';

/** Each maintainer's command is answered once. With `only`, no other comment is looked at. */
export async function answerStrayCommands(forge: Forge, pull: number, only?: number): Promise<void> {
  for (const thread of await listReviewThreads(forge, pull)) {
    const commands = thread.comments.filter(
      ({ id, author, body }) => id === (only ?? id) && !author.bot && parseCommand(body),
    );
    if (commands.length === 0 || (await toFindingThread(forge, thread))) continue;
    for (const { id, author } of commands) {
      const body = strayCommandComment(id);
      if ((await forge.canWrite(author.login)) && !(await isPosted(forge, thread.comments, 'answer-in-thread', body)))
        await forge.reviewThreads?.reply(pull, thread, body);
    }
  }
}
