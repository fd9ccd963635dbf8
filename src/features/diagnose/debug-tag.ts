import { digestOf } from '../../core/digest.js';
import type { Tree } from '../../workspace/tree/tree.js';

/** The tag that the model must put in its debug lines, so that we can check that none is committed. */
export const debugTag = (seed: string): string => `[DEBUG-${digestOf(seed).slice(0, 4)}]`;

/** Lists the files of a commit that contain the debug tag. */
export async function findTaggedFiles(tree: Pick<Tree, 'git'>, tag: string, commit: string): Promise<string[]> {
  const found = await tree.git.tryRun(['grep', '-z', '--files-with-matches', '-F', '-e', tag.slice(1, -1), commit]);
  return (found ?? '')
    .split('\0')
    .filter(Boolean)
    .map((entry) => entry.slice(commit.length + 1));
}
