import type { AnyContext, Services } from '../context/context.js';
import { clock } from '../core/clock.js';
import type { Config } from '../core/config/config.js';
import { opensWithLedger } from '../core/ledger/format.js';
import type { Ledger, Work } from '../core/ledger/ledger.js';
import { type MarkerKind, readMarker } from '../core/ledger/markers.js';
import { HANDLE_IN_PRIVATE, withWithdrawal } from '../core/ledger/withdrawal.js';
import { Stop, withRemedy } from '../core/stop.js';
import { joinPhrases } from '../core/wording.js';
import type { Removal } from '../forge/removal.js';
import { type ClaimedIssueState, type IssueState, readConfig, saveLedger } from './issue-state.js';

// Carries out a ledger's `withdrawal`. Every step can be repeated, so a later run finishes what this one could not.

/** The comments that say what the bug is. */
const TELLING: readonly MarkerKind[] = ['plan', 'diagnosis', 'call', 'escalation'];
/** The run that asked for this one has only its last step to end. */
const RUN_END_PAUSES_MS = [2_000, 5_000, 10_000, 20_000, 30_000, 60_000];

const BY_HAND =
  "GitHub did not delete everything, so delete this issue's workflow runs and fix-issue's comments by hand.";

/** The notice of the vulnerability may carry a mention, and with it that marker. */
const isAboutTheBug = (body: string): boolean =>
  TELLING.some((kind) => readMarker(body, kind)) && !readMarker(body, 'notice');

type Withdrawal = NonNullable<Ledger['withdrawal']>;

/**
 * For a pass that ends. If a model has just suspected a vulnerability, it deletes what the work has published, and
 * returns the book without it. Otherwise undefined.
 */
export async function withdrawIfSuspected(
  context: AnyContext,
  state: ClaimedIssueState,
  work: Work,
): Promise<ClaimedIssueState | undefined> {
  const { forge, route } = context;
  const isNew = route.discreet && !route.reviewOnly && state.ledger.work.halt?.reason !== 'vulnerability';
  const ledger = isNew && forge.removal && withWithdrawal({ ...state.ledger, work });
  if (!ledger) return undefined;
  // The intent first, so that a run that dies here leaves it to the next.
  await saveLedger(context, state, ledger, route.config);
  return withdraw(context, { ...state, ledger }, route.config);
}

/** A run cannot delete itself, so it starts another that does. */
export async function handOnWithdrawal(
  { forge, mode, run, progress }: Services,
  state: ClaimedIssueState,
): Promise<void> {
  if (mode.kind !== 'workflow' || !state.ledger.withdrawal?.runs.includes(run.id)) return;
  await forge.dispatch(state.issue.number).catch((error: Error) => progress.warn(`${BY_HAND} ${error.message}`));
}

/** For a run that begins. */
export async function finishWithdrawal(services: Services, state: IssueState): Promise<IssueState> {
  const { ledger, status } = state;
  if (!ledger?.withdrawal || status === undefined) return state;
  return withdraw(services, { ...state, ledger, status }, await readConfig(services));
}

/** Returns the book as it then stands, with what is still to be deleted in its ledger. */
async function withdraw(services: Services, state: ClaimedIssueState, config: Config): Promise<ClaimedIssueState> {
  const { removal } = services.forge;
  const { withdrawal, work } = state.ledger;
  if (!withdrawal || !removal) return state;
  let hasFailed = false;
  async function succeeds(step: () => Promise<unknown>): Promise<boolean> {
    try {
      return (await step()) !== false;
    } catch (error) {
      if (!(error instanceof Stop)) throw error;
      services.progress.warn(`${BY_HAND} ${error.message}`);
      hasFailed = true;
      return false;
    }
  }

  let now = state;
  const replaceComments = async (): Promise<void> => {
    now = await withoutComments(services, removal, state, config);
  };
  const comments = withdrawal.comments && !(await succeeds(replaceComments));
  const runs: string[] = [];
  for (const run of withdrawal.runs) {
    if (!(await succeeds(() => removeRun(services, removal, run, withdrawal)))) runs.push(run);
  }

  const { halt } = work;
  const remedy = joinPhrases([hasFailed && BY_HAND, HANDLE_IN_PRIVATE]);
  const ledger: Ledger = {
    ...state.ledger,
    withdrawal: comments || runs.length > 0 ? { ...withdrawal, comments, runs } : undefined,
    work: halt?.reason === 'vulnerability' ? { ...work, halt: withRemedy(halt, remedy) } : work,
  };
  await saveLedger(services, now, ledger, config);
  return { ...now, ledger };
}

/** The status comment is posted anew, since anybody can read a comment's edit history. */
async function withoutComments(
  services: Services,
  removal: Removal,
  state: ClaimedIssueState,
  config: Config,
): Promise<ClaimedIssueState> {
  const { ledger, status: oldStatus } = state;
  const deleted = new Set([oldStatus]);
  for (const { id, body, author } of state.comments) {
    const isTelling = id > (ledger.published?.afterComment ?? 0) && isAboutTheBug(body);
    // A second status comment is the copy of a run that died before it had deleted the first.
    if (id === oldStatus || !(isTelling || opensWithLedger(body))) continue;
    if (!(await services.forge.isTrusted(author))) continue;
    await removal.deleteComment(id);
    deleted.add(id);
  }
  const replaced = { ...ledger, withdrawal: ledger.withdrawal && { ...ledger.withdrawal, comments: false } };
  const status = await saveLedger(services, { ...state, status: undefined }, replaced, config);
  await removal.deleteComment(oldStatus);
  return { ...state, status, comments: state.comments.filter(({ id }) => !deleted.has(id)) };
}

/** False if the run has not ended, in which case only its artifacts could go. */
async function removeRun(
  { forge, run: own, signal }: Services,
  removal: Removal,
  run: string,
  { keepsRuns }: Withdrawal,
): Promise<boolean> {
  await removal.deleteArtifacts(run);
  if (run === own.id) return false;
  for (const pause of [0, ...RUN_END_PAUSES_MS]) {
    if (pause > 0) await clock.pause(pause, signal);
    if ((await forge.runState(run)).live) continue;
    await (keepsRuns ? removal.deleteLogs(run) : removal.deleteRun(run));
    return true;
  }
  return false;
}
