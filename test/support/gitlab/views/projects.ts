import { canReadCode, levelIn } from '../model/access.ts';
import type { Label } from '../model/records.ts';
import { groupsOf, type Project } from '../model/state.ts';

function basicProjectView({ site, id, path, url, defaultBranch, createdAt, settings }: Project) {
  const groups = groupsOf(path);
  const [group = '', parent] = [groups.at(-1), groups.at(-2)];
  const lastPart = (whole: string) => whole.split('/').at(-1);
  return {
    id,
    description: null,
    name: lastPart(path),
    name_with_namespace: path.replaceAll('/', ' / '),
    path: lastPart(path),
    path_with_namespace: path,
    created_at: createdAt,
    default_branch: defaultBranch,
    topics: [],
    ssh_url_to_repo: `git@${new URL(url).hostname}:${path}.git`,
    http_url_to_repo: `${url}.git`,
    web_url: url,
    avatar_url: null,
    star_count: 0,
    visibility: settings.visibility,
    namespace: {
      id: site.idOf(group),
      name: lastPart(group),
      path: lastPart(group),
      kind: site.users.has(group) ? 'user' : 'group',
      full_path: group,
      parent_id: parent ? site.idOf(parent) : null,
      avatar_url: null,
      web_url: `${site.url}/${site.users.has(group) ? '' : 'groups/'}${group}`,
    },
  };
}

export function projectView(project: Project, user: string | undefined) {
  if (!user) return basicProjectView(project);
  const { site, path, settings, forkedFrom } = project;
  const access = (paths: string[]) => {
    const level = levelIn(site, paths, user);
    return level > 0 ? { access_level: level, notification_level: 3 } : null;
  };
  const { default_branch, ...basic } = basicProjectView(project);
  return {
    ...basic,
    ...(canReadCode(project, user) && { default_branch, ci_config_path: settings.ciConfigPath }),
    ...(forkedFrom && { forked_from_project: basicProjectView(forkedFrom) }),
    empty_repo: !project.git.branch(default_branch),
    archived: settings.archived,
    issues_enabled: settings.issuesEnabled,
    merge_requests_enabled: settings.mergeRequestsEnabled,
    jobs_enabled: true,
    issues_access_level: settings.issuesEnabled ? (settings.issuesForMembersOnly ? 'private' : 'enabled') : 'disabled',
    repository_access_level: 'enabled',
    merge_requests_access_level: settings.mergeRequestsEnabled
      ? settings.mergeRequestsForMembersOnly
        ? 'private'
        : 'enabled'
      : 'disabled',
    builds_access_level: 'enabled',
    public_jobs: settings.publicPipelines,
    shared_with_groups: [],
    merge_method: 'merge',
    squash_option: 'default_off',
    remove_source_branch_after_merge: true,
    autoclose_referenced_issues: settings.autoclose,
    resolve_outdated_diff_discussions: settings.resolveOutdatedThreads,
    only_allow_merge_if_pipeline_succeeds: settings.pipelineMustSucceed,
    allow_merge_on_skipped_pipeline: null,
    only_allow_merge_if_all_discussions_are_resolved: settings.threadsMustBeResolved,
    ...(settings.tier === 'premium' && {
      merge_requests_template: settings.mergeRequestTemplate,
      merge_pipelines_enabled: site.ci.kinds.includes('merged results'),
    }),
    permissions: { project_access: access([path]), group_access: access(groupsOf(path)) },
  };
}

export function labelView({ id, name, color, description }: Label) {
  return { id, name, description, description_html: description ?? '', text_color: '#FFFFFF', color };
}
