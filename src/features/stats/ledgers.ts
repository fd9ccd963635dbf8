// Picks each thread's ledger, as `route` would, and says which cannot be read.

import { decodeLedger, opensWithLedger } from '../../core/ledger/format.js';
import type { FoundLedger } from '../../core/stats/pieces.js';
import type { Unreadable } from '../../core/stats/totals.js';
import { Stop } from '../../core/stop.js';
import { type Thread, threadOf } from '../../core/thread.js';
import type { MarkedComment, MarkedThread } from '../../forge/bulk-reads.js';
import type { People } from '../../forge/people.js';
import { withOverflowRead } from '../../state/overflow.js';

export interface Ledgers {
  found: FoundLedger[];
  unreadable: Unreadable[];
  searchProblem?: string | undefined;
}

function unreadableOf(thread: Thread, { code, message }: Stop): Unreadable {
  return { ...threadOf(thread), code: code === 'newer-format' ? code : 'damaged', message };
}

/** Whether to trust a comment, or why that cannot be told. */
async function trustOf(people: Pick<People, 'isTrusted'>, { author }: MarkedComment): Promise<boolean | string> {
  try {
    if (await people.isTrusted(author)) return true;
    // A workflow may post with an App's token, which only that App's own token confirms.
    return author.bot && `It is by the bot ${author.login}. If fix-issue runs as that bot, use its token.`;
  } catch (error) {
    if (!(error instanceof Stop && 'status' in error && error.status === 403)) throw error;
    return `This token may not check whether its author, ${author.login}, has write access. Use a maintainer's token.`;
  }
}

async function readLedger(
  people: Pick<People, 'isTrusted'>,
  { comments, ...thread }: MarkedThread,
): Promise<FoundLedger | Unreadable | undefined> {
  let doubt: string | undefined;
  const statuses = comments.filter(({ body }) => opensWithLedger(body));
  for (const status of statuses) {
    const trust = await trustOf(people, status);
    if (typeof trust === 'string') doubt ??= trust;
    if (trust !== true) continue;
    try {
      const stored = decodeLedger(status.body);
      const whole = withOverflowRead(stored, comments);
      // Only work without recorded times needs the times of our other comments.
      const ours: MarkedComment[] = [];
      for (const comment of stored.work.stats ? [] : comments)
        if ((await trustOf(people, comment)) === true) ours.push(comment);
      return { thread, ledger: whole ?? stored, createdAt: status.createdAt, comments: ours, lacksOverflow: !whole };
    } catch (error) {
      if (!(error instanceof Stop) || error.reason !== 'usage') throw error;
      return unreadableOf(thread, error);
    }
  }
  if (doubt !== undefined) return { ...threadOf(thread), code: 'unverified', message: doubt };
  // A former maintainer's ledger looks the same as a stranger's imitation.
  const message = 'Its author has no write access now, so it is not trusted.';
  return statuses.length > 0 ? { ...threadOf(thread), code: 'untrusted', message } : undefined;
}

export async function readLedgers(people: Pick<People, 'isTrusted'>, threads: MarkedThread[]): Promise<Ledgers> {
  const ledgers: Ledgers = { found: [], unreadable: [] };
  for (const thread of threads) {
    const read = await readLedger(people, thread);
    if (!read) continue;
    if ('ledger' in read) ledgers.found.push(read);
    else ledgers.unreadable.push(read);
  }
  return ledgers;
}
