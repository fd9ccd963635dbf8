// Gathers what a question may be about: the code, the issue, the pull request, the plan and the review.

import { decisionText } from '../../agent/roles/answered.js';
import { planAsText } from '../../agent/roles/planner.js';
import { type AnyContext, wordingForUser } from '../../context/context.js';
import { discussionOf } from '../../context/issue-context/discussion.js';
import { readNotes } from '../../context/notes.js';
import type { AskOrder } from '../../core/ask/schema.js';
import { parseCommand } from '../../core/ledger/command.js';
import type { Work } from '../../core/ledger/ledger.js';
import type { IssueText } from '../../core/results/index.js';
import { isSameThread } from '../../core/thread.js';
import type { Forge } from '../../forge/forge.js';
import type { Pull } from '../../forge/pulls.js';
import { listReviewThreads } from '../../forge/review-threads.js';
import type { Comment } from '../../forge/threads.js';
import { report } from '../../render/report.js';
import { reviewText } from '../../render/review.js';
import { findLedgerHolder } from '../../state/adopt.js';
import { findOwnComments, type IssueState, renderContextOf } from '../../state/issue-state.js';
import { readLastPlan } from '../../state/last-plan.js';
import { verifyAnswer } from '../../state/question.js';
import { readAllComments } from '../../state/survey.js';
import type { Patch } from '../../text/diff-parts.js';
import { visibleText } from '../../text/issue.js';
import { readReviewedDiff } from '../../workspace/diff/reviewed-diff.js';
import { describeLayout, type Guides, readGuides } from '../../workspace/project/guides.js';

const MAX_EARLIER_ANSWERS = 3;

/** All but the first three are absent for a question about a clone, and where the work has not come so far. */
export interface AskBrief {
  /** The commit to read. */
  commit: string;
  files: string[];
  guides: Guides;
  issue?: IssueText | undefined;
  /** The pull request whose head is read. */
  pull?: (Pull & { patches: Patch[] }) | undefined;
  discussion?: string;
  earlierAnswers?: string[];
  plan?: string | undefined;
  /** A model's question to a maintainer, with the answer. */
  decision?: string | undefined;
  status?: string | undefined;
  review?: string | undefined;
  reviewThreads?: string;
}

export async function buildAskBrief(context: AnyContext, order: AskOrder, state: IssueState): Promise<AskBrief> {
  const { forge, route, workspace } = context;
  const repository = await workspace.requireClone();
  /** The guides come from `rules`, so that a pull request cannot instruct the model that reads it. */
  async function readCode(
    commit: string,
    rules: string,
    changed: string[] = [],
    branch = route.base,
  ): Promise<AskBrief> {
    const files = await repository.listFiles(commit);
    const notes = await readNotes(context, rules, { paths: changed, mayChangeOthers: true, branch });
    const guides = { ...(await readGuides(repository, rules, changed)), notes, layout: describeLayout(files) };
    return { commit, files, guides };
  }
  if (order.commit) return readCode(order.commit, order.commit);

  const holder = await findLedgerHolder(forge, state);
  const { ledger } = holder;
  const pull = await readPullInHand(forge, state, ledger?.work);
  const target = pull?.base ?? ledger?.work.base ?? route.base;
  const tip = await repository.fetchBranch(target);
  const patches = pull ? await readPatches(context, pull, tip) : [];
  const comments = ledger ? await readAllComments(forge, holder, ledger.work) : [];
  if (!comments.some(({ thread }) => isSameThread(thread, state.issue))) comments.push(...state.comments);
  const plan = (await readLastPlan(forge, holder))?.plan;
  const answered = ledger && (await verifyAnswer(context, ledger.work, comments));
  const rendering = { ...renderContextOf(context, route.config), wording: wordingForUser(context) };
  const changed = patches.map(({ path }) => path);
  return {
    ...(await readCode(pull?.head ?? tip, tip, changed, target)),
    issue: holder.issue.kind === 'issue' ? holder.subject : undefined,
    pull: pull && { ...pull, patches },
    discussion: discussionOf([...comments, ...(pull ? await forge.listReviews(pull.number) : [])]).text,
    earlierAnswers: await readEarlierAnswers(forge, comments),
    plan: plan && planAsText(plan),
    decision: answered && decisionText(answered),
    status: ledger && report(ledger, holder.issue.title, rendering),
    review: ledger?.work.review ? reviewText(ledger.work.review, []) : undefined,
    reviewThreads: pull ? await readReviewThreads(forge, pull) : '',
  };
}

/** The pull request that was asked on. On an issue, the work's open one, unless it comes from a fork. */
async function readPullInHand(forge: Forge, { issue }: IssueState, work: Work | undefined): Promise<Pull | undefined> {
  if (issue.kind === 'pull') return forge.readPull(issue.number);
  const pull = work?.pull && !work.pull.fork ? await forge.readPull(work.pull.number) : undefined;
  return pull?.state === 'open' ? pull : undefined;
}

async function readPatches({ forge, workspace }: AnyContext, { base, head }: Pull, tip: string): Promise<Patch[]> {
  const { repository, folder } = workspace;
  const { mergeBase } = await forge.compare(base, head);
  for (const commit of [mergeBase, head]) await repository.fetchCommit(commit);
  return (await readReviewedDiff(repository, folder, { base: mergeBase, head, rules: tip })).patches;
}

/** The latest questions and their answers, since a question may follow on from them. */
async function readEarlierAnswers(forge: Forge, comments: Comment[]): Promise<string[]> {
  return (await findOwnComments(forge, comments, 'ask')).slice(-MAX_EARLIER_ANSWERS).map(({ body, fields }) => {
    const question = comments.find(({ id }) => id === Number(fields.to));
    return `Question: ${visibleText(parseCommand(question?.body ?? '')?.words ?? '')}\n\n${visibleText(body).trim()}`;
  });
}

async function readReviewThreads(forge: Forge, { number }: Pull): Promise<string> {
  const threads = (await listReviewThreads(forge, number)).map(({ path, line, resolved, comments }) => [
    `On ${path}${line ? `:${line}` : ''}${resolved ? ' (resolved)' : ''}`,
    ...comments.map(({ author, body }) => `${author.login} wrote:\n${visibleText(body).trim()}`),
  ]);
  return threads.map((lines) => lines.join('\n')).join('\n\n');
}
