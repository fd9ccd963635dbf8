import type { ChangedFile } from '../../core/results/index.js';
import type { Git } from '../../workspace/git.js';
import type { Repository } from '../../workspace/repository.js';
import { isOneBugsWorth, objectionToShape, type PastCommit, speaksOfFix } from './past-fixes.js';

export const MAX_COMMITS = 20_000;

export interface PastFix extends PastCommit {
  files: ChangedFile[];
}

/** A partial clone lacks old files, and neither a scratch clone nor a fetch from it can get them. */
export async function isPartial(clone: Git): Promise<boolean> {
  const marks = '^(remote\\..*\\.promisor|extensions\\.partialclone)$';
  return (await clone.attempt(['config', '--local', '--get-regexp', marks])) !== undefined;
}

/** Newest first, and never a commit before the merge that brought it. */
export async function pastCommits(git: Git, tip: string, most = MAX_COMMITS): Promise<PastCommit[]> {
  const form = ['-z', '--no-show-signature', '--no-notes', '--encoding=UTF-8', '--format=%H%n%P%n%cs%n%B'];
  const entries = await git.list(['log', '--date-order', `--max-count=${most}`, ...form, tip, '--']);
  return entries.map((entry) => {
    const [commit = '', parents = '', date = '', ...message] = entry.split('\n');
    return { commit, parents: parents.split(' ').filter(Boolean), date, message: message.join('\n').trim() };
  });
}

export async function withFiles(repository: Repository, past: PastCommit): Promise<PastFix> {
  const [parent] = past.parents;
  return { ...past, files: parent ? await repository.changedFiles(parent, past.commit) : [] };
}

/** Each fix once: a merge stands for its commits, and a cherry-pick for its original. */
export async function* likelyFixes(repository: Repository, tip: string): AsyncGenerator<PastFix> {
  const { git } = repository;
  const covered = new Set<string>();
  for (const past of await pastCommits(git, tip)) {
    if (covered.has(past.commit) || !speaksOfFix(past)) continue;
    const fix = await withFiles(repository, past);
    if (objectionToShape(fix.files) || !isOneBugsWorth(fix.files)) continue;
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
