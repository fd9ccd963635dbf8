import type { Git, GitOptions } from './git.js';

/**
 * Lists the submodules' folders from the index. To tell whether a submodule is dirty, git runs itself there and obeys
 * the settings that it finds. So commands may not put a repository there, and we never ask git that question.
 */
export async function listSubmodules(git: Git, call: GitOptions = {}): Promise<string[]> {
  const entries = await git.listWhere(['ls-files', '-z', '--stage'], (entry) => entry.startsWith('160000 '), call);
  return entries.map((entry) => entry.slice(entry.indexOf('\t') + 1));
}
