import type { Config } from '../../core/config/config.js';
import type { Git } from '../git.js';
import { type Commit, type Entry, objectsOf, type Range, readCommits, SUBMODULE, sizesOf } from './commits.js';
import { type Fault, named } from './fault.js';
import { lfsFault } from './lfs.js';
import { linkFault } from './links.js';
import { secretFault } from './secrets.js';
import { sizeFault } from './sizes.js';

export interface Rules {
  config: Config;
  isForbidden(path: string): boolean;
  /** Inspects only the last commit. The earlier ones have already passed, and count only towards the size limits. */
  onlyHead?: boolean;
}

const IN_GIT_FOLDER = /(^|\/)\.git(\/|$)/i;

function findPathViolation(commits: Commit[], { isForbidden }: Rules): Fault | undefined {
  const forbidden = ({ entries }: Commit): string[] =>
    entries.map(({ path }) => path).filter((path) => isForbidden(path) || IN_GIT_FOLDER.test(path));
  const commit = commits.find((candidate) => forbidden(candidate).length > 0);
  if (!commit) return undefined;
  const cause = `The change touches ${named([...new Set(commits.flatMap(forbidden))])}, which only a person may push.`;
  return { kind: 'protected', commit, cause };
}

export function isAboutSubmodules(entry: Entry): boolean {
  return /^\.gitmodules$/i.test(entry.path) || [entry, ...entry.before].some(({ mode }) => mode === SUBMODULE);
}

function findSubmoduleViolation(commit: Commit): Fault | undefined {
  const paths = commit.entries.filter(isAboutSubmodules).map(({ path }) => path);
  if (paths.length === 0) return undefined;
  return {
    kind: 'submodule',
    commit,
    cause: `The change touches ${named(paths)}, and only a person may change submodules.`,
  };
}

/**
 * Finds the first reason why a range may not be pushed. Every commit is inspected, since a push also sends content that
 * a later commit removed.
 */
export async function inspectCommits(git: Git, range: Range, rules: Rules): Promise<Fault | undefined> {
  const all = await readCommits(git, range);
  const sizes = await sizesOf(git, objectsOf(all));
  const commits = rules.onlyHead ? all.slice(-1) : all;
  // Look for secrets early, because the other messages quote file names, which could contain one.
  let violation = sizeFault(all, sizes) ?? (await secretFault(git, commits, sizes, rules.config));
  violation ??= findPathViolation(commits, rules);
  for (const commit of commits) violation ??= findSubmoduleViolation(commit) ?? (await linkFault(git, commit));
  return violation ?? lfsFault(git, commits);
}
