// Matches issues with their pull requests, and adopts a pull request that has no ledger.

import { isCopilot } from '../core/delegate/schema.js';
import { basisKey } from '../core/ledger/basis.js';
import type { Ledger, Work } from '../core/ledger/ledger.js';
import { opensWithMarker, readMarker } from '../core/ledger/markers.js';
import { RESTORED_STAGE } from '../core/ledger/spend.js';
import { issueThread } from '../core/thread.js';
import type { Forge } from '../forge/forge.js';
import type { Pull } from '../forge/pulls.js';
import type { Comment } from '../forge/threads.js';
import { evidenceStampOf } from '../render/pull-evidence.js';
import { findOwnComments, type IssueState, readIssueState } from './issue-state.js';

const MAX_LINKS = 5;

/** The issue for which we opened this pull request, or undefined if it is not ours. */
export async function findIssueOfOwnPull(forge: Forge, pull: Pull): Promise<number | undefined> {
  const issue = Number(readMarker(pull.body, 'pull')?.issue);
  // Any bot may be us, whichever token we used: opening it from a branch of this repository takes push access.
  const isOurBot = pull.author.bot && !isCopilot(pull.author);
  return issue && !pull.fork && (isOurBot || (await forge.isTrusted(pull.author))) ? issue : undefined;
}

/** The issues of this repository that the pull request's body says it closes. */
export async function findIssuesClosedBy(forge: Forge, pull: Pick<Pull, 'body'>): Promise<number[]> {
  const ownRepository = (await forge.readRepository()).name.toLowerCase();
  const links = forge.syntax
    .issuesClosedBy(pull.body)
    .filter(({ repository }) => (repository?.toLowerCase() ?? ownRepository) === ownRepository);
  return [...new Set(links.map(({ number }) => number))].slice(0, MAX_LINKS);
}

/**
 * Finds where a pull request's ledger belongs: on its issue, if that issue's work includes it, and otherwise on the
 * pull request itself. An issue is returned unchanged.
 */
export async function findLedgerHolder(forge: Forge, state: IssueState): Promise<IssueState> {
  if (state.issue.kind === 'issue' || state.ledger) return state;
  const pull = await forge.readPull(state.issue.number, { since: state.readAt });
  const ours = await findIssueOfOwnPull(forge, pull);
  for (const number of ours ? [ours] : await findIssuesClosedBy(forge, pull)) {
    const issueState = await readIssueState(forge, issueThread(number)).catch((error) =>
      ours ? Promise.reject(error) : undefined,
    );
    if (issueState?.issue.kind !== 'issue') continue;
    const { work } = issueState.ledger ?? {};
    const isAwaited = work?.delegation && !work.pull && pull.number > work.delegation.after;
    if (isAwaited && isCopilot(pull.author) && !pull.fork) return issueState;
    if (work ? work.pull?.number === pull.number || (ours && work.branch === pull.branch) : ours) return issueState;
  }
  return state;
}

/** Finds an open pull request for the issue, by anyone. Ours is preferred, and a fork's comes last. */
export async function findOpenPull(forge: Forge, issue: number): Promise<Pull | undefined> {
  const linked: Pull[] = [];
  for (const pull of await forge.listPulls()) {
    if ((await findIssueOfOwnPull(forge, pull)) === issue) return pull;
    if ((await findIssuesClosedBy(forge, pull)).includes(issue)) linked.push(pull);
  }
  return linked.find(({ fork }) => !fork) ?? linked[0];
}

/** The id of our newest comment, or 0. Older commands were already answered, under a ledger that is now gone. */
export async function findLastOwnCommentId(forge: Forge, comments: Comment[]): Promise<number> {
  const showsLedger = (body: string): boolean =>
    opensWithMarker(body) && !readMarker(body, 'dispatch') && !readMarker(body, 'ask');
  let last = 0;
  for (const { id, body, author } of comments)
    if (id > last && showsLedger(body) && (await forge.isTrusted(author))) last = id;
  return last;
}

/**
 * Adds a pull request to the ledger, and restores its rounds, checks and spending from the markers in our comments.
 * Markers never count as a plan or an approval.
 */
export async function adoptPull(forge: Forge, ledger: Ledger, pull: Pull, comments: Comment[]): Promise<Ledger> {
  const reviews = await forge.listReviews(pull.number);
  const rounds = await findOwnComments(forge, reviews, 'review');
  const summaries = await findOwnComments(forge, comments, 'summary');
  const round = Math.max(0, ...rounds.map(({ fields }) => Number(fields.round) || 0));
  const last = rounds.at(-1)?.fields;
  const basis = { head: pull.head, base: pull.base, mergeBase: (await forge.compare(pull.base, pull.head)).mergeBase };
  const isClean = last?.clean === 'true' && last.basis === basisKey(basis);
  const ours = (await findIssueOfOwnPull(forge, pull)) !== undefined;
  const stamp = ours ? evidenceStampOf(pull.body) : undefined;
  const checked = stamp?.basis === basisKey(basis) && stamp.settled;
  const spent = Number(summaries.at(-1)?.fields.spent) || 0;
  const { work } = ledger;
  const adopted: Work = {
    ...work,
    base: pull.base,
    branch: pull.branch,
    pull: { number: pull.number, url: pull.url, ours, fork: pull.fork },
    validation: checked ? { ...basis, checks: [], log: '', blockedHosts: [] } : null,
    // We cannot tell who marked it ready, so it stays ready only with the evidence that we would require ourselves.
    ...(ours && !pull.draft && { promoted: pull.head, demoting: !checked }),
    round,
    // The work began under another ledger, which had its times and counts.
    ...((ours || round > 0) && { stats: undefined }),
    counts: {
      ...work.counts,
      rounds: rounds.filter(({ fields }) => fields.clean !== 'true').length,
      pushes: summaries.length,
    },
    review: isClean
      ? { head: pull.head, round, gaps: [], findings: [], closed: [], dropped: 0, posted: true, stale: false }
      : null,
    account: {
      ...work.account,
      charges: [
        ...work.account.charges,
        ...(spent > 0 ? [{ stage: RESTORED_STAGE, model: 'from the fix summaries', usd: spent }] : []),
      ],
    },
  };
  return {
    ...ledger,
    work: adopted,
    handled: {
      ...ledger.handled,
      reviews: reviews.filter(({ requestsChanges }) => requestsChanges).map(({ id }) => id),
    },
  };
}
