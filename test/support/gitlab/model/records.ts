// What the test double stores. People are given by their user names.
import type { Project } from './state.ts';

export const LEVELS = { none: 0, guest: 10, planner: 15, reporter: 20, developer: 30, maintainer: 40, owner: 50 };
export type Role = keyof typeof LEVELS;

export interface User {
  id: number;
  username: string;
  bot: boolean;
  state: 'active' | 'blocked';
}

export type Scope = 'api' | 'read_api' | 'read_user' | 'read_repository' | 'write_repository';

export interface Token {
  id: number;
  user: string;
  scopes: Scope[];
  createdAt: string;
  /** A date. The token works until that day begins. */
  expiresAt: string;
  revoked: boolean;
}

export interface Award {
  id: number;
  name: string;
  user: string;
  createdAt: string;
}

export interface DiffRefs {
  base_sha: string;
  start_sha: string;
  head_sha: string;
}

export interface Position extends DiffRefs {
  position_type: 'text' | 'file';
  old_path: string;
  new_path: string;
  old_line: number | null;
  new_line: number | null;
}

export interface Note {
  id: number;
  discussion: string;
  /** Null for a comment that is not in a thread. */
  type: null | 'DiscussionNote' | 'DiffNote';
  author: string;
  body: string;
  system: boolean;
  internal: boolean;
  /** Of a system note about a mention: where that was. Those who cannot read the place do not get the note. */
  source?: Issuable | 'unreadable';
  createdAt: string;
  updatedAt: string;
  edit?: { by: string; at: string };
  position?: Position;
  /** A push has changed the line. */
  outdated?: boolean;
  resolution?: { by: string; at: string; byPush: boolean };
  awards: Award[];
}

export interface Label {
  id: number;
  name: string;
  color: string;
  description: string | null;
  /** The group's, which the project can use but not change. */
  inherited: boolean;
}

interface Common {
  readonly project: Project;
  id: number;
  iid: number;
  title: string;
  description: string | null;
  author: string;
  labels: string[];
  assignees: string[];
  locked: boolean;
  createdAt: string;
  updatedAt: string;
  closed?: { by: string; at: string };
  notes: Note[];
  awards: Award[];
  labelEvents: { id: number; user: string; label: string; action: 'add' | 'remove'; createdAt: string }[];
  stateEvents: { id: number; user: string; state: 'closed' | 'reopened' | 'merged'; createdAt: string }[];
}

export interface Issue extends Common {
  kind: 'issue';
  state: 'opened' | 'closed';
  confidential: boolean;
  duplicateOf?: Issue;
}

export type ReviewerState =
  'unreviewed' | 'review_started' | 'reviewed' | 'requested_changes' | 'approved' | 'unapproved';

export interface MergeRequest extends Common {
  kind: 'merge request';
  state: 'opened' | 'closed' | 'merged' | 'locked';
  readonly source: Project;
  sourceBranch: string;
  targetBranch: string;
  /** The true head, which the API reports only once it has caught up. */
  head: string;
  /** The diffs that GitLab has worked out, oldest first. */
  versions: (DiffRefs & { id: number; createdAt: string })[];
  /** Set while the newest diff is not worked out: who caused it, and how many more reads will not see it. */
  pendingDiff?: { user: string; reads: number };
  /** How many more reads will find that conflicts are being checked. */
  checkingReads: number;
  /** The last trial merge. Without a `commit`, it had conflicts. */
  trialMerge?: { parents: string[]; commit?: string };
  headPipeline?: Pipeline;
  reviewers: { user: string; state: ReviewerState; createdAt: string }[];
  approvals: { user: string; createdAt: string }[];
  squash: boolean;
  removeSourceBranch: boolean | null;
  merged?: { by: string; at: string; commit: string | null; squashCommit: string | null };
}

export type Issuable = Issue | MergeRequest;

export interface IssueLink {
  id: number;
  source: Issue;
  target: Issue;
  type: 'relates_to' | 'blocks';
  createdAt: string;
}

export const STATUSES = [
  'created',
  'waiting_for_resource',
  'preparing',
  'waiting_for_callback',
  'pending',
  'running',
  'success',
  'failed',
  'canceling',
  'canceled',
  'skipped',
  'manual',
  'scheduled',
] as const;
export type Status = (typeof STATUSES)[number];

export interface JobResult {
  /** `success` by default. */
  status?: Status;
  /** What the job's script printed. */
  log?: string;
  failureReason?: string;
  /** It is `running` for so long first, by `Date.now`. */
  seconds?: number;
  /** What a retry gives, by default the same again. A skipped job with this runs when its pipeline is retried. */
  onRetry?: JobResult;
}

export interface JobScript extends JobResult {
  name: string;
  stage?: string;
  /** By default true only for a manual job. A manual job without it blocks the pipeline. */
  allowFailure?: boolean;
  /** Makes this a trigger job, which the API calls a bridge. */
  downstream?: {
    jobs: JobScript[];
    /** With a strategy, the trigger job takes the pipeline's status. Otherwise it passes at once. */
    strategy?: 'depend';
    /** The pipeline is in a private project. The trigger job names it (`refused`), or does not (`hidden`). */
    unreadable?: 'refused' | 'hidden';
  };
}

export interface Job {
  id: number;
  /** An `external` one is a commit status that another service posted. */
  kind: 'build' | 'bridge' | 'external';
  script: JobScript;
  createdAt: string;
  /** By `Date.now`. */
  endsAt: number;
  retried: boolean;
  downstream?: Pipeline;
}

export type PipelineKind = 'branch' | 'detached' | 'merged results';

export interface Pipeline {
  readonly project: Project;
  id: number;
  iid: number;
  source: 'push' | 'merge_request_event' | 'parent_pipeline' | 'pipeline' | 'external';
  ref: string;
  /** For merged results, the trial merge. */
  sha: string;
  /** The branch's commit that it was made for. */
  head: string;
  mergeRequestId?: number;
  user: string;
  createdAt: string;
  yamlErrors?: string;
  jobs: Job[];
}

/** Something that a text made GitLab do. */
export interface Effect {
  kind: 'quick action' | 'closed issue' | 'mention' | 'skipped pipeline' | 'marked as draft';
  /** Who saved, pushed or merged the text. */
  user: string;
  /** Where the text is: `#7`, `!7` or a commit's id. */
  on: string;
  /** The command, the issue, the name or the ref: `/label ~bug`, `#3`, `@all`, `main`. */
  what: string;
}
