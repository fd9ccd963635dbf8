import { createHash } from 'node:crypto';
import { textReply } from '../../forge/http.ts';
import { canChangeBranch, protectionsOf, requireRole } from '../model/access.ts';
import { deleteBranch, moveBranch } from '../model/branches.ts';
import { pipelineStatus } from '../model/pipelines.ts';
import { forbidden, found, Refusal } from '../model/refusal.ts';
import type { Project } from '../model/state.ts';
import { basicPipelineView } from '../views/pipelines.ts';
import { branchView, commitAt, commitView, diffViews } from '../views/repository.ts';
import { flag, listOf, text, time } from './parameters.ts';
import { Answer, type Call, optional, route } from './route.ts';

const BASE = '/projects/:id/repository';
const READ = { anybody: true, needs: 'code' } as const;

export const commitOf = ({ git }: Project, ref = 'HEAD', what = 'Commit') => found(git.resolve(ref), what);

/** Folders come first. */
export function listTree({ git }: Project, commit: string, folder: string, recursive: boolean) {
  const paths = folder ? ['--', `${folder.replace(/\/$/, '')}/`] : [];
  const lines = git.run(['--literal-pathspecs', 'ls-tree', '-z', ...(recursive ? ['-r', '-t'] : []), commit, ...paths]);
  const entries = [...lines.matchAll(/(\d+) (\w+) (\w+)\t([^\0]+)/g)]
    .map(([, mode, type, id, path = '']) => ({ id, name: path.split('/').at(-1) as string, type, path, mode }))
    .filter(({ path }) => path.startsWith(paths[1] ?? ''));
  return [...entries.filter(({ type }) => type === 'tree'), ...entries.filter(({ type }) => type !== 'tree')];
}

function fileOf({ project, path: { file_path = '' }, params }: Call) {
  const commit = commitOf(project, params.ref);
  return { commit, path: file_path, content: found(project.git.read(commit, file_path), 'File') };
}

const commitFilters = optional({ ref_name: text, path: text, since: time, until: time, first_parent: flag });

