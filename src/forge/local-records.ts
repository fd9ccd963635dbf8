// Stores local work: one JSON file for each piece, named by its number, in a folder under `.git`.
import { existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { parseJson } from '../core/packing.js';
import { Stop } from '../core/stop.js';
import { redact } from '../text/redact.js';
import { writeAtomically } from '../workspace/storage/atomic-write.js';
import { waitForLock } from '../workspace/storage/file-lock.js';

const FORMAT_VERSION = 1;
const NUMBERING_WAIT_MS = 10_000;

/** A comment or a review. `on` is the number of its issue or pull request. */
export const StoredPost = z.object({ id: z.int(), on: z.int(), body: z.string(), createdAt: z.string() });

const LocalRecords = z.object({
  version: z.literal(FORMAT_VERSION),
  number: z.int(),
  /** The problem's description. */
  words: z.string(),
  comments: z.array(StoredPost),
  reviews: z.array(StoredPost),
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
export type LocalRecords = z.infer<typeof LocalRecords>;

export const localWorkFile = (folder: string, number: number): string => join(folder, `${number}.json`);

export function localWorkNumbers(folder: string): number[] {
  const names = existsSync(folder) ? readdirSync(folder) : [];
  return names.flatMap((name) => /^(\d+)\.json$/.exec(name)?.slice(1).map(Number) ?? []).sort((a, b) => a - b);
}

const readJson = (folder: string, number: number): unknown =>
  parseJson(readFileSync(localWorkFile(folder, number), 'utf8'));

export function readRecords(folder: string, number: number): LocalRecords {
  const file = localWorkFile(folder, number);
  if (!existsSync(file))
    throw new Stop('usage', `This clone has no local work ${number}.`, '`fix-issue list` shows what it has.');
  const records = LocalRecords.safeParse(readJson(folder, number));
  if (records.success) return records.data;
  throw new Stop('usage', `${file} is damaged, or from a newer fix-issue.`, 'Upgrade, or delete it to start over.');
}

export function saveRecords(folder: string, records: LocalRecords): void {
  mkdirSync(folder, { recursive: true });
  writeAtomically(localWorkFile(folder, records.number), JSON.stringify(records, null, 2));
}

/**
 * Finds the work with this description, so that running again resumes it. A new description gets the next number, which
 * is not saved yet.
 */
export function findOrCreateRecords(folder: string, rawDescription: string): LocalRecords {
  const description = redact(rawDescription);
  const numbers = localWorkNumbers(folder);
  const SameDescription = z.object({ words: z.literal(description) });
  const known = numbers.find((number) => SameDescription.safeParse(readJson(folder, number)).success);
  if (known !== undefined) return readRecords(folder, known);
  return {
    version: FORMAT_VERSION,
    number: Math.max(0, ...numbers) + 1,
    words: description,
    comments: [],
    reviews: [],
    pulls: [],
  };
}

export function hasLocalWork(folder: string, description: string): boolean {
  return findOrCreateRecords(folder, description).comments.length > 0;
}

/**
 * Returns the number of the work with this description. New work is saved at once, so that no other run can take its
 * number.
 */
export async function reserveWorkNumber(folder: string, description: string): Promise<number> {
  mkdirSync(folder, { recursive: true });
  const lock = await waitForLock(join(folder, 'numbering.lock'), NUMBERING_WAIT_MS);
  if (!lock) throw new Stop('usage', 'Another run in this clone is stuck while starting.', 'Resume it, or end it.');
  try {
    const records = findOrCreateRecords(folder, description);
    if (!existsSync(localWorkFile(folder, records.number))) saveRecords(folder, records);
    return records.number;
  } finally {
    lock.release();
  }
}
