// A temporary clone that has commits, and only the files that it is asked for. It takes a few fetches, however many
// pull requests there are, and none of them counts against the API's rate limit.

import { Stop } from '../../core/stop.js';
import type { Git, GitResult } from '../../workspace/git/git.js';
import { DIFF_TREE, type Remote, Repository, tokenSettings } from '../../workspace/git/repository.js';
import { withNetworkRetries } from '../../workspace/git/retry.js';
import type { Range } from './commits.js';
import type { History } from './merged.js';

/** One commit that the server has dropped fails the whole fetch, which is then made again without it. */
const MAX_DROPPED_COMMITS = 5;
const DROPPED_COMMIT = /(?:not our ref|unadvertised object) ([0-9a-f]{40,64})/;

const asLines = (items: Iterable<string>): string => [...new Set(items)].map((item) => `${item}\n`).join('');

/** `empty` is in an empty folder. Throws a `forge` stop if the branches cannot be fetched. */
export async function cloneHistory(
  empty: Git,
  remote: Remote,
  wanted: { branches: string[]; commits: string[] },
): Promise<History> {
  // HEAD must name no branch that we fetch, or git would look for .mailmap in a tree that we do not have.
  await empty.run(['init', '--quiet', '--bare', '--template=', '--initial-branch=fix-issue-unborn']);
  const folder = empty.withSettings([['safe.bareRepository', 'all']]);
  await folder.run(['remote', 'add', 'origin', remote.url]);
  const online = folder.withSettings(tokenSettings(remote.url, remote));
  // Otherwise git would fetch each missing object by itself.
  const git = folder.withSettings(['', 'http.', 'https.'].map((name) => [`protocol.${name}allow`, 'never']));

  const fetch = (filter: string, names: Iterable<string>, from = online): Promise<GitResult> =>
    withNetworkRetries(() =>
      from.exec(['fetch', '--quiet', '--no-tags', '--no-write-fetch-head', `--filter=${filter}`, '--stdin', 'origin'], {
        input: asLines(names),
      }),
    );

  const existing = new Set(await new Repository(folder, remote).listRemoteBranches());
  const branches = wanted.branches
    .filter((name) => existing.has(name))
    .map((name) => `+refs/heads/${name}:refs/heads/${name}`);
  if (branches.length === 0) return { git };
  const { exitCode, stderr } = await fetch('tree:0', branches);
  if (exitCode !== 0) throw new Stop('forge', `The history could not be fetched: ${stderr.trim()}`, '');

  const commits = new Set(wanted.commits);
  for (let tries = 0; tries <= MAX_DROPPED_COMMITS && commits.size > 0; tries++) {
    const dropped = DROPPED_COMMIT.exec((await fetch('tree:0', commits)).stderr)?.[1];
    if (!dropped || !commits.delete(dropped)) break;
  }

  async function fetchChanges(ranges: Range[]): Promise<void> {
    // Without this, the server would leave out what belongs to the commits that we have.
    const direct = online.withSettings([['fetch.negotiationAlgorithm', 'noop']]);
    const trees = await git.run(['log', '--no-walk', '--format=%T', '--stdin'], { input: asLines(ranges.flat()) });
    await fetch('blob:none', trees.split('\n'), direct);
    const blobs: string[] = [];
    for (const range of ranges) {
      const raw = (await git.tryRun([...DIFF_TREE, '--no-renames', ...range])) ?? '';
      // Only files and symlinks have a blob. Their modes begin with 10 and 12.
      for (const [, oldMode, newMode, before = '', after = ''] of raw.matchAll(/^:(\d+) (\d+) (\w+) (\w+) /gm))
        blobs.push(...(/^1[02]/.test(oldMode ?? '') ? [before] : []), ...(/^1[02]/.test(newMode ?? '') ? [after] : []));
    }
    if (blobs.length > 0) await fetch('blob:none', blobs, direct);
  }
  return { git, fetchChanges };
}
