// Mentions people, requests reviews and folds outdated comments. These use comments that were already read, and a
// failure only causes a warning.

import type { Services } from '../context/context.js';
import type { Config } from '../core/config/config.js';
import type { Ledger, Work } from '../core/ledger/ledger.js';
import type { MarkerKind } from '../core/ledger/markers.js';
import { notificationFor, personToMention } from '../core/ledger/notifications.js';
import type { PlanRecord } from '../core/plan/plan.js';
import { decodePlan } from '../core/plan/plan-format.js';
import { isLeftToReview } from '../core/review-only/rules.js';
import type { Thread } from '../core/thread.js';
import type { Comment } from '../forge/threads.js';
import { type FinalComment, mentionComment, withMention } from '../render/mentions.js';
import { statusTextOf } from '../render/status-text.js';
import { findOwnComments, type IssueState, isPosted, renderContextOf } from './issue-state.js';

async function bestEffort({ progress }: Services, what: string, action: () => Promise<unknown>): Promise<void> {
  await action().catch((error: Error) => progress.warn(`Could not ${what}. ${error.message}`));
}

/**
 * The person to mention, or null. At a terminal the user sees the result there, and on a pull request that we only
 * review, the review itself notifies.
 */
export function mentionTarget({ mode }: Services, work: Work): string | null {
  return mode.kind === 'terminal' || (work.watched && isLeftToReview(work)) ? null : personToMention(work);
}

export interface MentionInput {
  state: IssueState;
  /** The ledger that is about to be saved. The mention is posted first: after a crash, its marker prevents a repeat. */
  ledger: Ledger;
  config: Config;
  /** A comment that must be posted anyway, and can include the mention. */
  ending?: (FinalComment & { kind: MarkerKind }) | undefined;
}

/** Mentions the requester if a person must act, once for each notification. */
export function mentionRequester(services: Services, { state, ledger, config, ending }: MentionInput): Promise<void> {
  const { forge } = services;
  return bestEffort(services, 'post a comment', async () => {
    const person = mentionTarget(services, ledger.work);
    const notification = notificationFor(ledger, state.ledger);
    const status = statusTextOf(ledger, renderContextOf(services, config));
    const mention = person && notification && mentionComment(person, notification, status);
    const isDue = mention && !(await isPosted(forge, state.comments, 'call', mention));
    let body = isDue && mention;
    if (ending && !(await isPosted(forge, state.comments, ending.kind, ending.body)))
      body = isDue ? withMention(ending, person, notification, status) : ending.body;
    if (body) state.comments.push(await forge.addComment(state.issue, body));
  });
}

/** Requests the configured reviewers once for each ready head, so that nobody is asked again for the same head. */
export async function requestReviewers(services: Services, work: Work, { reviewers }: Config): Promise<Work> {
  const { outcome, pull, head, promoted, reviewersAsked } = work;
  const isDue = outcome === 'ready' && promoted === head && reviewersAsked !== head;
  if (!isDue || !pull || !head || reviewers.length === 0) return work;
  let updated = work;
  await bestEffort(services, 'request the reviews', async () => {
    const refused = (await services.forge.requestReviews?.(pull.number, reviewers)) ?? [];
    updated = { ...work, reviewersAsked: head };
    if (refused.length === 0) return;
    const { forge, pullRequest } = services.forge.wording;
    services.progress.warn(
      `${forge} would not request a review from ${refused.join(', ')}. Each of \`reviewers\` needs access to the repository, ` +
        `and cannot be the ${pullRequest}'s author. A team needs a \`push-token\` that can see it.`,
    );
  });
  return updated;
}

/** Folds the plans that this one replaces. Plans for an umbrella's other items stay visible. */
export function foldEarlierPlans(services: Services, state: IssueState, { item }: PlanRecord): Promise<void> {
  const { forge } = services;
  return bestEffort(services, 'fold the earlier plans', async () => {
    const parts = await findOwnComments(forge, state.comments, 'plan');
    const isSuperseded = (digest = ''): boolean => {
      const bodies = parts.filter(({ fields }) => fields.digest === digest).map(({ body }) => body);
      const earlier = decodePlan(bodies, digest)?.contract.item;
      return !earlier || earlier.key === item?.key;
    };
    const ids = parts.filter(({ fields }) => isSuperseded(fields.digest)).map(({ id }) => id);
    await forge.foldComments?.(state.issue, ids);
  });
}

/** Like `postOnce`, but also folds the earlier comments of that kind. */
export async function postAsNewest(
  services: Services,
  { thread, comments: knownComments }: { thread: Thread; comments: Comment[] },
  kind: MarkerKind,
  body: string,
): Promise<void> {
  const { forge } = services;
  const comments = [...knownComments];
  if (!(await isPosted(forge, comments, kind, body))) comments.push(await forge.addComment(thread, body));
  await bestEffort(services, 'fold the earlier comments', async () => {
    const earlier = (await findOwnComments(forge, comments, kind)).slice(0, -1).map(({ id }) => id);
    await forge.foldComments?.(thread, earlier);
  });
}
