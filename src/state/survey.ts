// The survey: reads from the forge all the facts that `nextStep` needs.

import type { Services } from '../context/context.js';
import { rereadUntilFresh } from '../core/clock.js';
import { isCodingAgent } from '../core/coding-agents.js';
import type { Config } from '../core/config/config.js';
import { isCopilot } from '../core/delegate/schema.js';
import type { Command } from '../core/ledger/command.js';
import { COMMANDS } from '../core/ledger/command-table.js';
import { includesLabel, START_LABEL } from '../core/ledger/labels.js';
import type { Gate, Ledger, Work } from '../core/ledger/ledger.js';
import type { Situation } from '../core/ledger/situation.js';
import { isReadOnlyPull, type ReviewOnly } from '../core/review-only/rules.js';
import { isSameThread, pullThread } from '../core/thread.js';
import type { Forge } from '../forge/forge.js';
import type { Author } from '../forge/people.js';
import type { Pull, PullHints, PullState, Review } from '../forge/pulls.js';
import type { Comment } from '../forge/threads.js';
import { noSuchBranch } from '../workspace/git/repository.js';
import { readCommands } from './commands.js';
import { type PostedPlan, readPlan, resolveGate, verifyApproval, verifyFixRequests } from './consent.js';
import { readDismissals } from './dismissals.js';
import { readFindingThreads } from './finding-threads.js';
import type { IssueState } from './issue-state.js';
import { findQuestionComment, verifyAnswer } from './question.js';
import { hasOwnPlan, listItems } from './umbrella/items.js';

/** The `Situation` for `nextStep`, and the things read along the way that the stages also need. */
export interface Survey {
  state: IssueState;
  situation: Situation;
  handled: Ledger['handled'];
  plan: PostedPlan | undefined;
  pull: Pull | undefined;
  /** The comments on the issue, and then those on the pull request. */
  comments: Comment[];
  pullComments: Comment[];
  reviews: Review[];
}

export interface SurveyOptions {
  config: Config;
  ledger: Ledger;
  /** A command that did not come from a comment: the start label, or the command line. */
  extra?: Command | undefined;
  /** Whether to read CI. False before a push, which does not depend on it. */
  withCi: boolean;
  /** Set when the survey is repeated while waiting. */
  polling?: boolean;
  /** The gate that `route` resolved, if this pass ends at it. */
  gate?: Gate | undefined;
  // These three are copied into the `Situation`, which explains them.
  midPass?: boolean;
  reviewOnly?: ReviewOnly | undefined;
  reviewOnlyIfLeft?: ReviewOnly | undefined;
}

/** The comments on the issue and on the work's pull request. */
export async function readAllComments(
  forge: Forge,
  { issue, comments }: IssueState,
  { pull }: Work,
  pullComments?: Comment[],
): Promise<Comment[]> {
  if (!pull || isSameThread(issue, pullThread(pull.number))) return comments;
  return [...comments, ...(pullComments ?? (await forge.listComments(pullThread(pull.number))))];
}

