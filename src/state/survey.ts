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
import { noSuchBranch } from '../workspace/repository.js';
import { readCommands, type Thread } from './commands.js';
import { approvalWords, type PostedPlan, readPlan, requestWords, resolveGate } from './consent.js';
import { dismissalsOf } from './dismissals.js';
import { type IssueState, sightIn } from './issue-state.js';
import { hasOwnPlan, listItems } from './umbrella/items.js';

/** The situation for the rules, and what was read on the way that the stages need as well. */
export interface Survey {
  state: IssueState;
  situation: Situation;
  handled: Ledger['handled'];
  plan: PostedPlan | undefined;
  pull: Pull | undefined;
  threads: Thread[];
  reviews: Review[];
}

export interface SurveyTerms {
  config: Config;
  ledger: Ledger;
  /** A command that has no comment to be read from: the label, or the command line. */
  extra?: Command | undefined;
  /** False before a push, which does not depend on CI. */
  withCi: boolean;
  polling?: boolean;
  /** The gate that `route` found, where this pass ends at it. */
  gate?: Gate | undefined;
  midPass?: boolean;
  reviewOnly?: ReviewOnly | undefined;
  reviewOnlyIfLeft?: ReviewOnly | undefined;
}

export async function threadsOf(forge: Forge, state: IssueState, work: Work, sight?: BatchedPull): Promise<Thread[]> {
  const home = { number: state.issue.number, comments: state.comments };
  if (!work.pull || work.pull.number === home.number) return [home];
  return [home, { number: work.pull.number, comments: sight?.comments ?? (await forge.comments(work.pull.number)) }];
}

export async function survey(services: Services, state: IssueState, terms: SurveyTerms): Promise<Survey> {
  const { forge } = services;
  const { config, ledger, extra, withCi, midPass = false, reviewOnly } = terms;
  const { work } = ledger;
  const sight = await sightOf(forge, state, terms);
  const pull = await pullOf(forge, work, sight);
  const threads = await threadsOf(forge, state, work, sight);
  const reviews = pull ? (sight?.reviews ?? (await forge.reviews(pull.number))) : [];
  const heard = await readCommands(forge, ledger, threads, reviews);
  const commands = [...heard.commands, ...(extra ? [extra] : [])];

  // Once there is a pull request, only a restart or an umbrella's next item meets the gate again.
  const mayStartOver = ({ verb }: Command): boolean =>
    Boolean(COMMANDS[verb].startsOver || (work.item && COMMANDS[verb].takesNextItem));
  const gateMatters = !pull || commands.some(mayStartOver);
  const mayChoose =
    gateMatters &&
    (!work.plan || commands.length > 0) &&
    state.issue.open &&
    !state.issue.isPull &&
    (Boolean(work.item) || commands.some(({ item }) => item) || !(await hasOwnPlan(services, state)));
  const gate = gateMatters ? (terms.gate ?? (await resolveGate(services, config))) : (work.plan?.gate ?? 'comment');
  const plan = work.plan ? await readPlan(forge, state, work.plan.digest) : undefined;
  const sources = { comments: threads.flatMap(({ comments }) => comments), reviews };
  const branch = await branchOf(forge, work, pull, sight);
  const live = pull?.state === 'open' && !pull.fork && branch;

  const wantsCi = live && withCi && !reviewOnly && config.ci.gate;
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
    reviewOnlyIfLeft: terms.reviewOnlyIfLeft,
    dismissals: await dismissalsOf(forge, work),
    commands,
    issue: { open: state.issue.open, labelled: hasLabel(state.issue.labels, ledger), isPull: state.issue.isPull },
    items: mayChoose ? await listItems(forge, state.issue, ledger, config) : undefined,
    gate,
    plan: plan?.state ?? null,
    approvalHolds: (await approvalWords(services, work, { ...sources, plan, gate, config })) !== undefined,
    requestHolds: (await requestWords(services, work, sources)) !== undefined,
    branch,
    pull: pull
      ? {
          state: pull.state,
          base: pull.base,
          mergeBase:
            pull.state === 'open' && branch
              ? await mergeBaseOf(forge, work, { ...pull, head: branch.head }, sight)
              : undefined,
          draft: pull.draft,
          fork: pull.fork,
          // GitHub's word can lag a push, so it counts only for the head that it was given for.
          conflicted: Boolean(live) && pull.conflicted && pull.head === branch?.head,
          objector: heard.objector,
        }
      : null,
    session: live && work.delegation ? await forge.copilot?.session(pull.number) : undefined,
    ci,
  };
  return { state, situation, handled: heard.handled, plan, pull, threads, reviews };
}

