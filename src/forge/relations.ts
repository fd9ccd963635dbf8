import type { IssueChange } from '../core/intake/rules.js';
import type { LabelStyle } from '../core/ledger/labels.js';
import type { FoundIssue } from './tracker.js';

/** What sorting an issue reads and writes, beside its text and comments. */
export interface Relations {
  subIssues(number: number): Promise<FoundIssue[]>;
  /** What the forge's own dependencies say that it waits for, open or not. */
  blockedBy(number: number): Promise<FoundIssue[]>;
  /** Who labelled, unlabelled or reopened it, oldest first. */
  changes(number: number): Promise<IssueChange[]>;
  reopen(number: number): Promise<void>;
  closeAsDuplicate(number: number, original: number): Promise<void>;
  /**
   * Creates the label if it is missing. One that exists keeps its look, but is given the `mark` if it lacks it.
   * False, with a warning, when the token may not create it.
   */
  ensureLabel(name: string, look: LabelStyle): Promise<boolean>;
}

export const NO_RELATIONS: Relations = {
  subIssues: async () => [],
  blockedBy: async () => [],
  changes: async () => [],
  reopen: async () => undefined,
  closeAsDuplicate: async () => undefined,
  ensureLabel: async () => true,
};
