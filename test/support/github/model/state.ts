import type { App } from './app.ts';
import type { BareRepository } from './bare-repository.ts';
import type { Ci } from './ci.ts';
import type { Assignment } from './copilot.ts';
import type * as records from './records.ts';

export const ACTIONS_BOT = 'github-actions[bot]';

export interface Settings {
  /** "Allow GitHub Actions to create and approve pull requests". */
  actionsCanCreatePulls: boolean;
  /** A token is needed either way; this changes what outsiders may do and how the repository describes itself. */
  private: boolean;
  /** How many reads of a pull request find `mergeable` null after its head moved. */
  mergeableDelay: number;
  /** `lexical`: a search by meaning falls back to words. `lagging`: the index holds nothing yet. */
  search: 'hybrid' | 'lexical' | 'lagging';
  hasIssues: boolean;
  /** Whether people can assign issues to the Copilot coding agent. */
  copilot: boolean;
  /** Only then can a private repository's environments have reviewers. */
  enterprise?: boolean;
  /** The names of the repository's Actions secrets. */
  secrets?: string[];
  actionsPolicy?: { enabled?: boolean; allowed_actions?: string; sha_pinning_required?: boolean };
  /** By branch, the types of further ruleset rules that take no parameters. */
  rules?: Record<string, string[]>;
}

export interface Site {
  owner: string;
  repo: string;
  defaultBranch: string;
  apiUrl: string;
  serverUrl: string;
  /** A temporary folder, removed when the test double closes. */
  folder: string;
  git: BareRepository;
  users: Record<string, records.Role>;
  settings: Settings;
}

export type State = ReturnType<typeof createState>;

export function createState(site: Site) {
  let lastId = 1000;
  let lastSecond = 0;
  const namedIds = new Map<string, number>();
  return {
    ...site,
    fullName: `${site.owner}/${site.repo}`,
    tokens: new Map<string, records.Identity>(),
    issues: [] as records.Issue[],
    pulls: [] as records.Pull[],
    comments: [] as records.Comment[],
    labels: [] as records.Label[],
    reviews: [] as records.Review[],
    threads: [] as records.Thread[],
    runs: [] as records.Run[],
    jobs: [] as records.Job[],
    statuses: [] as records.CommitStatus[],
    dispatches: [] as records.Dispatch[],
    artifacts: [] as records.Artifact[],
    pushes: [] as records.Push[],
    assignments: [] as Assignment[],
    violations: [] as string[],
    environments: new Map<string, records.Environment>(),
    requiredChecks: { protection: new Map<string, string[]>(), ruleset: new Map<string, string[]>() },
    /** For the number that an issue had here, its address in the API now. */
    transferredIssues: new Map<number, string>(),
    /** By path. */
    disabledWorkflows: new Set<string>(),
    /** The branches that take only signed commits, and what says so. */
    signatureRules: new Map<string, 'ruleset' | 'protection'>(),
    app: undefined as App | undefined,
    /** What jobs' tokens were asked to show, such as `publish contents:write`. */
    usedScopes: new Set<string>(),
    ci: { answer: () => 'none', onReady: false } as Ci,

    nextId: () => ++lastId,

    /** A lasting id for what is known by name: a user, a workflow, an environment. */
    idOf(name: string): number {
      if (!namedIds.has(name)) namedIds.set(name, ++lastId);
      return namedIds.get(name) as number;
    },

    /** Real time in GitHub's whole seconds, but never the same twice, so that an edit always shows. */
    now(): string {
      lastSecond = Math.max(lastSecond + 1, Math.floor(Date.now() / 1000));
      return new Date(lastSecond * 1000).toISOString().replace('.000', '');
    },
  };
}
