import type { Git, GitCall } from './git.js';

/**
 * Lists the submodules' folders from the index. To tell whether a submodule is dirty, git runs itself there and obeys
 * the settings that it finds. So commands may not put a repository there, and we never ask git that question.
 */
export async function submodulesOf(git: Git, call: GitCall = {}): Promise<string[]> {
  const entries = await git.run(['ls-files', '-z', '--stage'], call);
  return [...entries.matchAll(/(?:^|\0)160000 \w+ \d\t([^\0]+)/g)].map(([, path = '']) => path);
}
