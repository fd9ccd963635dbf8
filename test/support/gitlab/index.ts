// A strict, stateful test double for a GitLab site: REST, GraphQL, git and uploads on one loopback port.
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Files } from '../forge/git-repository.ts';
import { listen } from '../forge/http.ts';
import { Traffic } from '../forge/traffic.ts';
import { ciControls } from './controls/ci.ts';
import { gitControls } from './controls/git.ts';
import { issueControls } from './controls/issues.ts';
import { mergeRequestControls } from './controls/merge-requests.ts';
import { type Member, peopleControls, setUser } from './controls/people.ts';
import { serve } from './http/server.ts';
import { copyRefs } from './model/merge-requests.ts';
import { addProject, createSite, type Project, type Settings } from './model/state.ts';

export type { Files } from '../forge/git-repository.ts';
export type { Fault, Hook, LoggedRequest } from '../forge/traffic.ts';
export { dieAtWrite, enforceLimits, tooManyRequests } from './faults.ts';
export type { CiOutcome, CiRun } from './model/pipelines.ts';
export type * from './model/records.ts';
export type { Settings } from './model/state.ts';

/** The user of a project access token. */
export const BOT = 'project_1_bot_0a1b2c';

const USERS: Record<string, Member> = {
  owner: { role: 'owner', inherited: true },
  maintainer: { role: 'maintainer', inherited: true },
  developer: 'developer',
  reporter: 'reporter',
  guest: 'guest',
  stranger: 'none',
  [BOT]: { role: 'developer', bot: true },
};

export interface ProjectOptions {
  defaultBranch?: string;
  /** The first commit. */
  files?: Files;
  /** Beside `owner` and `maintainer`, who inherit their roles, `developer`, `reporter`, `guest`, `stranger` and `BOT`. */
  users?: Record<string, Member>;
  settings?: Partial<Settings>;
}

export interface GitLabOptions extends ProjectOptions {
  /** The project's whole path, `acme/tools/demo` by default. */
  path?: string;
  /** For a site under a path, such as `/gitlab`. */
  prefix?: string;
}

export type GitLab = Awaited<ReturnType<typeof startGitLab>>;

function projectControls(project: Project) {
  return {
    project,
    ...project,
    ...peopleControls(project),
    ...issueControls(project),
    ...mergeRequestControls(project),
    ...gitControls(project),
    ...ciControls(project),
  };
}

export async function startGitLab({ path = 'acme/tools/demo', prefix = '', ...options }: GitLabOptions = {}) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'gitlab-')));
  const traffic = new Traffic();
  const { port, stop } = await listen(
    (request) => serve(site, traffic, request),
    () => site.violations,
  );
  const site = createSite(`http://127.0.0.1:${port}${prefix}`, folder);

  function createProject(path: string, { defaultBranch = 'main', files, users = {}, settings }: ProjectOptions = {}) {
    const project = addProject(site, path, defaultBranch, settings);
    for (const [name, member] of Object.entries(users)) setUser(project, name, member);
    const controls = projectControls(project);
    controls.commit(defaultBranch, files ?? { 'README.md': '# Demo\n' }, { message: 'First commit' });
    return controls;
  }

  const main = createProject(path, { ...options, users: { ...USERS, ...options.users } });

  return {
    ...main,
    /** The site's address, with its prefix. `url` is the project's. */
    host: site.url,

    /** Requests that GitLab would refuse or misread, or that the test double cannot answer. A test should end with none. */
    violations: site.violations,
    /** Everything that a text has made GitLab do. */
    effects: site.effects,
    effectsOf: (user: string) => site.effects.filter((effect) => effect.user === user),

    /** Another project, with the same controls. Of the first one's members, it has those of the groups that they share. */
    neighbour: createProject,

    /** The user's own fork, with the same controls. Pass it to `openMergeRequest` as `from`. */
    fork(user: string) {
      const { defaultBranch, settings } = main;
      const project = addProject(site, `${user}/${path.split('/').at(-1)}`, defaultBranch, {
        visibility: settings.visibility,
      });
      project.forkedFrom = main.project;
      setUser(project, user, 'owner');
      copyRefs(main.project, project, 'refs/heads/*:refs/heads/*');
      return projectControls(project);
    },

    /** Dates what `act` does to that time, to make a history. Commits keep the real time. */
    at<T>(time: string | Date, act: () => T): T {
      site.fixedTime = new Date(time).toISOString();
      try {
        return act();
      } finally {
        site.fixedTime = undefined;
      }
    },

    ...traffic.controls,

    async close(): Promise<void> {
      await stop();
      rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
    },
  };
}
