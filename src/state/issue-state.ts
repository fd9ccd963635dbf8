import { type AnyContext, type Services, wordingForUser } from '../context/context.js';
import { readUntilFresh } from '../core/clock.js';
import { CONFIG_PATHS, type Config } from '../core/config/config.js';
import { parseConfig } from '../core/config/config-file.js';
import { diagnosisEndingOf } from '../core/diagnose/outcome.js';
import { decodeLedger, opensWithLedger } from '../core/ledger/format.js';
import type { Ledger, Work } from '../core/ledger/ledger.js';
import { type MarkerKind, readMarker } from '../core/ledger/markers.js';
import { type Conclusion, finishedValue, type IssueText } from '../core/results/index.js';
import { Stop } from '../core/stop.js';
import { CONTINUE, phrase } from '../core/wording.js';
import type { Alongside, Batch, BatchedPull } from '../forge/batch.js';
import type { Comment, Forge, Issue } from '../forge/forge.js';
import { diagnosisComment } from '../render/diagnosis-report.js';
import { report } from '../render/report.js';
import type { Setting } from '../render/standing.js';
import { statusComment } from '../render/status.js';
import { withOverflowLost, withOverflowRead, writeOverflow } from './overflow.js';
import { subjectOf } from './umbrella/subject.js';

/** An issue with its comments, and the ledger among them. */
export interface IssueState {
  issue: Issue;
  /** What the work is about: the issue's text, or that of one item of it. */
  subject: IssueText;
  comments: Comment[];
  status: number | undefined;
  ledger: Ledger | undefined;
  /** A pull request that was read in the same request. */
  pull?: BatchedPull | undefined;
  /** The forge's count when the reading began. */
  rateLimitWaits: number;
}

export type ClaimedIssueState = IssueState & { status: number; ledger: Ledger };

export interface Reading extends Alongside {
  /** One of many reads that mostly find nothing new. Those cost nothing if the parts are asked for one by one. */
  polling?: boolean;
}

async function readParts(forge: Forge, number: number, { polling, ...alongside }: Reading): Promise<Batch> {
  const glance = polling ? undefined : await forge.readBatch(number, alongside);
  return glance ?? { issue: await forge.issue(number), comments: await forge.comments(number) };
}

async function readStatus(forge: Forge, number: number, reading: Reading) {
  const parts = { rateLimitWaits: forge.rateLimitWaits(), ...(await readParts(forge, number, reading)) };
  for (const { id, body, author } of parts.comments) {
    if (opensWithLedger(body) && (await forge.isTrusted(author))) {
      const stored = decodeLedger(body);
      const whole = withOverflowRead(stored, parts.comments);
      return { parts, status: id, ledger: whole ?? withOverflowLost(stored), lacksOverflow: !whole };
    }
  }
  return { parts, status: undefined, ledger: undefined, lacksOverflow: false };
}

export async function readIssueState(forge: Forge, number: number, reading: Reading = {}): Promise<IssueState> {
  const { parts, status, ledger } = await readUntilFresh(
    () => readStatus(forge, number, reading),
    ({ lacksOverflow }) => lacksOverflow,
  );
  return { ...parts, subject: await subjectOf(forge, parts.issue, ledger?.work.item), status, ledger };
}

/**
 * Whether a rate limit has been waited out since, which can take an hour. GraphQL's limit is not REST's, so a glance
 * gets through just before the wait.
 */
export function waitedSinceRead(forge: Forge, state: IssueState): boolean {
  return forge.rateLimitWaits() !== state.rateLimitWaits;
}

/** The book, read afresh. Only the run that `route` made its owner may go on. */
export async function readClaimedIssueState(
  { forge, route, run, seen }: AnyContext,
  reading?: Reading,
): Promise<ClaimedIssueState> {
  const isBehind = ({ ledger }: IssueState): boolean => (ledger?.serial ?? 0) < (seen?.serial ?? 0);
  const state = await readUntilFresh(() => readIssueState(forge, route.issue.number, reading), isBehind);
  const { status, ledger } = state;
  if (status !== undefined && ledger?.owner?.id === run.id && ledger.owner.attempt === run.attempt) {
    if (isBehind(state)) {
      const stale = 'GitHub keeps showing an older version of the status comment.';
      throw new Stop('forge', stale, phrase`${CONTINUE} to carry on.`);
    }
    return { ...state, status, ledger };
  }
  const cause = 'This run does not own the work: its status comment is gone, or another run has taken over.';
  throw new Stop('gate', cause, phrase`${CONTINUE} to start a run that does.`);
}

