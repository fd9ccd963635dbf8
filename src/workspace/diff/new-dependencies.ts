import { isManifest, newlyDeclared } from '../../core/checks/manifests.js';
import type { ChangedFile, NewDependencies } from '../../core/results/index.js';
import type { Repository } from '../git/repository.js';

const MAX_MANIFEST = 1_000_000;

/** Lists the dependencies that a change adds, by manifest. `added` is null for a manifest that cannot be read. */
export async function findNewDependencies(
  repository: Repository,
  { base, head, files }: { base: string; head: string; files: ChangedFile[] },
): Promise<NewDependencies[]> {
  const found: NewDependencies[] = [];
  for (const manifest of files.map(({ path }) => path).filter(isManifest)) {
    const after = await repository.readFile(head, manifest);
    if (after === undefined) continue;
    const before = (await repository.readFile(base, manifest))?.slice(0, MAX_MANIFEST);
    const added = after.length <= MAX_MANIFEST ? newlyDeclared(manifest, before, after) : undefined;
    if (added?.length !== 0) found.push({ manifest, added: added ?? null });
  }
  return found;
}
