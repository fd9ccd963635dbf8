// Makes the clone in which a case runs, and extracts the resulting patch from it.
import { isUtf8 } from 'node:buffer';
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isTestFile } from '../../core/checks/test-files.js';
import { besideConfig, CONFIG_PATHS_ON_GITLAB } from '../../core/config/locations.js';
import { LENS_FOLDER } from '../../core/review/lenses.js';
import { Stop } from '../../core/stop.js';
import { withoutFilters } from '../../workspace/git/filters.js';
import type { Git } from '../../workspace/git/git.js';
import { tokenSettings } from '../../workspace/git/repository.js';
import { withNetworkRetries } from '../../workspace/git/retry.js';
import type { Workspace } from '../../workspace/workspace.js';

export const BASE_BRANCH = 'main';
export const IDENTITY = { name: 'fix-issue', email: 'fix-issue@localhost' };

const CHANGE_BRANCH = 'change';
const ANY_COMMIT = '--upload-pack=git -c uploadpack.allowAnySHA1InWant=true upload-pack';

export interface PastCloneOptions {
  /** A clone on this machine, or a URL. */
  source: string;
  token: string | undefined;
  commit: string;
  /** A child of `commit` to fetch as well, and to check out. */
  change?: string;
  /** The name of the clone's folder. Some builds take the project's name from it. */
  name: string;
  /** The repository's current lenses, by file name. They replace those of the old commit. */
  lenses: Record<string, string>;
}

/**
 * Makes a repository with one commit and its ancestors, and no remote, unless it exists already. It fetches, because a
 * clone, a worktree or an alternate would also hold the real fix.
 */
export async function makePastClone(
  here: Git,
  folder: string,
  { source, token, commit, change, name, lenses }: PastCloneOptions,
): Promise<Git> {
  // An existing clone may have another name, if it was made from another worktree.
  const existing = existsSync(folder) && readdirSync(folder).find((entry) => existsSync(join(folder, entry, '.git')));
  if (existing) return here.inFolder(join(folder, existing));
  const partial = `${folder}.partial`;
  for (const leftover of [folder, partial]) rmSync(leftover, { recursive: true, force: true });
  mkdirSync(join(partial, name), { recursive: true });
  const git = await withoutFilters(here.inFolder(join(partial, name)));
  const format = `--object-format=${commit.length > 40 ? 'sha256' : 'sha1'}`;
  await git.run(['init', '--quiet', '--template=', `--initial-branch=${BASE_BRANCH}`, format]);
  // Turn off the reflog, which would reveal the source's path.
  const settings = { 'core.logAllRefUpdates': 'false', 'user.name': IDENTITY.name, 'user.email': IDENTITY.email };
  for (const entry of Object.entries(settings)) await git.run(['config', ...entry]);

  // Tags of the ancestors come along, since builds take their version from them.
  const fetch = ['fetch', '--quiet', '--no-write-fetch-head', '--no-recurse-submodules', '--update-shallow'];
  const refs = [`${commit}:refs/heads/${BASE_BRANCH}`, ...(change ? [`${change}:refs/heads/${CHANGE_BRANCH}`] : [])];
  const wanted = [...(existsSync(source) ? [ANY_COMMIT] : []), source, ...refs];
  const { exitCode, stderr } = await withNetworkRetries(() =>
    git.withSettings(tokenSettings(source, { token })).exec([...fetch, '--update-head-ok', ...wanted]),
  );
  if (exitCode !== 0) {
    const cause = `Commit ${commit.slice(0, 7)} could not be fetched from ${source}: ${stderr.trim().slice(0, 500)}`;
    throw new Stop('forge', cause, 'Check the network, or run this in a full clone that has the commit.');
  }
  await git.run(['reset', '--quiet', '--hard']);
  await setLenses(git, lenses);
  if (change) await git.run(['checkout', '--quiet', CHANGE_BRANCH, '--']);
  renameSync(partial, folder);
  return here.inFolder(join(folder, name));
}

/** Replaces the lenses through the index, since the old commit's files may be symlinks to anywhere. */
async function setLenses(git: Git, lenses: PastCloneOptions['lenses']): Promise<void> {
  await git.run(['rm', '-r', '--quiet', '--ignore-unmatch', '--', ...besideConfig(CONFIG_PATHS_ON_GITLAB, 'lenses')]);
  for (const [name, input] of Object.entries(lenses)) {
    const blob = await git.run(['hash-object', '-w', '--stdin'], { input });
    await git.run(['update-index', '--add', '--replace', '--cacheinfo', `100644,${blob},${LENS_FOLDER}/${name}`]);
  }
  if (!(await git.run(['diff-index', '--cached', '--name-only', 'HEAD']))) return;
  await git.run(['commit', '--quiet', '--message', 'Bring the review lenses up to date']);
  await git.run(['reset', '--quiet', '--hard']);
}

/**
 * Writes a branch's changes as a patch, and returns its path. A prediction leaves out new test files: SWE-bench's
 * harness applies its own tests on top, and applies none if one of its new files exists already.
 */
export async function writeBranchPatch(
  { repository, tempCommits }: Workspace,
  branch: string,
  { asPrediction }: { asPrediction: boolean },
): Promise<string> {
  const base = await repository.git.run(['rev-parse', `refs/heads/${BASE_BRANCH}`]);
  const head = `refs/heads/${branch}`;
  if (!asPrediction) return tempCommits.writePatch(base, head);
  const added = await repository.git.list(['diff-tree', '-r', '-z', '--name-only', '--diff-filter=A', base, head]);
  const tests = added.filter((path) => isTestFile(path));
  const state = await tempCommits.createFromCommit(await repository.git.run(['rev-parse', head]), base, tests);
  const patch = await tempCommits.writePatch(base, state);
  // A prediction is a JSON string, which cannot hold other bytes. git's binary form is ASCII.
  return isUtf8(readFileSync(patch)) ? patch : withAllBinary(repository.git, () => tempCommits.writePatch(base, state));
}

/**
 * Makes git diff every file as binary. Only `info/attributes` overrides the project's attributes, and our clone has no
 * such file to lose.
 */
async function withAllBinary<T>(git: Git, work: () => Promise<T>): Promise<T> {
  const file = await git.run(['rev-parse', '--path-format=absolute', '--git-path', 'info/attributes']);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, '* -diff\n');
  return work().finally(() => rmSync(file));
}
