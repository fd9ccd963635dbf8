import { cpSync, existsSync, mkdtempSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { Git } from '../../../src/workspace/git/git.ts';
import type { GitHub } from '../github/index.ts';
import { launchGit } from '../launcher.ts';

/** A shallow clone of the default branch, as a job gets it. Runs at the same commit get copies of one clone. */
export async function checkOut(github: GitHub, target: string): Promise<void> {
  const original = join(github.folder, `checkout-${github.head()}`);
  if (!existsSync(original)) {
    const draft = mkdtempSync(`${original}-`);
    const clone = ['clone', '--quiet', '--depth=1', '--template=', `file://${github.git.path}`, draft];
    await new Git(github.folder, process.env, launchGit).run(clone);
    if (!existsSync(original)) renameSync(draft, original);
  }
  cpSync(original, target, { recursive: true, verbatimSymlinks: true });
}
