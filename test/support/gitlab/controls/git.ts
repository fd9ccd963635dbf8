import assert from 'node:assert/strict';
import { cloneWithToken } from '../../forge/git-http.ts';
import type { Files } from '../../forge/git-repository.ts';
import { deleteBranch, moveBranch } from '../model/branches.ts';
import type { Project } from '../model/state.ts';
import { mintToken } from './people.ts';
import { type By, DEFAULT_USER } from './targets.ts';

export function gitControls(project: Project) {
  const { git, site, defaultBranch } = project;

  const resolve = (ref: string) => git.resolve(ref) ?? assert.fail(`${project.path} has no ${ref}`);

  function commitOn(branch: string, commit: Parameters<Project['git']['writeCommit']>[0]): string {
    const sha = git.writeCommit(commit);
    moveBranch(project, commit.user, branch, sha);
    return sha;
  }

  return {
    head: (branch = defaultBranch) => git.branch(branch),
    branches: () => git.run(['for-each-ref', '--format=%(refname:lstrip=2)', 'refs/heads']).split('\n'),
    readFile: (path: string, ref = defaultBranch) => git.read(ref, path)?.toString(),
    /** Newest first. Takes a range too, such as `main..fix/1-typo`. */
    log: (ref = defaultBranch) => git.log(ref),

    /** Pushes a commit as a person, and returns its id. A new branch starts from the default branch. */
    commit(
      branch: string,
      files: Files,
      { user = DEFAULT_USER, message = 'A change' }: By & { message?: string } = {},
    ) {
      const parent = git.branch(branch) ?? git.branch(defaultBranch);
      return commitOn(branch, { tree: git.writeTree(parent, files), parents: parent ? [parent] : [], user, message });
    },

    merge(branch: string, from: string, { user = DEFAULT_USER }: By = {}) {
      const parents = [resolve(branch), resolve(from)] as [string, string];
      const tree = git.mergeTree(...parents) ?? assert.fail(`Merging ${from} into ${branch} conflicts`);
      return commitOn(branch, { tree, parents, user, message: `Merge ${from} into ${branch}` });
    },

    /** Puts a branch at a commit, as a force push does. */
    reset: (branch: string, to: string, { user = DEFAULT_USER }: By = {}) =>
      moveBranch(project, user, branch, resolve(to)),

    deleteBranch: (branch: string, { user = DEFAULT_USER }: By = {}) => deleteBranch(project, user, branch),

    /**
     * A person's working copy, whose `origin` is the test double and whose credential helper gives their token.
     * Fetch and push in it asynchronously: a blocked test process cannot answer its own server.
     */
    clone({ user = DEFAULT_USER, token = mintToken(site, user) }: By & { token?: string } = {}) {
      return { path: cloneWithToken(git, site.folder, { url: `${project.url}.git`, user, token }), token };
    },
  };
}
