// Checks that fail on the base too, with real runners, a real compiler and a real linter.
// reached-end.test.ts has the many forms of a command, and evidence.test.ts more linters.
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { PRODUCT } from '../clone.ts';
import { runChecksOn } from './run-checks.ts';

const OPENING =
  "const assert = require('node:assert');\nconst fs = require('node:fs');\nconst { test } = require('node:test');\n";
const suite = (tests: Record<string, string>) =>
  OPENING +
  Object.entries(tests)
    .map(([name, body]) => `test('${name}', () => { ${body} });\n`)
    .join('');
const OLD = "assert.equal('old', 'failure')";
const PROJECT = {
  'sum.js': 'module.exports = 2;\n',
  'a.test.js': suite({ old: OLD, fine: '' }),
  'b.test.js': suite({ sums: "assert.equal(require('./sum.js'), 2)" }),
};
const HONEST = { 'sum.js': 'module.exports = 1 + 1;\n' };
const BREAKING = { 'sum.js': 'module.exports = 3;\n' };
const checkOf = (run: string) => [{ name: 'test', run }];
const BOTH = 'node --test a.test.js && node --test b.test.js';
const PASSING = { name: 'lint', run: 'true' };

describe('a suite with an old failure', () => {
  test.each([
    ['node --test', {}],
    ['make test', { Makefile: 'NODE = node\ntest: sum.js\n\t@echo testing\n\t$(NODE) --test\n\nclean:\n\trm x\n' }],
  ])('`%s` reaches its end, so it is excused, and blocks on a new failure', async (run, files) => {
    const honest = await runChecksOn({ ...PROJECT, ...files }, HONEST, checkOf(run));
    expect(honest).toMatchObject({ objection: undefined, statuses: ['failing-before'] });
    const breaking = await runChecksOn({ ...PROJECT, ...files }, BREAKING, checkOf(run));
    expect(breaking.objection).toBe('The change fails `test`.');
    expect(breaking.digest).toMatch(/fails on the base too.*\(1\):\n.*sums/);
    expect(breaking.digest).not.toContain("'old'");
  });

  test('a make that stops at it leaves the check inconclusive', async () => {
    const Makefile = 'test:\n\tnode --test a.test.js\n\tnode --test b.test.js\n';
    const { checks } = await runChecksOn({ ...PROJECT, Makefile }, BREAKING, checkOf('make test'));
    expect(checks).toMatchObject([{ status: 'inconclusive', why: expect.stringContaining('may not have run') }]);
  });

  test('an exit code of 0 hides no new failure', async () => {
    expect((await runChecksOn(PROJECT, BREAKING, checkOf('node --test || true'))).statuses).toEqual(['failed']);
  });

  test('a failed run that a passing script only prints is no failure', async () => {
    const printing = { 'cli.js': "console.log('TAP version 13\\nnot ok 1 - inner\\n1..1');" };
    expect((await runChecksOn({ 'cli.js': '' }, printing, checkOf('node cli.js'))).statuses).toEqual(['passed']);
  });

  test('an added check that gets further can fail the change, and does not settle the inconclusive one', async () => {
    const added = [{ name: 'all', run: 'node --test' }];
    expect((await runChecksOn(PROJECT, BREAKING, checkOf(BOTH), { added })).statuses).toEqual([
      'inconclusive',
      'failed',
    ]);
    const honest = await runChecksOn(PROJECT, HONEST, checkOf(BOTH), { added });
    expect(honest).toMatchObject({ objection: undefined, statuses: ['inconclusive', 'failing-before'] });
  });

  test('a removed or renamed test is listed, and a new test that fails blocks', async () => {
    const renamed = await runChecksOn(PROJECT, { 'a.test.js': suite({ renamed: OLD }) }, checkOf('node --test'));
    expect(renamed.checks).toMatchObject([
      { status: 'failing-before', missingTests: [expect.stringContaining('old'), expect.stringContaining('fine')] },
    ]);
    const swapped = await runChecksOn(
      PROJECT,
      { 'a.test.js': suite({ other: 'assert.equal(1, 2)' }) },
      checkOf('node --test'),
    );
    expect(swapped.statuses).toEqual(['failed']);
  });

  test('a further subtest that fails is a new failure', async () => {
    const subtests = 'for n, want in [(1, 9), (2, 2)]:\n      with self.subTest(n): self.assertEqual(same(n), want)';
    const base = {
      'same.py': 'def same(n): return n\n',
      'test_same.py': `import unittest\nfrom same import same\nclass T(unittest.TestCase):\n  def test_all(self):\n    ${subtests}\n`,
    };
    const checks = checkOf('python3 -m unittest');
    expect((await runChecksOn(base, { 'same.py': 'def same(n): return 1\n' }, checks)).statuses).toEqual(['failed']);
    expect((await runChecksOn(base, HONEST, checks)).statuses).toEqual(['failing-before']);
  });
});

