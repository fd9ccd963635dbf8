import { z } from 'zod';
import { Stored } from '../store.js';
import { VERBS } from './command-table.js';
import type { Ledger } from './ledger.js';
import { type Account, Charge, merge } from './spend.js';

/**
 * The ledger is saved between stages. At a terminal, a journal beside it is saved within them, at every model call and
 * every commit, so that the next run knows what a dead one had spent and made.
 */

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
  /** What the last run was asked to do, until it has come to its end. */
  command: z.object({ verb: z.enum(VERBS), words: z.string() }).optional(),
  planFile: z.object({ name: z.string(), text: z.string(), digest: z.string() }).optional(),
  /** The instruction of the last `--fix`. */
  fix: z.string().optional(),
  /** By the pass's claim. */
  passes: z.record(z.string(), PassEntry),
  /** What models answered in a stage that has not finished, by a digest of what they were asked. */
  answers: z.record(z.string(), z.unknown()),
});
export type JournalRecord = z.infer<typeof JournalRecord>;

export interface Journal {
  /** For files on their way to the store. It is not in the temporary folder, which may be full. */
  readonly scratch: string;
  readonly record: Readonly<JournalRecord>;
  /** Called before the claim is saved. The entry of the ledger's present owner is kept, in case that save never happens. */
  beginPass(claim: string, before: Charge[], owner: Ledger['owner']): void;
  /** `charge` is for the call that has just ended. Throws if a call that is about to be made cannot be recorded. */
  saveSpend(stage: string, inFlight: number, charge?: Charge): void;
  saveChange(record: Stored): void;
  saveAnswer(key: string, answer: unknown): void;
  /** An answer that an earlier run paid for. Each is given once. */
  takeAnswer(key: string): unknown;
  forgetAnswers(): void;
}

/** The account as a dead pass left it. A call in flight counts at its reservation. */
export function withJournalledSpend(account: Account, { before, charges, inFlight }: PassEntry): Account {
  const cutOff = Object.entries(inFlight).map(([stage, usd]) => ({ stage, model: null, cutOff: true, usd }));
  return { ...account, reserved: {}, charges: merge([...before, ...charges, ...cutOff.filter(({ usd }) => usd > 0)]) };
}

/** The entry of the pass that owns the ledger, if that pass has spend still to report. */
export function unsettledPass({ owner, work }: Ledger, record: JournalRecord | undefined): PassEntry | undefined {
  return owner && Object.keys(work.account.reserved).length > 0 ? record?.passes[owner.claim] : undefined;
}
