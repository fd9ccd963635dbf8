import { canChangeBranch, protectionsOf } from '../model/access.ts';
import { changedFiles, patchOf } from '../model/diffs.ts';
import type { Project } from '../model/state.ts';

export type Commit = ReturnType<Project['git']['log']>[number];

/** A commit names no user, only what git has. Its times keep their offsets. */
export function commitView({ url }: Project, commit: Commit) {
  const date = commit.date?.replace(/(?=[+-]\d\d:\d\d$|Z$)/, '.000');
  return {
    id: commit.sha,
    short_id: commit.sha.slice(0, 8),
    created_at: date,
    parent_ids: commit.parents,
    title: commit.message.split('\n')[0],
    message: `${commit.message}\n`,
    author_name: commit.author,
    author_email: commit.email,
    authored_date: date,
    committer_name: commit.committer,
    committer_email: commit.committerEmail,
    committed_date: date,
    trailers: {},
    extended_trailers: {},
    web_url: `${url}/-/commit/${commit.sha}`,
  };
}

export const commitAt = (project: Project, sha: string) => commitView(project, project.git.log('-1', sha)[0] as Commit);

export function branchView(project: Project, name: string, user: string | undefined) {
  const { git, defaultBranch } = project;
  const [head, base] = [git.branch(name) as string, git.branch(defaultBranch) as string];
  const rules = protectionsOf(project, name);
  return {
    name,
    commit: commitAt(project, head),
    merged: head !== base && git.isAncestor(head, base),
    protected: rules.length > 0,
    developers_can_push: rules.some(({ push }) => push === 'developer'),
    developers_can_merge: rules.some(({ merge }) => merge === 'developer'),
    can_push: canChangeBranch(project, user, name, 'push'),
    default: name === defaultBranch,
    web_url: `${project.url}/-/tree/${name}`,
  };
}

export function diffViews({ git }: Project, from: string, to: string) {
  const mode = (text: string) => (text === '000000' ? '0' : text);
  return changedFiles(git, from, to).map((file) => ({
    diff: patchOf(git, from, to, file),
    new_path: file.newPath,
    old_path: file.oldPath,
    a_mode: mode(file.oldMode),
    b_mode: mode(file.newMode),
    new_file: file.status === 'A',
    renamed_file: file.status === 'R',
    deleted_file: file.status === 'D',
    generated_file: false,
  }));
}
