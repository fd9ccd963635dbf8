// Real runners on real commits: node:test, and the system's Python for its bytecode cache.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { isTestFile } from '../../../../src/core/checks/test-files.ts';
import { Config } from '../../../../src/core/config/config.ts';
import { findUntestedHunks } from '../../../../src/workspace/hunks/hunk-runner.ts';
import { listHunks } from '../../../../src/workspace/hunks/list-hunks.ts';
import { launchGit } from '../../../support/launcher.ts';
import { checkoutAt, newRepository, temporaryFolder, workspaceOn } from '../clone.ts';

function changeOf(before, after, edit = (_checkout) => {}) {
  const checkout = newRepository(before);
  const base = checkout.git('rev-parse', 'HEAD');
  edit(checkout);
  return { checkout, base, head: checkout.commit(after), isTest: isTestFile };
}

function reportOn({ checkout, ...range }, order) {
  const workspace = workspaceOn(checkout, { startGit: launchGit, inPlace: true });
  const sandbox = { ...range, config: Config.parse({ sandbox: 'none' }), signal: new AbortController().signal };
  return workspace.withSandbox(sandbox, (runner) =>
    findUntestedHunks(
      { workspace, runner, note() {}, fullLog: join(workspace.logs, 'all.log') },
      { ...range, setup: [], failsWithoutFix: false, limitMs: 600_000, ...order },
    ),
  );
}

const lines = (...all) => `${all.join('\n')}\n`;
const half = (divisor, guard = [], limit = 10) =>
  lines(
    'exports.half = (n) => {',
    ...guard,
    '  const whole = Number(n);',
    `  return whole / ${divisor};`,
    '};',
    `exports.limit = ${limit};`,
  );
const nodeTest = (assertion) =>
  `require('node:test')('it works', () => require('node:assert').${assertion.replace('half', "require('./half.js').half")});\n`;
const GUARD = ["  if (n < 0) throw new RangeError('negative');"];
const THREE_HUNKS = { 'half.js': half(2, GUARD, 11), 'half.test.js': nodeTest('equal(half(6), 3)') };

test('an untested branch and a needless edit are listed, and a further test clears the branch', async () => {
  const change = changeOf(
    { 'half.js': half(3) },
    { ...THREE_HUNKS, 'guard.test.js': nodeTest('throws(() => half(-1))') },
  );
  const tests = [{ run: 'node half.test.js' }, { run: 'node guard.test.js' }];
  const [branch, needless] = [2, 6].map((line) => ({ file: 'half.js', line }));
  expect(await reportOn(change, { tests: tests.slice(0, 1) })).toMatchObject({
    total: 3,
    noticed: 1,
    untested: [branch, needless],
    notKnown: [],
  });
  expect(await reportOn(change, { tests })).toMatchObject({ noticed: 2, untested: [needless], notKnown: [] });
});

test('a lone hunk costs no run, unless a manifest may be the real fix', async () => {
  const runs = checkoutAt(temporaryFolder());
  runs.write({ log: '' });
  const order = { tests: [{ run: `echo >> ${runs.root}/log` }], failsWithoutFix: true };
  const after = { 'half.js': `// Halves.\n${half(2)}`, 'README.md': 'Halves.\n', 'half.test.js': '1;\n' };
  expect(await reportOn(changeOf({ 'half.js': half(3) }, after), order)).toMatchObject({ total: 1, noticed: 1 });
  expect(runs.read('log')).toBe('');
  const withManifest = changeOf({ 'half.js': half(3) }, { ...after, 'package.json': '{}' });
  expect((await reportOn(withManifest, order)).untested).toEqual([{ file: 'half.js', line: 4 }]);
});

test('what has no evidence is not known: an endless loop, a failed setup, failing tests, the time limit', async () => {
  const change = changeOf({ 'a.sh': 'a=0\n:\nb=0\n:\nc=0\n' }, { 'a.sh': 'a=1\n:\nb=1\n:\nc=1\n' });
  const whys = async (order) => (await reportOn(change, order)).notKnown.map(({ line, why }) => `${line} ${why}`);
  const loops = { run: '. ./a.sh; while [ $a = 0 ]; do sleep 1; done', timeout: '3s' };
  expect(await whys({ tests: [loops], setup: ['grep -q b=1 a.sh'] })).toEqual(['1 timed-out', '3 setup-failed']);
  expect(await whys({ tests: [{ run: 'false' }] })).toEqual(['1 no-baseline', '3 no-baseline', '5 no-baseline']);
  const slowSetup = { tests: [{ run: 'true' }], setup: ['sleep 600'], limitMs: 300 };
  expect(await whys(slowSetup)).toEqual(['1 out-of-time', '3 out-of-time', '5 out-of-time']);
});

