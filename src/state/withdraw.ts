// Deletes the comments, artifacts and runs that would disclose a suspected vulnerability, as listed in the ledger's
// `withdrawal`. Every step can be repeated, so a later run finishes whatever this one could not.

import { type AnyContext, requireEngine, type Services } from '../context/context.js';
import { clock } from '../core/clock.js';
import type { Config } from '../core/config/config.js';
import { opensWithLedger } from '../core/ledger/format.js';
import type { Ledger, Work } from '../core/ledger/ledger.js';
import { type MarkerKind, readMarker } from '../core/ledger/markers.js';
import { HANDLE_IN_PRIVATE, withWithdrawal } from '../core/ledger/withdrawal.js';
import { Stop, withRemedy } from '../core/stop.js';
import { joinPhrases } from '../core/wording.js';
import { type ClaimedIssueState, type IssueState, readConfig, saveLedger } from './issue-state.js';

/** The kinds of comment that describe the bug. */
const REVEALING_MARKERS: readonly MarkerKind[] = [
  'plan',
  'diagnosis',
  'call',
  'escalation',
  'ask',
  'question',
  'answered',
];
/** Pauses while waiting for a run to end. The run that dispatched this one is in its last step, so they are short. */
const RUN_END_PAUSES_MS = [2_000, 5_000, 10_000, 20_000, 30_000, 60_000];

const deleteByHand = ({ forge, engine }: Services): string =>
  `${forge.wording.forge} did not delete everything, so delete ${engine ? "this issue's workflow runs and " : ''}fix-issue's comments by hand.`;

/** The vulnerability notice is kept, although it has a `call` marker if it mentions someone. */
const isAboutTheBug = (body: string): boolean =>
  REVEALING_MARKERS.some((kind) => readMarker(body, kind)) && !readMarker(body, 'notice');

type Withdrawal = NonNullable<Ledger['withdrawal']>;

/**
 * Called at the end of a pass. If a model has just suspected a vulnerability, deletes what the work has published and
 * returns the new state. Otherwise returns undefined.
 */
export async function withdrawIfSuspected(
  context: AnyContext,
  state: ClaimedIssueState,
  work: Work,
): Promise<ClaimedIssueState | undefined> {
  const { forge, route } = context;
  const isNew = route.discreet && !route.reviewOnly && state.ledger.work.halt?.reason !== 'vulnerability';
  const ledger = isNew && forge.deleteComment && withWithdrawal({ ...state.ledger, work }, forge.wording);
  if (!ledger) return undefined;
  // Save the list first, so that the next run does the deleting if this one dies.
  await saveLedger(context, state, ledger, route.config);
  return withdraw(context, { ...state, ledger }, route.config);
}

/** A run cannot delete itself, so this dispatches another run to do it. */
export async function dispatchWithdrawal(services: Services, state: ClaimedIssueState): Promise<void> {
  const { mode, run, progress } = services;
  if (mode.kind !== 'workflow' || !state.ledger.withdrawal?.runs.includes(run.id)) return;
  await requireEngine(services)
    .dispatch(state.issue)
    .catch((error: Error) => progress.warn(`${deleteByHand(services)} ${error.message}`));
}

/** Called at the start of a run: deletes whatever an earlier run could not. */
export async function finishWithdrawal(services: Services, state: IssueState): Promise<IssueState> {
  const { ledger, status } = state;
  if (!ledger?.withdrawal || status === undefined) return state;
  return withdraw(services, { ...state, ledger, status }, await readConfig(services));
}

/** Deletes what it can. The returned ledger lists what is left. */
async function withdraw(services: Services, state: ClaimedIssueState, config: Config): Promise<ClaimedIssueState> {
  const { deleteComment } = services.forge;
  const { withdrawal, work } = state.ledger;
  if (!withdrawal || !deleteComment) return state;
  let hasFailed = false;
  async function succeeds(step: () => Promise<unknown>): Promise<boolean> {
    try {
      return (await step()) !== false;
    } catch (error) {
      if (!(error instanceof Stop)) throw error;
      services.progress.warn(`${deleteByHand(services)} ${error.message}`);
      hasFailed = true;
      return false;
    }
  }

  let current = state;
  const replaceComments = async (): Promise<void> => {
    current = await deleteComments(services, (id) => deleteComment({ thread: state.issue, id }), state, config);
  };
  const commentsRemain = withdrawal.comments && !(await succeeds(replaceComments));
  const runs: string[] = [];
  for (const run of withdrawal.runs) {
    if (!(await succeeds(() => removeRun(services, run, withdrawal)))) runs.push(run);
  }

  const { halt } = work;
  const remedy = joinPhrases([hasFailed && deleteByHand(services), HANDLE_IN_PRIVATE]);
  const ledger: Ledger = {
    ...state.ledger,
    withdrawal: commentsRemain || runs.length > 0 ? { ...withdrawal, comments: commentsRemain, runs } : undefined,
    work: halt?.reason === 'vulnerability' ? { ...work, halt: withRemedy(halt, remedy) } : work,
  };
  await saveLedger(services, current, ledger, config);
  return { ...current, ledger };
}

/**
 * Deletes our comments about the bug. The status comment is replaced rather than edited, because anyone can read a
 * comment's edit history.
 */
async function deleteComments(
  services: Services,
  deleteComment: (id: number) => Promise<void>,
  state: ClaimedIssueState,
  config: Config,
): Promise<ClaimedIssueState> {
  const { ledger, status: oldStatus } = state;
  const deleted = new Set([oldStatus]);
  for (const { id, body, author } of state.comments) {
    const isRevealing = id > (ledger.published?.afterComment ?? 0) && isAboutTheBug(body);
    // A second status comment is left over from a run that died before it deleted the first.
    if (id === oldStatus || !(isRevealing || opensWithLedger(body))) continue;
    if (!(await services.forge.isTrusted(author))) continue;
    await deleteComment(id);
    deleted.add(id);
  }
  const replaced = { ...ledger, withdrawal: ledger.withdrawal && { ...ledger.withdrawal, comments: false } };
  const status = await saveLedger(services, { ...state, status: undefined }, replaced, config);
  await deleteComment(oldStatus);
  return { ...state, status, comments: state.comments.filter(({ id }) => !deleted.has(id)) };
}

/**
 * Deletes a run, or only its artifacts and logs. Returns false if it has not ended: then only its artifacts are gone.
 */
async function removeRun(
  { engine, run: ownRun, signal }: Services,
  run: string,
  { keepsRuns }: Withdrawal,
): Promise<boolean> {
  if (!engine) return true;
  await engine.deleteArtifacts(run);
  if (run === ownRun.id) return false;
  for (const pause of [0, ...RUN_END_PAUSES_MS]) {
    if (pause > 0) await clock.pause(pause, signal);
    if ((await engine.readRunState(run)).live) continue;
    await (keepsRuns ? engine.deleteLogs(run) : engine.deleteRun(run));
    return true;
  }
  return false;
}
