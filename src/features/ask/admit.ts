import { isWiredForConversation, type Services } from '../../context/context.js';
import { parseCommand } from '../../core/ledger/command.js';
import type { Comment } from '../../forge/threads.js';
import { answerComment, withheldAnswerText } from '../../render/ask.js';
import { replyComment } from '../../render/comments.js';
import { findLedgerHolder } from '../../state/adopt.js';
import { findOwnComments, type IssueState, postOnce } from '../../state/issue-state.js';
import type { AdmitSidePass } from '../../state/pass-input.js';
import { EDITED } from '../../state/thread-commands.js';

const NO_QUESTION = 'Write the question after the command, as in `/fix-issue ask Why is the lock needed?`';
const NOT_WIRED =
  'This workflow has no job that answers questions. Add one with `actions/ask` and set `conversation` on `route`, or run `fix-issue ask` at a terminal.';

/**
 * Finds the comment that asks, or says why it must not be answered. An event can be replayed by running a job again, so
 * only the comment as it stands now counts. A refusal that its author should see is posted.
 */
export async function findQuestion(
  { forge, run }: Pick<Services, 'forge' | 'run'>,
  { issue, comments }: IssueState,
  id: number | null,
): Promise<{ comment: Comment } | { refusal: string }> {
  const comment = comments.find((known) => known.id === id);
  if (!comment) return { refusal: 'The comment with the question is gone.' };
  const { login, bot } = comment.author;
  if (bot || !(await forge.canWrite(login))) return { refusal: 'Only a person with write access can ask.' };
  const answers = await findOwnComments(forge, comments, 'ask');
  if (answers.some(({ fields }) => Number(fields.to) === id)) return { refusal: 'That question has been answered.' };
  // The other workflow's run must not pay for it again. A person who runs the job again wants another try.
  const failures = run.attempt === 1 ? await findOwnComments(forge, comments, 'reply') : [];
  if (failures.some(({ fields }) => Number(fields.to) === id && fields.paid))
    return { refusal: 'Another run has tried to answer that question.' };
  const isEmpty = issue.kind === 'pull' && !parseCommand(comment.body)?.words;
  const refusal = (await forge.wasEdited(comment)) ? EDITED : isEmpty && NO_QUESTION;
  if (!refusal) return { comment };
  await postOnce(forge, issue, 'reply', replyComment(id, refusal), comments);
  return { refusal };
}

/** Decides whether a comment's question is answered. Whatever the work is doing does not matter. */
export const admitAsk: AdmitSidePass = async ({ forge, progress, mode, run }, state, { request, config }) => {
  const found = await findQuestion({ forge, run }, state, request.cause === 'command' ? request.comment : null);
  if ('refusal' in found) return found;
  const { comment } = found;
  if (!isWiredForConversation({ mode })) {
    await postOnce(forge, state.issue, 'reply', replyComment(comment.id, NOT_WIRED), state.comments);
    return { refusal: NOT_WIRED };
  }
  const { words = '', cleared } = parseCommand(comment.body) ?? {};
  const work = (await findLedgerHolder(forge, state)).ledger?.work;
  const { isPublic, policyUrl } = await forge.readRepository();
  const discreet = isPublic && !cleared && !work?.cleared;
  if (discreet && work?.halt?.reason === 'vulnerability') {
    await forge.addComment(state.issue, answerComment(comment, withheldAnswerText(policyUrl)));
    return { refusal: 'The work was stopped as a suspected vulnerability, so no answer is posted.' };
  }
  // A reaction is optional, so its failure must not stop the answer.
  await forge.react?.(comment, 'eyes').catch(({ message }) => progress.warn(message));
  // The ledger does not list this run, so its transcript would stay if the work later withdrew what it has published.
  const transcripts = config.transcripts && !discreet;
  return { route: { ask: { question: words, comment: comment.id }, discreet, config: { ...config, transcripts } } };
};
