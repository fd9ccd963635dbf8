// Decides whether a merged pull request was later reverted, from the messages of the commits on its base.

export interface Commit {
  sha: string;
  /** With `subject`, this stays the same when a commit is rebased or picked. */
  author: string;
  committedAt: number;
  subject: string;
}

/** A commit whose message says what it takes back. */
export interface Revert extends Commit {
  commits: Commit[];
  pulls: number[];
  /** What its subject quotes. It is used only if the message names no commit and no pull request. */
  title: string | undefined;
}

export interface MergedChange {
  number: number;
  title: string;
  /** Its own commits, and those that merging made of them. */
  commits: Commit[];
}

const BY_COMMIT = /\bThis reverts commit ([0-9a-f]{7,64})\b/g;
/** As the Revert buttons of GitHub and GitLab write it. */
const BY_PULL = /^(?:Reverts ([\w./-]*)#|This reverts merge request ([\w./-]*)!)(\d+)\b/gm;
/** A squash merge adds the number of the pull request that reverts. */
const BY_TITLE = /^Revert "(.+)"(?: \(#\d+\))?$/;

/** What a commit message says that it reverts. `repository` is this one's name. */
export function parseRevert(
  message: string,
  repository: string,
): { shas: string[]; pulls: number[]; title: string | undefined } {
  const shas = [...message.matchAll(BY_COMMIT)].map(([, sha = '']) => sha);
  const named = [...message.matchAll(BY_PULL)];
  const pulls = named
    .filter(([, onGitHub, onGitLab]) =>
      ['', repository.toLowerCase()].includes((onGitHub ?? onGitLab ?? '').toLowerCase()),
    )
    .map((match) => Number(match[3]));
  const title = shas.length + named.length > 0 ? undefined : BY_TITLE.exec(message.split('\n', 1)[0] ?? '')?.[1];
  return { shas, pulls, title };
}

const isSameCommit = (one: Commit, other: Commit): boolean =>
  one.sha === other.sha || (one.author === other.author && one.subject === other.subject);

/** Whether any of the change was reverted. A revert that is part of the change itself does not count. */
export function isReverted({ number, title, commits }: MergedChange, reverts: Revert[]): boolean {
  const isOwn = (commit: Commit): boolean => commits.some((own) => isSameCommit(own, commit));
  const finishedAt = Math.max(...commits.map(({ committedAt }) => committedAt));
  const titles = [title, ...commits.map(({ subject }) => subject)];
  const namesIt = (revert: Revert): boolean =>
    revert.pulls.includes(number) ||
    revert.commits.some(isOwn) ||
    (revert.title !== undefined && titles.includes(revert.title) && revert.committedAt >= finishedAt);
  return reverts.some((revert) => !isOwn(revert) && namesIt(revert));
}
