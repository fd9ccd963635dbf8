import type { CiFacts } from '../ci/verdict.js';
import type { Config } from '../config/config.js';
import type { Session } from '../delegate/schema.js';
import type { FindingThread } from '../replies/schema.js';
import type { RetroEvidence } from '../retro/schema.js';
import type { Dismissal } from '../review/dismissal.js';
import type { ReviewOnly } from '../review-only/rules.js';
import type { StopRecord } from '../stop.js';
import type { ListedItem } from '../umbrella/schema.js';
import type { Wording } from '../wording.js';
import type { Command } from './command.js';
import type { Gate, Ledger } from './ledger.js';
import type { SidePass } from './pass-table.js';

/** Everything that the next step depends on, read from the forge beforehand so that the rules stay pure. */
export interface Situation {
  config: Config;
  now: number;
  ledger: Ledger;
  /** The "pull request" is only a branch in the user's clone. */
  local?: boolean;
  /** A pass is ending, so the commands were given while it ran, perhaps before what it has now found. */
  midPass: boolean;
  /** This is not the run's first attempt. */
  isRerun: boolean;
  /** How the forge names commands, for notes that the ledger keeps as text. */
  wording: Wording;
  /** Set when this run may review, and do nothing else. */
  reviewOnly?: ReviewOnly | undefined;
  /**
   * Like `reviewOnly`, for a run of the pipeline. It applies only if the pull request is left to the review workflow.
   */
  reviewOnlyIfLeft?: ReviewOnly | undefined;
  /** Open findings whose threads a maintainer has resolved. */
  dismissals?: Dismissal[];
  /** The threads of our findings, with their replies. Empty where none of them can matter. */
  findingThreads?: FindingThread[];
  /** Maintainers' commands that have not been handled yet, oldest first. */
  commands: Command[];
  /** The issue, or the pull request when the ledger lives there. */
  issue: { open: boolean; labelled: boolean; isPull: boolean };
  /** An umbrella's items, and none for another issue. Listed only when one may have to be chosen. */
  items?: ListedItem[] | undefined;
  /** Which gate a plan would have to pass now, or why none can work. */
  gate: Gate | StopRecord;
  /** The state of the plan's comments. Null when the ledger has no plan. */
  plan: { state: 'intact'; lastComment: number } | { state: 'edited' | 'missing' | 'issue-changed' } | null;
  /** The ledger's approval was verified against its evidence. */
  approvalHolds: boolean;
  /** The ledger's fix request was verified against its evidence. */
  requestHolds: boolean;
  /** The ledger's answer to a model's question was verified against its evidence. */
  answerHolds?: boolean;
  /** The id of the unedited comment that shows that question. */
  questionComment?: number | undefined;
  /**
   * The branch's head on the remote, and who moved it if we did not. A `harmless` move, such as a formatter's commit or
   * a merge of the base, does not pause the work.
   */
  branch: { head: string; movedBy: string | null; harmless: boolean } | null;
  pull: {
    state: 'open' | 'closed' | 'merged';
    base: string;
    /** Of that base and the branch's head. Read only while the pull request is open. */
    mergeBase?: string | undefined;
    draft: boolean;
    fork: boolean;
    conflicted: boolean;
    /** Someone without write access who has requested changes since we last looked. */
    objector: string | null;
  } | null;
  /** Copilot's session, on an open pull request that was delegated to it. */
  session?: Session | undefined;
  /** Null when there is no CI to ask: no pull request, a local run, or the gate is off. */
  ci: CiFacts | null;

  // The rest is read only by `route`, once the pass that needs it is due.

  /** The ledger's unpublished commits cannot be used, and must be made again. */
  keptCommitsLost?: boolean;
  /** What a retro would read. */
  retroEvidence?: RetroEvidence;
}

/** The facts for a side pass, which depends on no ledger. */
export interface SideSituation {
  config: Config;
  sidePass: SidePass;
  /** No maintainer asked for it, and the day's runs are used up. */
  isOverDailyCap: boolean;
}
