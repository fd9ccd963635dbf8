import { rmSync } from 'node:fs';
import { release, totalmem } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Denial } from '../../core/checks/denial.js';
import type { Config } from '../../core/config/config.js';
import { bytesOf } from '../../core/config/size.js';
import { filesWrittenSince, freeBytes, processesOf, proportionalBytes } from './usage.js';

type Limits = Config['limits'];

const MB = 2 ** 20;
const INTERVAL_MS = 200;
/** A measurement waits this many times as long as the last one took, so that watching costs little. */
const PROCESS_PAUSE = 20;
const DISK_PAUSE = 100;
const FIRST_DISK_CHECK_MS = 1000;
/** What stays free on a disk, so that the commits can still be saved. */
const DISK_RESERVE = 512 * MB;
/** The file system's clock runs a little behind ours. */
const CLOCK_LAG_MS = 10;
/** How far above the limit the kernel refuses new processes, which leaves the watchdog room to notice and name it. */
const PROCESS_MARGIN = 2000;

/** Nine tenths of what the machine, or the container, has. */
function defaultMemory(): string {
  const bytes = Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY);
  return `${Math.floor((bytes * 0.9) / MB)}MB`;
}

/** Shell lines that make the kernel step in where a command is too quick for the watchdog. */
export function limitLines({ processes }: Limits): string[] {
  if (process.platform !== 'linux') return [];
  const [major = 0, minor = 0] = release().split('.').map(Number);
  // Older kernels count all of the user's processes against this limit, not just the sandbox's.
  const countsSandboxOnly = major > 5 || (major === 5 && minor >= 14);
  return [
    // If memory runs out all the same, the kernel ends the command and not us or the user's programs.
    '{ echo 1000 > /proc/self/oom_score_adj; } 2>/dev/null',
    ...(countsSandboxOnly ? [`ulimit -u ${processes + PROCESS_MARGIN} 2>/dev/null`] : []),
  ];
}

/** Watches one command, and stops it at a limit. */
export class Watchdog {
  readonly #began = Date.now() - CLOCK_LAG_MS;
  readonly #ended = new AbortController();
  readonly #freeAtStart: number[];
  #nextDiskCheck = performance.now() + FIRST_DISK_CHECK_MS;
  /** How much the free space had shrunk when the files were last counted. */
  #shrunkAtLastCheck = 0;
  #watching: Promise<Denial | undefined> | undefined;

  constructor(
    private readonly limits: Limits,
    /** Where the command can write. */
    private readonly folders: string[],
  ) {
    this.#freeAtStart = folders.map(freeBytes);
  }

  start(pid: number, kill: () => void): void {
    this.#watching = this.#watch(pid, kill);
  }

  /** To be called when the command has ended. Gives the limit that it reached, the first time that it is called. */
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
      // A machine that is short of processes may fail to list them. The next look will tell.
      const ofProcesses = await this.#checkProcesses(pid).catch(() => undefined);
      pause = Math.min(Math.max(INTERVAL_MS, (performance.now() - started) * PROCESS_PAUSE), 5 * INTERVAL_MS);
      const reached = ofProcesses ?? (await this.#checkDisk(performance.now() >= this.#nextDiskCheck));
      if (!reached) continue;
      if (!signal.aborted) kill();
      return reached;
    }
  }

  async #checkProcesses(pid: number): Promise<Denial | undefined> {
    const { processes: most, memory = defaultMemory() } = this.limits;
    const processes = await processesOf(pid);
    if (sum(processes.map(({ threads }) => threads)) > most) return { kind: 'processes', value: `${most}` };
    const isOver =
      sum(processes.map(({ residentBytes }) => residentBytes)) > bytesOf(memory) &&
      sum(processes.map(proportionalBytes)) > bytesOf(memory);
    return isOver ? { kind: 'memory', value: memory } : undefined;
  }

  /** Free space is quick to ask for, but other programs change it too. So it only says when to count the files. */
  async #checkDisk(isDue: boolean): Promise<Denial | undefined> {
    const limit = bytesOf(this.limits.disk);
    const disks = this.folders.map((folder, index) => ({
      before: this.#freeAtStart[index] ?? 0,
      now: freeBytes(folder),
    }));
    if (disks.some(({ before, now }) => now < Math.min(DISK_RESERVE, before / 2)))
      return { kind: 'disk-full', value: '' };
    const shrunk = Math.max(...disks.map(({ before, now }) => before - now));
    if (shrunk - this.#shrunkAtLastCheck < limit / 4 && !(isDue && limit < DISK_RESERVE)) return undefined;

    const started = performance.now();
    const written = sum((await filesWrittenSince(this.folders, this.#began)).map(({ bytes }) => bytes));
    this.#shrunkAtLastCheck = shrunk;
    this.#nextDiskCheck = performance.now() + (performance.now() - started) * DISK_PAUSE;
    return written > limit ? { kind: 'disk', value: this.limits.disk } : undefined;
  }

  /** Removes the large files that the command made, so that the work can go on and be saved. */
  async #freeSpace(): Promise<void> {
    for (const { path, bytes, isNew } of await filesWrittenSince(this.folders, this.#began)) {
      try {
        if (isNew && bytes >= MB) rmSync(path);
      } catch {
        // One in a read-only folder goes when the tree is closed.
      }
    }
  }
}

function sum(numbers: number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}
