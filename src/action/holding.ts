import { randomUUID } from 'node:crypto';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { parseJson } from '../core/packing.js';
import { type Result, resultSchema } from '../core/results/index.js';

/**
 * In a public repository, the judge may be the first to see a vulnerability in a finding. So the lenses can leave their
 * findings on the runner, where the sandbox cannot read them, and `triage` hands them on once it has seen none.
 */

const HELD = /^v1-held\.([0-9a-f-]{36})$/;

const fileOf = (temporary: string, id: string): string => join(temporary, `fix-issue-held-${id}.json`);

/** The output that stands for the result. */
export async function hold(temporary: string, result: Result<'review-lens'>): Promise<string> {
  const id = randomUUID();
  await writeFile(fileOf(temporary, id), JSON.stringify(result));
  return `v1-held.${id}`;
}

/** Undefined when the input stands for no held result, or this is another runner. */
export async function takeHeld(temporary: string, input = ''): Promise<Result<'review-lens'> | undefined> {
  const id = HELD.exec(input)?.[1];
  const json = id && (await readFile(fileOf(temporary, id), 'utf8').catch(() => undefined));
  return resultSchema('review-lens').safeParse(parseJson(json)).data;
}

/** What `triage` may show of the lenses' result. */
export function released(
  lenses: Result<'review-lens'>,
  { stop }: Pick<Result<'triage'>, 'stop'>,
): Result<'review-lens'> {
  return stop?.reason === 'vulnerability' ? { stop, charges: lenses.charges } : lenses;
}
