import { Stop } from '../../core/stop.js';
import type { Git } from '../../workspace/git/git.js';

/** Resolves a ref to a commit. `flag` is the option that gave it, for the error message. */
export async function resolveCommit(git: Git, flag: string, ref: string): Promise<string> {
  const commit = await git.tryRun(['rev-parse', '--verify', '--quiet', '--end-of-options', `${ref}^{commit}`]);
  if (commit) return commit;
  throw new Stop(
    'usage',
    `\`${flag} ${ref}\` names no commit here.`,
    'Give a branch, tag or commit, and fetch it first.',
  );
}

/** Returns the checked-out commit and its merge base with `tip`. `ref` is the name of `tip` in error messages. */
export async function findBranchRange(
  git: Git,
  { tip, ref, remedyIfEmpty }: { tip: string; ref: string; remedyIfEmpty: string },
): Promise<{ base: string; head: string }> {
  const head = await git.tryRun(['rev-parse', '--verify', '--quiet', 'HEAD']);
  const base = head && (await git.tryRun(['merge-base', tip, head]));
  if (!head || !base) {
    const remedy = 'In a shallow clone, run `git fetch --unshallow` first.';
    throw new Stop('usage', `This branch and ${ref} have no commit in common.`, remedy);
  }
  if (base === head) throw new Stop('usage', `This branch has no commit that ${ref} lacks.`, remedyIfEmpty);
  return { base, head };
}
