import type { Services } from '../../context/context.js';
import { isLeftToReview } from '../../core/review-only/rules.js';
import { giveCommand, type Phrase, phrase } from '../../core/wording.js';
import type { Forge, Pull } from '../../forge/forge.js';
import { type IssueState, readConfig } from '../../state/issue-state.js';
import type { ReviewCall, Trigger } from '../../state/trigger.js';

export type Admission = { refusal: Phrase } | { wanted: boolean };

const ASK = phrase`A writer can ${giveCommand('review')}.`;

/** Which of the two workflows an event is for, and whether it calls for a review. `home` holds the ledger. */
export async function admit(services: Services, home: IssueState, trigger: Trigger): Promise<Admission> {
  const { forge } = services;
  const { review: call, number, sender } = trigger;
  if (!call) {
    const isLeft = trigger.relay && home.ledger && isLeftToReview(home.ledger.work);
    return isLeft
      ? { refusal: 'The review workflow looks after this pull request.' }
      : { wanted: Boolean(sender ?? trigger.command) };
  }
  if (home.issue.number !== number) {
    return { refusal: `The fix-issue workflow reviews this pull request, as part of issue ${home.issue.number}.` };
  }
  if (!call.actor) return { wanted: true };
  const pull = await forge.pull(number);
  if (pull.fork) return { refusal: phrase`A fork's pull request is reviewed only on a command. ${ASK}` };
  if ((await readConfig(services)).review.length === 0) {
    return { refusal: 'Reviews are turned off by `review: none` in the configuration.' };
  }
  const skipped = sender ? undefined : await whySkipped(forge, pull, call);
  // With a ledger, its status comment has to learn of the new head all the same.
  return skipped && !home.ledger ? { refusal: phrase`${skipped} ${ASK}` } : { wanted: !skipped };
}

async function whySkipped(forge: Forge, { draft, author }: Pull, call: ReviewCall): Promise<string | undefined> {
  if (draft && !call.drafts) return 'A draft is not reviewed unasked.';
  if (author.bot) return call.bots ? undefined : "A bot's pull request is not reviewed unasked.";
  // Anybody who can read a repository can open pull requests between its branches, and each would have a budget.
  const isVouchedFor = (await forge.canWrite(author.login)) || (await forge.canWrite(call.actor ?? author.login));
  return isVouchedFor ? undefined : `${author.login} does not have write access.`;
}