/** The pass's pull request, as far as the earlier jobs tell. */
export function pullInPass({ route, results }: AnyContext): number | undefined {
  return finishedValue(results, 'publish')?.number ?? route.pull;
}

/** What was read of that pull request along with the book. */
export function sightIn({ pull }: IssueState, number: number): BatchedPull | undefined {
  return pull?.number === number ? pull : undefined;
}

export function settingOf({ forge, run }: Services, config: Config): Setting {
  return { config, local: forge.local, runUrl: forge.runUrl(run.id), wording: forge.wording };
}

export function conclusionOf(services: Services, state: IssueState, ledger: Ledger, config: Config): Conclusion {
  const { outcome, branch, pull, account, halt, head } = ledger.work;
  const ended = diagnosisEndingOf(ledger.work, services.forge.local);
  const wording = wordingForUser(services);
  return {
    outcome,
    report: report(ledger, state.issue.title, { ...settingOf(services, config), wording }),
    branch: head && branch,
    pullUrl: pull?.url || null,
    charges: account.charges,
    stop: outcome === 'halted' ? halt : null,
    diagnosis: ended && {
      ending: ended.ending,
      report: diagnosisComment(ledger.work, ended, wording),
      comment: diagnosisComment(ledger.work, ended, services.forge.wording),
    },
  };
}

/** Opens the status comment or edits it in place, and returns its id. */
export async function saveLedger(
  services: Services,
  state: IssueState,
  ledger: Ledger,
  config: Config,
): Promise<number> {
  const { forge, seen } = services;
  const serial = Math.max(state.ledger?.serial ?? 0, seen?.serial ?? 0) + 1;
  const stored = { ...(await writeOverflow(services, state, ledger)), serial };
  const body = statusComment(ledger, state.issue.title, settingOf(services, config), stored);
  if (state.status !== undefined) await forge.editComment(state.status, body);
  const status = state.status ?? (await forge.addComment(state.issue.number, body)).id;
  if (seen) Object.assign(seen, { serial, overflow: stored.overflow });
  return status;
}

export async function saveWork(context: AnyContext, state: ClaimedIssueState, work: Work): Promise<void> {
  // Only a terminal's claim can be taken from a run that still lives.
  if (context.mode.kind === 'terminal') await readClaimedIssueState(context);
  await saveLedger(context, state, { ...state.ledger, work }, context.route.config);
}

/** Our own comments of one kind, with their markers' fields. Imitations by strangers are left out. */
export async function marked<C extends Pick<Comment, 'body' | 'author'>>(
  forge: Forge,
  comments: C[],
  kind: MarkerKind,
): Promise<(C & { fields: Record<string, string> })[]> {
  const found = [];
  for (const comment of comments) {
    const fields = readMarker(comment.body, kind);
    if (fields && (await forge.isTrusted(comment.author))) found.push({ ...comment, fields });
  }
  return found;
}

/** Whether a comment that carries the same marker as this body is there already. */
export async function isPosted(forge: Forge, comments: Comment[], kind: MarkerKind, body: string): Promise<boolean> {
  const { spent: _spent, ...identity } = readMarker(body, kind) ?? {};
  const ours = await marked(forge, comments, kind);
  return ours.some(({ fields }) => Object.entries(identity).every(([name, value]) => fields[name] === value));
}

/** Looks before it writes, so that a pass that is repeated says nothing twice. */
export async function postOnce(
  forge: Forge,
  number: number,
  kind: MarkerKind,
  body: string,
  read?: Comment[],
): Promise<void> {
  if (!(await isPosted(forge, read ?? (await forge.comments(number)), kind, body)))
    await forge.addComment(number, body);
}

export async function readConfig({ forge, mode }: Services): Promise<Config> {
  const overrides = mode.kind === 'terminal' ? mode.overrides : {};
  for (const path of CONFIG_PATHS) {
    const text = await forge.readFile(path);
    if (text !== undefined) return { ...parseConfig(text, path), ...overrides };
  }
  return { ...parseConfig('', CONFIG_PATHS[0]), ...overrides };
}
