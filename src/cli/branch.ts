import { Stop } from '../core/stop.js';
import type { Git } from '../workspace/git.js';

export async function commitOf(git: Git, flag: string, ref: string): Promise<string> {
  const commit = await git.attempt(['rev-parse', '--verify', '--quiet', '--end-of-options', `${ref}^{commit}`]);
  if (commit) return commit;
  throw new Stop(
    'usage',
    `\`${flag} ${ref}\` names no commit here.`,
    'Give a branch, tag or commit, and fetch it first.',
  );
}

/** The checked-out commit, and where it parted from `tip`, which the user knows as `ref`. */
export async function spanFrom(
  git: Git,
  { tip, ref, whenEmpty }: { tip: string; ref: string; whenEmpty: string },
): Promise<{ base: string; head: string }> {
  const head = await git.attempt(['rev-parse', '--verify', '--quiet', 'HEAD']);
  const base = head && (await git.attempt(['merge-base', tip, head]));
  if (!head || !base) {
    const remedy = 'In a shallow clone, run `git fetch --unshallow` first.';
    throw new Stop('usage', `This branch and ${ref} have no commit in common.`, remedy);
  }
  if (base === head) throw new Stop('usage', `This branch has no commit that ${ref} lacks.`, whenEmpty);
  return { base, head };
}
