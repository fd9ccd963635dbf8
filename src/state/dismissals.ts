import { parseCommand } from '../core/ledger/command.js';
import type { Work } from '../core/ledger/ledger.js';
import type { FindingThread, ReadPost } from '../core/replies/schema.js';
import { isOnlyThanks } from '../core/retro/schema.js';
import type { Dismissal } from '../core/review/dismissal.js';
import type { Forge } from '../forge/forge.js';
import { visibleText } from '../text/issue/visible.js';

/** What the person who resolved a thread last said in it. */
function reasonIn(posts: ReadPost[], by: string): string | undefined {
  const last = posts.findLast(
    (post) => post.from !== 'us' && post.by === by && !post.edited && !parseCommand(post.body),
  );
  const said =
    last &&
    visibleText(last.body)
      .replace(/^[ \t]*>.*$/gm, '')
      .trim();
  return said && !isOnlyThanks(said) ? said : undefined;
}

/**
 * Reads which open findings a maintainer has dismissed by resolving their threads. Write access is checked because
 * a forge also lets a pull request's author resolve threads.
 */
export async function readDismissals(forge: Forge, { review }: Work, threads: FindingThread[]): Promise<Dismissal[]> {
  const dismissals: Dismissal[] = [];
  for (const { finding: id, resolvedBy: by, posts } of threads) {
    const isOpen = review?.findings.some((finding) => finding.id === id);
    if (by && isOpen && (await forge.canWrite(by))) dismissals.push({ id, by, reason: reasonIn(posts, by) });
  }
  return dismissals;
}
