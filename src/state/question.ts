// Posts a model's question, and verifies its answer against the comments. The ledger's record is never enough.

import type { Services } from '../context/context.js';
import { digestOf } from '../core/digest.js';
import type { Work } from '../core/ledger/ledger.js';
import type { MarkerKind } from '../core/ledger/markers.js';
import { openQuestion, questionDigest } from '../core/question/rules.js';
import { type Answered, Question } from '../core/question/schema.js';
import type { Forge } from '../forge/forge.js';
import type { Comment } from '../forge/threads.js';
import { answeredComment, questionComment } from '../render/question.js';
import { withoutLocalPaths } from '../text/local-paths.js';
import { redact } from '../text/redact.js';
import { verifyCommand, verifyTerminalConsent } from './consent.js';
import { findOwnComments } from './issue-state.js';
import { mentionTarget } from './notifications.js';
import type { Survey } from './survey.js';

/** The words are cleaned as they are when the ledger is stored, so that the digest is the same afterwards. */
const answerDigest = ({ question, by, words }: Answered): string =>
  digestOf(questionDigest(question), by, withoutLocalPaths(redact(words))).slice(0, 24);

/** The id of our first unedited comment with that marker and digest. */
async function findIntact(
  forge: Forge,
  comments: Comment[],
  { kind, digest }: { kind: MarkerKind; digest: string },
): Promise<number | undefined> {
  for (const comment of await findOwnComments(forge, comments, kind))
    if (comment.fields.digest === digest && !(await forge.wasEdited(comment))) return comment.id;
  return undefined;
}

/** The id of the comment that shows the ledger's question exactly. */
export async function findQuestionComment(
  forge: Forge,
  { question }: Work,
  comments: Comment[],
): Promise<number | undefined> {
  return question && findIntact(forge, comments, { kind: 'question', digest: questionDigest(question) });
}

/** The question with its answer, or undefined if there is none that holds. */
export async function verifyAnswer(services: Services, work: Work, comments: Comment[]): Promise<Answered | undefined> {
  const { forge } = services;
  if (!work.question?.answer) return undefined;
  const { by, evidence } = work.question.answer;
  const question = Question.parse(work.question);
  if (evidence.kind === 'terminal') {
    const answered = { question, by, words: evidence.words };
    const isThisRun = verifyTerminalConsent(services, evidence) !== undefined;
    const holds =
      isThisRun || (await findIntact(forge, comments, { kind: 'answered', digest: answerDigest(answered) }));
    return holds ? answered : undefined;
  }
  const asked = await findQuestionComment(forge, work, comments);
  if (evidence.kind !== 'comment' || asked === undefined || evidence.id < asked) return undefined;
  const comment = comments.find(({ id }) => id === evidence.id);
  const words = await verifyCommand(forge, comment, { by, verb: 'answer' });
  return words === undefined ? undefined : { question, by, words };
}

/**
 * Posts the open question, unless it is there. Also posts an answer that was just given at a terminal, since the next
 * run could not verify it otherwise.
 */
export async function postQuestionOrAnswer(services: Services, survey: Survey, work: Work): Promise<void> {
  const { forge } = services;
  const { state, situation, comments } = survey;
  const question = openQuestion(work);
  if (question && work.outcome === 'halted' && situation.questionComment === undefined) {
    const facts = { mention: mentionTarget(services, work), hasCommits: Boolean(work.kept?.bundle) };
    await forge.addComment(state.issue, questionComment(question, facts, forge.wording));
  }
  const isNew = work.question?.answer?.evidence.kind === 'terminal' && !situation.answerHolds;
  const answered = isNew && (await verifyAnswer(services, work, comments));
  if (!answered) return;
  const digest = answerDigest(answered);
  if (!(await findIntact(forge, comments, { kind: 'answered', digest })))
    await forge.addComment(state.issue, answeredComment(answered, digest));
}
