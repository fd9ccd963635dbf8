import { existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { parseJson } from '../core/packing.js';
import { Stop } from '../core/stop.js';
import { redact } from '../text/redact.js';
import { waitForLock } from '../workspace/lock.js';
import { writeWhole } from '../workspace/write-whole.js';

/** The files of local work: one for each piece, named by its number, in a folder under `.git`. */

const FORMAT_VERSION = 1;
const NUMBERING_WAIT_MS = 10_000;

export const Note = z.object({ id: z.int(), on: z.int(), body: z.string(), createdAt: z.string() });

const Records = z.object({
  version: z.literal(FORMAT_VERSION),
  number: z.int(),
  words: z.string(),
  comments: z.array(Note),
  reviews: z.array(Note),
  pulls: z.array(
    z.object({
      number: z.int(),
      branch: z.string(),
      base: z.string(),
      title: z.string(),
      body: z.string(),
      draft: z.boolean(),
      head: z.string(),
    }),
  ),
});
export type Records = z.infer<typeof Records>;

export const localWorkFile = (folder: string, number: number): string => join(folder, `${number}.json`);

export function localWorkNumbers(folder: string): number[] {
  const names = existsSync(folder) ? readdirSync(folder) : [];
  return names.flatMap((name) => /^(\d+)\.json$/.exec(name)?.slice(1).map(Number) ?? []).sort((a, b) => a - b);
}

const jsonOf = (folder: string, number: number): unknown =>
  parseJson(readFileSync(localWorkFile(folder, number), 'utf8'));

export function readRecords(folder: string, number: number): Records {
  const file = localWorkFile(folder, number);
  if (!existsSync(file))
    throw new Stop('usage', `This clone has no local work ${number}.`, '`fix-issue list` shows what it has.');
  const records = Records.safeParse(jsonOf(folder, number));
  if (records.success) return records.data;
  throw new Stop('usage', `${file} is damaged, or from a newer fix-issue.`, 'Upgrade, or delete it to start afresh.');
}

export function saveRecords(folder: string, records: Records): void {
  mkdirSync(folder, { recursive: true });
  writeWhole(localWorkFile(folder, records.number), JSON.stringify(records, null, 2));
}

/** The same words are the same piece of work, so running again carries on. New words get the next number, unsaved. */
export function recordsFor(folder: string, typed: string): Records {
  const words = redact(typed);
  const numbers = localWorkNumbers(folder);
  const SameWords = z.object({ words: z.literal(words) });
  const known = numbers.find((number) => SameWords.safeParse(jsonOf(folder, number)).success);
  if (known !== undefined) return readRecords(folder, known);
  return { version: FORMAT_VERSION, number: Math.max(0, ...numbers) + 1, words, comments: [], reviews: [], pulls: [] };
}

export function hasLocalWork(folder: string, words: string): boolean {
  return recordsFor(folder, words).comments.length > 0;
}

/** The number of the work with these words. A new one is saved at once, so that no other run can take it. */
export async function numberFor(folder: string, words: string): Promise<number> {
  mkdirSync(folder, { recursive: true });
  const lock = await waitForLock(join(folder, 'numbering.lock'), NUMBERING_WAIT_MS);
  if (!lock) throw new Stop('usage', 'Another run in this clone is stuck while it starts.', 'Resume it, or end it.');
  try {
    const records = recordsFor(folder, words);
    if (!existsSync(localWorkFile(folder, records.number))) saveRecords(folder, records);
    return records.number;
  } finally {
    lock.release();
  }
}
