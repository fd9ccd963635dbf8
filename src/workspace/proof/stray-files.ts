import type { Tree } from '../tree/tree.js';

/** A new folder with more files than this is assumed to be installed dependencies. */
const MAX_FOLDER_FILES = 100;

/** Lists files that git neither tracks nor ignores. A folder that holds only such files is one entry. */
export function listUntracked({ git }: Tree): Promise<string[]> {
  return git.list(['ls-files', '-z', '--others', '--exclude-standard', '--directory']);
}

/** Lists the untracked files that a fresh checkout would not have. `installed` is what the setup created. */
export async function listStrayFiles(tree: Tree, installed: string[]): Promise<string[]> {
  const entries = (await listUntracked(tree)).filter((entry) => !installed.includes(entry));
  if (entries.length === 0) return [];
  const all = await tree.git.list(['ls-files', '-z', '--others', '--exclude-standard']);
  // An entry that is still listed as a folder is a nested repository.
  const files = all.filter((path) => !path.endsWith('/'));
  return entries.flatMap((entry) => {
    const inside = files.filter((path) => (entry.endsWith('/') ? path.startsWith(entry) : path === entry));
    return inside.length > MAX_FOLDER_FILES ? [] : inside;
  });
}

/** A hint for a model whose test did not show the bug, perhaps because it needs a file that the model did not name. */
export function describeUnnamedFiles(strays: string[], named: string[]): string | false {
  const others = strays.filter((path) => !named.includes(path));
  return others.length > 0 && `Not named in \`paths\`, and so not there: ${others.slice(0, 10).join(', ')}.`;
}
