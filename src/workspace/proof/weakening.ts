import { skipsAdded } from '../../core/checks/test-changes.js';
import { undoneLine } from '../../core/checks/weakening.js';
import type { Repository } from '../git/repository.js';

/**
 * Describes how `head` weakens the test in the red commit, or returns undefined. The test's lines must still be there,
 * with no skip added. Lines that contain `debugTag` are ignored.
 */
export async function findWeakening(
  repository: Repository,
  { red, head, debugTag }: { red: { commit: string; base: string }; head: string; debugTag?: string },
): Promise<string | undefined> {
  const touched = new Set((await repository.listChangedFiles(red.commit, head)).map(({ path }) => path));
  for (const { path } of await repository.listChangedFiles(red.base, red.commit)) {
    if (!touched.has(path)) continue;
    const [before, final] = [await repository.readFile(red.commit, path), await repository.readFile(head, path)];
    if (final === undefined) return `${path} is gone`;
    const diff = await repository.diff(red.base, red.commit, [path]);
    if (/^Binary files /m.test(diff)) return `${path} has changed`;
    const kept = final.split('\n').filter((text) => !debugTag || !text.includes(debugTag));
    const line = undoneLine(diff, { red: before ?? '', final: kept.join('\n') });
    if (line !== undefined) return `the code starting at ${path}:${line} has changed`;
    const [skip] = skipsAdded(await repository.diff(red.commit, head, [path]));
    if (skip) return `${path}:${skip.line} skips a test`;
  }
  return undefined;
}
