import { chmodSync, closeSync, lstatSync, openSync, readdirSync, readSync, type Stats, writeSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { formsOf } from '../../text/redact.js';

const PIECE_BYTES = 4 * 2 ** 20;

export interface Traces {
  secrets: string[];
  /** By the file system's clock. */
  since: number;
  folders: string[];
}

/** Overwrites secrets in the files that a set-up wrote, with as many `x`, so that caches keep their layout. */
export async function scrub({ secrets, since, folders }: Traces): Promise<void> {
  // A password that is a plain word stands in installed code too.
  const forms = secrets
    .filter((secret) => !/^[a-z]{0,15}$/i.test(secret))
    .flatMap(formsOf)
    .map((form) => Buffer.from(form));
  if (forms.length === 0) return;
  const pending = [...folders];
  for (let path = pending.pop(); path !== undefined; path = pending.pop()) {
    const found = statOf(path);
    if (found?.isDirectory()) {
      for (const entry of entriesOf(path)) pending.push(entry);
      await nextTurn();
    } else if (found?.isFile() && found.ctimeMs >= since) {
      unlessGone(() => overwrite(path, found, forms));
    }
  }
}

function overwrite(file: string, { mode, size }: Stats, forms: Buffer[]): void {
  const places = placesOf(forms, file, size);
  if (places.length === 0) return;
  chmodSync(file, mode | 0o200);
  const descriptor = openSync(file, 'r+');
  try {
    for (const { start, length } of places) writeSync(descriptor, 'x'.repeat(length), start);
  } finally {
    closeSync(descriptor);
  }
  chmodSync(file, mode);
}

/** Reads the file in pieces that overlap, so that its size does not matter. */
function placesOf(forms: Buffer[], file: string, size: number): { start: number; length: number }[] {
  const places = [];
  const buffer = Buffer.allocUnsafe(Math.min(size, PIECE_BYTES + Math.max(...forms.map(({ length }) => length))));
  const descriptor = openSync(file, 'r');
  try {
    for (let offset = 0; offset < size; offset += PIECE_BYTES) {
      const piece = buffer.subarray(0, readSync(descriptor, buffer, 0, buffer.length, offset));
      for (const form of forms) {
        for (let at = piece.indexOf(form); at >= 0; at = piece.indexOf(form, at + 1)) {
          places.push({ start: offset + at, length: form.length });
        }
      }
    }
  } finally {
    closeSync(descriptor);
  }
  return places;
}

const statOf = (path: string): Stats | undefined => unlessGone(() => lstatSync(path));

function entriesOf(folder: string): string[] {
  return (unlessGone(() => readdirSync(folder)) ?? []).map((name) => join(folder, name));
}

/** Other programs' files come and go, and not all are ours to read. */
function unlessGone<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (/^(ENOENT|ENOTDIR|EACCES|EPERM|ENAMETOOLONG)$/.test((error as NodeJS.ErrnoException).code ?? ''))
      return undefined;
    throw error;
  }
}
