import { mkdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { JOURNAL_VERSION, type Journal, JournalRecord, type PassEntry } from '../../core/ledger/journal.js';
import type { Ledger } from '../../core/ledger/ledger.js';
import { type Charge, mergeCharges } from '../../core/ledger/spend.js';
import { parseJson } from '../../core/packing.js';
import { Stop } from '../../core/stop.js';
import type { Stored } from '../../core/store.js';
import { thenResume } from '../../core/wording.js';
import { redactDeep } from '../../text/redact.js';
import { writeAtomically } from './atomic-write.js';

const FILE_NAME = 'journal.json';
const NewerJournal = z.object({ version: z.number().gt(JOURNAL_VERSION) });

/**
 * Returns undefined if the journal is missing or damaged. A dead run's whole allowance then counts as spent, as on a
 * lost runner.
 */
export function readJournal(folder: string): JournalRecord | undefined {
  const file = join(folder, FILE_NAME);
  let json: unknown;
  try {
    json = parseJson(readFileSync(file, 'utf8'));
  } catch {
    return undefined;
  }
  if (NewerJournal.safeParse(json).success)
    throw new Stop('newer-format', `${file} is from a newer fix-issue.`, 'Upgrade.');
  return JournalRecord.safeParse(json).data;
}

export function saveFailure(what: string, error: unknown): Stop {
  const cause = `${what} could not be saved: ${(error as Error).message.replace(/\.$/, '')}.`;
  return new Stop('fault', cause, thenResume('Free some disk space, or fix that error'));
}

/** The journal of one piece of work, stored in its own folder. The caller must hold that work's lock. */
export class JournalFile implements Journal {
  readonly scratch: string;
  readonly record: JournalRecord;
  /** Answers saved by an earlier run, each of which can be taken once. */
  readonly #inherited: Map<string, unknown>;
  #pass: PassEntry | undefined;

  constructor(private readonly folder: string) {
    this.scratch = folder;
    this.record = readJournal(folder) ?? { version: JOURNAL_VERSION, passes: {}, answers: {} };
    this.#inherited = new Map(Object.entries(this.record.answers));
    mkdirSync(folder, { recursive: true });
  }

  update(changes: Partial<JournalRecord>): void {
    Object.assign(this.record, changes);
    try {
      writeAtomically(join(this.folder, FILE_NAME), JSON.stringify(this.record));
    } catch (error) {
      throw saveFailure("The run's progress", error);
    }
  }

  beginPass(claim: string, before: Charge[], owner: Ledger['owner']): void {
    this.#pass = { before, charges: [], inFlight: {} };
    const earlier = Object.entries(this.record.passes).filter(([name]) => name === owner?.claim);
    this.update({ passes: { ...Object.fromEntries(earlier), [claim]: this.#pass } });
  }

  saveSpend(stage: string, inFlight: number, charge?: Charge): void {
    if (!this.#pass) return;
    const isNewCall = inFlight > (this.#pass.inFlight[stage] ?? 0);
    this.#pass.inFlight[stage] = inFlight;
    if (charge) this.#pass.charges = mergeCharges([...this.#pass.charges, charge]);
    try {
      this.update({});
    } catch (error) {
      // Do not throw away a reply that is already paid for. The file still holds its reservation, which is an
      // overestimate.
      if (!isNewCall) return;
      delete this.#pass.inFlight[stage];
      throw error;
    }
  }

  saveChange(record: Stored): void {
    if (this.#pass) this.#pass.change = record;
    this.update({});
  }

  saveAnswer(key: string, answer: unknown): void {
    this.update({ answers: { ...this.record.answers, [key]: redactDeep(answer) } });
  }

  takeAnswer(key: string): unknown {
    const answer = this.#inherited.get(key);
    this.#inherited.delete(key);
    return answer;
  }

  forgetAnswers(): void {
    this.#inherited.clear();
    if (Object.keys(this.record.answers).length > 0) this.update({ answers: {} });
  }

  /** Deletes the journal. Call it once the ledger holds everything. */
  remove(): void {
    rmSync(this.folder, { recursive: true, force: true });
  }
}
