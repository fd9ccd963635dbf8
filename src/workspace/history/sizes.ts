import type { Commit } from './commits.js';
import { formatPaths, type Violation } from './violation.js';

const MB = 1_000_000;

/** GitHub lists at most 3,000 files for a pull request, and its API accepts no file much larger than 25 MB. */
export const CHANGE_LIMITS = { fileBytes: 25 * MB, totalBytes: 100 * MB, files: 3_000, commits: 200 } as const;

const megabytes = (bytes: number): string => `${Math.ceil((bytes / MB) * 10) / 10} MB`;

/**
 * Refuses commits that are too large in total to be read. Every version of a file counts, since all would be pushed.
 */
export function findTotalSizeViolation(commits: Commit[], sizes: Map<string, number>): Violation | undefined {
  const counted = new Set<string>();
  let bytes = 0;
  for (const commit of commits) {
    for (const { id } of [commit, ...commit.entries]) {
      if (!counted.has(id)) bytes += sizes.get(id) ?? 0;
      counted.add(id);
    }
    if (bytes <= CHANGE_LIMITS.totalBytes) continue;
    const cause = `The change writes ${megabytes(bytes)}, and the limit is ${megabytes(CHANGE_LIMITS.totalBytes)}.`;
    return { kind: 'size', commit, cause };
  }
  return undefined;
}

export function findSizeViolation(commits: Commit[], sizes: Map<string, number>): Violation | undefined {
  const { fileBytes, files, commits: maxCommits } = CHANGE_LIMITS;
  const paths = new Set<string>();
  for (const [index, commit] of commits.entries()) {
    const violation = (cause: string): Violation => ({ kind: 'size', commit, cause });
    for (const { path, id } of commit.entries) {
      const size = sizes.get(id) ?? 0;
      if (size > fileBytes) {
        return violation(
          `${formatPaths([path])} has ${megabytes(size)}, and the limit for a file is ${megabytes(fileBytes)}.`,
        );
      }
      paths.add(path);
    }
    if (paths.size > files) return violation(`The change touches ${paths.size} files, and the limit is ${files}.`);
    if (index >= maxCommits)
      return violation(`The change has ${commits.length} commits, and the limit is ${maxCommits}.`);
  }
  return findTotalSizeViolation(commits, sizes);
}
