import { clock } from '../../core/clock.js';
import type { Services } from '../../context/context.js';
import type { Trigger } from '../../stages/route/index.js';
import { type Book, readBook } from '../../state/issue-state.js';

/** Less than the time-out of the job that waits. */
const PATIENCE_MS = 70 * 60_000;
const LONGEST_PAUSE_MS = 30_000;

/** Reads the book again and again, for as long as the condition holds and patience lasts. */
export async function waitWhile(
  { forge, signal }: Services,
  first: Book,
  holds: (book: Book) => Promise<boolean>,
): Promise<Book> {
  const until = Date.now() + PATIENCE_MS;
  let book = first;
  for (let pause = 5_000; Date.now() < until && (await holds(book)); pause = Math.min(pause * 2, LONGEST_PAUSE_MS)) {
    await clock.pause(pause, signal);
    book = await readBook(forge, book.issue.number, { polling: true });
  }
  // The owner may have saved its work and ended just after the book was read, and a wait outdates the settings.
  return book.ledger?.owner || book !== first ? readBook(forge, book.issue.number, { settings: true }) : book;
}

export async function isAtWork({ forge, run }: Services, { ledger }: Book): Promise<boolean> {
  const owner = ledger?.owner;
  if (!owner || owner.id === run.id || owner.expires !== null) return false;
  const { live, attempt } = await forge.runState(owner.id);
  return live && attempt === owner.attempt;
}

/** A run that only reviews cannot start the next pass, so a run that meets one waits in place of leaving. */
export async function awaitTurn(services: Services, first: Book, { comment }: Trigger): Promise<Book> {
  if (!first.ledger?.owner?.reviewOnly || services.door.kind === 'terminal') return first;
  return waitWhile(services, first, async (book) => {
    const { ledger } = book;
    if (!ledger?.owner?.reviewOnly) return false;
    // With both workflows, one comment starts two runs.
    const isTaken = comment !== undefined && comment <= ledger.handled.comment && ledger.work.request?.done !== false;
    return !isTaken && isAtWork(services, book);
  });
}