export const repositoryRoutes = [
  route(`GET ${BASE}/files/:file_path`, { ...READ, params: { ref: text } }, (call) => {
    const { commit, path, content } = fileOf(call);
    const { git } = call.project;
    return {
      file_name: path.split('/').at(-1),
      file_path: path,
      size: content.length,
      encoding: 'base64',
      content: content.toString('base64'),
      content_sha256: createHash('sha256').update(content).digest('hex'),
      ref: call.params.ref,
      blob_id: git.run(['rev-parse', `${commit}:${path}`]),
      commit_id: commit,
      last_commit_id: git.run(['--literal-pathspecs', 'log', '-1', '--format=%H', commit, '--', path]),
    };
  }),

  route(`GET ${BASE}/files/:file_path/raw`, { ...READ, params: optional({ ref: text }) }, (call) => {
    return new Answer(textReply(200, fileOf(call).content, { 'content-type': 'text/plain; charset=utf-8' }));
  }),

  route(
    `GET ${BASE}/tree`,
    { ...READ, paged: true, params: optional({ ref: text, path: text, recursive: flag }) },
    ({ project, params: { ref, path = '', recursive = false }, page }) => {
      const entries = listTree(project, commitOf(project, ref, 'Tree'), path, recursive);
      // Versions before 17.7 give an empty list for a folder that does not exist.
      return page(found(entries.length > 0 && entries, 'invalid revision or path'));
    },
  ),

  route(`GET ${BASE}/branches`, { ...READ, paged: true, params: optional({ search: text }) }, (call) => {
    const { project, user, params } = call;
    const [, start, part = '', end] = /^(\^?)(.*?)(\$?)$/.exec(params.search?.toLowerCase() ?? '') ?? [];
    const matches = (name: string) =>
      name.includes(part) && (!start || name.startsWith(part)) && (!end || name.endsWith(part));
    const names = project.git.run(['for-each-ref', '--format=%(refname:lstrip=2)', 'refs/heads']).split('\n');
    return call
      .page(names.filter((name) => matches(name.toLowerCase())))
      .map((name) => branchView(project, name, user));
  }),

  route(`GET ${BASE}/branches/:branch`, READ, ({ project, user, path: { branch = '' } }) => {
    found(project.git.branch(branch), 'Branch');
    return branchView(project, branch, user);
  }),

  route(
    `POST ${BASE}/branches`,
    { params: { branch: text, ref: text } },
    ({ project, user, params: { branch, ref } }) => {
      if (!canChangeBranch(project, user, branch, 'push')) throw forbidden();
      if (project.git.ask(['check-ref-format', '--branch', branch]) === undefined)
        throw new Refusal(400, 'Branch name is invalid');
      if (project.git.branch(branch)) throw new Refusal(400, 'Branch already exists');
      const commit = project.git.resolve(ref);
      if (!commit) throw new Refusal(400, `Invalid reference name: ${ref}`);
      moveBranch(project, user, branch, commit);
      return branchView(project, branch, user);
    },
  ),

  route(`DELETE ${BASE}/branches/:branch`, {}, ({ project, user, path: { branch = '' } }) => {
    requireRole(project, user, 'developer');
    found(project.git.branch(branch), 'Branch');
    if (protectionsOf(project, branch).length > 0) throw forbidden();
    deleteBranch(project, user, branch);
  }),

  route(`GET ${BASE}/commits`, { ...READ, paged: true, params: commitFilters }, ({ project, params, page }) => {
    const { ref_name = 'HEAD', path, since, until, first_parent } = params;
    const [, dots = '..'] = /(\.{2,3})/.exec(ref_name) ?? [];
    const ends = ref_name.split(dots).map((ref) => project.git.resolve(ref));
    // An unknown ref gives an empty list, and no error.
    if (ends.includes(undefined)) return page([]);
    const limits = [
      ...(since ? [`--since=${new Date(since).toISOString()}`] : []),
      ...(until ? [`--until=${new Date(until).toISOString()}`] : []),
      ...(first_parent ? ['--first-parent'] : []),
    ];
    const touching =
      path && project.git.run(['--literal-pathspecs', 'log', '--format=%H', ends.join(dots), '--', path]);
    const commits = project.git.log(...limits, ends.join(dots)).filter(({ sha }) => !path || touching?.includes(sha));
    return page(commits).map((commit) => commitView(project, commit));
  }),

  route(`GET ${BASE}/commits/:sha`, READ, ({ project, path }) => {
    const sha = commitOf(project, path.sha);
    const last = project.pipelines.findLast(
      (pipeline) => pipeline.sha === sha && pipeline.source !== 'parent_pipeline',
    );
    const ci = { status: last ? pipelineStatus(last) : null, last_pipeline: last ? basicPipelineView(last) : null };
    return { ...commitAt(project, sha), project_id: project.id, ...ci };
  }),

  route(`GET ${BASE}/commits/:sha/diff`, { ...READ, paged: true }, ({ project, path, page }) => {
    const { id, parent_ids } = commitAt(project, commitOf(project, path.sha));
    return page(diffViews(project, parent_ids[0] ?? project.git.writeTree(undefined, {}), id));
  }),

  /** It gives no counts and no merge base. The commits are oldest first. */
  route(
    `GET ${BASE}/compare`,
    { ...READ, params: { from: text, to: text, straight: flag.optional() } },
    ({ project, params }) => {
      const [from, to] = [commitOf(project, params.from, 'Ref'), commitOf(project, params.to, 'Ref')];
      const commits = project.git.log(`${from}..${to}`).map((commit) => commitView(project, commit));
      const base = (!params.straight && project.git.ask(['merge-base', from, to])) || from;
      return {
        commit: commits[0] ?? null,
        commits: commits.reverse(),
        diffs: diffViews(project, base, to),
        compare_timeout: false,
        compare_same_ref: from === to,
        web_url: `${project.url}/-/compare/${from}...${to}`,
      };
    },
  ),

  route(`GET ${BASE}/merge_base`, { ...READ, params: { refs: listOf(text) } }, ({ project, params: { refs } }) => {
    if (refs.length < 2) throw new Refusal(400, 'Provide at least 2 refs');
    const unknown = refs.filter((ref) => !project.git.resolve(ref));
    if (unknown.length > 0) throw new Refusal(400, `Could not find ref: ${unknown.join(', ')}`);
    const base = project.git.ask(['merge-base', ...refs.map((ref) => commitOf(project, ref))]);
    return commitAt(project, found(base, 'Merge Base'));
  }),
];
