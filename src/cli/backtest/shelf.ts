import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { parseJson } from '../../core/packing.js';
import { Stop } from '../../core/stop.js';
import { type Lock, tryLock } from '../../workspace/lock.js';
import { writeWhole } from '../../workspace/write-whole.js';
import { BacktestRecord, RECORD_VERSION } from './record.js';

/** A backtest's folder: its record, each attempt's patch, report and transcripts, and the clones of unfinished attempts. */
export class Shelf {
  readonly folder: string;
  readonly record: BacktestRecord;
  readonly #file: string;
  readonly #lock: Lock;

  /** Holds the folder until `close`, since two backtests in it would each spend the budget. */
  constructor(folder: string) {
    try {
      mkdirSync(join(folder, 'attempts'), { recursive: true });
    } catch (error) {
      const cause = `The backtest's folder could not be made: ${(error as Error).message}.`;
      throw new Stop('usage', cause, 'Name another with `--state`.');
    }
    this.folder = realpathSync(folder);
    this.#file = join(this.folder, 'backtest.json');
    const lock = tryLock(join(this.folder, 'backtest.lock'));
    if (!lock) throw new Stop('usage', 'Another backtest is at work here.', 'Wait for it to end.');
    this.#lock = lock;
    try {
      this.record = readRecord(this.#file);
    } catch (error) {
      this.close();
      throw error;
    }
    this.#setAsideLost();
  }

  /** An attempt whose clone is gone starts afresh with an empty ledger, and what it had spent must still count. */
  #setAsideLost(): void {
    const { attempts } = this.record;
    for (const [name, attempt] of Object.entries(attempts)) {
      if (attempt.state === 'ended' || attempt.cost === 0 || existsSync(this.clonesOf(name))) continue;
      attempts[`lost-${randomUUID()}`] = { ...attempt, state: 'ended' };
      delete attempts[name];
    }
  }

  /** Over all runs, whatever their cases and settings: new commits or an edited setting must not renew a budget. */
  spent({ without }: { without: string[] }): number {
    const left = new Set(without);
    return Object.entries(this.record.attempts).reduce((sum, [name, { cost }]) => sum + (left.has(name) ? 0 : cost), 0);
  }

  save(): void {
    writeWhole(this.#file, JSON.stringify(this.record, null, 2));
  }

  patchOf(attempt: string): string {
    return join(this.folder, 'attempts', `${attempt}.patch`);
  }

  reportOf(attempt: string): string {
    return join(this.folder, 'attempts', `${attempt}.md`);
  }

  storeOf(attempt: string): string {
    return join(this.folder, 'attempts', attempt);
  }

  clonesOf(attempt: string): string {
    return join(this.folder, 'clones', attempt);
  }

  close(): void {
    this.#lock.release();
  }
}

function readRecord(file: string): BacktestRecord {
  if (!existsSync(file)) return { version: RECORD_VERSION, verdicts: {}, statements: {}, attempts: {} };
  const { data } = BacktestRecord.safeParse(parseJson(readFileSync(file, 'utf8')));
  if (data) return data;
  const remedy = 'Upgrade, or start afresh in another folder with `--state`.';
  throw new Stop('usage', `${file} is damaged, or from a newer fix-issue.`, remedy);
}
