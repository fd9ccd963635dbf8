// The interface to wherever issues, pull requests and CI live. `github/` and `local.ts` implement it.
import type { CiCheck, CiFacts } from '../core/ci/verdict.js';
import type { Wording } from '../core/wording.js';
import type { BatchReader } from './batch.js';
import type { Copilot } from './copilot.js';
import type { LinkReader } from './links.js';
import type { Notifications } from './notifications.js';
import type { Relations } from './relations.js';
import type { Removal } from './removal.js';
import type { Signing } from './signing.js';
import type { Tracker } from './tracker.js';

export interface Author {
  login: string;
  bot: boolean;
}

export interface Issue {
  number: number;
  title: string;
  body: string;
  open: boolean;
  labels: string[];
  isPull: boolean;
  parent?: { repository: string; number: number };
  /** Undefined where the forge does not say. */
  subIssues?: { total: number; open: number };
}

export interface Comment {
  id: number;
  body: string;
  author: Author;
  url: string;
  createdAt: string;
}

export interface Pull {
  number: number;
  url: string;
  title: string;
  body: string;
  author: Author;
  state: 'open' | 'closed' | 'merged';
  draft: boolean;
  branch: string;
  head: string;
  base: string;
  fork: boolean;
  /** Whether it has merge conflicts. Also false if the forge takes too long to work that out. */
  conflicted: boolean;
  labels: string[];
}

export interface Review extends Comment {
  requestsChanges: boolean;
  /** False once it has been dismissed. */
  approves: boolean;
}

export interface InlineComment {
  path: string;
  line: number;
  /** The first line of a multi-line comment. */
  startLine?: number;
  body: string;
}

export interface Thread {
  id: string;
  resolved: boolean;
  resolvedBy: string | null;
  path: string;
  line: number | null;
  comments: { author: Author; body: string }[];
}

export interface Comparison {
  mergeBase: string;
  ahead: number;
  behind: number;
  commits: { sha: string; parents: string[]; author: Author | null }[];
}

/** A reviewer's answer at an environment's approval gate. */
export interface GateDecision {
  approved: boolean;
  /** An administrator started the job without a review, which neither approves nor rejects. */
  bypassed?: true;
  by: string;
  /** The reviewer's comment. */
  words: string;
}

export interface Code {
  readRepository(): Promise<{ name: string; defaultBranch: string; isPublic: boolean; policyUrl: string | null }>;
  /** Reads a file from the default branch. */
  readFile(path: string): Promise<string | undefined>;
  readBranchHead(branch: string): Promise<string | undefined>;
  compare(base: string, head: string): Promise<Comparison>;
}

export interface Issues {
  canWrite(login: string): Promise<boolean>;
  /** Whether we trust our hidden markers in this author's posts. */
  isTrusted(author: Author): Promise<boolean>;
  readIssue(number: number): Promise<Issue>;
  listComments(number: number): Promise<Comment[]>;
  readComment(id: number): Promise<Comment | undefined>;
  wasEdited(comment: Comment): Promise<boolean>;
  addComment(number: number, body: string): Promise<Comment>;
  editComment(id: number, body: string): Promise<void>;
  react(id: number, reaction: 'eyes' | 'confused'): Promise<void>;
  setLabel(number: number, label: string, present: boolean): Promise<void>;
}

export interface Pulls {
  readPull(number: number): Promise<Pull>;
  /** Open pull requests, or, for a branch of this repository, those in any state. Newest first. */
  listPulls(branch?: string): Promise<Pull[]>;
  openPull(pull: { branch: string; base: string; title: string; body: string }): Promise<Pull>;
  editPull(number: number, body: string): Promise<void>;
  /** Resolves only when the forge has confirmed the new state. If the state changes, the same request sets `body`. */
  setDraft(number: number, draft: boolean, body?: string): Promise<void>;
  listReviews(number: number): Promise<Review[]>;
  /** False if the forge refused the inline comments, in which case nothing was posted. */
  postReview(number: number, review: { head: string; body: string; inline: InlineComment[] }): Promise<boolean>;
  listThreads(number: number): Promise<Thread[]>;
  resolveThread(id: string): Promise<void>;
}

/** A person's login, or a team's slug. */
export interface EnvironmentReviewer {
  name: string;
  isTeam: boolean;
}

export const reviewerLabel = ({ name, isTeam }: EnvironmentReviewer): string => (isTeam ? `team ${name}` : name);

export interface Runs {
  /** Undefined when there is no such environment. */
  readEnvironment(name: string): Promise<{ reviewers: EnvironmentReviewer[]; preventsSelfReview: boolean } | undefined>;
  listGateDecisions(run: string, environment: string): Promise<GateDecision[]>;
  readRunState(run: string): Promise<{ live: boolean; attempt: number }>;
  cancelRun(run: string): Promise<void>;
  /**
   * Whether issues and comments started fewer than `cap` runs of this workflow in the 24 hours before this run. Skipped
   * runs do not count.
   */
  isWithinDailyCap(run: string, cap: number): Promise<boolean>;
  /** The calling workflow's file, as it is on the default branch. */
  readCallerFile(): Promise<{ path: string; text: string } | undefined>;
  /** Starts another pass of the workflow that is running now. */
  dispatch(number: number): Promise<void>;
}

export interface CiCommit {
  head: string;
  branch: string;
  base: string;
}

export interface CiReading {
  /** The pull request that has this commit as its head. If given, the result also says which CI is expected. */
  pull?: Pick<Pull, 'number' | 'author'> & { pushedByWorkflowToken: boolean };
}

export interface Ci {
  /** Null when this forge has no CI at all. */
  readCi(commit: CiCommit, reading?: CiReading): Promise<CiFacts | null>;
  /** Whether every push to a pull request into that base starts the workflow that is running now. */
  runsOnEveryPush(base: string): Promise<boolean>;
  /** `attempt` is the run attempt that failed. False if the forge refused. */
  rerunFailedJobs(run: number, attempt: number): Promise<boolean>;
  /** Saves a check's log to a file. False when it has none. */
  saveLog(check: Pick<CiCheck, 'name'> & { run: number }, file: string): Promise<boolean>;
}

export interface Links {
  /** Null where there is nothing to link to. */
  runUrl(run: string): string | null;
  compareUrl(base: string, branch: string): string | null;
}

export interface Forge
  extends Code,
    Issues,
    BatchReader,
    Tracker,
    LinkReader,
    Relations,
    Pulls,
    Runs,
    Ci,
    Notifications,
    Links {
  readonly local: boolean;
  /** How text that is posted here names commands. */
  readonly wording: Wording;
  /** Null where the forge signs nothing. */
  readonly signing: Signing | null;
  /** Null where the forge has no coding agent. */
  readonly copilot: Copilot | null;
  /** Absent if nothing that we write can be seen by others. */
  readonly removal?: Removal | undefined;
  /** How often a request has had to wait for a rate limit so far. */
  rateLimitWaits(): number;
}
