import type { Git, GitCall } from './git.js';

/**
 * The submodules' folders, by the index. To tell whether one is dirty, git runs itself in there and obeys the
 * settings that it finds. So no command may put a repository there, and the harness never asks.
 */
export async function submodulesOf(git: Git, call: GitCall = {}): Promise<string[]> {
  const entries = await git.run(['ls-files', '-z', '--stage'], call);
  return [...entries.matchAll(/(?:^|\0)160000 \w+ \d\t([^\0]+)/g)].map(([, path = '']) => path);
}
