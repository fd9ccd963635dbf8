// Reads a clone's local work. Its pull request is only a branch, so git has to show whether and how that was merged.

import type { Piece } from '../../core/stats/pieces.js';
import type { Unreadable } from '../../core/stats/totals.js';
import { Stop } from '../../core/stop.js';
import { issueThread } from '../../core/thread.js';
import type { MarkedThread, PullOutcome } from '../../forge/bulk-reads.js';
import type { Forge } from '../../forge/forge.js';
import { localForge } from '../../forge/local.js';
import { localWorkNumbers } from '../../forge/local-records.js';
import type { Git } from '../../workspace/git/git.js';
import { DIFF_TREE } from '../../workspace/git/repository.js';
import { digestOfChange } from './commits.js';
import type { Source } from './index.js';
import { readLedgers } from './ledgers.js';

type Merge = Pick<PullOutcome, 'head' | 'mergeCommit' | 'mergeBase'>;

const revList = async (git: Git, args: string[]): Promise<string[]> =>
  (await git.run(['rev-list', ...args])).split('\n').filter(Boolean);

/** For a head that the base contains: the merge commit that brought it there, unless it was a fast-forward. */
async function findMergeCommit(git: Git, head: string, base: string, mergeBase: string | undefined): Promise<Merge> {
  const descendants = new Set(await revList(git, ['--ancestry-path', `${head}..${base}`]));
  const lines = (await revList(git, ['--first-parent', '--parents', `${head}..${base}`])).map((line) =>
    line.split(' '),
  );
  const [commit, first, second] = lines.findLast(([sha = '']) => descendants.has(sha)) ?? [];
  return second && first !== head ? { head: second, mergeCommit: commit } : { head, mergeBase };
}

/** Looks on the base for one commit with the branch's whole change, or for a copy of each of its commits. */
async function findCopies(git: Git, head: string, base: string, mergeBase: string): Promise<Merge | undefined> {
  async function findCopy(from: string, to: string): Promise<string | undefined> {
    const [path] = await git.list([...DIFF_TREE, '-z', '--name-only', from, to]);
    if (!path) return undefined;
    const digest = await digestOfChange(git, [from, to]);
    for (const sha of await revList(git, ['--no-merges', '--reverse', `${mergeBase}..${base}`, '--', path]))
      if (digest && (await digestOfChange(git, [`${sha}^`, sha])) === digest) return sha;
    return undefined;
  }
  const squashed = await findCopy(mergeBase, head);
  if (squashed) return { head, mergeCommit: squashed };
  let mergeCommit: string | undefined;
  for (const sha of await revList(git, ['--no-merges', '--reverse', `${mergeBase}..${head}`])) {
    mergeCommit = await findCopy(`${sha}^`, sha);
    if (!mergeCommit) return undefined;
  }
  return mergeCommit ? { head, mergeCommit } : undefined;
}

/** Undefined if the branch is gone and git no longer has its commits, or if the base is gone. */
async function readOutcome(git: Git, forge: Forge, piece: Piece, number: number): Promise<PullOutcome | undefined> {
  const pull = await forge.readPull(number);
  const tip = await forge.readBranchHead(pull.branch);
  const [head, base] = [tip ?? piece.head ?? piece.pushed ?? pull.head, `refs/heads/${pull.base}`];
  const mergeBase = await git.tryRun(['merge-base', head, base]);
  if (!mergeBase) return undefined;
  const merge =
    mergeBase === head
      ? await findMergeCommit(git, head, base, piece.mergeBase)
      : await findCopies(git, head, base, mergeBase);
  return { ...pull, head, ...merge, state: merge ? 'merged' : tip ? 'open' : 'closed' };
}

/** `folder` holds the clone's local work. */
export function localSource(git: Git, folder: string): Source {
  const open = (number: number): Forge => localForge({ git, root: git.folder, folder, branch: '', user: '', number });
  return {
    repository: '',
    async readLedgers() {
      const threads: MarkedThread[] = [];
      const damaged: Unreadable[] = [];
      for (const number of localWorkNumbers(folder)) {
        try {
          const { issue, comments } = await open(number).readThread(issueThread(number));
          if (comments.length > 0) threads.push({ ...issue, comments });
        } catch (error) {
          if (!(error instanceof Stop)) throw error;
          damaged.push({
            ...issueThread(number),
            code: 'damaged',
            message: 'Its file is damaged, or from a newer fix-issue.',
          });
        }
      }
      const { found, unreadable } = await readLedgers({ isTrusted: async () => true }, threads);
      return { found, unreadable: [...damaged, ...unreadable] };
    },
    async readPulls(pieces) {
      const outcomes: PullOutcome[] = [];
      for (const piece of pieces) {
        const outcome = piece.pull !== null && (await readOutcome(git, open(piece.thread.number), piece, piece.pull));
        if (outcome) outcomes.push(outcome);
      }
      return outcomes;
    },
    openHistory: async () => ({ git }),
  };
}
