// Reads commits and changes from git, for the rules on merged pull requests.

import { digestOf } from '../../core/digest.js';
import { type Commit, type PullNaming, parseRevert, type Revert } from '../../core/stats/reverts.js';
import type { Git } from '../../workspace/git/git.js';
import { DIFF_TREE } from '../../workspace/git/repository.js';

/** Two commits, and so the change between them. */
export type Range = [from: string, to: string];

/** Undefined if git lacks one of the commits. */
export async function listCommits(git: Git, args: string[]): Promise<(Commit & { message: string })[] | undefined> {
  const log = await git.tryRun([
    'log',
    '-z',
    '--no-show-signature',
    '--format=%H%n%ae %at%n%ct%n%s%n%B',
    ...args,
    '--',
  ]);
  return log
    ?.split('\0')
    .filter(Boolean)
    .map((entry) => {
      const [sha = '', author = '', time, subject = '', ...lines] = entry.split('\n');
      return { sha, author, committedAt: Number(time), subject, message: lines.join('\n') };
    });
}

/** The reverts on a branch. Undefined if there is no such branch. */
export async function listReverts(git: Git, branch: string, naming: PullNaming): Promise<Revert[] | undefined> {
  const commits = await listCommits(git, ['--grep=[Rr]evert', '--basic-regexp', `refs/heads/${branch}`]);
  if (!commits) return undefined;
  const parsed = commits.map(({ message, ...commit }) => ({ ...commit, ...parseRevert(message, naming) }));
  const input = parsed.flatMap(({ shas }) => shas.map((sha) => `${sha}\n`)).join('');
  const found = (await git.tryRun(['cat-file', '--batch-check'], { input }))?.match(/^\w+(?= commit )/gm) ?? [];
  const named = new Map<string, Commit>();
  for (let start = 0; start < found.length; start += 500) {
    for (const commit of (await listCommits(git, ['--no-walk', ...found.slice(start, start + 500)])) ?? [])
      named.set(commit.sha, commit);
  }
  const commitsNamed = (sha: string): Commit[] => {
    const commit = named.get(sha) ?? [...named.values()].find((one) => one.sha.startsWith(sha));
    return commit ? [commit] : [];
  };
  return parsed.map(({ shas, ...revert }) => ({ ...revert, commits: shas.flatMap(commitsNamed) }));
}

/**
 * A digest of the lines that a change adds and removes. It has no line numbers and no context, so a rebase or a merge
 * from the base leaves it the same. Undefined if git lacks something.
 */
export async function digestOfChange(git: Git, range: Range): Promise<string | undefined> {
  const flags = ['--unified=0', '--binary', '--no-renames', '--no-ext-diff', '--no-textconv'];
  const patch = await git.tryRun([...DIFF_TREE, ...flags, ...range], { encoding: 'latin1' });
  return patch === undefined ? undefined : digestOf(patch.replace(/^(?:@@|index) .*$/gm, ''));
}
