// The journal of a run at a terminal. The ledger is saved only between stages, but the journal is saved at every model
// call and commit, so that the next run knows what a crashed one spent and made.

import { z } from 'zod';
import { Stored } from '../store.js';
import { VERBS } from './command-table.js';
import type { Ledger } from './ledger.js';
import { type Account, Charge, mergeCharges } from './spend.js';

export const JOURNAL_VERSION = 1;

const PassEntry = z.object({
  /** What the work had cost when the pass began. */
  before: z.array(Charge),
  charges: z.array(Charge),
  /** By stage: the most that its calls in flight can cost. */
  inFlight: z.record(z.string(), z.number()),
  /** The record of the implementer's newest commits. */
  change: Stored.optional(),
});
export type PassEntry = z.infer<typeof PassEntry>;

export const JournalRecord = z.object({
  version: z.literal(JOURNAL_VERSION),
  /** The last run's temporary folder. */
  folder: z.string().optional(),
  /** What the last run was asked to do. It is cleared when that has finished. */
  command: z.object({ verb: z.enum(VERBS), words: z.string() }).optional(),
  planFile: z.object({ name: z.string(), text: z.string(), digest: z.string() }).optional(),
  /** The instruction of the last `--fix`. */
  fix: z.string().optional(),
  /** Keyed by each pass's claim. */
  passes: z.record(z.string(), PassEntry),
  /** The models' answers in an unfinished stage, keyed by a digest of what they were asked. */
  answers: z.record(z.string(), z.unknown()),
});
export type JournalRecord = z.infer<typeof JournalRecord>;

export interface Journal {
  /** A folder for files on their way to the store. It is outside the temporary folder, which may be full. */
  readonly scratch: string;
  readonly record: Readonly<JournalRecord>;
  /**
   * Starts an entry for a pass, before its claim is saved. The current owner's entry is kept, in case that save never
   * happens.
   */
  beginPass(claim: string, before: Charge[], owner: Ledger['owner']): void;
  /**
   * Records a stage's spending. `charge` is for the call that has just ended. Throws if an upcoming call cannot be
   * recorded.
   */
  saveSpend(stage: string, inFlight: number, charge?: Charge): void;
  saveChange(record: Stored): void;
  saveAnswer(key: string, answer: unknown): void;
  /** Returns an answer that an earlier run paid for, at most once. */
  takeAnswer(key: string): unknown;
  forgetAnswers(): void;
}

/** The account with a crashed pass's spending added. A call that was in flight counts at its reservation. */
export function withJournalledSpend(account: Account, { before, charges, inFlight }: PassEntry): Account {
  const cutOff = Object.entries(inFlight).map(([stage, usd]) => ({ stage, model: null, cutOff: true, usd }));
  return {
    ...account,
    reserved: {},
    charges: mergeCharges([...before, ...charges, ...cutOff.filter(({ usd }) => usd > 0)]),
  };
}

/** The entry of the pass that owns the ledger, if it has not reported its spending yet. */
export function unsettledPass({ owner, work }: Ledger, record: JournalRecord | undefined): PassEntry | undefined {
  return owner && Object.keys(work.account.reserved).length > 0 ? record?.passes[owner.claim] : undefined;
}
