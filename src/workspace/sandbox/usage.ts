import { readdirSync, statfsSync } from 'node:fs';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { runSystemProgram } from '../system-program.js';
import { pathsIn, readSettings, statOf } from './paths.js';

// Measures what a running command uses. Without root there are no control groups to ask.

export interface Process {
  pid: number;
  parent: number;
  group: number;
  threads: number;
  /** Memory in use, not address space, of which runtimes and sanitizers reserve terabytes. */
  residentBytes: number;
}

/** A process with all that it started. On Linux an orphan stays among them, since the sandbox has its own init. */
export async function processesOf(leader: number): Promise<Process[]> {
  const all = process.platform === 'linux' ? fromProc() : await fromPs();
  const children = new Map<number, Process[]>();
  for (const child of all) {
    if (!children.get(child.parent)?.push(child)) children.set(child.parent, [child]);
  }
  const found = new Set(all.filter(({ group }) => group === leader));
  for (const { pid } of found) for (const child of children.get(pid) ?? []) found.add(child);
  return [...found];
}

function fromProc(): Process[] {
  return readdirSync('/proc').flatMap((name) => {
    const status = /^\d+$/.test(name) ? readSettings(`/proc/${name}/status`) : '';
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

async function fromPs(): Promise<Process[]> {
  const listing = await runSystemProgram('ps', ['-Ao', 'pid=,ppid=,pgid=,rss=']);
  return listing.split('\n').flatMap((line) => {
    const [pid, parent = 0, group = 0, kilobytes = 0] = line.trim().split(/\s+/).map(Number);
    return pid ? { pid, parent, group, threads: 1, residentBytes: kilobytes * 1024 } : [];
  });
}

/** As `residentBytes`, but pages that forked processes share are divided among them. It is slower to find. */
export function proportionalBytes({ pid, residentBytes }: Process): number {
  const totals = readSettings(`/proc/${pid}/smaps_rollup`);
  if (!totals.includes('Pss_Anon')) return residentBytes;
  return (numberAfter('Pss_Anon', totals) + numberAfter('Pss_Shmem', totals) + numberAfter('SwapPss', totals)) * 1024;
}

export function freeBytes(folder: string): number {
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

/** The files under these folders that were written since a time, each once however many names it has. */
export async function filesWrittenSince(folders: string[], since: number): Promise<WrittenFile[]> {
  const written = new Map<string, WrittenFile>();
  const pending = [...folders];
  let seen = 0;
  for (let path = pending.pop(); path !== undefined; path = pending.pop()) {
    const found = statOf(path);
    if (found?.isDirectory()) for (const entry of pathsIn(path)) pending.push(entry);
    // A copy can keep its old time of change, and a file that is only linked or moved was not written.
    if (found && (found.birthtimeMs >= since || (found.ctimeMs >= since && found.mtimeMs >= since))) {
      const isNew = found.isFile() && found.birthtimeMs >= since;
      written.set(`${found.dev} ${found.ino}`, { path, bytes: found.blocks * 512, isNew });
    }
    if (++seen % 1000 === 0) await nextTurn();
  }
  return [...written.values()];
}
