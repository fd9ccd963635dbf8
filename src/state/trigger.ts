import type { Command } from '../core/ledger/command.js';
import type { SidePass } from '../core/ledger/pass-table.js';
import type { SideRequest } from '../core/ledger/side-request.js';
import type { Thread } from '../core/thread.js';

/** What started the run. */
export interface Trigger {
  /** For a bare number, as in a dispatch, the kind is a guess. `route` goes by what it reads there. */
  thread: Thread;
  /** The user who must have write access for the run to go on. Absent for a wake-up, which authorises nothing. */
  sender?: string;
  /** A command that did not come from a comment: the start label, or the command line. */
  command?: Command;
  /** The id of the comment that started the run. */
  comment?: number;
  /** The reply or command in a review thread that started the run. */
  reply?: { id: number; isCommand: boolean };
  /** A change to a label other than `fix-issue`. It may be `ready-to-code`. */
  label?: LabelEvent;
  /** A request for a side pass, such as a triage, which starts no work. */
  side?: SideTrigger;
  /**
   * This run only dispatches another. A pull request event runs that branch's copy of the workflow, so it does no work.
   */
  relay?: boolean;
  /** The pull request has a new head, or another base. */
  pushed?: boolean;
  /** Set in a run of the review workflow. */
  review?: ReviewCall;
}

export interface SideTrigger {
  pass: SidePass;
  request: SideRequest;
}

/** What started a run of the review workflow, and whether it reviews drafts and bots' pull requests automatically. */
export interface ReviewCall {
  drafts: boolean;
  bots: boolean;
  /** Who opened, pushed or labelled. Absent for a comment. */
  actor?: string;
  /** The label that requested the review. It is removed, so that it can be used again. */
  label?: string;
}

/** A label that was added or removed. It takes the configuration to tell whether it is a renamed `ready-to-code`. */
export interface LabelEvent {
  name: string;
  set: boolean;
}

/** A workflow dispatch with the `words` input: a description of a problem, a plan file's path or a failed run's URL. */
export interface DescriptionTrigger {
  words: string;
  sender: string;
  /** The issue that it is about, if the sender named one. */
  issue: number | undefined;
}
