import type { Services } from '../../context/context.js';
import { isLeftToReview } from '../../core/review-only/rules.js';
import { isSameThread } from '../../core/thread.js';
import { giveCommand, type Phrase, phrase } from '../../core/wording.js';
import type { Forge } from '../../forge/forge.js';
import type { Pull } from '../../forge/pulls.js';
import { type IssueState, readConfig } from '../../state/issue-state.js';
import type { ReviewCall, Trigger } from '../../state/trigger.js';

/** Why the run ends here, or else whether a head that has no review should get one. */
export type Admission = { refusal: Phrase } | { wanted: boolean };

const HOW_TO_ASK = phrase`A maintainer can ${giveCommand('review')}.`;

/**
 * Decides whether this workflow, the main one or the review workflow, should handle the event, and whether the event
 * calls for a review. `state` is the issue or pull request that holds the ledger.
 */
export async function admitEvent(services: Services, state: IssueState, trigger: Trigger): Promise<Admission> {
  const { forge } = services;
  const { review: call, thread, sender, reply } = trigger;
  // A reply asks for an answer, and not for the review of a head that would otherwise get none.
  const asksForWork = reply ? reply.isCommand : Boolean(sender ?? trigger.command);
  if (!call) {
    const isLeft = trigger.relay && !reply && state.ledger && isLeftToReview(state.ledger.work);
    return isLeft ? { refusal: 'The review workflow looks after this pull request.' } : { wanted: asksForWork };
  }
  if (!isSameThread(state.issue, thread)) {
    return { refusal: `The fix-issue workflow reviews this pull request, as part of issue ${state.issue.number}.` };
  }
  if (!call.actor) return { wanted: asksForWork };
  const pull = await forge.readPull(thread.number);
  if (pull.fork) return { refusal: phrase`A fork's pull request is reviewed only on a command. ${HOW_TO_ASK}` };
  if ((await readConfig(services)).review.length === 0) {
    return { refusal: 'Reviews are turned off by `review: none` in the configuration.' };
  }
  const skipped = sender ? undefined : await findReasonToSkip(forge, pull, call);
  // If there is a ledger, the run goes on even without a review, so that the status comment shows the new head.
  return skipped && !state.ledger ? { refusal: phrase`${skipped} ${HOW_TO_ASK}` } : { wanted: !skipped };
}

async function findReasonToSkip(forge: Forge, { draft, author }: Pull, call: ReviewCall): Promise<string | undefined> {
  if (draft && !call.drafts) return 'A draft is not reviewed automatically.';
  if (author.bot) return call.bots ? undefined : "A bot's pull request is not reviewed automatically.";
  // Anyone who can read a repository can open pull requests between its branches, and each would get its own budget.
  const involvesMaintainer = (await forge.canWrite(author.login)) || (await forge.canWrite(call.actor ?? author.login));
  return involvesMaintainer ? undefined : `${author.login} does not have write access.`;
}