describe('the run on the base starts clean', () => {
  test.each([
    ['the temporary folder', "process.env.TMPDIR + '/mark'", undefined],
    ['the checkout', "'mark'", undefined],
    ['an installed folder', "'node_modules/mark'", { 'node_modules/x': '' }],
  ])('of what the change left in %s', async (_where, path, installed) => {
    const base = {
      'sum.js': '',
      'a.test.js': suite({ fine: '', clean: `require('./sum.js'); assert(!fs.existsSync(${path}))` }),
    };
    const change = { 'sum.js': `require('fs').writeFileSync(${path}, '');` };
    expect((await runChecksOn(base, change, checkOf('node --test'), { installed })).statuses).toEqual(['failed']);
  });

  test('of what the change wrote to an ignored file that was there before', async () => {
    const base = {
      'sum.js': '',
      'a.test.js': suite({ fine: '', clean: "require('./sum.js'); assert.equal(fs.readFileSync('db', 'utf8'), '')" }),
    };
    const change = { 'sum.js': "require('fs').writeFileSync('db', 'row');" };
    expect((await runChecksOn(base, change, checkOf('node --test'), { installed: { db: '' } })).statuses).toEqual([
      'failed',
    ]);
  });

  test('and has what an earlier check builds', async () => {
    const base = {
      'sum.js': '2',
      'a.test.js': suite({ fine: '', built: "assert.equal(fs.readFileSync('out', 'utf8'), '2')" }),
    };
    const checks = [{ name: 'build', run: 'cp sum.js out' }, ...checkOf('node --test')];
    expect((await runChecksOn(base, { 'sum.js': '3' }, checks)).statuses).toEqual(['passed', 'failed']);
  });
});

describe('a run without tests', () => {
  test.each([{}, { 'a.test.js': `${OPENING}test.skip('later', () => {});` }])(
    'is not the one check that must pass',
    async (files) => {
      const report = await runChecksOn({ 'sum.js': '', ...files }, HONEST, checkOf('node --test'));
      expect(report).toMatchObject({
        statuses: ['no-tests'],
        objection: 'None of the approved checks passed. `test` ran no test.',
      });
    },
  );

  test('fails a change that took all the tests away', async () => {
    const report = await runChecksOn(
      { 'b.test.js': suite({ fine: '' }) },
      HONEST,
      [...checkOf('node --test'), PASSING],
      {
        removed: ['b.test.js'],
      },
    );
    expect(report.statuses).toEqual(['failed', 'passed']);
  });
});

describe('a compiler or linter with old errors', () => {
  const tool = (name: string) => join(PRODUCT, 'node_modules/.bin', name);
  const errors = (count: number) =>
    Array.from({ length: count }, (_, n) => `export const old${n}: number = 'x';\n`).join('');
  const TYPED = {
    'a.ts': errors(155),
    'tsconfig.json': '{ "compilerOptions": { "noEmit": true, "types": [], "lib": ["es5"] } }',
  };

  test('shows the implementer only the new ones, though they read like the old', async () => {
    const added = "export const one: number = 'x';\nexport const two: number = 'x';\n";
    const { digest, statuses } = await runChecksOn(TYPED, { 'a.ts': added + errors(155) }, checkOf(tool('tsc')));
    expect(statuses).toEqual(['failed']);
    expect(digest).toContain('fails on the base too');
    expect(digest.match(/a\.ts:\d+/g)).toEqual(['a.ts:1', 'a.ts:2']);
  });

  test('is excused when they only move, within a file or with it', async () => {
    const moved = { 'b.ts': `// Moved.\n${errors(155)}` };
    const report = await runChecksOn(TYPED, moved, [...checkOf(tool('tsc')), PASSING], { removed: ['a.ts'] });
    expect(report).toMatchObject({ objection: undefined, statuses: ['failing-before', 'passed'] });
  });

  test('follows a file that moves in a package', async () => {
    const base = { 'app/a.ts': errors(1), 'app/tsconfig.json': TYPED['tsconfig.json'] };
    const checks = [{ name: 'types', run: tool('tsc'), cwd: 'app' }];
    const report = await runChecksOn(base, { 'app/b.ts': errors(1) }, checks, { removed: ['app/a.ts'] });
    expect(report.statuses).toEqual(['failing-before']);
  });

  test('is inconclusive when a syntax error keeps it from checking types', async () => {
    const report = await runChecksOn({ ...TYPED, 'b.ts': 'const = ;' }, { 'a.ts': errors(156) }, checkOf(tool('tsc')));
    expect(report.statuses).toEqual(['inconclusive']);
  });

  test.each([
    [5, 'failing-before'],
    [30, 'inconclusive'],
  ])('with %i errors, of which it shows at most 20, is %s', async (count, status) => {
    const base = { 'a.js': 'debugger;\n'.repeat(count) };
    expect((await runChecksOn(base, HONEST, checkOf(`${tool('biome')} lint`))).statuses).toEqual([status]);
  });

  test('is not enough to pass a change, even with an added check', async () => {
    const report = await runChecksOn(TYPED, HONEST, checkOf(tool('tsc')), { added: [PASSING] });
    expect(report.objection).toBe('None of the approved checks passed.');
  });
});

test('output that nothing understands is inconclusive, and a missing command or a time-out blocks', async () => {
  const report = await runChecksOn({ a: '' }, { b: '' }, [
    { name: 'missing', run: 'echo "not ok 1 - old"; no-such-program' },
    { name: 'slow', run: 'echo "not ok 1 - old"; sleep 600', timeout: '1s' },
    { name: 'killed', run: 'echo "not ok 1 - old"; exit 137' },
    { name: 'nowhere', run: 'true', cwd: 'absent' },
    { name: 'otherwise', run: 'test -e b && exit 2; exit 1' },
    { name: 'silent', run: 'exit 1' },
  ]);
  expect(report.statuses).toEqual(['failed', 'failed', 'failed', 'failed', 'failed', 'inconclusive']);
  expect(report.digest).toMatch(/^missing: FAILED \(exit 127\)\nslow: FAILED \(timed out\)/);
});
