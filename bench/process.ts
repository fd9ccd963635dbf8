import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { findProgram } from '../scripts/tools.mjs';

/** Of each stream only the end is kept, so that a loud process costs the benchmark nothing. */
const KEPT_CHARACTERS = 1_000_000;

export interface Launch {
  cwd: string;
  /** The whole environment: nothing is inherited. */
  env: Record<string, string | undefined>;
  /** Called once the process exists, with the id of the timer that is its parent. */
  onStart?(pid: number): void;
}

export interface Usage {
  status: number;
  stdout: string;
  stderr: string;
  wallMs: number;
  /** User and system time of the process and of every descendant that was waited for. */
  cpuMs: number;
  /** The kernel's high-water mark of resident memory, in 10^6 bytes, of the largest of those processes. */
  peakMb: number;
}

/** Runs a command to its end under GNU time. A failure is in `status`, for the caller to judge. */
export async function measureProcess(command: readonly string[], { cwd, env, onStart }: Launch): Promise<Usage> {
  const folder = mkdtempSync(join(tmpdir(), 'fix-issue-usage-'));
  const report = join(folder, 'usage');
  const [timer, args] = [
    findProgram('time') ?? 'time',
    ['--quiet', '--format=%U %S %M', `--output=${report}`, '--', ...command],
  ];
  try {
    const child = spawn(timer, args, { cwd, env, stdio: ['ignore', 'pipe', 'pipe'] });
    // `spawn` returns at the exec, so what it costs to fork this large process is left out.
    const startedAt = performance.now();
    const output = { stdout: '', stderr: '' };
    for (const stream of ['stdout', 'stderr'] as const) {
      child[stream].setEncoding('utf8').on('data', (text: string) => {
        output[stream] = (output[stream] + text).slice(-KEPT_CHARACTERS);
      });
    }
    if (child.pid !== undefined) onStart?.(child.pid);
    const [status] = await once(child, 'close');
    const wallMs = performance.now() - startedAt;
    const [, user, system, kibibytes] = /^([\d.]+) ([\d.]+) (\d+)$/m.exec(readFileSync(report, 'utf8')) ?? [];
    if (!kibibytes) throw new Error(`GNU time did not measure ${command[0]}: ${output.stderr}`);
    const cpuMs = Math.round((Number(user) + Number(system)) * 1000);
    return { status: status ?? 1, ...output, wallMs, cpuMs, peakMb: (Number(kibibytes) * 1024) / 1e6 };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
