// Measures the memory, processes and disk space that a running command uses. cgroups would need root.

import { readdirSync, statfsSync } from 'node:fs';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { runSystemProgram } from '../system-program.js';
import { listPaths, readTextOrEmpty, tryLstat } from './paths.js';

export interface Process {
  pid: number;
  parent: number;
  group: number;
  threads: number;
  /** Memory in use. Address space is no measure, since runtimes and sanitizers reserve terabytes of it. */
  residentBytes: number;
}

/**
 * Lists a process group and all its descendants. On Linux that includes orphans, since the sandbox has its own init.
 */
export async function listProcessTree(leader: number): Promise<Process[]> {
  const all = process.platform === 'linux' ? readProc() : await readPs();
  const children = new Map<number, Process[]>();
  for (const child of all) {
    if (!children.get(child.parent)?.push(child)) children.set(child.parent, [child]);
  }
  const found = new Set(all.filter(({ group }) => group === leader));
  for (const { pid } of found) for (const child of children.get(pid) ?? []) found.add(child);
  return [...found];
}

function readProc(): Process[] {
  return readdirSync('/proc').flatMap((name) => {
    const status = /^\d+$/.test(name) ? readTextOrEmpty(`/proc/${name}/status`) : '';
    if (!status) return [];
    const field = (label: string) => numberAfter(label, status);
    const residentBytes = (field('RssAnon') + field('RssShmem') + field('VmSwap')) * 1024;
    return {
      pid: Number(name),
      parent: field('PPid'),
      group: field('NSpgid'),
      threads: field('Threads'),
      residentBytes,
    };
  });
}

function numberAfter(label: string, text: string): number {
  const start = text.indexOf(`\n${label}:`);
  return start < 0 ? 0 : Number.parseInt(text.slice(start + label.length + 2), 10);
}

async function readPs(): Promise<Process[]> {
  const listing = await runSystemProgram('ps', ['-Ao', 'pid=,ppid=,pgid=,rss=']);
  return listing.split('\n').flatMap((line) => {
    const [pid, parent = 0, group = 0, kilobytes = 0] = line.trim().split(/\s+/).map(Number);
    return pid ? { pid, parent, group, threads: 1, residentBytes: kilobytes * 1024 } : [];
  });
}

/** Like `residentBytes`, but pages that forked processes share are divided among them. It is slower to read. */
export function readProportionalBytes({ pid, residentBytes }: Process): number {
  const totals = readTextOrEmpty(`/proc/${pid}/smaps_rollup`);
  if (!totals.includes('Pss_Anon')) return residentBytes;
  return (numberAfter('Pss_Anon', totals) + numberAfter('Pss_Shmem', totals) + numberAfter('SwapPss', totals)) * 1024;
}

export function readFreeBytes(folder: string): number {
  try {
    const { bavail, bsize, blocks } = statfsSync(folder);
    // Some file systems have no size, and report nothing free.
    return blocks > 0 ? bavail * bsize : Number.MAX_SAFE_INTEGER;
  } catch {
    return Number.MAX_SAFE_INTEGER;
  }
}

export interface WrittenFile {
  path: string;
  bytes: number;
  isNew: boolean;
}

/** The files under these folders that were written since a time. A file with several hard links is listed once. */
export async function findFilesWrittenSince(folders: string[], since: number): Promise<WrittenFile[]> {
  const written = new Map<string, WrittenFile>();
  const pending = [...folders];
  let seen = 0;
  for (let path = pending.pop(); path !== undefined; path = pending.pop()) {
    const stats = tryLstat(path);
    if (stats?.isDirectory()) for (const entry of listPaths(path)) pending.push(entry);
    // A copy can keep its old modification time, so check the birth time. A file that was only linked or moved does not
    // count.
    if (stats && (stats.birthtimeMs >= since || (stats.ctimeMs >= since && stats.mtimeMs >= since))) {
      const isNew = stats.isFile() && stats.birthtimeMs >= since;
      written.set(`${stats.dev} ${stats.ino}`, { path, bytes: stats.blocks * 512, isNew });
    }
    if (++seen % 1000 === 0) await nextTurn();
  }
  return [...written.values()];
}
