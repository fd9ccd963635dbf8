import { isUtf8 } from 'node:buffer';
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isTestFile } from '../../core/checks/test-files.js';
import { LENS_FOLDER } from '../../core/review/lenses.js';
import { Stop } from '../../core/stop.js';
import type { Git } from '../../workspace/git.js';
import { overNetwork } from '../../workspace/network.js';
import { withAuthority } from '../../workspace/repository.js';
import type { Workspace } from '../../workspace/workspace.js';

export const BASE_BRANCH = 'main';
export const IDENTITY = { name: 'fix-issue', email: 'fix-issue@localhost' };

const ANY_COMMIT = '--upload-pack=git -c uploadpack.allowAnySHA1InWant=true upload-pack';

export interface Past {
  /** A clone on this machine, or a URL. */
  source: string;
  token: string | undefined;
  commit: string;
  /** For the clone's own folder, from which some builds take the project's name. */
  name: string;
  /** Today's own lenses, by file name, in place of whichever the past had. */
  lenses: Record<string, string>;
}

/**
 * A repository with one commit and its ancestors, and no remote. A fetch sends only what that commit reaches, where
 * a clone, a worktree or an alternate would hold the real fix too. One that is there already is left as it is.
 */
export async function pastClone(
  here: Git,
  folder: string,
  { source, token, commit, name, lenses }: Past,
): Promise<Git> {
  // It may have another name, if it was made from another worktree.
  const made = existsSync(folder) && readdirSync(folder).find((entry) => existsSync(join(folder, entry, '.git')));
  if (made) return here.at(join(folder, made));
  const partial = `${folder}.partial`;
  for (const leftover of [folder, partial]) rmSync(leftover, { recursive: true, force: true });
  mkdirSync(join(partial, name), { recursive: true });
  const git = here.at(join(partial, name));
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
  await setLenses(git, lenses);
  renameSync(partial, folder);
  return here.at(join(folder, name));
}

/** Through the index, since the past's files may be links to anywhere. */
async function setLenses(git: Git, lenses: Past['lenses']): Promise<void> {
  await git.run(['rm', '-r', '--quiet', '--ignore-unmatch', '--', LENS_FOLDER]);
  for (const [name, input] of Object.entries(lenses)) {
    const blob = await git.run(['hash-object', '-w', '--stdin'], { input });
    await git.run(['update-index', '--add', '--replace', '--cacheinfo', `100644,${blob},${LENS_FOLDER}/${name}`]);
  }
  if (!(await git.run(['diff-index', '--cached', '--name-only', 'HEAD']))) return;
  await git.run(['commit', '--quiet', '--message', 'Bring the review lenses up to date']);
  await git.run(['reset', '--quiet', '--hard']);
}

/**
 * Writes what a branch changes as a patch, and returns the file. SWE-bench's harness applies its tests on top of a
 * prediction, and applies none of them if one is a new file that is there already.
 */
export async function patchOfBranch(
  { repository, states }: Workspace,
  branch: string,
  { asPrediction }: { asPrediction: boolean },
): Promise<string> {
  const base = await repository.git.run(['rev-parse', `refs/heads/${BASE_BRANCH}`]);
  const head = `refs/heads/${branch}`;
  if (!asPrediction) return states.patchOf(base, head);
  const added = await repository.git.list(['diff-tree', '-r', '-z', '--name-only', '--diff-filter=A', base, head]);
  const tests = added.filter((path) => isTestFile(path));
  const state = await states.ofCommit(await repository.git.run(['rev-parse', head]), base, tests);
  const patch = await states.patchOf(base, state);
  // A prediction is a JSON string, which cannot hold other bytes. git's binary form is ASCII.
  return isUtf8(readFileSync(patch)) ? patch : withAllBinary(repository.git, () => states.patchOf(base, state));
}

/** Only this file outranks the project's own attributes. A past clone has none to lose. */
async function withAllBinary<T>(git: Git, work: () => Promise<T>): Promise<T> {
  const file = await git.run(['rev-parse', '--path-format=absolute', '--git-path', 'info/attributes']);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, '* -diff\n');
  return work().finally(() => rmSync(file));
}
