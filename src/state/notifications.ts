import type { Services } from '../context/context.js';
import type { Config } from '../core/config/config.js';
import type { Ledger, Work } from '../core/ledger/ledger.js';
import type { MarkerKind } from '../core/ledger/markers.js';
import { notificationFor, personToMention } from '../core/ledger/notifications.js';
import type { PlanRecord } from '../core/plan/plan.js';
import { decodePlan } from '../core/plan/plan-format.js';
import { isLeftToReview } from '../core/review-only/rules.js';
import { callComment, type EndingComment, withCall } from '../render/call.js';
import { standingOf } from '../render/standing.js';
import type { Thread } from './commands.js';
import { type IssueState, isPosted, marked, settingOf } from './issue-state.js';

/** Mentions, review requests and folding. Each works from what was read already, and none can fail a pass. */

async function politely({ progress }: Services, what: string, courtesy: () => Promise<unknown>): Promise<void> {
  await courtesy().catch((error: Error) => progress.warn(`Could not ${what}. ${error.message}`));
}

/** Whoever sits at a terminal sees it there, and where we only review, the review is the notification. */
export function whomToMention({ mode }: Services, work: Work): string | null {
  return mode.kind === 'terminal' || (work.watched && isLeftToReview(work)) ? null : personToMention(work);
}

export interface News {
  state: IssueState;
  /** As it is about to be saved. Telling comes first, since after a crash the marker shows that it was done. */
  ledger: Ledger;
  config: Config;
  /** A comment that is due in any case, and can carry the mention. */
  ending?: (EndingComment & { kind: MarkerKind }) | undefined;
}

/** Mentions the requester if a person must act, once for each occasion. */
export function mentionRequester(services: Services, { state, ledger, config, ending }: News): Promise<void> {
  const { forge } = services;
  return politely(services, 'post a comment', async () => {
    const person = whomToMention(services, ledger.work);
    const occasion = notificationFor(ledger, state.ledger);
    const standing = standingOf(ledger, settingOf(services, config));
    const call = person && occasion && callComment(person, occasion, standing);
    const isDue = call && !(await isPosted(forge, state.comments, 'call', call));
    let body = isDue && call;
    if (ending && !(await isPosted(forge, state.comments, ending.kind, ending.body)))
      body = isDue ? withCall(ending, person, occasion, standing) : ending.body;
    if (body) state.comments.push(await forge.addComment(state.issue.number, body));
  });
}

/** Asks once for each head that is ready, so that somebody who has reviewed it is left in peace. */
export async function withReviewersAsked(services: Services, work: Work, { reviewers }: Config): Promise<Work> {
  const { outcome, pull, head, promoted, reviewersAsked } = work;
  const isDue = outcome === 'ready' && promoted === head && reviewersAsked !== head;
  if (!isDue || !pull || !head || reviewers.length === 0) return work;
  let asked = work;
  await politely(services, 'request the reviews', async () => {
    const refused = await services.forge.requestReviews(pull.number, reviewers);
    asked = { ...work, reviewersAsked: head };
    if (refused.length === 0) return;
    services.progress.warn(
      `GitHub would not request a review from ${refused.join(', ')}. Each of \`reviewers\` needs access to the repository, ` +
        "and cannot be the pull request's author. A team needs a `push-token` that can see it.",
    );
  });
  return asked;
}

/** The plans that this one replaces. Those for an umbrella's other items still stand. */
export function foldEarlierPlans(services: Services, state: IssueState, { item }: PlanRecord): Promise<void> {
  const { forge } = services;
  return politely(services, 'fold the earlier plans', async () => {
    const parts = await marked(forge, state.comments, 'plan');
    const isSuperseded = (digest = ''): boolean => {
      const bodies = parts.filter(({ fields }) => fields.digest === digest).map(({ body }) => body);
      const earlier = decodePlan(bodies, digest)?.contract.item;
      return !earlier || earlier.key === item?.key;
    };
    const ids = parts.filter(({ fields }) => isSuperseded(fields.digest)).map(({ id }) => id);
    await forge.foldComments(state.issue.number, ids);
  });
}

/** Like `postOnce`, and then only the newest comment of that kind is left unfolded. */
export async function postAsNewest(
  services: Services,
  { number, comments: read }: Thread,
  kind: MarkerKind,
  body: string,
): Promise<void> {
  const { forge } = services;
  const comments = [...read];
  if (!(await isPosted(forge, comments, kind, body))) comments.push(await forge.addComment(number, body));
  await politely(services, 'fold the earlier comments', async () => {
    const earlier = (await marked(forge, comments, kind)).slice(0, -1).map(({ id }) => id);
    await forge.foldComments(number, earlier);
  });
}
