import type { Git } from './git.js';

export const LFS_FILTER = 'git-lfs filter-process';

/**
 * Returns a Git that runs no filter but Git LFS. Any other filter would run outside the sandbox, on files that a change
 * chooses, and may decrypt them for commands to read. LFS downloads nothing by itself: see `tree/lfs-files.ts`.
 */
export async function withoutFilters(git: Git): Promise<Git> {
  const keys = (await git.tryRun(['config', '-z', '--name-only', '--get-regexp', '^filter\\..*\\.'])) ?? '';
  const filters = new Set(keys.split('\0').flatMap((key) => (key ? key.slice(0, key.lastIndexOf('.')) : [])));
  const turnedOff = [...filters].flatMap((filter): [string, string][] => [
    [`${filter}.process`, ''],
    [`${filter}.clean`, ''],
    [`${filter}.smudge`, ''],
    [`${filter}.required`, 'false'],
  ]);
  return git.withSettings(git.hasLfs ? [...turnedOff, ['filter.lfs.process', LFS_FILTER]] : turnedOff);
}
