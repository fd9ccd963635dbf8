import type { Git } from './git.js';

export const LFS_FILTER = 'git-lfs filter-process';

/** git's own line-by-line merge. git cannot unset a driver, so this takes its place. A binary file is a conflict. */
const PLAIN_MERGE = 'git merge-file --marker-size=%L -L ours -L base -L theirs %A %O %B || exit 1';

/**
 * Returns a Git that runs no merge driver, and no filter but Git LFS. They would run outside the sandbox, on files that
 * a change chooses in `.gitattributes`, and a filter may decrypt files for commands to read. LFS downloads nothing by
 * itself: see `tree/lfs-files.ts`.
 */
export async function withoutFilters(git: Git): Promise<Git> {
  const listed = await git.tryRun(['config', '-z', '--name-only', '--get-regexp', '^(filter|merge)\\..*\\.']);
  const sections = new Set(listed?.split('\0').flatMap((key) => (key ? key.slice(0, key.lastIndexOf('.')) : [])));
  const turnedOff = [...sections].flatMap((section): [string, string][] =>
    section.startsWith('merge.')
      ? [[`${section}.driver`, PLAIN_MERGE]]
      : [
          [`${section}.process`, ''],
          [`${section}.clean`, ''],
          [`${section}.smudge`, ''],
          [`${section}.required`, 'false'],
        ],
  );
  return git.withSettings(git.hasLfs ? [...turnedOff, ['filter.lfs.process', LFS_FILTER]] : turnedOff);
}
