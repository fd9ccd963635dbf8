import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { parseJson } from '../../core/packing.js';
import { Stop } from '../../core/stop.js';
import { writeAtomically } from '../../workspace/storage/atomic-write.js';
import { type Lock, tryLock } from '../../workspace/storage/file-lock.js';
import { BacktestRecord, RECORD_VERSION } from './record.js';

/** A backtest's folder: its record, each attempt's patch, report and transcripts, and the clones of unfinished attempts. */
export class BacktestStore {
  readonly folder: string;
  readonly record: BacktestRecord;
  readonly #file: string;
  readonly #lock: Lock;

  /** Locks the folder until `close`, since two backtests in it would each spend the budget. */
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
    if (!lock) throw new Stop('usage', 'Another backtest is running in this folder.', 'Wait for it to end.');
    this.#lock = lock;
    try {
      this.record = readRecord(this.#file);
    } catch (error) {
      this.close();
      throw error;
    }
    this.#keepCostOfLostAttempts();
  }

  /**
   * An unfinished attempt whose clone is gone starts over with an empty ledger. This moves its cost to another name, so
   * that it still counts.
   */
  #keepCostOfLostAttempts(): void {
    const { attempts } = this.record;
    for (const [name, attempt] of Object.entries(attempts)) {
      if (attempt.state === 'ended' || attempt.cost === 0 || existsSync(this.cloneFolder(name))) continue;
      attempts[`lost-${randomUUID()}`] = { ...attempt, state: 'ended' };
      delete attempts[name];
    }
  }

  /**
   * The cost of all attempts in this folder, except those named. New commits or edited settings must not renew the
   * budget.
   */
  spent({ without }: { without: string[] }): number {
    const excluded = new Set(without);
    return Object.entries(this.record.attempts).reduce(
      (sum, [name, { cost }]) => sum + (excluded.has(name) ? 0 : cost),
      0,
    );
  }

  save(): void {
    writeAtomically(this.#file, JSON.stringify(this.record, null, 2));
  }

  patchFile(attempt: string): string {
    return join(this.folder, 'attempts', `${attempt}.patch`);
  }

  reportFile(attempt: string): string {
    return join(this.folder, 'attempts', `${attempt}.md`);
  }

  attemptFolder(attempt: string): string {
    return join(this.folder, 'attempts', attempt);
  }

  cloneFolder(attempt: string): string {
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
  const remedy = 'Upgrade, or start over in another folder with `--state`.';
  throw new Stop('usage', `${file} is damaged, or from a newer fix-issue.`, remedy);
}
