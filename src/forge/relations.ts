import type { IssueChange } from '../core/intake/rules.js';
import type { LabelStyle } from '../core/ledger/labels.js';
import type { FoundIssue } from './tracker.js';

/** What intake needs beyond an issue's text and comments: related issues, events, labels and state. */
export interface Relations {
  listSubIssues(number: number): Promise<FoundIssue[]>;
  /** The issues that block this one according to the forge's dependency feature, open or closed. */
  listBlockers(number: number): Promise<FoundIssue[]>;
  /** The issue's label and reopen events, oldest first. */
  listChanges(number: number): Promise<IssueChange[]>;
  reopen(number: number): Promise<void>;
  closeAsDuplicate(number: number, original: number): Promise<void>;
  /**
   * Creates the label if it is missing. An existing one only gets `mark` added to its description. Warns and returns
   * false if the token may not create it.
   */
  ensureLabel(name: string, look: LabelStyle): Promise<boolean>;
}

export const NO_RELATIONS: Relations = {
  listSubIssues: async () => [],
  listBlockers: async () => [],
  listChanges: async () => [],
  reopen: async () => undefined,
  closeAsDuplicate: async () => undefined,
  ensureLabel: async () => true,
};
