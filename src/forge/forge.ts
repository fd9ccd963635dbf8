// The interface to the code host: the repository, its issues and pull requests, and its CI results. `github/` and
// `local.ts` implement it. What runs our own workflow is a separate thing, in `engine.ts`.
import type { Moment } from '../core/clock.js';
import type { Attachments } from './attachments.js';
import type { BulkReads } from './bulk-reads.js';
import type { Ci } from './ci.js';
import type { Code } from './code.js';
import type { Conventions } from './conventions.js';
import type { Copilot } from './copilot.js';
import type { Labels } from './labels.js';
import type { People } from './people.js';
import type { Pulls } from './pulls.js';
import type { ReviewThreads } from './review-threads.js';
import type { Signing } from './signing.js';
import type { Threads } from './threads.js';
import type { Tracker } from './tracker.js';

/** What differs between forges, and has no method of its own. */
export interface Capabilities {
  /** Other people read what is posted. So it must not show the user's paths, and it links to long texts. */
  isShared: boolean;
  /** Branches and pull requests are on a server. Otherwise a pull request is only a branch in the user's clone. */
  hostsPulls: boolean;
  /** Merging into the default branch closes the issues that the pull request's description names. */
  closesIssues: boolean;
  /** The most characters in a comment or a description. At least `MAX_BODY`, at which we split long texts. */
  maxTextLength: number;
}

/** A forge leaves out each part that it does not have. Callers test for the part, and never for the forge. */
export interface Forge extends Code, People, Threads, Pulls, Conventions {
  readonly capabilities: Capabilities;
  readonly labels?: Labels | undefined;
  readonly reviewThreads?: ReviewThreads | undefined;
  readonly ci?: Ci | undefined;
  readonly tracker?: Tracker | undefined;
  readonly bulkReads?: BulkReads | undefined;
  readonly attachments?: Attachments | undefined;
  readonly signing?: Signing | undefined;
  readonly copilot?: Copilot | undefined;
  /** Whether a request has waited for a rate limit since then. That can take an hour, so earlier reads may be stale. */
  hasWaitedSince(moment: Moment): boolean;
}
