import { parseCommand } from '../../core/ledger/command.js';
import { NO_RECORD } from '../../core/retro/rules.js';
import type { Forge } from '../../forge/forge.js';
import { reply } from '../../render/comments.js';
import { type IssueState, postOnce } from '../../state/issue-state.js';

/** A retro is the one command that is meant for something closed, so it gets an answer even where there is no ledger. */
export async function answerRetroWithoutRecord(
  forge: Forge,
  { issue, comments }: IssueState,
  id?: number,
): Promise<void> {
  const comment = comments.find((known) => known.id === id);
  if (comment && parseCommand(comment.body)?.verb === 'retro')
    await postOnce(forge, issue.number, 'reply', reply(comment.id, NO_RECORD));
}
