import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { BUGGY, FIXED } from '../support/scene/project.ts';
import { type Files, newRepository } from '../unit/workspace/clone.ts';
import { fixIssue, start } from './terminal.ts';

const TEST =
  "require('node:fs').writeFileSync('node_modules/cache', '');\nrequire('is')(require('mean').mean([1, 3]), 2);\n";

/** A branch in a workspace, whose test reaches its code through an installed link and writes among the dependencies. */
function branchWith(...commits: Files[]) {
  const checkout = newRepository({ '.gitignore': 'node_modules\n.env\n', 'lib/index.js': BUGGY });
  checkout.git('switch', '--quiet', '--create', 'topic');
  for (const files of commits) checkout.commit(files);
  mkdirSync(join(checkout.root, 'node_modules'));
  symlinkSync(join(checkout.root, 'lib'), join(checkout.root, 'node_modules/mean'));
  checkout.write({
    'node_modules/is.js': "module.exports = require('node:assert').equal;\n",
    '.env': 'A=dummy\n',
    'notes.txt': 'Mine.\n',
  });
  const snapshot = () => [checkout.state(), checkout.git('count-objects'), checkout.git('for-each-ref')];
  const prove = (...flags: string[]) =>
    fixIssue(['prove', '--base', 'main', '--json', ...flags], { cwd: join(checkout.root, 'lib') });
  return { ...checkout, snapshot, prove };
}

test('a branch is proven with what is installed, in the sandbox, and its checkout stays as it was', async () => {
  const branch = branchWith({
    'lib/index.js': FIXED,
    'test/mean.js': TEST,
    '.github/fix-issue.yml': 'sandbox: none\n',
  });
  const before = branch.snapshot();
  const ran = await branch.prove('--test', `test ! -e .env -a ! -e ${branch.root}/.env && node test/mean.js`);
  expect(ran.code, ran.said).toBe(0);
  expect(ran.json()).toMatchObject({
    verdict: 'proven',
    files: ['test/mean.js'],
    red: { digest: expect.stringContaining('4 == 2') },
  });
  expect(branch.snapshot()).toEqual(before);
});

test('a test outside the conventions needs a glob or a red commit', async () => {
  const branch = branchWith({ 'verify.js': TEST }, { 'lib/index.js': FIXED });
  const prove = (...flags: string[]) => branch.prove('--sandbox', 'none', '--test', 'node verify.js', ...flags);
  const [bare, byGlob, byCommit, wrong] = [
    await prove(),
    await prove('--test-files', 'verify.*'),
    await prove('--red', 'HEAD^'),
    await prove('--red', 'nowhere'),
  ];
  expect([bare.code, byGlob.code, byCommit.code, wrong.code]).toEqual([1, 0, 0, 2]);
  expect(wrong.said).toContain('`--red nowhere` names no commit here');
});

test.each(['SIGINT', 'SIGKILL'] as const)('%s in the middle of a run leaves the checkout as it was', async (signal) => {
  const branch = branchWith({ 'lib/index.js': FIXED, 'test/mean.js': TEST });
  const before = branch.snapshot();
  const slowWhenRed = 'node test/mean.js || sleep 60';
  const { child, ended } = start(['prove', '--base', 'main', '--test', slowWhenRed, '--sandbox', 'none'], {
    cwd: branch.root,
  });
  await new Promise((resolve) =>
    child.stderr.on('data', (text) => `${text}`.includes('with the fix') && resolve(undefined)),
  );
  process.kill(-(child.pid as number), signal);
  expect((await ended).code).toBe(signal === 'SIGINT' ? 1 : null);
  expect(branch.snapshot()).toEqual(before);
});
