import type { Author } from './people.js';

export interface RepositoryFacts {
  /** Its full path on the forge, which may have any number of parts. Compare it without case, and never split it. */
  name: string;
  defaultBranch: string;
  /** GitLab's `ci_config_path`, as the project has it set. That file and what it includes are protected. */
  ciConfigPath?: string | undefined;
  isPublic: boolean;
  /** The page of its security policy. */
  policyUrl: string | null;
}

export interface Comparison {
  mergeBase: string;
  ahead: number;
  behind: number;
  commits: { sha: string; parents: string[]; author: Author | null }[];
}

/** The repository, its files and its branches. */
export interface Code {
  readRepository(): Promise<RepositoryFacts>;
  /** Reads a file from the default branch. */
  readFile(path: string): Promise<string | undefined>;
  readBranchHead(branch: string): Promise<string | undefined>;
  compare(base: string, head: string): Promise<Comparison>;
  /** The page that shows a comparison. */
  compareUrl?(base: string, head: string): string;
  /** The page that shows these lines of a file, as it is in that commit. */
  linesUrl?(commit: string, place: { file: string; line: number; lastLine: number }): string;
}
