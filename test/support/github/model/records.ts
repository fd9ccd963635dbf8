// What the test double remembers. Tests read these records directly.

export type Role = 'none' | 'read' | 'triage' | 'write' | 'maintain' | 'admin';
/** A job's `permissions:` map. */
export type Permissions = Record<string, 'none' | 'read' | 'write'>;

/** Whom a token acts as. Only an installation's token, such as the Actions token, has `permissions`. */
export interface Identity {
  login: string;
  permissions?: Permissions;
  /** An App that proves who it is, and can do nothing yet. */
  appItself?: boolean;
  job?: string;
  runId?: number;
}

export interface Issue {
  id: number;
  number: number;
  title: string;
  body: string | null;
  user: string;
  state: 'open' | 'closed';
  labels: string[];
  createdAt: string;
  updatedAt: string;
  closedAt: string | null;
  /** The issue whose sub-issue it is. */
  parent?: number;
  blockedBy?: number[];
  duplicateOf?: number;
  copilotAssigned?: boolean;
  events?: { id: number; event: string; user: string; label?: string; created_at: string }[];
}

export interface Pull extends Issue {
  head: string;
  /** Differs from the repository's owner when the head is in a fork. */
  headOwner: string;
  headSha: string;
  base: string;
  draft: boolean;
  mergedAt: string | null;
  mergeSha: string | null;
  /** How many more reads will find `mergeable` still null. */
  mergeableDelay: number;
  requestedReviewers?: string[];
}

export interface Comment {
  id: number;
  issue: number;
  user: string;
  body: string;
  createdAt: string;
  updatedAt: string;
  editedAt?: string;
  /** Why it is folded away. */
  minimized?: string;
  reactions: { id: number; user: string; content: string }[];
}

export interface Label {
  id: number;
  name: string;
  color: string;
  description: string | null;
}

export interface Review {
  id: number;
  pull: number;
  user: string;
  state: 'APPROVED' | 'CHANGES_REQUESTED' | 'COMMENTED' | 'PENDING' | 'DISMISSED';
  body: string;
  commit: string;
  submittedAt: string;
}

export interface Thread {
  id: string;
  pull: number;
  path: string;
  line: number;
  startLine?: number;
  side: 'LEFT' | 'RIGHT';
  commit: string;
  resolved: boolean;
  resolvedBy?: string;
  comments: ThreadComment[];
}

export interface ThreadComment {
  id: number;
  review: number;
  user: string;
  body: string;
  createdAt: string;
  editedAt?: string;
  reactions?: { id: number; user: string; content: string }[];
}

export interface Run {
  id: number;
  name: string;
  path: string;
  event: string;
  sha: string;
  branch: string;
  actor: string;
  /** Who approved or re-ran it, for an attempt after the first. */
  triggeringActor?: string;
  attempt: number;
  status: string;
  conclusion: string | null;
  /** The reusable workflow that it calls, as `uses:` names it. */
  calls?: string;
  /** `skipped` is an administrator's bypass. */
  approvals: {
    user: string;
    state: 'approved' | 'rejected' | 'pending' | 'skipped';
    comment: string;
    environment: string;
  }[];
  createdAt: string;
  updatedAt: string;
}

/** A check run. Those of the Actions app are also the jobs of a run, under the same id. */
export interface Job {
  id: number;
  runId?: number;
  attempt: number;
  sha: string;
  app: string;
  name: string;
  status: string;
  conclusion: string | null;
  log: string;
  logExpired?: boolean;
  startedAt: string;
}

export interface CommitStatus {
  id: number;
  sha: string;
  context: string;
  state: 'error' | 'failure' | 'pending' | 'success';
  creator: string;
  description: string | null;
  createdAt: string;
}

export interface Environment {
  reviewers?: string[];
  preventSelfReview?: boolean;
}

export interface Dispatch {
  /** The workflow's path. */
  workflow: string;
  ref: string;
  inputs: Record<string, string>;
  actor: string;
  /** The queued run that it made. */
  runId: number;
}

export interface Artifact {
  id: number;
  runId: number;
  name: string;
  mimeType: string;
  content: Buffer;
  finalized: boolean;
  expired: boolean;
  createdAt: string;
}

export interface Push {
  actor: string;
  job?: string;
  ref: string;
  before: string;
  after: string;
  forced: boolean;
}
