import { existsSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { LENS_FOLDER } from '../../core/lenses.js';
import { Stop } from '../../core/stop.js';
import type { Git } from '../git.js';
import { overNetwork } from '../network.js';
import { withAuthority } from '../repository.js';

export const BASE_BRANCH = 'main';
export const IDENTITY = { name: 'fix-issue', email: 'fix-issue@localhost' };

const ANY_COMMIT = '--upload-pack=git -c uploadpack.allowAnySHA1InWant=true upload-pack';

export interface Past {
  /** A clone on this machine, or a URL. */
  source: string;
  token: string | undefined;
  commit: string;
  /** Today's own lenses, by file name, which a commit of the past would lack. */
  lenses: Record<string, string>;
}

/**
 * A repository with one commit and its ancestors, and no remote. A fetch sends only what that commit reaches, where
 * a clone, a worktree or an alternate would hold the real fix too. One that is there already is left as it is.
 */
export async function pastClone(here: Git, root: string, { source, token, commit, lenses }: Past): Promise<Git> {
  if (existsSync(root)) return here.at(root);
  const partial = `${root}.partial`;
  rmSync(partial, { recursive: true, force: true });
  mkdirSync(partial, { recursive: true });
  const git = here.at(partial);
  const format = `--object-format=${commit.length > 40 ? 'sha256' : 'sha1'}`;
  await git.run(['init', '--quiet', '--template=', `--initial-branch=${BASE_BRANCH}`, format]);
  // The reflog would say where the source lies.
  const settings = { 'core.logAllRefUpdates': 'false', 'user.name': IDENTITY.name, 'user.email': IDENTITY.email };
  for (const setting of Object.entries(settings)) await git.run(['config', ...setting]);

  // Tags of the ancestors come along, since builds take their version from them.
  const fetch = ['fetch', '--quiet', '--no-write-fetch-head', '--no-recurse-submodules', '--update-shallow'];
  const wanted = [...(existsSync(source) ? [ANY_COMMIT] : []), source, `${commit}:refs/heads/${BASE_BRANCH}`];
  const { exitCode, stderr } = await overNetwork(() =>
    git.result([...fetch, '--update-head-ok', ...wanted], withAuthority(source, token)),
  );
  if (exitCode !== 0) {
    const cause = `Commit ${commit.slice(0, 7)} could not be fetched from ${source}: ${stderr.trim().slice(0, 500)}`;
    throw new Stop('forge', cause, 'Check the network, or run this in a full clone that has the commit.');
  }
  await git.run(['reset', '--quiet', '--hard']);
  await addLenses(git, lenses);
  renameSync(partial, root);
  return here.at(root);
}

/** Through the index, since the past's files may be links to anywhere. */
async function addLenses(git: Git, lenses: Past['lenses']): Promise<void> {
  if (Object.keys(lenses).length === 0) return;
  for (const [name, input] of Object.entries(lenses)) {
    const blob = await git.run(['hash-object', '-w', '--stdin'], { input });
    await git.run(['update-index', '--add', '--replace', '--cacheinfo', `100644,${blob},${LENS_FOLDER}/${name}`]);
  }
  await git.run(['commit', '--quiet', '--allow-empty', '--message', 'Add the review lenses']);
  await git.run(['reset', '--quiet', '--hard']);
}
