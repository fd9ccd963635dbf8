import type { Config } from '../../core/config/config.js';
import type { Git } from '../git/git.js';
import {
  type ChangedEntry,
  type Commit,
  type CommitRange,
  objectIdsOf,
  readCommits,
  readObjectSizes,
  SUBMODULE,
} from './commits.js';
import { findLfsViolation } from './lfs.js';
import { findLinkViolation } from './links.js';
import { findSecretViolation } from './secrets.js';
import { findSizeViolation } from './sizes.js';
import { formatPaths, type Violation } from './violation.js';

export interface InspectionRules {
  config: Config;
  isForbidden(path: string): boolean;
  /** Inspects only the last commit. The earlier ones have already passed, and count only towards the size limits. */
  onlyHead?: boolean;
}

const IN_GIT_FOLDER = /(^|\/)\.git(\/|$)/i;

function findPathViolation(commits: Commit[], { isForbidden }: InspectionRules): Violation | undefined {
  const forbidden = ({ entries }: Commit): string[] =>
    entries.map(({ path }) => path).filter((path) => isForbidden(path) || IN_GIT_FOLDER.test(path));
  const commit = commits.find((candidate) => forbidden(candidate).length > 0);
  if (!commit) return undefined;
  const cause = `The change touches ${formatPaths([...new Set(commits.flatMap(forbidden))])}, which only a person may push.`;
  return { kind: 'protected', commit, cause };
}

export function touchesSubmodule(entry: ChangedEntry): boolean {
  return /^\.gitmodules$/i.test(entry.path) || [entry, ...entry.before].some(({ mode }) => mode === SUBMODULE);
}

function findSubmoduleViolation(commit: Commit): Violation | undefined {
  const paths = commit.entries.filter(touchesSubmodule).map(({ path }) => path);
  if (paths.length === 0) return undefined;
  return {
    kind: 'submodule',
    commit,
    cause: `The change touches ${formatPaths(paths)}, and only a person may change submodules.`,
  };
}

/**
 * Finds the first reason why a range may not be pushed. Every commit is inspected, since a push also sends content that
 * a later commit removed.
 */
export async function inspectCommits(
  git: Git,
  range: CommitRange,
  rules: InspectionRules,
): Promise<Violation | undefined> {
  const all = await readCommits(git, range);
  const sizes = await readObjectSizes(git, objectIdsOf(all));
  const commits = rules.onlyHead ? all.slice(-1) : all;
  // Look for secrets early, because the other messages quote file names, which could contain one.
  let violation = findSizeViolation(all, sizes) ?? (await findSecretViolation(git, commits, sizes, rules.config));
  violation ??= findPathViolation(commits, rules);
  for (const commit of commits) violation ??= findSubmoduleViolation(commit) ?? (await findLinkViolation(git, commit));
  return violation ?? findLfsViolation(git, commits);
}
