// Reads an issue with its ledger, saves the ledger, and finds and posts our own marked comments.

import { type AnyContext, runUrlOf, type Services, wordingForUser } from '../context/context.js';
import { type Moment, moment, readUntilFresh } from '../core/clock.js';
import type { Config } from '../core/config/config.js';
import { parseConfig } from '../core/config/config-file.js';
import { diagnosisEndingOf } from '../core/diagnose/outcome.js';
import { decodeLedger, opensWithLedger } from '../core/ledger/format.js';
import type { Ledger, Work } from '../core/ledger/ledger.js';
import { type MarkerKind, readMarker } from '../core/ledger/markers.js';
import { openQuestion } from '../core/question/rules.js';
import { type Conclusion, finishedValue, type IssueText } from '../core/results/index.js';
import { Stop } from '../core/stop.js';
import type { Thread } from '../core/thread.js';
import { CONTINUE, phrase } from '../core/wording.js';
import type { Forge } from '../forge/forge.js';
import type { Comment, Issue, Post, ThreadHints } from '../forge/threads.js';
import { diagnosisComment } from '../render/diagnosis-report.js';
import { report } from '../render/report.js';
import { statusComment } from '../render/status.js';
import type { RenderContext } from '../render/status-text.js';
import { withOverflowLost, withOverflowRead, writeOverflow } from './overflow.js';
import { readSubject } from './umbrella/subject.js';

/** An issue or pull request, its comments, and the ledger from its status comment. */
export interface IssueState {
  issue: Issue;
  /** What the work is about: the issue's text, or that of one item of it. */
  subject: IssueText;
  comments: Comment[];
  /** The id of the status comment. */
  status: number | undefined;
  ledger: Ledger | undefined;
  /** When the read began. What goes with this state must be no older. */
  readAt: Moment;
}

/** The state of an issue whose ledger this run owns. */
export type ClaimedIssueState = IssueState & { status: number; ledger: Ledger };

async function readStatus(forge: Forge, thread: Thread, hints: ThreadHints | undefined) {
  const parts = { readAt: moment(), ...(await forge.readThread(thread, hints)) };
  for (const { id, body, author } of parts.comments) {
    if (opensWithLedger(body) && (await forge.isTrusted(author))) {
      const stored = decodeLedger(body);
      const complete = withOverflowRead(stored, parts.comments);
      return { parts, status: id, ledger: complete ?? withOverflowLost(stored), lacksOverflow: !complete };
    }
  }
  return { parts, status: undefined, ledger: undefined, lacksOverflow: false };
}

export async function readIssueState(forge: Forge, thread: Thread, hints?: ThreadHints): Promise<IssueState> {
  const { parts, status, ledger } = await readUntilFresh(
    () => readStatus(forge, thread, hints),
    ({ lacksOverflow }) => lacksOverflow,
  );
  return { ...parts, subject: await readSubject(forge, parts.issue, ledger?.work.item), status, ledger };
}

/**
 * Whether we have waited for a rate limit since `state` was read. That can take an hour, so `state` may be stale.
 * A forge may have several limits, so one read can succeed just before another has to wait.
 */
export function waitedSinceRead(forge: Forge, state: IssueState): boolean {
  return forge.hasWaitedSince(state.readAt);
}

/** Reads the issue's state again, and stops unless this run still owns the ledger that `route` claimed for it. */
export async function readClaimedIssueState(
  { forge, route, run, latestSave }: AnyContext,
  hints?: ThreadHints,
): Promise<ClaimedIssueState> {
  const isStale = ({ ledger }: IssueState): boolean => (ledger?.serial ?? 0) < (latestSave?.serial ?? 0);
  const state = await readUntilFresh(() => readIssueState(forge, route.thread, hints), isStale);
  const { status, ledger } = state;
  if (status !== undefined && ledger?.owner?.id === run.id && ledger.owner.attempt === run.attempt) {
    if (isStale(state)) {
      const cause = `${forge.wording.forge} keeps showing an older version of the status comment.`;
      throw new Stop('forge', cause, phrase`${CONTINUE} to carry on.`);
    }
    return { ...state, status, ledger };
  }
  const cause = 'This run does not own the work: its status comment is gone, or another run has taken over.';
  throw new Stop('gate', cause, phrase`${CONTINUE} to start a run that does.`);
}

