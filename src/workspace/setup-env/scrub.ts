import { chmodSync, closeSync, lstatSync, openSync, readdirSync, readSync, type Stats, writeSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { encodedForms } from '../../text/redact.js';

const CHUNK_BYTES = 4 * 2 ** 20;

export interface ScrubOptions {
  secrets: string[];
  /** Only files that changed since this time, by the file system's clock, are searched. */
  since: number;
  folders: string[];
}

/**
 * Overwrites secrets in the files that a setup wrote. Each becomes the same number of `x`, so that caches keep their
 * layout.
 */
export async function scrub({ secrets, since, folders }: ScrubOptions): Promise<void> {
  // Skip a password that is a plain word, since it also occurs in installed code.
  const forms = secrets
    .filter((secret) => !/^[a-z]{0,15}$/i.test(secret))
    .flatMap(encodedForms)
    .map((form) => Buffer.from(form));
  if (forms.length === 0) return;
  const pending = [...folders];
  for (let path = pending.pop(); path !== undefined; path = pending.pop()) {
    const stats = tryLstat(path);
    if (stats?.isDirectory()) {
      for (const entry of listPaths(path)) pending.push(entry);
      await nextTurn();
    } else if (stats?.isFile() && stats.ctimeMs >= since) {
      ignoreInaccessible(() => overwrite(path, stats, forms));
    }
  }
}

function overwrite(file: string, { mode, size }: Stats, forms: Buffer[]): void {
  const matches = findMatches(forms, file, size);
  if (matches.length === 0) return;
  chmodSync(file, mode | 0o200);
  const descriptor = openSync(file, 'r+');
  try {
    for (const { start, length } of matches) writeSync(descriptor, 'x'.repeat(length), start);
  } finally {
    closeSync(descriptor);
  }
  chmodSync(file, mode);
}

/** Reads the file in overlapping chunks, so that its size does not matter. */
function findMatches(forms: Buffer[], file: string, size: number): { start: number; length: number }[] {
  const matches = [];
  const buffer = Buffer.allocUnsafe(Math.min(size, CHUNK_BYTES + Math.max(...forms.map(({ length }) => length))));
  const descriptor = openSync(file, 'r');
  try {
    for (let offset = 0; offset < size; offset += CHUNK_BYTES) {
      const chunk = buffer.subarray(0, readSync(descriptor, buffer, 0, buffer.length, offset));
      for (const form of forms) {
        for (let at = chunk.indexOf(form); at >= 0; at = chunk.indexOf(form, at + 1)) {
          matches.push({ start: offset + at, length: form.length });
        }
      }
    }
  } finally {
    closeSync(descriptor);
  }
  return matches;
}

const tryLstat = (path: string): Stats | undefined => ignoreInaccessible(() => lstatSync(path));

function listPaths(folder: string): string[] {
  return (ignoreInaccessible(() => readdirSync(folder)) ?? []).map((name) => join(folder, name));
}

/** Returns undefined for a file that has vanished or that we may not read, as happens with other programs' files. */
function ignoreInaccessible<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (/^(ENOENT|ENOTDIR|EACCES|EPERM|ENAMETOOLONG)$/.test((error as NodeJS.ErrnoException).code ?? ''))
      return undefined;
    throw error;
  }
}
