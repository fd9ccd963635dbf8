import type { Command } from '../core/ledger/command.js';
import type { SidePass } from '../core/ledger/pass-table.js';
import type { SideRequest } from '../core/ledger/side-request.js';

/** What started the run. */
export interface Trigger {
  /** An issue or a pull request. */
  number: number;
  /** Who must have write access for the run to go on. Absent for a mere wake-up, which grants nothing. */
  sender?: string;
  /** A command that has no comment: the label, or the command line. */
  command?: Command;
  comment?: number;
  /** A label other than our own, which may be `ready-to-code`. */
  label?: LabelEvent;
  /** Asks for a side pass, such as a triage, and for no work. */
  side?: SideTrigger;
  /** Pull request events run that branch's copy of the workflow, so they only pass the word on. */
  relay?: boolean;
  /** The pull request has a new head, or another base. */
  pushed?: boolean;
  /** Set when the run is the review workflow's. */
  review?: ReviewCall;
}

export interface SideTrigger {
  pass: SidePass;
  request: SideRequest;
}

/** What started a run of the review workflow, and which pull requests it takes unasked. */
export interface ReviewCall {
  drafts: boolean;
  bots: boolean;
  /** Who opened, pushed or labelled. Absent for a comment. */
  actor?: string;
  /** The label that asked, which comes off so that it can ask again. */
  label?: string;
}

/** A label that was set or taken off. Only the configuration knows whether it is `ready-to-code` by another name. */
export interface LabelEvent {
  name: string;
  set: boolean;
}

/** A dispatch with words: a problem, or the path of a plan file. */
export interface WordsTrigger {
  words: string;
  sender: string;
  /** The issue that they are about, if the sender named one. */
  issue: number | undefined;
}
