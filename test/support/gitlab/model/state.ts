import { join } from 'node:path';
import type { RefUpdate } from '../../forge/git-http.ts';
import { GitRepository } from '../../forge/git-repository.ts';
import type { Ci } from './pipelines.ts';
import type * as records from './records.ts';

export interface Protection {
  /** The least role that may. With `none`, nobody may. */
  push: records.Role;
  merge: records.Role;
  allowForcePush?: boolean;
}

/** A project's settings. A test may change them at any time. */
export interface Settings {
  visibility: 'private' | 'internal' | 'public';
  /** By a branch's name, or a pattern with `*`. At first, only maintainers can change the default branch. */
  protectedBranches: Record<string, Protection>;
  issuesEnabled: boolean;
  issuesForMembersOnly: boolean;
  /** Only reported in the project's settings, and not enforced. */
  mergeRequestsForMembersOnly?: boolean;
  mergeRequestsEnabled: boolean;
  /** As the API gives them. They need `premium`, and are not enforced here. */
  pushRule: { branch_name_regex: string; reject_unsigned_commits: boolean | null } | null;
  archived: boolean;
  /** Whether closing words act. */
  autoclose: boolean;
  /** Whether a push that changes a thread's line resolves the thread. */
  resolveOutdatedThreads: boolean;
  pipelineMustSucceed: boolean;
  threadsMustBeResolved: boolean;
  /** Whether people outside a public project can read its pipelines. */
  publicPipelines: boolean;
  ciConfigPath: string | null;
  /** Several reviewers, blocking links, required approvals and the default description need `premium`. */
  tier: 'free' | 'premium';
  approvalsRequired: number;
  /** The default description of merge requests that is kept in the settings, and not in a file. */
  mergeRequestTemplate: string | null;
  /** How many reads of a merge request get no `diff_refs` after its creation, or the old ones after a push. */
  diffDelay: number;
  /** How many reads after those find it `checking`. */
  mergeStatusDelay: number;
  /** Whether the runner starts each line of a log with the time. */
  logTimestamps: boolean;
  /** Lower it to spread a few records over several pages. */
  maxPerPage: number;
  /** Without them, lists are answered as those of over 10,000 records are. */
  pageTotals: boolean;
}

export interface Site {
  /** With the path prefix, and without a slash at the end. */
  url: string;
  /** A temporary folder, removed when the test double closes. */
  folder: string;
  projects: Project[];
  users: Map<string, records.User>;
  /** By the path of a group or a project, its direct members. */
  members: Map<string, Map<string, records.Role>>;
  tokens: Map<string, records.Token>;
  links: records.IssueLink[];
  effects: records.Effect[];
  violations: string[];
  ci: Ci;
  /** While it is set, things happen at this time. */
  fixedTime?: string;
  nextId(): number;
  idOf(name: string): number;
  now(): string;
}

export interface Project {
  readonly site: Site;
  id: number;
  path: string;
  url: string;
  defaultBranch: string;
  settings: Settings;
  git: GitRepository;
  forkedFrom?: Project;
  createdAt: string;
  issues: records.Issue[];
  mergeRequests: records.MergeRequest[];
  labels: records.Label[];
  pipelines: records.Pipeline[];
  /** By `secret/name`. */
  uploads: Map<string, Buffer>;
  /** Those that came over HTTP. */
  pushes: (RefUpdate & { actor: string; forced: boolean })[];
}

export function createSite(url: string, folder: string): Site {
  let lastId = 1000;
  let lastTime = 0;
  const namedIds = new Map<string, number>();
  return {
    url,
    folder,
    projects: [],
    users: new Map(),
    members: new Map(),
    tokens: new Map(),
    links: [],
    effects: [],
    violations: [],
    ci: { script: () => 'none', kinds: ['branch'] },
    nextId: () => ++lastId,

    /** A lasting id for what is known by name, such as a group. */
    idOf(name) {
      if (!namedIds.has(name)) namedIds.set(name, ++lastId);
      return namedIds.get(name) as number;
    },

    /** Real time, but never the same twice, so that an edit always shows. */
    now() {
      lastTime = Math.max(lastTime + 1, Date.now());
      return this.fixedTime ?? new Date(lastTime).toISOString();
    },
  };
}

/** The server works out from the user's role which refs are closed, and which take no forced push. */
const preReceiveHook = `#!/bin/sh
refuse() { echo "GitLab: $1" >&2; exit 1; }
while read -r old new ref; do
  case " $PROTECTED_REFS " in *" $ref "*) ;; *) continue ;; esac
  case $new in *[!0]*) ;; *) refuse "You can only delete protected branches using the web interface." ;; esac
  case " $CLOSED_REFS " in *" $ref "*) refuse "You are not allowed to push code to protected branches on this project." ;; esac
  case " $FORCEABLE_REFS " in *" $ref "*) continue ;; esac
  case $old in *[!0]*) ;; *) continue ;; esac
  git merge-base --is-ancestor "$old" "$new" || refuse "You are not allowed to force push code to a protected branch on this project."
done
`;

export const emailOf = (user: string) => `${user}@example.com`;

export function addProject(site: Site, path: string, defaultBranch: string, settings: Partial<Settings> = {}): Project {
  const id = site.nextId();
  const rules = { ownRefs: 'refs/merge-requests', preReceiveHook, emailOf };
  const project: Project = withParents(
    { site },
    {
      id,
      path,
      url: `${site.url}/${path}`,
      defaultBranch,
      git: new GitRepository(join(site.folder, `${id}.git`), defaultBranch, rules),
      createdAt: site.now(),
      issues: [],
      mergeRequests: [],
      labels: [],
      pipelines: [],
      uploads: new Map(),
      pushes: [],
      settings: {
        visibility: 'public',
        protectedBranches: { [defaultBranch]: { push: 'maintainer', merge: 'maintainer' } },
        issuesEnabled: true,
        issuesForMembersOnly: false,
        mergeRequestsEnabled: true,
        pushRule: null,
        archived: false,
        autoclose: true,
        resolveOutdatedThreads: false,
        pipelineMustSucceed: false,
        threadsMustBeResolved: false,
        publicPipelines: true,
        ciConfigPath: null,
        tier: 'free',
        approvalsRequired: 0,
        mergeRequestTemplate: null,
        diffDelay: 1,
        mergeStatusDelay: 1,
        logTimestamps: true,
        maxPerPage: 100,
        pageTotals: true,
        ...settings,
      },
    },
  );
  site.projects.push(project);
  return project;
}

/** Adds references that are not enumerable, so that a test can print and compare a record without the whole site. */
export function withParents<Parents extends object, const Own extends object>(parents: Parents, record: Own) {
  for (const [name, value] of Object.entries(parents)) Object.defineProperty(record, name, { value });
  return record as Parents & { -readonly [Key in keyof Own]: Own[Key] extends readonly [] ? never[] : Own[Key] };
}

/** GitLab ignores the case of a path. */
export function findProject(site: Site, idOrPath: string | number): Project | undefined {
  const wanted = `${idOrPath}`.toLowerCase();
  return site.projects.find(({ id, path }) => `${id}` === wanted || path.toLowerCase() === wanted);
}

/** The groups that a path is in, outermost first. */
export function groupsOf(path: string): string[] {
  const parts = path.split('/');
  return parts.slice(1).map((_, index) => parts.slice(0, index + 1).join('/'));
}