async function sightOf(
  forge: Forge,
  state: IssueState,
  { ledger, polling }: SurveyTerms,
): Promise<BatchedPull | undefined> {
  const number = ledger.work.pull?.number;
  if (number === undefined || polling) return undefined;
  return sightIn(state, number) ?? (await forge.readBatch(number))?.pull;
}

function readCi(forge: Forge, pull: Pull, work: Work): Promise<Situation['ci']> {
  const { head, number, author } = pull;
  // Our own pull request's author shows which token we push with. On another's, the usual one is assumed.
  const pushedByWorkflowToken = !work.pull?.ours && work.validation?.head === head;
  return forge.ci(pull, { pull: { number, author, pushedByWorkflowToken } });
}

export function hasLabel(labels: string[], { startLabel = START_LABEL }: Ledger): boolean {
  return includesLabel(labels, START_LABEL) || includesLabel(labels, startLabel);
}

/** A reader whose first call returns what the batched read found, and whose later calls ask the forge again. */
function knownOr<T>(known: T | undefined, read: () => Promise<T>): () => Promise<T> {
  let first = known;
  return async () => {
    const answer = first ?? (await read());
    first = undefined;
    return answer;
  };
}

/** A draft that we have marked ready is either a person's objection or a stale read. */
async function pullOf(
  forge: Forge,
  { pull, promoted, demoting }: Work,
  sight?: BatchedPull,
): Promise<Pull | undefined> {
  if (!pull) return undefined;
  return readUntilFresh(
    knownOr(sight?.pull, () => forge.pull(pull.number)),
    ({ state, draft }) => state === 'open' && draft && promoted !== null && !demoting,
  );
}

async function branchOf(
  forge: Forge,
  work: Work,
  pull: Pull | undefined,
  sight?: BatchedPull,
): Promise<Situation['branch']> {
  const { branch } = work;
  if (!branch || pull?.state === 'merged') return null;
  if (pull?.fork) return { head: pull.head, movedBy: null, harmless: true };
  // The pull request may have been read since the glance, and then tells of a push that the glance missed.
  const glanced = sight?.branch?.name === branch && sight.branch.head === pull?.head ? pull.head : undefined;
  const ref = knownOr(glanced, () => forge.branchHead(branch));
  // The ref is fresher than the pull request's copy of it, but an open pull request has a head whatever the ref says.
  const head = await readUntilFresh(
    async () => (await ref()) ?? (pull?.state === 'open' ? pull.head : undefined),
    // A branch that has gone backwards is either a person's doing or a stale read.
    async (read) =>
      Boolean(read && work.head && read !== work.head && (await forge.compare(work.head, read)).ahead === 0),
  );
  if (!head) return null;
  const known = work.head ?? work.pushing;
  if (!known || head === work.head || head === work.pushing || isReadOnlyPull(work))
    return { head, movedBy: null, harmless: true };
  return { head, ...(await whoMoved(forge, { from: known, to: head, base: pull?.base ?? work.base }, work)) };
}

/** A base that is rewritten, or that takes in some of the branch's commits, changes this while the head stays. */
async function mergeBaseOf(forge: Forge, work: Work, { base, head }: Pull, sight?: BatchedPull): Promise<string> {
  const { mergeBase } = work;
  if (mergeBase && head === work.head && base === work.base && sight?.baseHead === mergeBase) return mergeBase;
  // GitHub closes or retargets a pull request whose base is deleted, but a local branch outlives its base.
  if (forge.local && !(await forge.branchHead(base))) throw noSuchBranch(base);
  return (await forge.compare(base, head)).mergeBase;
}

/** Merges from the base and bots' commits, such as a formatter's, are nobody's work to be protected. */
async function whoMoved(
  forge: Forge,
  move: { from: string; to: string; base: string },
  { delegation }: Work,
): Promise<{ movedBy: string | null; harmless: boolean }> {
  const isRoutine = (author: Author | null): boolean =>
    author?.bot === true && (!isCodingAgent(author) || (delegation !== undefined && isCopilot(author)));
  const { commits, behind } = await forge.compare(move.from, move.to);
  const bySha = new Map(commits.map((commit) => [commit.sha, commit]));
  let at = move.to;
  for (let commit = bySha.get(at); commit && behind === 0; commit = bySha.get(at)) {
    const [parent = '', merged] = commit.parents;
    const harmless = merged ? (await forge.compare(move.base, merged)).ahead === 0 : isRoutine(commit.author);
    if (!harmless) break;
    at = parent;
  }
  return { movedBy: bySha.get(at)?.author?.login ?? null, harmless: at === move.from };
}
