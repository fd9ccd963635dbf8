import { isCopilot } from '../core/delegate/schema.js';
import { basisKey } from '../core/ledger/basis.js';
import type { Ledger, Work } from '../core/ledger/ledger.js';
import { opensWithMarker, readMarker } from '../core/ledger/markers.js';
import type { Comment, Forge, Pull } from '../forge/forge.js';
import { evidenceStampOf } from '../render/pull-evidence.js';
import { closedBy } from '../text/issue/closing.js';
import { type IssueState, marked, readIssueState } from './issue-state.js';

/** Finding the pull request that belongs to an issue and the reverse, and picking up one that has no ledger. */

const MAX_LINKS = 5;

export async function ourIssue(forge: Forge, pull: Pull): Promise<number | undefined> {
  const issue = Number(readMarker(pull.body, 'pull')?.issue);
  // Only somebody who can push could have opened it from a branch here, whichever token did so.
  const isOurBot = pull.author.bot && !isCopilot(pull.author);
  return issue && !pull.fork && (isOurBot || (await forge.isTrusted(pull.author))) ? issue : undefined;
}

export async function linkedIssues(forge: Forge, pull: Pick<Pull, 'body'>): Promise<number[]> {
  const here = (await forge.repository()).name.toLowerCase();
  const links = closedBy(pull.body).filter(({ repository }) => (repository?.toLowerCase() ?? here) === here);
  return [...new Set(links.map(({ number }) => number))].slice(0, MAX_LINKS);
}

/** The book in which the work on a pull request is kept: its issue's if that knows it, else its own. */
export async function homeOf(forge: Forge, state: IssueState): Promise<IssueState> {
  if (!state.issue.isPull || state.ledger) return state;
  const pull = state.pull?.pull ?? (await forge.pull(state.issue.number));
  const ours = await ourIssue(forge, pull);
  for (const number of ours ? [ours] : await linkedIssues(forge, pull)) {
    const home = await readIssueState(forge, number).catch((error) => (ours ? Promise.reject(error) : undefined));
    if (!home || home.issue.isPull) continue;
    const { work } = home.ledger ?? {};
    const isAwaited = work?.delegation && !work.pull && pull.number > work.delegation.after;
    if (isAwaited && isCopilot(pull.author) && !pull.fork) return home;
    if (work ? work.pull?.number === pull.number || (ours && work.branch === pull.branch) : ours) return home;
  }
  return state;
}

/** Anybody's open pull request for the issue: ours first, and a fork's last. */
export async function openPullFor(forge: Forge, issue: number): Promise<Pull | undefined> {
  const linked: Pull[] = [];
  for (const pull of await forge.pulls()) {
    if ((await ourIssue(forge, pull)) === issue) return pull;
    if ((await linkedIssues(forge, pull)).includes(issue)) linked.push(pull);
  }
  return linked.find(({ fork }) => !fork) ?? linked[0];
}

/** Commands older than our last word were answered under a ledger that is gone. */
export async function lastOwnComment(forge: Forge, comments: Comment[]): Promise<number> {
  let last = 0;
  for (const { id, body, author } of comments)
    if (id > last && opensWithMarker(body) && !readMarker(body, 'dispatch') && (await forge.isTrusted(author)))
      last = id;
  return last;
}

/** Takes up a pull request, with what its markers tell. They never stand in for a plan or an approval. */
export async function adopt(forge: Forge, ledger: Ledger, pull: Pull, comments: Comment[]): Promise<Ledger> {
  const reviews = await forge.reviews(pull.number);
  const rounds = await marked(forge, reviews, 'review');
  const summaries = await marked(forge, comments, 'summary');
  const round = Math.max(0, ...rounds.map(({ fields }) => Number(fields.round) || 0));
  const last = rounds.at(-1)?.fields;
  const basis = { head: pull.head, base: pull.base, mergeBase: (await forge.compare(pull.base, pull.head)).mergeBase };
  const cleared = last?.clean === 'true' && last.basis === basisKey(basis);
  const ours = (await ourIssue(forge, pull)) !== undefined;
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
    // Nothing says who marked it ready, so it stays so only on the evidence that we would need.
    ...(ours && !pull.draft && { promoted: pull.head, demoting: !checked }),
    round,
    counts: {
      ...work.counts,
      rounds: rounds.filter(({ fields }) => fields.clean !== 'true').length,
      pushes: summaries.length,
    },
    review: cleared
      ? { head: pull.head, round, gaps: [], findings: [], closed: [], dropped: 0, posted: true, stale: false }
      : null,
    account: {
      ...work.account,
      charges: [
        ...work.account.charges,
        ...(spent > 0 ? [{ stage: 'earlier passes', model: 'from the fix summaries', usd: spent }] : []),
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
