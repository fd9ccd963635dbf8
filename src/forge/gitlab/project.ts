// A project's settings, as far as they change what we do.
import { z } from 'zod';
import type { Thread } from '../../core/thread.js';

/** `private` is "only project members". A user who may not read the code is not told most of these. */
const AccessLevel = z.string().optional();

export const Project = z.object({
  id: z.int(),
  path_with_namespace: z.string(),
  web_url: z.url(),
  visibility: z.string(),
  default_branch: z.string().nullish(),
  ci_config_path: z.string().nullish(),
  archived: z.boolean().optional(),
  auto_devops_enabled: z.boolean().nullish(),
  issues_access_level: AccessLevel,
  merge_requests_access_level: AccessLevel,
  repository_access_level: AccessLevel,
  builds_access_level: AccessLevel,
  merge_requests_template: z.string().nullish(),
  remove_source_branch_after_merge: z.boolean().nullish(),
  resolve_outdated_diff_discussions: z.boolean().nullish(),
});
export type Project = z.infer<typeof Project>;

const FEATURES = 'under Settings, General, "Visibility, project features, permissions"';

/** The remedy, if one of the project's own settings explains why a route was refused. */
export function settingRemedy(project: Project, route: string): string | undefined {
  const name = project.path_with_namespace;
  if (project.archived && !route.startsWith('GET '))
    return `${name} is archived, so nothing in it can change. An Owner can unarchive it under Settings, General, Advanced.`;
  if (project.issues_access_level === 'disabled' && route.includes(`projects/${project.id}/issues`))
    return `Issues are turned off in ${name}. Turn them on ${FEATURES}.`;
  if (project.merge_requests_access_level === 'disabled' && route.includes(`projects/${project.id}/merge_requests`))
    return `Merge requests are turned off in ${name}. Turn them on ${FEATURES}.`;
  return undefined;
}

/**
 * Whether only members can read the issues of a project whose code others can read too. Each of them is then as good as
 * confidential.
 */
export function hasMembersOnlyIssues(project: Project): boolean {
  const { visibility, issues_access_level, repository_access_level } = project;
  return visibility !== 'private' && issues_access_level === 'private' && repository_access_level !== 'private';
}

/** Whether people outside the project cannot read threads of this kind, whatever its visibility says. */
export function isMembersOnly(project: Project, kind: Thread['kind']): boolean {
  return (kind === 'issue' ? project.issues_access_level : project.merge_requests_access_level) === 'private';
}

export function threadUrl({ web_url }: Project, { kind, number }: Thread): string {
  return `${web_url}/-/${kind === 'issue' ? 'issues' : 'merge_requests'}/${number}`;
}
