import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { fileChunks } from '../text/file-chunks.js';
import { digestLog } from '../text/log-digest.js';
import type { Services } from './context.js';

type FailedCheck = { name: string; run: number | null; summary: string };

/** Describes a failed CI check to a model: its log's digest and path, or the check's summary if it has no log. */
export async function describeCiFailure(services: Services, failure: FailedCheck): Promise<string> {
  const log = await downloadLog(services, failure);
  if (!log) return `${failure.name} failed and has no log. ${failure.summary}`.trim();
  return `${failure.name} failed. The full log is in ${log.file}.\n${log.digest}`;
}

/** The log's digest with no path, for a reader that cannot open this job's files. */
export async function digestCiFailure(services: Services, failure: FailedCheck): Promise<string> {
  return (await downloadLog(services, failure))?.digest ?? failure.summary;
}

async function downloadLog(
  { forge, workspace }: Services,
  { name, run }: FailedCheck,
): Promise<{ file: string; digest: string } | undefined> {
  const file = join(workspace.logs, `ci-${randomUUID().slice(0, 8)}.log`);
  if (run === null || !(await forge.ci?.saveLog({ name, run }, file))) return undefined;
  return { file, digest: (await digestLog(fileChunks(file))).digest };
}
