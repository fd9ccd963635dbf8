// Reads a clone's history to find commits that may be bug fixes.
import type { ChangedFile } from '../../core/results/index.js';
import type { Git } from '../../workspace/git/git.js';
import type { Repository } from '../../workspace/git/repository.js';
import { isSmallEnough, looksLikeFix, type PastCommit, whyUnsuitable } from './past-fixes.js';

export const MAX_COMMITS = 20_000;

export interface PastFix extends PastCommit {
  files: ChangedFile[];
}

/**
 * Whether this is a partial clone. It lacks old files, and neither a scratch clone nor a fetch from it can get them.
 */
export async function isPartialClone(clone: Git): Promise<boolean> {
  const keys = '^(remote\\..*\\.promisor|extensions\\.partialclone)$';
  return (await clone.tryRun(['config', '--local', '--get-regexp', keys])) !== undefined;
}

/** Lists commits, newest first. A merge always comes before the commits that it brought in. */
export async function listCommits(git: Git, tip: string, limit = MAX_COMMITS): Promise<PastCommit[]> {
  const format = ['-z', '--no-show-signature', '--no-notes', '--encoding=UTF-8', '--format=%H%n%P%n%cs%n%B'];
  const entries = await git.list(['log', '--date-order', `--max-count=${limit}`, ...format, tip, '--']);
  return entries.map((entry) => {
    const [commit = '', parents = '', date = '', ...message] = entry.split('\n');
    return { commit, parents: parents.split(' ').filter(Boolean), date, message: message.join('\n').trim() };
  });
}

export async function withChangedFiles(repository: Repository, past: PastCommit): Promise<PastFix> {
  const [parent] = past.parents;
  return { ...past, files: parent ? await repository.listChangedFiles(parent, past.commit) : [] };
}

/** Yields each likely fix once: a merge replaces its commits, and a cherry-pick replaces its original. */
export async function* likelyFixes(
  repository: Repository,
  tip: string,
  isSuitable = (files: ChangedFile[]): boolean => !whyUnsuitable(files),
): AsyncGenerator<PastFix> {
  const { git } = repository;
  const covered = new Set<string>();
  for (const past of await listCommits(git, tip)) {
    if (covered.has(past.commit) || !looksLikeFix(past)) continue;
    const fix = await withChangedFiles(repository, past);
    if (!isSuitable(fix.files) || !isSmallEnough(fix.files)) continue;
    const [parent = '', merged] = past.parents;
    if (merged)
      for (const commit of (await git.run(['rev-list', `${parent}..${merged}`])).split('\n')) covered.add(commit);
    const input = `${await repository.diff(parent, past.commit)}\n`;
    const [change = past.commit] = (await git.run(['patch-id', '--stable'], { input })).split(' ');
    if (covered.has(change)) continue;
    covered.add(change);
    yield fix;
  }
}
