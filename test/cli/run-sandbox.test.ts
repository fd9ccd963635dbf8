import { join } from 'node:path';
import { expect, test } from 'vitest';
import { BRANCH, call, commit, done, FILES, FIXED } from '../support/scene/project.ts';
import { expectBlind, MARKED_CHANGE, SEARCHING_TESTER } from '../support/scene/tester.ts';
import { checkoutAt, cloneOf, newRepository, temporaryFolder } from '../unit/workspace/clone.ts';
import { DESCRIPTION, localProject, scriptedModels, start } from './terminal.ts';

test("from a folder of a shallow clone's linked worktree, commands cannot see the checkout, and Ctrl-C loses nothing", async () => {
  const origin = newRepository(FILES);
  origin.commit({ 'docs/a.md': '', '.github/fix-issue.yml': 'review: none\n' });
  const linked = checkoutAt(temporaryFolder());
  cloneOf(origin, '--depth=1').git('worktree', 'add', '--quiet', '-b', 'feat(x)/#1+a,b@c', linked.root);
  linked.write({ '.env': 'PRIVATE=yes\n' });
  const before = linked.state();

  const look = call('shell', { command: `cat ${linked.root}/.env; git status --short; git log -1 --format=%s` });
  const { env, asked } = await scriptedModels({
    implement: ({ conversation, turn }) => {
      if (conversation > 0) return done();
      return turn === 0 ? [...commit({ 'mean.js': FIXED }, 'Fix it'), look] : [call('shell', { command: 'sleep 600' })];
    },
  });
  const begin = () => start(['run', DESCRIPTION, '--approve'], { cwd: join(linked.root, 'docs'), env });
  const { child, ended, pressCtrlC } = begin();
  child.stderr.on('data', (chunk) => chunk.includes('sleep 600') && pressCtrlC());
  expect(await ended).toMatchObject({
    code: 1,
    said: expect.stringMatching(/The run was cancelled.*Run the same command again to carry on\./),
  });
  expect(linked.state()).toEqual(before);
  expect(asked('implement')[1].results).toMatch(/\.env: [^\n]+\nFix it\n\[exit 0]$/);

  const resumed = await begin().ended;
  expect(resumed.code, resumed.said).toBe(0);
  expect(asked('implement').at(-1)?.briefing).toMatch(/<committed-so-far>.*values\.length;/s);
  expect(asked('plan')).toHaveLength(1);
  expect(linked.git('log', '--format=%s', `HEAD..${BRANCH}`)).toBe('Fix it');
  expect(linked.state()).toEqual(before);
});

test('the tester reaches nothing of the change, and the report shows the criterion with its test', async () => {
  const project = await localProject(
    { implement: MARKED_CHANGE, tester: SEARCHING_TESTER },
    { '.github/fix-issue.yml': 'version: 1\n', '.gitignore': 'built\n' },
  );
  const { code, said } = await project.run(['--approve']);
  expect(code, said).toBe(0);
  expectBlind(project);
  expect(said).toMatch(/Report .*✅ It gives 2\. → example/);
});
