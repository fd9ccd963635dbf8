// The survey: reads from the forge all the facts that `nextStep` needs.

import type { Services } from '../context/context.js';
import { readUntilFresh } from '../core/clock.js';
import { isCodingAgent } from '../core/coding-agents.js';
import type { Config } from '../core/config/config.js';
import { isCopilot } from '../core/delegate/schema.js';
import type { Command } from '../core/ledger/command.js';
import { COMMANDS } from '../core/ledger/command-table.js';
import { includesLabel, START_LABEL } from '../core/ledger/labels.js';
import type { Gate, Ledger, Work } from '../core/ledger/ledger.js';
import type { Situation } from '../core/ledger/situation.js';
import { isReadOnlyPull, type ReviewOnly } from '../core/review-only/rules.js';
import type { BatchedPull } from '../forge/batch.js';
import type { Author, Forge, Pull, Review } from '../forge/forge.js';
import { noSuchBranch } from '../workspace/git/repository.js';
import { readCommands, type Thread } from './commands.js';
import { type PostedPlan, readPlan, resolveGate, verifyApproval, verifyFixRequests } from './consent.js';
import { readDismissals } from './dismissals.js';
import { batchedPullIn, type IssueState } from './issue-state.js';
import { hasOwnPlan, listItems } from './umbrella/items.js';

/** The `Situation` for `nextStep`, and the things read along the way that the stages also need. */
export interface Survey {
  state: IssueState;
  situation: Situation;
  handled: Ledger['handled'];
  plan: PostedPlan | undefined;
  pull: Pull | undefined;
  threads: Thread[];
  reviews: Review[];
}

export interface SurveyOptions {
  config: Config;
  ledger: Ledger;
  /** A command that did not come from a comment: the start label, or the command line. */
  extra?: Command | undefined;
  /** Whether to read CI. False before a push, which does not depend on it. */
  withCi: boolean;
  /** Set when polling. It skips the batched query, because a REST request whose answer is unchanged is free. */
  polling?: boolean;
  /** The gate that `route` resolved, if this pass ends at it. */
  gate?: Gate | undefined;
  // These three are copied into the `Situation`, which explains them.
  midPass?: boolean;
  reviewOnly?: ReviewOnly | undefined;
  reviewOnlyIfLeft?: ReviewOnly | undefined;
}

/** The comments on the issue and on the work's pull request. */
export async function readThreads(
  forge: Forge,
  state: IssueState,
  work: Work,
  batched?: BatchedPull,
): Promise<Thread[]> {
  const issueThread = { number: state.issue.number, comments: state.comments };
  if (!work.pull || work.pull.number === issueThread.number) return [issueThread];
  return [
    issueThread,
    { number: work.pull.number, comments: batched?.comments ?? (await forge.listComments(work.pull.number)) },
  ];
}

export async function readSurvey(services: Services, state: IssueState, options: SurveyOptions): Promise<Survey> {
  const { forge } = services;
  const { config, ledger, extra, withCi, midPass = false, reviewOnly } = options;
  const { work } = ledger;
  const batched = await readBatchedPull(forge, state, options);
  const pull = await readPull(forge, work, batched);
  const threads = await readThreads(forge, state, work, batched);
  const reviews = pull ? (batched?.reviews ?? (await forge.listReviews(pull.number))) : [];
  const unhandled = await readCommands(forge, ledger, threads, reviews);
  const commands = [...unhandled.commands, ...(extra ? [extra] : [])];

  // Once there is a pull request, the gate matters again only after a restart or for an umbrella's next item.
  const mayStartOver = ({ verb }: Command): boolean =>
    Boolean(COMMANDS[verb].startsOver || (work.item && COMMANDS[verb].takesNextItem));
  const gateMatters = !pull || commands.some(mayStartOver);
  const mayChooseItem =
    gateMatters &&
    (!work.plan || commands.length > 0) &&
    state.issue.open &&
    !state.issue.isPull &&
    (Boolean(work.item) || commands.some(({ item }) => item) || !(await hasOwnPlan(services, state)));
  const gate = gateMatters ? (options.gate ?? (await resolveGate(services, config))) : (work.plan?.gate ?? 'comment');
  const plan = work.plan ? await readPlan(forge, state, work.plan.digest) : undefined;
  const sources = { comments: threads.flatMap(({ comments }) => comments), reviews };
  const branch = await readBranch(forge, work, pull, batched);
  const hasOpenBranch = pull?.state === 'open' && !pull.fork && branch;

  const wantsCi = hasOpenBranch && withCi && !reviewOnly && config.ci.gate;
  const ci = wantsCi ? await readCi(forge, { ...pull, head: branch.head }, work) : null;

  const situation: Situation = {
    config,
    now: Date.now(),
    ledger,
    local: forge.local,
    wording: forge.wording,
    isRerun: services.run.attempt > 1,
    midPass,
    reviewOnly,
    reviewOnlyIfLeft: options.reviewOnlyIfLeft,
    dismissals: await readDismissals(forge, work),
    commands,
    issue: { open: state.issue.open, labelled: hasStartLabel(state.issue.labels, ledger), isPull: state.issue.isPull },
    items: mayChooseItem ? await listItems(forge, state.issue, ledger, config) : undefined,
    gate,
    plan: plan?.state ?? null,
    approvalHolds: (await verifyApproval(services, work, { ...sources, plan, gate, config })) !== undefined,
    requestHolds: (await verifyFixRequests(services, work, sources)) !== undefined,
    branch,
    pull: pull
      ? {
          state: pull.state,
          base: pull.base,
          mergeBase:
            pull.state === 'open' && branch
              ? await readMergeBase(forge, work, { ...pull, head: branch.head }, batched)
              : undefined,
          draft: pull.draft,
          fork: pull.fork,
          // GitHub's conflict flag can lag behind a push, so it counts only for the head that it was computed for.
          conflicted: Boolean(hasOpenBranch) && pull.conflicted && pull.head === branch?.head,
          objector: unhandled.objector,
        }
      : null,
    session: hasOpenBranch && work.delegation ? await forge.copilot?.readSession(pull.number) : undefined,
    ci,
  };
  return { state, situation, handled: unhandled.handled, plan, pull, threads, reviews };
}

