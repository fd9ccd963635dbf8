// Downloads the logs of failed jobs, and keeps only a digest of each and the signatures of what failed.

import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { RunJob } from '../../core/failed-run/rules.js';
import type { CiRuns } from '../../forge/ci-runs.js';
import { fileChunks } from '../../text/file-chunks.js';
import { classify, type Kind } from '../../text/log/line-kinds.js';
import { detachedCopy, readLines } from '../../text/log/lines.js';
import { messageSignature, nameSignature } from '../../text/log/normalise.js';
import { digestLog } from '../../text/log-digest.js';

export interface JobLog {
  job: RunJob;
  digest: string;
  signatures: string[];
}

const MAX_LOGS = 5;
const MAX_SIGNATURES = 2000;
const MAX_LINE_LENGTH = 4096;
/** Minitest names the test on the line after this. */
const HEADING = /^\d+\) (?:Error|Failure):$/;
/** Rust names the file on the line after the error. */
const LOCATION = /^--> \S/;

/** The names of failed tests, or else the diagnostics, or else the messages. Different failures often share a message. */
async function readSignatures(file: string): Promise<string[]> {
  const found = new Map<Kind, Set<string>>([
    ['test', new Set()],
    ['diagnostic', new Set()],
    ['message', new Set()],
  ]);
  let previous = classify('');
  await readLines(fileChunks(file), MAX_LINE_LENGTH, (text) => {
    const line = classify(text);
    const continues = HEADING.test(previous.body) || LOCATION.test(line.body);
    const { kind, body } = continues ? { kind: previous.kind, body: `${previous.body} ${line.body}` } : line;
    previous = line;
    const signatures = found.get(kind);
    if (signatures && signatures.size < MAX_SIGNATURES)
      signatures.add(detachedCopy(kind === 'test' ? nameSignature(body) : messageSignature(body)));
  });
  return [...([...found.values()].find(({ size }) => size > 0) ?? [])];
}

/** For the first few jobs. Those whose log is gone are left out. */
export async function readJobLogs(runs: CiRuns, jobs: RunJob[]): Promise<JobLog[]> {
  const folder = await mkdtemp(join(tmpdir(), 'fix-issue-log-'));
  const file = join(folder, 'job.log');
  try {
    const logs: JobLog[] = [];
    for (const job of jobs.slice(0, MAX_LOGS)) {
      const digest = (await runs.saveJobLog(job.id, file)) && (await digestLog(fileChunks(file))).digest;
      if (digest) logs.push({ job, digest, signatures: await readSignatures(file) });
    }
    return logs;
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
