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
  /** The earlier commits have passed already, and count only towards the limits. */
  onlyHead?: boolean;
}

const IN_GIT_FOLDER = /(^|\/)\.git(\/|$)/i;

function pathFault(commits: Commit[], { isForbidden }: Rules): Fault | undefined {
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

function submoduleFault(commit: Commit): Fault | undefined {
  const paths = commit.entries.filter(isAboutSubmodules).map(({ path }) => path);
  if (paths.length === 0) return undefined;
  return {
    kind: 'submodule',
    commit,
    cause: `The change touches ${named(paths)}, and only a person may change submodules.`,
  };
}

/** What keeps a range from being pushed. Every commit is judged, since a push sends what a later one undid as well. */
export async function inspectCommits(git: Git, range: Range, rules: Rules): Promise<Fault | undefined> {
  const all = await readCommits(git, range);
  const sizes = await sizesOf(git, objectsOf(all));
  const commits = rules.onlyHead ? all.slice(-1) : all;
  // Secrets come early, since the other causes name files.
  let fault = sizeFault(all, sizes) ?? (await secretFault(git, commits, sizes, rules.config));
  fault ??= pathFault(commits, rules);
  for (const commit of commits) fault ??= submoduleFault(commit) ?? (await linkFault(git, commit));
  return fault ?? lfsFault(git, commits);
}
