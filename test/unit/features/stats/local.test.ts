import { join } from 'node:path';
import { expect, test } from 'vitest';
import { issueThread } from '../../../../src/core/thread.ts';
import { gatherStats } from '../../../../src/features/stats/index.ts';
import { localSource } from '../../../../src/features/stats/local-source.ts';
import { localForge } from '../../../../src/forge/local.ts';
import { Git } from '../../../../src/workspace/git/git.ts';
import { launchGit } from '../../../support/launcher.ts';
import { statusWith } from '../../../support/ledgers.ts';
import { GIT_ONLY, newRepository } from '../../workspace/clone.ts';

test('a local branch is seen to be merged, changed or reverted, however it was merged', async () => {
  const { root, git, commit } = newRepository({ 'README.md': '# Demo\n' });
  const place = {
    root,
    git: new Git(root, GIT_ONLY, launchGit),
    folder: join(root, '.git/work'),
    branch: 'main',
    user: 'ada',
  };
  const addTo = (branch: string, file: string) => {
    git('switch', '--quiet', branch);
    commit({ [file]: `${file}\n` });
    git('commit', '--quiet', '--amend', '--message', `Add ${file}`);
    const head = git('rev-parse', 'HEAD');
    git('switch', '--quiet', 'main');
    return head;
  };
  const merge = (branch: string) => git('merge', '--quiet', '--no-ff', '--no-edit', branch);
  const revert = (...args: string[]) => git('revert', '--no-edit', ...args);
  const endings = {
    open: () => undefined,
    dropped: () => undefined,
    forward: (branch) => [git('merge', '--quiet', branch), revert('HEAD^')],
    merged: (branch) => [merge(branch), revert('--mainline=1', 'HEAD')],
    edited: (branch) => [addTo(branch, 'more'), merge(branch)],
    squashed: (branch) => [
      git('merge', '--quiet', '--squash', branch),
      git('commit', '--quiet', '--message', 'Squash'),
    ],
    picked: (branch) => [addTo('main', 'other'), git('cherry-pick', `main..${branch}`), revert('HEAD^')],
  };
  for (const [branch, end] of Object.entries(endings)) {
    const mergeBase = git('rev-parse', 'main');
    git('branch', branch);
    addTo(branch, `${branch}.test`);
    const head = addTo(branch, `${branch}.js`);
    const forge = localForge({ ...place, description: branch });
    const { number } = await forge.openPull({ branch, base: 'main', title: branch, body: '' });
    await forge.addComment(
      issueThread(forge.number),
      statusWith({ pull: number, branch, head, mergeBase, stats: { started: 1, pushed: head } }),
    );
    end(branch);
    if (branch !== 'open') git('branch', '--quiet', '-D', branch);
  }

  const { work } = await gatherStats(localSource(place.git, place.folder), undefined);
  expect(work.map(({ title, state, unchanged, reverted }) => [title, state, unchanged, reverted])).toEqual([
    ['open', 'open', null, null],
    ['dropped', 'closed', null, null],
    ['forward', 'merged', true, true],
    ['merged', 'merged', true, true],
    ['edited', 'merged', false, false],
    ['squashed', 'merged', true, false],
    ['picked', 'merged', true, true],
  ]);
});
