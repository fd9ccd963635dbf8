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
  /** What follows "Revert" in its subject. It is used only if no commit or pull request is known. */
  title: string | undefined;
}

export interface MergedChange {
  number: number;
  title: string;
  /** Its own commits, and those that merging made of them. */
  commits: Commit[];
}

const BY_COMMIT = /\bThis reverts commit ([0-9a-f]{7,64})\b/g;
/** As the Revert buttons of GitHub and GitLab write it, and as people do. A wrapped sentence is not it. */
const BY_PULL = /^(?:This r|R|(?<!\n)r)everts?:? (?:PR |pull request |merge request )?([\w./-]*)([#!])(\d+)\b/gm;
/** As git writes it, or as Conventional Commits. */
const BY_TITLE = /^revert(?:\(.+?\))?!?:? +(?:"(.+)"|(.+))$/i;

/** A squash merge adds the pull request's number to its subject. */
const withoutNumber = (subject: string): string => subject.replace(/ \(#\d+\)$/, '');

/** How commit messages name a pull request of this repository. Local work has no such name. */
export interface PullNaming {
  repository: string;
  pullSign?: string | undefined;
}

/** What a commit message says that it reverts. */
export function parseRevert(
  message: string,
  { repository, pullSign }: PullNaming,
): { shas: string[]; pulls: number[]; title: string | undefined } {
  const shas = [...message.matchAll(BY_COMMIT)].map(([, sha = '']) => sha);
  const [, quoted, plain] = BY_TITLE.exec(withoutNumber(message.split('\n', 1)[0] ?? '')) ?? [];
  const title = quoted ?? plain;
  const named = [...message.matchAll(BY_PULL), ...(title ?? '').matchAll(/\(([\w./-]*)(#)(\d+)\)/g)];
  const pulls = named
    .filter(([, name = '', sign]) => sign === pullSign && ['', repository.toLowerCase()].includes(name.toLowerCase()))
    .map((match) => Number(match[3]));
  return {
    shas,
    pulls,
    title: named.some(([, name]) => name) || pulls.length > 0 ? undefined : title && withoutNumber(title),
  };
}

const isSameCommit = (one: Commit, other: Commit): boolean =>
  one.sha === other.sha || (one.author === other.author && one.subject === other.subject);

/** Whether any of the change was reverted. A revert that is part of the change itself does not count. */
export function isReverted({ number, title, commits }: MergedChange, reverts: Revert[]): boolean {
  const isOwn = (commit: Commit): boolean => commits.some((own) => isSameCommit(own, commit));
  const finishedAt = Math.max(...commits.map(({ committedAt }) => committedAt));
  const titles = [title, ...commits.map(({ subject }) => subject)].map(withoutNumber);
  const namesIt = (revert: Revert): boolean =>
    revert.pulls.includes(number) ||
    revert.commits.some(isOwn) ||
    (revert.commits.length === 0 && titles.some((one) => one === revert.title) && revert.committedAt >= finishedAt);
  return reverts.some((revert) => !isOwn(revert) && namesIt(revert));
}
