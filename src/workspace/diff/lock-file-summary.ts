import { lockChanges } from '../../core/review/lock-files/changes.js';
import { type LockedPackage, parseLockFile } from '../../core/review/lock-files/readers.js';
import type { Patch } from '../../text/diff-parts.js';
import { jsonEscape } from '../../text/escape.js';
import type { Repository } from '../git/repository.js';

/** A hunk header that covers no lines, so that no review comment is placed on the summary. */
const SUMMARY_HUNK = '@@ -0,0 +0,0 @@ not the lines of this lock file, but a summary made by code';
/** Up to this size, a patch that changes no package is shown as it is. */
const MAX_PLAIN_PATCH = 50_000;
const NO_PACKAGE_CHANGED = "no package's version, source or checksum changed; the file differs only in other ways";

/**
 * Replaces the lines of a lock file's patch with a summary of the changed packages. Returns undefined when reviewers
 * must read the lines themselves, as for a format that we do not know.
 */
export async function summariseLockFile(
  repository: Repository,
  { base, head }: { base: string; head: string },
  patch: Patch,
): Promise<Patch | undefined> {
  const readPackages = async (commit: string, path: string): Promise<LockedPackage[] | undefined> => {
    const text = await repository.readFile(commit, path);
    return text === undefined ? [] : parseLockFile(path, text);
  };
  const [before, after] = [await readPackages(base, patch.oldPath ?? patch.path), await readPackages(head, patch.path)];
  if (!before || !after || before.length + after.length === 0) return undefined;
  // Escape everything but ASCII, so that a look-alike letter in a name or URL is visible.
  const changes = lockChanges(before, after).map((line) => line.replace(/[^ -~]/g, jsonEscape));
  if (changes.length === 0 && patch.text.length <= MAX_PLAIN_PATCH) return undefined;
  const header = patch.text.slice(0, patch.text.indexOf('\n@@ ') + 1 || undefined);
  const lines = [SUMMARY_HUNK, ...(changes.length > 0 ? changes : [NO_PACKAGE_CHANGED])];
  return { ...patch, text: `${header}${lines.join('\n')}\n` };
}
