import { chmodSync, lstatSync, readdirSync, readFileSync, type Stats, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { formsOf } from '../../text/redact.js';

const MAX_FILE_BYTES = 64 * 2 ** 20;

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
    } else if (found?.isFile() && found.ctimeMs >= since && found.size <= MAX_FILE_BYTES) {
      unlessGone(() => overwrite(path, found.mode, forms));
    }
  }
}

function overwrite(file: string, mode: number, forms: Buffer[]): void {
  const bytes = readFileSync(file);
  const found = forms.filter((form) => bytes.includes(form));
  if (found.length === 0) return;
  const clean = Buffer.from(bytes);
  for (const form of found) {
    for (let at = bytes.indexOf(form); at >= 0; at = bytes.indexOf(form, at + 1)) clean.fill('x', at, at + form.length);
  }
  chmodSync(file, mode | 0o200);
  writeFileSync(file, clean);
  chmodSync(file, mode);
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