async function readBatchedPull(
  forge: Forge,
  state: IssueState,
  { ledger, polling }: SurveyOptions,
): Promise<BatchedPull | undefined> {
  const number = ledger.work.pull?.number;
  if (number === undefined || polling) return undefined;
  return batchedPullIn(state, number) ?? (await forge.readBatch(number))?.pull;
}

function readCi(forge: Forge, pull: Pull, work: Work): Promise<Situation['ci']> {
  const { head, number, author } = pull;
  // The author of our own pull request shows which token we push with. For anyone else's, assume the workflow's.
  const pushedByWorkflowToken = !work.pull?.ours && work.validation?.head === head;
  return forge.readCi(pull, { pull: { number, author, pushedByWorkflowToken } });
}

/** Whether the labels include `fix-issue`, or the label with which a maintainer started this work. */
export function hasStartLabel(labels: string[], { startLabel = START_LABEL }: Ledger): boolean {
  return includesLabel(labels, START_LABEL) || includesLabel(labels, startLabel);
}

/** A reader whose first call returns what the batched read found, and whose later calls ask the forge again. */
function cachedFirst<T>(known: T | undefined, read: () => Promise<T>): () => Promise<T> {
  let first = known;
  return async () => {
    const answer = first ?? (await read());
    first = undefined;
    return answer;
  };
}

/**
 * Reads the work's pull request. If we marked it ready and it shows as a draft, either a person objected or the read is
 * stale, so it is read again.
 */
async function readPull(
  forge: Forge,
  { pull, promoted, demoting }: Work,
  batched?: BatchedPull,
): Promise<Pull | undefined> {
  if (!pull) return undefined;
  return readUntilFresh(
    cachedFirst(batched?.pull, () => forge.readPull(pull.number)),
    ({ state, draft }) => state === 'open' && draft && promoted !== null && !demoting,
  );
}

/** Reads the head of the work's branch, and who moved it if we did not. */
async function readBranch(
  forge: Forge,
  work: Work,
  pull: Pull | undefined,
  batched?: BatchedPull,
): Promise<Situation['branch']> {
  const { branch } = work;
  if (!branch || pull?.state === 'merged') return null;
  if (pull?.fork) return { head: pull.head, movedBy: null, harmless: true };
  // The pull request may have been read again after the batch and show a newer push. If so, do not use the batch.
  const batchedHead = batched?.branch?.name === branch && batched.branch.head === pull?.head ? pull.head : undefined;
  const readRef = cachedFirst(batchedHead, () => forge.readBranchHead(branch));
  // Prefer the ref, which is fresher. If it is missing, an open pull request still has a head.
  const head = await readUntilFresh(
    async () => (await readRef()) ?? (pull?.state === 'open' ? pull.head : undefined),
    // If the branch has moved backwards, either a person reset it or the read is stale, so read it again.
    async (read) =>
      Boolean(read && work.head && read !== work.head && (await forge.compare(work.head, read)).ahead === 0),
  );
  if (!head) return null;
  const known = work.head ?? work.pushing;
  if (!known || head === work.head || head === work.pushing || isReadOnlyPull(work))
    return { head, movedBy: null, harmless: true };
  return { head, ...(await findWhoMoved(forge, { from: known, to: head, base: pull?.base ?? work.base }, work)) };
}

/**
 * Reads the merge base. It can change while the head stays the same: when the base is rewritten, or gains some of the
 * branch's commits.
 */
async function readMergeBase(forge: Forge, work: Work, { base, head }: Pull, batched?: BatchedPull): Promise<string> {
  const { mergeBase } = work;
  if (mergeBase && head === work.head && base === work.base && batched?.baseHead === mergeBase) return mergeBase;
  // GitHub closes or retargets a pull request whose base is deleted, but a local branch outlives its base.
  if (forge.local && !(await forge.readBranchHead(base))) throw noSuchBranch(base);
  return (await forge.compare(base, head)).mergeBase;
}

/**
 * Finds who moved the branch. The move is harmless if it adds only merges from the base and commits by bots such as
 * formatters, since those are not a person's work that we must protect.
 */
async function findWhoMoved(
  forge: Forge,
  move: { from: string; to: string; base: string },
  { delegation }: Work,
): Promise<{ movedBy: string | null; harmless: boolean }> {
  const isRoutine = (author: Author | null): boolean =>
    author?.bot === true && (!isCodingAgent(author) || (delegation !== undefined && isCopilot(author)));
  const { commits, behind } = await forge.compare(move.from, move.to);
  const bySha = new Map(commits.map((commit) => [commit.sha, commit]));
  let sha = move.to;
  for (let commit = bySha.get(sha); commit && behind === 0; commit = bySha.get(sha)) {
    const [parent = '', merged] = commit.parents;
    const harmless = merged ? (await forge.compare(move.base, merged)).ahead === 0 : isRoutine(commit.author);
    if (!harmless) break;
    sha = parent;
  }
  return { movedBy: bySha.get(sha)?.author?.login ?? null, harmless: sha === move.from };
}
