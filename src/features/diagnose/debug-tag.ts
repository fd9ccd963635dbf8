import { digestOf } from '../../core/digest.js';
import type { Tree } from '../../workspace/tree.js';

/** Marks the debug lines of one diagnosis, so that none is left in a commit. */
export const debugTag = (seed: string): string => `[DEBUG-${digestOf(seed).slice(0, 4)}]`;

/** The files of a commit that hold a debug line. */
export async function filesTagged(tree: Pick<Tree, 'git'>, tag: string, commit: string): Promise<string[]> {
  const found = await tree.git.attempt(['grep', '-z', '--files-with-matches', '-F', '-e', tag.slice(1, -1), commit]);
  return (found ?? '')
    .split('\0')
    .filter(Boolean)
    .map((entry) => entry.slice(commit.length + 1));
}
