// A strict, stateful test double for one GitHub repository: REST, GraphQL, git and artifacts on one loopback port.

import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { listen } from '../forge/http.ts';
import { Traffic } from '../forge/traffic.ts';
import { ciControls } from './controls/ci.ts';
import { copilotControls } from './controls/copilot.ts';
import { gitControls } from './controls/git.ts';
import { issueControls } from './controls/issues.ts';
import { pullControls } from './controls/pulls.ts';
import { runControls } from './controls/runs.ts';
import { tokenControls } from './controls/tokens.ts';
import { EarlierAnswers } from './http/earlier.ts';
import { type LoggedRequest, serve } from './http/server.ts';
import { addUpload, type Upload } from './http/uploads.ts';
import { BareRepository, type Files } from './model/bare-repository.ts';
import { addNeighbour, transferIssue } from './model/neighbours.ts';
import type { Role } from './model/records.ts';
import { createState, type Settings } from './model/state.ts';

export type { Fault } from '../forge/traffic.ts';
export type { WebhookEvent } from './controls/events.ts';
export type { Hook, LoggedRequest } from './http/server.ts';
export type { Files } from './model/bare-repository.ts';
export type { CiOutcome } from './model/ci.ts';
export type * from './model/records.ts';
export { ACTIONS_BOT } from './model/state.ts';

export interface GitHubOptions {
  repository?: string;
  defaultBranch?: string;
  /** The first commit. */
  files?: Files;
  /** Beside the owner (admin), `maintainer` (write), `triager` and `stranger`. A login ending in `[bot]` is a bot. */
  users?: Record<string, Role>;
  settings?: Partial<Settings>;
}

export type GitHub = Awaited<ReturnType<typeof startGitHub>>;

export async function startGitHub(options: GitHubOptions = {}) {
  const { repository = 'octo/demo', defaultBranch = 'main', files = { 'README.md': '# Demo\n' } } = options;
  const [owner = '', repo = ''] = repository.split('/');
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'github-')));
  const traffic = new Traffic<LoggedRequest>(new EarlierAnswers());
  const { port, stop } = await listen(
    (request) => serve(state, traffic, request),
    () => state.violations,
  );

  const state = createState({
    owner,
    repo,
    defaultBranch,
    folder,
    apiUrl: `http://127.0.0.1:${port}`,
    // @actions/artifact takes any other host for GitHub Enterprise Server. Git resolves this one by itself.
    serverUrl: `http://github.localhost:${port}`,
    git: new BareRepository(join(folder, 'repository.git'), defaultBranch),
    users: { [owner]: 'admin', maintainer: 'write', triager: 'triage', stranger: 'none', ...options.users },
    settings: {
      actionsCanCreatePulls: true,
      private: false,
      mergeableDelay: 0,
      search: 'hybrid',
      hasIssues: true,
      copilot: true,
      ...options.settings,
    },
  });
  const git = gitControls(state);
  git.commit(defaultBranch, files, { message: 'First commit' });

  const { tokens, ci, requiredChecks, environments, nextId, idOf, ...readable } = state;

  return {
    ...readable,
    ...tokenControls(state),
    ...issueControls(state),
    ...pullControls(state),
    ...runControls(state),
    ...ciControls(state),
    ...git,
    copilot: copilotControls(state),

    upload: (upload: Upload) => addUpload(state, upload),

    /** Another repository, with the same people. */
    neighbour(name: string, settings: Partial<Settings> = {}) {
      const neighbour = addNeighbour(state, name, settings);
      const takeIssue = (number: number) => transferIssue(state, neighbour, number);
      return { issues: neighbour.issues, ...issueControls(neighbour), takeIssue };
    },

    /** Another repository, which has these files at a tag. Returns the tag's commit. */
    release(name: string, tag: string, released: Record<string, string>) {
      const ownGit = new BareRepository(join(folder, `${name.replace('/', '-')}.git`), defaultBranch);
      const commit = gitControls(addNeighbour(state, name, {}, ownGit)).commit(defaultBranch, released);
      ownGit.ask(['tag', tag, commit]);
      return commit;
    },

    /** The variables by which a runner tells an action where GitHub is. */
    env: {
      GITHUB_API_URL: state.apiUrl,
      GITHUB_GRAPHQL_URL: `${state.apiUrl}/graphql`,
      GITHUB_SERVER_URL: state.serverUrl,
      GITHUB_REPOSITORY: repository,
      ACTIONS_RESULTS_URL: `${state.apiUrl}/`,
    },

    ...traffic.controls,

    async close(): Promise<void> {
      await stop();
      rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
    },
  };
}
