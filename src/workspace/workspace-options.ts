// What a workspace is made from, and how those options decide the way that git is run on its clone.

import { join } from 'node:path';
import { Git, type StartGit } from './git/git.js';
import { type CloneFacts, isPartialClone } from './git/private-repository.js';
import { type Remote, tokenSettings } from './git/repository.js';
import { searchPathsOutside } from './sandbox/search-paths.js';
import type { SetupEnv } from './setup-env/read.js';

export interface Identity {
  name: string;
  email: string;
}

export interface WorkspaceOptions {
  clone: string;
  /** A private temporary folder for trees, the sandbox's folders, logs and bundles. */
  folder: string;
  /** The folder with fix-issue's own files, which later steps run. */
  product: string;
  remote: Remote;
  identity: Identity;
  /** Whether to work in the clone's own checkout. True in a job, and false at a terminal, where it is the user's. */
  inPlace: boolean;
  /** Whether this is a GitHub-hosted runner, where the sandbox's programs are installed if missing. */
  hosted: boolean;
  environment: NodeJS.ProcessEnv;
  setupEnv?: SetupEnv;
  startGit?: StartGit;
  /** Prints a progress line, such as that a long command is still running. */
  note?(line: string): void;
  /** Is told of each submodule or LFS file that cannot be had. */
  warn?(line: string): void;
  /** Set if nobody reads the plans that get approved, as in a backtest. */
  approvesUnread?: boolean;
  /** More paths that sandboxed commands may not read. */
  hidden?: string[];
  /** Sandboxed commands get empty caches, instead of those that are kept for the repository. */
  privateCaches?: boolean;
  /** Set for a scratch clone: its git folder, which is outside it, and the clone that it was made from. */
  scratch?: { gitDir: string; facts: CloneFacts; original: { git: Git; facts: CloneFacts } };
}

/** A Git that commits as the workspace's identity, and has none of the clone's settings. */
export function plainGitFor(options: WorkspaceOptions): Git {
  const { name, email } = options.identity;
  const identity = {
    GIT_AUTHOR_NAME: name,
    GIT_AUTHOR_EMAIL: email,
    GIT_COMMITTER_NAME: name,
    GIT_COMMITTER_EMAIL: email,
  };
  const outside = searchPathsOutside(options.inPlace ? options.clone : options.folder, options.environment);
  return new Git(options.clone, { ...options.environment, ...outside, ...identity }, options.startGit);
}

export function gitForClone(plain: Git, { clone, scratch, inPlace, remote }: WorkspaceOptions): Git {
  if (scratch) return plain.inTree(clone, scratch.gitDir).withSettings(scratch.facts.fetchSettings);
  if (!inPlace) return plain;
  // In a container, the job's checkout belongs to another user. git then uses its repository only if that is named.
  const gitDir = join(clone, '.git');
  // A job has no stored credentials, which a partial clone needs whenever it reads a file that it lacks.
  return plain.inTree(clone, gitDir).withSettings(isPartialClone(gitDir) ? tokenSettings(remote.url, remote) : []);
}
