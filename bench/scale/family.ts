// GNU time knows only the largest process of a stage. This watches all of them, to add up those that run together.
import { readdirSync, readFileSync } from 'node:fs';

const EVERY_MS = 20;

export interface Family {
  /** The most resident memory that the stage and its descendants held at one time, in 10^6 bytes. */
  togetherMb: number;
  child: { name: string; peakMb: number };
}

/** Empty for a process that has ended. */
function about(pid: number, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'latin1');
  } catch {
    return '';
  }
}

const field = (status: string, name: string) => new RegExp(`^${name}:\\s*(\\S+)`, 'm').exec(status)?.[1];
const megabytes = (status: string, name: string) => (Number(field(status, name) ?? 0) * 1024) / 1e6;

/** Samples all that descends from the timer, whose one child is the stage. Returns the way to end that. */
export function watchFamily(timer: number): () => Family {
  const family: Family = { togetherMb: 0, child: { name: 'none', peakMb: 0 } };
  const parents = new Map<number, number>();
  const descends = (pid: number | undefined): boolean => pid === timer || (!!pid && descends(parents.get(pid)));

  function sample(): void {
    const pids = readdirSync('/proc').map(Number).filter(Boolean);
    for (const pid of parents.keys()) if (!pids.includes(pid)) parents.delete(pid);
    for (const pid of pids) if (!parents.has(pid)) parents.set(pid, Number(field(about(pid, 'status'), 'PPid')));
    const members = pids.filter((pid) => pid !== timer && descends(pid));
    const stage = members.find((pid) => parents.get(pid) === timer);
    const stagesWords = stage && about(stage, 'cmdline');
    let together = 0;
    for (const pid of members) {
      // Between fork and exec a child shows the stage's own memory a second time.
      if (pid !== stage && ['', stagesWords].includes(about(pid, 'cmdline'))) continue;
      const status = about(pid, 'status');
      together += megabytes(status, 'VmRSS');
      const peakMb = megabytes(status, 'VmHWM');
      if (pid === stage || peakMb <= family.child.peakMb) continue;
      family.child = { name: field(status, 'Name')?.replace('MainThread', 'node') ?? '', peakMb };
    }
    family.togetherMb = Math.max(family.togetherMb, together);
  }

  const sampler = setInterval(sample, EVERY_MS);
  return () => {
    clearInterval(sampler);
    return family;
  };
}