export async function readSurvey(services: Services, state: IssueState, options: SurveyOptions): Promise<Survey> {
  const { forge } = services;
  const { config, ledger, extra, withCi, midPass = false, reviewOnly } = options;
  const { work } = ledger;
  const pullState = await readPullState(forge, work, { since: state.readAt, polling: options.polling });
  const { pull, reviews = [] } = pullState ?? {};
  const comments = await readAllComments(forge, state, work, pullState?.comments);
  const pullComments = comments.filter(({ thread }) => thread.kind === 'pull');
  const mayHaveReplies = !options.polling && pull?.state === 'open' && pullState?.mayHaveReplies !== false;
  const findingThreads = await readFindingThreads(forge, work, { mayHaveReplies });
  const unhandled = await readCommands(forge, ledger, comments, reviews, findingThreads);
  const commands = [...unhandled.commands, ...(extra ? [extra] : [])];

  // Once there is a pull request, the gate matters again only after a restart or for an umbrella's next item.
  const mayStartOver = ({ verb }: Command): boolean =>
    Boolean(COMMANDS[verb].startsOver || (work.item && COMMANDS[verb].takesNextItem));
  const gateMatters = !pull || commands.some(mayStartOver);
  const mayChooseItem =
    gateMatters &&
    (!work.plan || commands.length > 0) &&
    state.issue.open &&
    state.issue.kind === 'issue' &&
    (Boolean(work.item) || commands.some(({ item }) => item) || !(await hasOwnPlan(services, state)));
  const gate = gateMatters ? (options.gate ?? (await resolveGate(services, config))) : (work.plan?.gate ?? 'comment');
  const plan = work.plan ? await readPlan(forge, state, work.plan.digest) : undefined;
  const sources = { comments, reviews, findingThreads };
  const branch = await readBranch(forge, work, pullState);
  const hasOpenBranch = pull?.state === 'open' && !pull.fork && branch;

  const wantsCi = hasOpenBranch && withCi && !reviewOnly && config.ci.gate;
  const ci = wantsCi ? await readCi(forge, { ...pull, head: branch.head }, work) : null;

  const situation: Situation = {
    config,
    now: Date.now(),
    ledger,
    local: !forge.capabilities.hostsPulls,
    wording: forge.wording,
    isRerun: services.run.attempt > 1,
    midPass,
    reviewOnly,
    reviewOnlyIfLeft: options.reviewOnlyIfLeft,
    dismissals: await readDismissals(forge, work, findingThreads),
    findingThreads,
    commands,
    issue: {
      open: state.issue.open,
      labelled: hasStartLabel(state.issue.labels, ledger),
      isPull: state.issue.kind === 'pull',
    },
    items: mayChooseItem ? await listItems(forge, state.issue, ledger, config) : undefined,
    gate,
    plan: plan?.state ?? null,
    approvalHolds: (await verifyApproval(services, work, { ...sources, plan, gate, config })) !== undefined,
    requestHolds: (await verifyFixRequests(services, work, sources)) !== undefined,
    answerHolds: (await verifyAnswer(services, work, comments)) !== undefined,
    questionComment: await findQuestionComment(forge, work, comments),
    branch,
    pull: pull
      ? {
          state: pull.state,
          base: pull.base,
          mergeBase:
            pull.state === 'open' && branch
              ? await readMergeBase(forge, work, { ...pull, head: branch.head }, pullState?.baseHead)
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
  return { state, situation, handled: unhandled.handled, plan, pull, comments, pullComments, reviews };
}

async function readCi(forge: Forge, pull: Pull, work: Work): Promise<Situation['ci']> {
  const { head, number, author } = pull;
  // The author of our own pull request shows which token we push with. For anyone else's, assume the workflow's.
  const pushedByWorkflowToken = !work.pull?.ours && work.validation?.head === head;
  return (await forge.ci?.read(pull, { pull: { number, author, pushedByWorkflowToken } })) ?? null;
}

/** Whether the labels include `fix-issue`, or the label with which a maintainer started this work. */
export function hasStartLabel(labels: string[], { startLabel = START_LABEL }: Ledger): boolean {
  return includesLabel(labels, START_LABEL) || includesLabel(labels, startLabel);
}

/**
 * Reads the work's pull request. If we marked it ready and it shows as a draft, either a person objected or the read is
 * stale, so it is read again.
 */
async function readPullState(
  forge: Forge,
  { pull, promoted, demoting }: Work,
  hints: PullHints,
): Promise<PullState | undefined> {
  if (!pull) return undefined;
  const first = await forge.readPullState(pull.number, hints);
  const looksStale = ({ state, draft }: Pull): boolean => state === 'open' && draft && promoted !== null && !demoting;
  return { ...first, pull: await rereadUntilFresh(first.pull, () => forge.readPull(pull.number), looksStale) };
}

/** Reads the head of the work's branch, and who moved it if we did not. */
async function readBranch(forge: Forge, work: Work, pullState: PullState | undefined): Promise<Situation['branch']> {
  const { branch } = work;
  const { pull, branchHead } = pullState ?? {};
  if (!branch || pull?.state === 'merged') return null;
  if (pull?.fork) return { head: pull.head, movedBy: null, harmless: true };
  // Prefer the ref, which is fresher. If it is missing, an open pull request still has a head.
  const readHead = async (): Promise<string | undefined> =>
    (await forge.readBranchHead(branch)) ?? (pull?.state === 'open' ? pull.head : undefined);
  // If the pull request and its branch disagree, either may have been read before a push.
  const isSettled = pull?.branch === branch && pull.head === branchHead;
  const head = await rereadUntilFresh(
    isSettled ? branchHead : await readHead(),
    readHead,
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
async function readMergeBase(forge: Forge, work: Work, { base, head }: Pull, baseHead?: string): Promise<string> {
  const { mergeBase } = work;
  if (mergeBase && head === work.head && base === work.base && baseHead === mergeBase) return mergeBase;
  // A server closes or retargets a pull request whose base is deleted, but a local branch outlives its base.
  if (!forge.capabilities.hostsPulls && !(await forge.readBranchHead(base))) throw noSuchBranch(base);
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
