import { outwaitLag } from '../core/clock.js';
import { CONFIG_PATHS, type Config } from '../core/config/config.js';
import { parseConfig } from '../core/config/config-file.js';
import { endingOf } from '../core/diagnose/outcome.js';
import type { Ledger, Work } from '../core/ledger/ledger.js';
import { decodeLedger, opensWithLedger } from '../core/ledger/format.js';
import { type MarkerKind, readMarker } from '../core/ledger/markers.js';
import { type Conclusion, finished, type IssueText } from '../core/results/index.js';
import { Stop } from '../core/stop.js';
import type { Comment, Forge, Issue } from '../forge/forge.js';
import type { Alongside, Glance, PullSight } from '../forge/batch.js';
import { diagnosisComment } from '../render/diagnosis-report.js';
import { report } from '../render/report.js';
import type { Setting } from '../render/standing.js';
import { statusComment } from '../render/status.js';
import type { AnyContext, Services } from '../context/context.js';
import { withOverflowLost, withOverflowRead, writeOverflow } from './overflow.js';
import { subjectOf } from './umbrella/subject.js';

/** An issue with its comments, and the ledger among them. */
export interface Book {
  issue: Issue;
  /** What the work is about: the issue's text, or that of one item of it. */
  subject: IssueText;
  comments: Comment[];
  status: number | undefined;
  ledger: Ledger | undefined;
  /** A pull request that was read in the same request. */
  pull?: PullSight | undefined;
  /** The forge's count when the reading began. */
  holdUps: number;
}

export type OwnedBook = Book & { status: number; ledger: Ledger };

export interface Reading extends Alongside {
  /** One of many reads that mostly find nothing new. Those cost nothing if the parts are asked for one by one. */
  polling?: boolean;
}

async function readParts(forge: Forge, number: number, { polling, ...alongside }: Reading): Promise<Glance> {
  const glance = polling ? undefined : await forge.glance(number, alongside);
  return glance ?? { issue: await forge.issue(number), comments: await forge.comments(number) };
}

async function readStatus(forge: Forge, number: number, reading: Reading) {
  const parts = { holdUps: forge.holdUps(), ...(await readParts(forge, number, reading)) };
  for (const { id, body, author } of parts.comments) {
    if (opensWithLedger(body) && (await forge.isTrusted(author))) {
      const stored = decodeLedger(body);
      const whole = withOverflowRead(stored, parts.comments);
      return { parts, status: id, ledger: whole ?? withOverflowLost(stored), lacksOverflow: !whole };
    }
  }
  return { parts, status: undefined, ledger: undefined, lacksOverflow: false };
}

export async function readBook(forge: Forge, number: number, reading: Reading = {}): Promise<Book> {
  const { parts, status, ledger } = await outwaitLag(
    () => readStatus(forge, number, reading),
    ({ lacksOverflow }) => lacksOverflow,
  );
  return { ...parts, subject: await subjectOf(forge, parts.issue, ledger?.work.item), status, ledger };
}

/**
 * Whether a rate limit has been waited out since, which can take an hour. GraphQL's limit is not REST's, so a glance
 * gets through just before the wait.
 */
export function isDated(forge: Forge, book: Book): boolean {
  return forge.holdUps() !== book.holdUps;
}

/** The book, read afresh. Only the run that `route` made its owner may go on. */
export async function ownedBook({ forge, route, run, seen }: AnyContext, reading?: Reading): Promise<OwnedBook> {
  const isBehind = ({ ledger }: Book): boolean => (ledger?.serial ?? 0) < (seen?.serial ?? 0);
  const book = await outwaitLag(() => readBook(forge, route.issue.number, reading), isBehind);
  const { status, ledger } = book;
  if (status !== undefined && ledger?.owner?.id === run.id && ledger.owner.attempt === run.attempt) {
    if (isBehind(book)) {
      const stale = 'GitHub keeps showing an older version of the status comment.';
      throw new Stop('forge', stale, 'Comment `/fix-issue continue` to carry on.');
    }
    return { ...book, status, ledger };
  }
  const cause = 'This run does not own the work: its status comment is gone, or another run has taken over.';
  throw new Stop('gate', cause, 'Comment `/fix-issue continue` to start a run that does.');
}

/** The pass's pull request, as far as the earlier jobs tell. */
export function pullInPass({ route, results }: AnyContext): number | undefined {
  return finished(results, 'publish')?.number ?? route.pull;
}

/** What was read of that pull request along with the book. */
export function sightIn({ pull }: Book, number: number): PullSight | undefined {
  return pull?.number === number ? pull : undefined;
}

export function settingOf({ forge, run }: Services, config: Config): Setting {
  return { config, local: forge.local, runUrl: forge.runUrl(run.id) };
}

export function conclusionOf(services: Services, book: Book, ledger: Ledger, config: Config): Conclusion {
  const { outcome, branch, pull, account, halt, head } = ledger.work;
  const ended = endingOf(ledger.work, services.forge.local);
  return {
    outcome,
    report: report(ledger, book.issue.title, settingOf(services, config)),
    branch: head && branch,
    pullUrl: pull?.url || null,
    charges: account.charges,
    stop: outcome === 'halted' ? halt : null,
    diagnosis: ended && { ending: ended.ending, report: diagnosisComment(ledger.work, ended) },
  };
}

/** Opens the status comment or edits it in place, and returns its id. */
export async function saveLedger(services: Services, book: Book, ledger: Ledger, config: Config): Promise<number> {
  const { forge, seen } = services;
  const serial = Math.max(book.ledger?.serial ?? 0, seen?.serial ?? 0) + 1;
  const stored = { ...(await writeOverflow(services, book, ledger)), serial };
  const body = statusComment(ledger, book.issue.title, settingOf(services, config), stored);
  if (book.status !== undefined) await forge.editComment(book.status, body);
  const status = book.status ?? (await forge.addComment(book.issue.number, body)).id;
  if (seen) Object.assign(seen, { serial, overflow: stored.overflow });
  return status;
}

export async function saveWork(context: AnyContext, book: OwnedBook, work: Work): Promise<void> {
  // Only a terminal's claim can be taken from a run that still lives.
  if (context.door.kind === 'terminal') await ownedBook(context);
  await saveLedger(context, book, { ...book.ledger, work }, context.route.config);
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

export async function readConfig({ forge, door }: Services): Promise<Config> {
  const overrides = door.kind === 'terminal' ? door.overrides : {};
  for (const path of CONFIG_PATHS) {
    const text = await forge.readFile(path);
    if (text !== undefined) return { ...parseConfig(text, path), ...overrides };
  }
  return { ...parseConfig('', CONFIG_PATHS[0]), ...overrides };
}