test('no old build stands in for a hunk, and the checkout gets its own back', async () => {
  const ignored = { '.gitignore': 'out\n__pycache__\n' };
  const built = changeOf({ ...ignored, 'a.js': 'a=0\n:\nb=0\n' }, { 'a.js': 'a=1\n:\nb=1\n', 'out/a.js': 'a=1\n' });
  const check = '. out/a.js && [ $a = 1 ]';
  expect(await reportOn(built, { tests: [{ run: check }] })).toMatchObject({ untested: [], noticed: 0 });
  const buildsIfMissing = { run: check, builds: [{ run: '[ -e out/a.js ] || cp a.js out' }] };
  expect((await reportOn(built, { tests: [buildsIfMissing] })).untested).toEqual([{ file: 'a.js', line: 3 }]);
  expect(built.checkout.read('out/a.js')).toBe('a=1\n');

  const committed = changeOf({ 'a.js': 'a=0\n', 'dist/all.js': 'a=0\n' }, { 'a.js': 'a=1\n', 'dist/all.js': 'a=1\n' });
  const { notKnown } = await reportOn(committed, { tests: [{ run: 'grep a=1 dist/all.js' }] });
  expect(notKnown).toEqual([{ file: 'a.js', line: 1, why: 'no-baseline' }]);

  // This kind of bytecode is used whatever the source says, like any bytecode after an edit within the same second.
  const test = 'import unittest, m\nclass T(unittest.TestCase):\n    def test_a(self): self.assertEqual(m.a, 1)\n';
  const python = changeOf(
    { ...ignored, 'm.py': 'a = 0\nx = 0\nb = 0\n' },
    { 'm.py': 'a = 1\nx = 0\nb = 1\n', 'test_m.py': test },
  );
  const compile = ['-m', 'compileall', '--invalidation-mode', 'unchecked-hash', 'm.py'];
  execFileSync('/usr/bin/python3', compile, { cwd: python.checkout.root });
  const report = await reportOn(python, { tests: [{ run: '/usr/bin/python3 -m unittest' }] });
  expect(report).toMatchObject({ noticed: 1, untested: [{ file: 'm.py', line: 3 }] });
});

test('new, deleted and renamed files have hunks; tests, their data, docs, generated and lock files have none', async () => {
  const body = lines(...Array.from({ length: 9 }, (_, index) => `f(${index});`));
  const change = changeOf(
    {
      'gone.js': 'gone();\n',
      'old.js': body,
      'same.js': 'same();\n',
      '.gitattributes': 'made.js linguist-generated\n',
    },
    {
      'néw file.js': '// New.\na();\n\nb();\n',
      'moved.js': body.replace('f(4)', 'f(40)'),
      'rules.json': '[1]\n',
      'a.test.js': "read('cases/expected.csv');\n",
      ...{ 'cases/expected.csv': '1\n', 'docs/conf.py': 'a = 1\n', 'yarn.lock': 'a\n', 'empty.py': '# Nothing.\n' },
      ...{ 'made.js': 'a();\n', 'a.pb.go': '// Code generated by protoc. DO NOT EDIT.\npackage a\n', 'a.png': '\0' },
    },
    ({ git }) => [git('rm', '--quiet', 'gone.js', 'old.js'), git('mv', 'same.js', 'renamed.js')],
  );
  const { hunks } = await listHunks(workspaceOn(change.checkout, { startGit: launchGit }), { ...change, run: '' });
  const { git } = change.checkout;
  const states = [];
  for (const { file, line, takeOutOf } of hunks)
    states.push([file, line, git('diff', '--name-status', change.head, await takeOutOf(change.head))[0]]);
  expect(states).toEqual([
    ['gone.js', 1, 'A'],
    ['moved.js', 5, 'M'],
    ['néw file.js', 2, 'D'],
    ['rules.json', 1, 'D'],
  ]);
});
