import { randomUUID } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { join } from 'node:path';
import { digestLog } from '../text/log-digest.js';
import type { Services } from './context.js';

type Failure = { name: string; run: number | null; summary: string };

/** A failed CI check for a model: the digest of its log and where to read the rest, or what it says of itself. */
export async function describeFailure(services: Services, failure: Failure): Promise<string> {
  const log = await logOf(services, failure);
  if (!log) return `${failure.name} failed and has no log. ${failure.summary}`.trim();
  return `${failure.name} failed. The full log is in ${log.file}.\n${log.digest}`;
}

/** For a reader who cannot open this job's files. */
export async function digestOfFailure(services: Services, failure: Failure): Promise<string> {
  return (await logOf(services, failure))?.digest ?? failure.summary;
}

async function logOf(
  { forge, workspace }: Services,
  { name, run }: Failure,
): Promise<{ file: string; digest: string } | undefined> {
  const file = join(workspace.logs, `ci-${randomUUID().slice(0, 8)}.log`);
  if (run === null || !(await forge.saveLog({ name, run }, file))) return undefined;
  return { file, digest: (await digestLog(createReadStream(file))).digest };
}
