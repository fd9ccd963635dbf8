import { cloneWithToken } from '../../forge/git-http.ts';
import type { Files } from '../model/bare-repository.ts';
import { followBranches } from '../model/pulls.ts';
import type { Pull } from '../model/records.ts';
import { found } from '../model/refusal.ts';
import type { State } from '../model/state.ts';
import type { By } from './events.ts';
import { mintUserToken } from './tokens.ts';

function moveBranch(state: State, branch: string, commit: Parameters<State['git']['writeCommit']>[0]): string {
  const sha = state.git.writeCommit(commit);
  state.git.run(['update-ref', `refs/heads/${branch}`, sha]);
  followBranches(state, commit.user);
  return sha;
}

export function mergeInto(state: State, branch: string, from: string, user: string): string {
  const parents = [found(state.git.branch(branch)), found(state.git.resolve(from))] as [string, string];
  const tree = found(state.git.mergeTree(...parents), `Merging ${from} into ${branch} conflicts`);
  return moveBranch(state, branch, { tree, parents, user, message: `Merge ${from} into ${branch}` });
}

export type MergeMethod = 'merge' | 'squash' | 'rebase';

/** Merges a pull request into its base, and returns the base's new head. A rebase keeps each author and their date. */
export function landPull(state: State, { base, headSha, title, number }: Pull, method: MergeMethod, user: string) {
  const { git } = state;
  if (method === 'merge') return mergeInto(state, base, headSha, user);
  const start = found(git.branch(base));
  const treeWith = (sha: string) => found(git.mergeTree(start, sha), `Merging ${sha} into ${base} conflicts`);
  if (method === 'squash')
    return moveBranch(state, base, {
      tree: treeWith(headSha),
      parents: [start],
      user,
      message: `${title} (#${number})`,
    });
  let head = start;
  for (const { sha, author, email, date, message } of git.log('--reverse', '--no-merges', `${start}..${headSha}`)) {
    const env = { GIT_AUTHOR_NAME: author, GIT_AUTHOR_EMAIL: email, GIT_AUTHOR_DATE: date };
    const committer = ['-c', 'user.name=GitHub', '-c', 'user.email=noreply@github.com'];
    head = git.run([...committer, 'commit-tree', treeWith(sha), '-p', head], { input: message, env });
  }
  git.run(['update-ref', `refs/heads/${base}`, head]);
  return head;
}

export function gitControls(state: State) {
  const { git } = state;
  return {
    head: (branch = state.defaultBranch) => git.branch(branch),
    branches: () => git.run(['for-each-ref', '--format=%(refname:lstrip=2)', 'refs/heads']).split('\n'),
    readFile: (path: string, ref = state.defaultBranch) => git.read(ref, path)?.toString(),
    /** Newest first. Takes a range too, such as `main..fix/1-typo`. */
    log: (ref = state.defaultBranch) => git.log(ref),

    /** Commits as a person, and returns the commit's id. A new branch starts from the default branch. */
    commit(branch: string, files: Files, { user = state.owner, message = 'A change' }: By & { message?: string } = {}) {
      const parent = git.branch(branch) ?? git.branch(state.defaultBranch);
      const tree = git.writeTree(parent, files);
      return moveBranch(state, branch, { tree, parents: parent ? [parent] : [], user, message });
    },

    merge: (branch: string, from: string, { user = state.owner }: By = {}) => mergeInto(state, branch, from, user),

    /** Puts a branch at a commit, as a force push does. */
    reset(branch: string, to: string, { user = state.owner }: By = {}) {
      git.run(['update-ref', `refs/heads/${branch}`, found(git.resolve(to))]);
      followBranches(state, user);
    },

    deleteBranch(branch: string) {
      git.run(['update-ref', '-d', `refs/heads/${branch}`]);
      followBranches(state, state.owner);
    },

    /**
     * A person's working copy, whose `origin` is the test double and whose credential helper gives their token.
     * Fetch and push in it asynchronously: a blocked test process cannot answer its own server.
     */
    clone({ user = state.owner }: By = {}) {
      const token = mintUserToken(state, user);
      const url = `${state.serverUrl}/${state.fullName}.git`;
      return { path: cloneWithToken(git, state.folder, { url, user, token }), token };
    },
  };
}
