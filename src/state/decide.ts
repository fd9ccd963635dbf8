import type { Services } from '../context/context.js';
import { unpublishedCommits } from '../core/ledger/earlier-commits.js';
import type { Ledger, Work } from '../core/ledger/ledger.js';
import { type Decision, nextStep } from '../core/ledger/next-step.js';
import { mergedElsewhereComment } from '../render/comments.js';
import { droppedCommitsText } from '../render/earlier-commits.js';
import { shellQuoted } from '../text/shell-command.js';
import { postAnswer } from './answers.js';
import { replyToCommands } from './commands.js';
import { postOnce } from './issue-state.js';
import { clearWaitingLabels, syncEscalationLabel } from './labels.js';
import { offerNotes } from './note-offers.js';
import { syncOutcomeLabel } from './outcome-label.js';
import { removeOutdatedEvidence } from './pull-body.js';
import { postQuestionOrAnswer } from './question.js';
import { dismissStaleApprovals } from './stale-approvals.js';
import type { Survey } from './survey.js';
import { postRemainingItems } from './umbrella/progress.js';

/**
 * Calls `nextStep` and shows its decision on the forge: replies to commands, labels, the pull request's body and
 * notices. The caller saves the ledger.
 */
export async function decide(services: Services, survey: Survey): Promise<Decision> {
  const { forge } = services;
  const { state, situation, pull } = survey;
  const decision = nextStep(situation);
  await replyToCommands(services, decision.answers);
  await offerNotes(services, situation.ledger.work, decision.ledger.work);
  await postQuestionOrAnswer(services, survey, decision.ledger.work);
  for (const answer of decision.threadAnswers) await postAnswer(services, decision.ledger.work, answer);
  await warnOfDroppedCommits(services, situation.ledger.work, decision.ledger.work);
  if (situation.ledger.work.escalated && !decision.ledger.work.escalated)
    await syncEscalationLabel(forge, situation.config, { state, ledger: situation.ledger, escalated: false });
  if (situation.commands.length > 0 && decision.step.kind === 'pass')
    await clearWaitingLabels(forge, situation.config, state, decision.ledger);
  await syncOutcomeLabel(services, survey, { work: decision.ledger.work, step: decision.step });
  await removeOutdatedEvidence(forge, pull, decision.ledger.work);
  await dismissStaleApprovals(services, survey, decision.ledger.work);
  await postRemainingItems(services, survey, decision.ledger.work.outcome);
  if (pull?.state === 'merged' && state.issue.open && state.issue.kind === 'issue' && forge.capabilities.closesIssues) {
    const isOtherBranch = pull.base !== (await forge.readRepository()).defaultBranch;
    if (isOtherBranch)
      await postOnce(forge, state.issue, 'merged', mergedElsewhereComment(pull.number, pull.base, forge));
  }
  // If a run died after posting the plan and before saving its URL, take the URL from the comment.
  const { work } = decision.ledger;
  const plan = work.plan && { ...work.plan, url: work.plan.url ?? survey.plan?.url ?? null };
  const ledger: Ledger = { ...decision.ledger, work: { ...work, plan }, handled: survey.handled };
  return { ...decision, ledger };
}

async function warnOfDroppedCommits({ progress, store, mode }: Services, before: Work, after: Work): Promise<void> {
  const bundle = unpublishedCommits(before)?.bundle;
  if (!bundle || unpublishedCommits(after) || after.droppedCommits?.sha256 !== bundle.sha256) return;
  progress.warn(droppedCommitsText(after.droppedCommits));
  const file = mode.kind === 'terminal' && (await store.get(bundle));
  if (file) progress.warn(`To get them back: git fetch ${shellQuoted(file)} HEAD:NEW-BRANCH`);
}
