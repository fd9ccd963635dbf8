// A job's log, as GitLab Runner writes it.
import { jobStatus } from './pipelines.ts';
import type { Job, Pipeline } from './records.ts';

const MAX_BYTES = 4 * 1024 * 1024;
/** The runner ends an entry when it has held so much without a line feed. */
const MAX_ENTRY = 8 * 1024;

const CLEAR = '\x1b[0K';
const coloured = (code: number, text: string) => `\x1b[${code};1m${text}\x1b[0;m`;

/** One write to a stream: `00O` is the runner's own, `01O` the script's output, and `01E` its errors. */
type Write = [stream: string, text: string];

export function traceOf({ project, ref, sha }: Pipeline, job: Job): Buffer {
  const status = jobStatus(job);
  if (!['running', 'success', 'failed', 'canceled'].includes(status)) return Buffer.alloc(0);
  const started = Date.parse(job.createdAt);
  const marker = (edge: string, name: string): Write => [
    '00O',
    `section_${edge}:${Math.floor(started / 1000)}:${name}\r${CLEAR}`,
  ];
  const section = (name: string, title: string, ...writes: Write[]): Write[] => [
    marker('start', name),
    ['00O', `${CLEAR}${coloured(36, title)}\x1b[0;m\n`],
    ...writes,
    marker('end', name),
  ];
  const output = (status === 'running' ? '' : (job.script.log ?? '')).match(/[^\n]*\n|[^\n]+/g) ?? [];
  const writes: Write[] = [
    ['00O', `${CLEAR}Running with gitlab-runner 19.4.0 (0a1b2c3d)\x1b[0;m\n`],
    ...section('prepare_executor', 'Preparing the "docker" executor', [
      '00O',
      `${CLEAR}Using Docker executor with image node:20 ...\x1b[0;m\n`,
    ]),
    ...section(
      'get_sources',
      'Getting source from Git repository',
      ['01O', `${coloured(32, 'Fetching changes with git depth set to 20...')}\n`],
      ['01E', `From ${project.url}\n`],
      ['01O', `${coloured(32, `Checking out ${sha.slice(0, 8)} as detached HEAD (ref is ${ref})...`)}\n`],
    ),
    ...section('step_script', 'Executing "step_script" stage of the job script', [
      '01O',
      `${coloured(32, `$ make ${job.script.name}`)}\n`,
    ]),
  ];
  const closing = writes.pop() as Write;
  for (const line of output) {
    const whole = line.endsWith('\n') ? line : `${line}\n`;
    for (let at = 0; at < whole.length; at += MAX_ENTRY) writes.push(['01O', whole.slice(at, at + MAX_ENTRY)]);
  }
  if (status !== 'running') {
    const failure = status === 'canceled' ? 'canceled' : 'exit code 1';
    const verdict =
      status === 'success' ? coloured(32, 'Job succeeded') : coloured(31, `ERROR: Job failed: ${failure}\n`);
    const cleanup = section('cleanup_file_variables', 'Cleaning up project directory and file based variables');
    writes.push(closing, ...cleanup, ['00O', `${verdict}\n`]);
  }
  const text = project.settings.logTimestamps
    ? withTimestamps(writes, started)
    : writes.map(([, text]) => text).join('');
  return cutAtLimit(Buffer.from(text));
}

/** Each entry has the time, its stream, and `+` if it continues that stream's last entry. */
function withTimestamps(writes: Write[], started: number): string {
  const time = new Date(started).toISOString().slice(0, -1);
  const unfinished = new Set<string>();
  const entries = writes.flatMap(([stream, text]) => text.split(/(?<=\n)/).map((part): Write => [stream, part]));
  return entries
    .map(([stream, text], index) => {
      const header = `${time}${`${Math.min(index, 999)}`.padStart(3, '0')}Z ${stream}${unfinished.delete(stream) ? '+' : ' '}`;
      if (text.endsWith('\n')) return header + text;
      unfinished.add(stream);
      return `${header}${text}\n`;
    })
    .join('');
}

/** It is the end that is lost, and with it the cause of a failure. */
function cutAtLimit(log: Buffer): Buffer {
  if (log.length <= MAX_BYTES) return log;
  const notice = `Job's log exceeded limit of ${MAX_BYTES} bytes.\nJob execution will continue but no more output will be collected.`;
  return Buffer.concat([log.subarray(0, MAX_BYTES), Buffer.from(`\n${coloured(33, notice)}\n`)]);
}
