// Keeps the lenses' findings out of the job's outputs until the judge has seen them. In a public repository the judge
// may be the first to spot a vulnerability in a finding. Until then they stay on the runner, where the sandbox cannot
// read them.
import { randomUUID } from 'node:crypto';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { parseJson } from '../core/packing.js';
import { type Result, resultSchema } from '../core/results/index.js';

const HELD = /^v1-held\.([0-9a-f-]{36})$/;

const fileOf = (temporary: string, id: string): string => join(temporary, `fix-issue-held-${id}.json`);

/** Saves the result on the runner, and returns an output that refers to it. */
export async function holdFindings(temporary: string, result: Result<'review-lens'>): Promise<string> {
  const id = randomUUID();
  await writeFile(fileOf(temporary, id), JSON.stringify(result));
  return `v1-held.${id}`;
}

/** Undefined if the input refers to no held result, or if that is on another runner. */
export async function readHeldFindings(temporary: string, input = ''): Promise<Result<'review-lens'> | undefined> {
  const id = HELD.exec(input)?.[1];
  const json = id && (await readFile(fileOf(temporary, id), 'utf8').catch(() => undefined));
  return resultSchema('review-lens').safeParse(parseJson(json)).data;
}

/** The part of the lenses' result that `triage` may publish: no findings if the judge suspects a vulnerability. */
export function publishableResult(
  lenses: Result<'review-lens'>,
  { stop }: Pick<Result<'triage'>, 'stop'>,
): Result<'review-lens'> {
  return stop?.reason === 'vulnerability' ? { stop, charges: lenses.charges } : lenses;
}
