// Enforces the memory, process and disk limits of a sandboxed command.

import { rmSync } from 'node:fs';
import { release, totalmem } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Denial } from '../../core/checks/denial.js';
import type { Config } from '../../core/config/config.js';
import { bytesOf } from '../../core/config/size.js';
import { findFilesWrittenSince, listProcessTree, readFreeBytes, readProportionalBytes } from './resource-usage.js';

type Limits = Config['limits'];

const MB = 2 ** 20;
const INTERVAL_MS = 200;
/** The pause after a measurement is this many times its duration, so that monitoring costs little. */
const PROCESS_PAUSE_FACTOR = 20;
const DISK_PAUSE_FACTOR = 100;
const FIRST_DISK_CHECK_MS = 1000;
/** The disk space that must stay free, so that the commits can still be saved. */
const DISK_RESERVE = 512 * MB;
/** The file system's clock runs a little behind ours. */
const CLOCK_LAG_MS = 10;
/** The kernel's process limit is this much above ours, so that the watchdog notices first and can name the limit. */
const PROCESS_MARGIN = 2000;

/** 90% of the machine's or the container's memory. */
function defaultMemory(): string {
  const bytes = Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY);
  return `${Math.floor((bytes * 0.9) / MB)}MB`;
}

/** Shell lines that set kernel limits, for a command that grows faster than the watchdog can react. */
export function limitLines({ processes }: Limits): string[] {
  if (process.platform !== 'linux') return [];
  const [major = 0, minor = 0] = release().split('.').map(Number);
  // Older kernels count all of the user's processes against this limit, not just the sandbox's.
  const countsSandboxOnly = major > 5 || (major === 5 && minor >= 14);
  return [
    // If memory still runs out, the kernel kills the command rather than us or the user's programs.
    '{ echo 1000 > /proc/self/oom_score_adj; } 2>/dev/null',
    ...(countsSandboxOnly ? [`ulimit -u ${processes + PROCESS_MARGIN} 2>/dev/null`] : []),
  ];
}

/** Monitors one command, and kills it when it reaches a limit. */
export class Watchdog {
  readonly #startedAt = Date.now() - CLOCK_LAG_MS;
  readonly #ended = new AbortController();
  readonly #freeAtStart: number[];
  #nextDiskCheck = performance.now() + FIRST_DISK_CHECK_MS;
  /** How much the free space had shrunk when the files were last counted. */
  #shrunkAtLastCheck = 0;
  #watching: Promise<Denial | undefined> | undefined;

  constructor(
    private readonly limits: Limits,
    /** The folders that the command can write to. */
    private readonly folders: string[],
  ) {
    this.#freeAtStart = folders.map(readFreeBytes);
  }

  start(pid: number, kill: () => void): void {
    this.#watching = this.#watch(pid, kill);
  }

  /** Call this when the command has ended. The first call returns the limit that it reached, if any. */
  async finish(): Promise<Denial | undefined> {
    const watching = this.#watching;
    this.#watching = undefined;
    this.#ended.abort();
    const reached = watching && ((await watching) ?? (await this.#checkDisk(false)));
    if (reached?.kind === 'disk' || reached?.kind === 'disk-full') await this.#freeSpace();
    return reached;
  }

  async #watch(pid: number, kill: () => void): Promise<Denial | undefined> {
    const { signal } = this.#ended;
    for (let pause = INTERVAL_MS; ; ) {
      await sleep(pause, undefined, { signal }).catch(() => undefined);
      if (signal.aborted) return undefined;
      const started = performance.now();
      // A machine that is short of processes may fail to list them. The next round tries again.
      const processLimit = await this.#checkProcesses(pid).catch(() => undefined);
      pause = Math.min(Math.max(INTERVAL_MS, (performance.now() - started) * PROCESS_PAUSE_FACTOR), 5 * INTERVAL_MS);
      const reached = processLimit ?? (await this.#checkDisk(performance.now() >= this.#nextDiskCheck));
      if (!reached) continue;
      if (!signal.aborted) kill();
      return reached;
    }
  }

  async #checkProcesses(pid: number): Promise<Denial | undefined> {
    const { processes: maxProcesses, memory = defaultMemory() } = this.limits;
    const processes = await listProcessTree(pid);
    if (sum(processes.map(({ threads }) => threads)) > maxProcesses)
      return { kind: 'processes', value: `${maxProcesses}` };
    const isOver =
      sum(processes.map(({ residentBytes }) => residentBytes)) > bytesOf(memory) &&
      sum(processes.map(readProportionalBytes)) > bytesOf(memory);
    return isOver ? { kind: 'memory', value: memory } : undefined;
  }

  /**
   * Checks the disk limits. Free space is quick to read, but other programs change it too, so it only triggers a count
   * of the files.
   */
  async #checkDisk(isDue: boolean): Promise<Denial | undefined> {
    const limit = bytesOf(this.limits.disk);
    const disks = this.folders.map((folder, index) => ({
      before: this.#freeAtStart[index] ?? 0,
      now: readFreeBytes(folder),
    }));
    if (disks.some(({ before, now }) => now < Math.min(DISK_RESERVE, before / 2)))
      return { kind: 'disk-full', value: '' };
    const shrunk = Math.max(...disks.map(({ before, now }) => before - now));
    if (shrunk - this.#shrunkAtLastCheck < limit / 4 && !(isDue && limit < DISK_RESERVE)) return undefined;

    const started = performance.now();
    const written = sum((await findFilesWrittenSince(this.folders, this.#startedAt)).map(({ bytes }) => bytes));
    this.#shrunkAtLastCheck = shrunk;
    this.#nextDiskCheck = performance.now() + (performance.now() - started) * DISK_PAUSE_FACTOR;
    return written > limit ? { kind: 'disk', value: this.limits.disk } : undefined;
  }

  /** Removes the large files that the command created, so that the work can continue and be saved. */
  async #freeSpace(): Promise<void> {
    for (const { path, bytes, isNew } of await findFilesWrittenSince(this.folders, this.#startedAt)) {
      try {
        if (isNew && bytes >= MB) rmSync(path);
      } catch {
        // A file in a read-only folder is removed later, when the tree is closed.
      }
    }
  }
}

function sum(numbers: number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}