/** The number of this pass's pull request, if the earlier jobs know of one. */
export function pullNumberOfPass({ route, results }: AnyContext): number | undefined {
  return finishedValue(results, 'publish')?.number ?? route.pull;
}

export function renderContextOf(services: Services, config: Config): RenderContext {
  const { capabilities, wording } = services.forge;
  return { config, local: !capabilities.hostsPulls, runUrl: runUrlOf(services), wording };
}

/** The outcome and the report that go back to whoever started the run. */
export function conclusionOf(services: Services, state: IssueState, ledger: Ledger, config: Config): Conclusion {
  const { outcome, branch, pull, account, halt, head } = ledger.work;
  const ended = diagnosisEndingOf(ledger.work, !services.forge.capabilities.hostsPulls);
  const wording = wordingForUser(services);
  return {
    outcome,
    report: report(ledger, state.issue.title, { ...renderContextOf(services, config), wording }),
    branch: head && branch,
    pullUrl: pull?.url || null,
    charges: account.charges,
    stop: outcome === 'halted' ? halt : null,
    question: halt?.code === 'question' ? openQuestion(ledger.work) : undefined,
    diagnosis: ended && {
      ending: ended.ending,
      report: diagnosisComment(ledger.work, ended, wording),
      comment: diagnosisComment(ledger.work, ended, services.forge.wording),
    },
  };
}

/** Creates or edits the status comment, and returns its id. */
export async function saveLedger(
  services: Services,
  state: IssueState,
  ledger: Ledger,
  config: Config,
): Promise<number> {
  const { forge, latestSave } = services;
  const serial = Math.max(state.ledger?.serial ?? 0, latestSave?.serial ?? 0) + 1;
  const stored = { ...(await writeOverflow(services, state, ledger)), serial };
  const body = statusComment(ledger, state.issue.title, renderContextOf(services, config), stored);
  if (state.status !== undefined) await forge.editComment({ thread: state.issue, id: state.status }, body);
  const status = state.status ?? (await forge.addComment(state.issue, body)).id;
  if (latestSave) Object.assign(latestSave, { serial, overflow: stored.overflow });
  return status;
}

export async function saveWork(context: AnyContext, state: ClaimedIssueState, work: Work): Promise<void> {
  // Check the claim first: a terminal run is the only kind that can be taken over while it is still running.
  if (context.mode.kind === 'terminal') await readClaimedIssueState(context);
  await saveLedger(context, state, { ...state.ledger, work }, context.route.config);
}

/** Our own comments with this kind of marker, and the marker's fields. An untrusted author's imitation is left out. */
export async function findOwnComments<C extends Pick<Comment, 'body' | 'author'>>(
  forge: Forge,
  comments: C[],
  kind: MarkerKind,
): Promise<(C & { fields: Record<string, string> })[]> {
  const own = [];
  for (const comment of comments) {
    const fields = readMarker(comment.body, kind);
    if (fields && (await forge.isTrusted(comment.author))) own.push({ ...comment, fields });
  }
  return own;
}

/** Whether we have already posted a comment with the same marker as `body`. The amount spent may differ. */
export async function isPosted(forge: Forge, comments: Post[], kind: MarkerKind, body: string): Promise<boolean> {
  const { spent: _spent, ...identity } = readMarker(body, kind) ?? {};
  const ours = await findOwnComments(forge, comments, kind);
  return ours.some(({ fields }) => Object.entries(identity).every(([name, value]) => fields[name] === value));
}

/** Posts a comment unless it is already there, so that a repeated pass does not post it twice. */
export async function postOnce(
  forge: Forge,
  thread: Thread,
  kind: MarkerKind,
  body: string,
  knownComments?: Comment[],
): Promise<void> {
  if (!(await isPosted(forge, knownComments ?? (await forge.listComments(thread)), kind, body)))
    await forge.addComment(thread, body);
}

export async function readRepositoryConfig(forge: Forge): Promise<Config> {
  for (const path of forge.paths.config) {
    const text = await forge.readFile(path);
    if (text !== undefined) return parseConfig(text, path, forge.paths.config);
  }
  return parseConfig('', forge.paths.config[0]);
}

/** Reads the repository's configuration, and applies the command line's overrides. */
export async function readConfig({ forge, mode }: Services): Promise<Config> {
  return { ...(await readRepositoryConfig(forge)), ...(mode.kind === 'terminal' && mode.overrides) };
}
