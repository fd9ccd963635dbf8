import { expect, test } from 'vitest';
import { Git, startGit } from '../../src/workspace/git/git.ts';
import { cloneOf, GIT_ONLY, newRepository } from '../unit/workspace/clone.ts';
import { withSettledAnswers } from './settled-answers.ts';

test('git is asked once about objects that a clone has, and anew after a fetch, about a ref, or in another clone', async () => {
  const origin = newRepository({ 'a.txt': '1' });
  const behind = cloneOf(origin, '--depth=1');
  const first = origin.git('rev-parse', 'HEAD');
  const second = origin.commit({ 'a.txt': '2' });
  const ahead = cloneOf(origin, '--depth=1');
  let started = 0;
  const start = withSettledAnswers((...call) => {
    started++;
    return startGit(...call);
  });
  const ask = ({ root }: { root: string }, ...args: string[]) => new Git(root, GIT_ONLY, start).tryRun(args);
  const read = ['cat-file', 'blob', `${second}:a.txt`];

  expect([await ask(ahead, ...read), await ask(ahead, ...read), started]).toEqual(['2', '2', 1]);
  expect(await ask(behind, ...read)).toBeUndefined();
  expect(await ask(behind, 'cat-file', 'blob', 'HEAD:a.txt')).toBe('1');
  behind.git('pull', '--quiet');
  expect([await ask(behind, ...read), await ask(behind, 'cat-file', 'blob', 'HEAD:a.txt')]).toEqual(['2', '2']);

  const third = origin.commit({ 'a.txt': '3' });
  ahead.git('fetch', '--quiet', '--depth=1', 'origin', third, first);
  expect(await ask(ahead, 'merge-base', '--is-ancestor', first, third)).toBeUndefined();
  ahead.git('fetch', '--quiet', '--depth=3', 'origin', third);
  expect(await ask(ahead, 'merge-base', '--is-ancestor', first, third)).toBe('');
});
