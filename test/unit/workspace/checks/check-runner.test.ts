import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { changedAssertions } from '../../../../src/core/checks/assertions.ts';
import { appliesTo, whyChecksBlock } from '../../../../src/core/checks/checks.ts';
import { newRepository, workspaceOn } from '../clone.ts';
import { runChecksOn } from './run-checks.ts';

const PASSING = { name: 'lint', run: 'true' };

test('each check runs in its folder, on the files as committed, if its paths changed', async () => {
  const checks = [
    { name: 'overwrite', run: 'echo changed > web/a' },
    { name: 'web', run: 'grep -q 2 a && test -e ../installed', cwd: 'web', paths: ['web'] },
    { name: 'api', run: 'false', paths: ['api/**'] },
  ];
  const report = await runChecksOn({ 'web/a': '1' }, { 'web/a': '2' }, checks, { setup: ['touch installed'] });
  expect(report).toMatchObject({ objection: undefined, statuses: ['passed', 'passed', 'not-needed'] });
});

test('an added check can fail a change, and a long log is digested and kept whole', async () => {
  const added = [{ name: 'new', run: 'test -e b || exit 0; seq 5000; echo "not ok 1 - the needle"; seq 5000; exit 1' }];
  const { objection, digest, fullLog } = await runChecksOn({ a: '' }, { b: '' }, [PASSING], { added });
  expect(objection).toBe('The change fails `new`.');
  expect(digest).toContain('not ok 1 - the needle');
  expect(Buffer.byteLength(digest)).toBeLessThanOrEqual(4096);
  expect(readFileSync(fullLog, 'utf8').match(/^2500$/gm)).toHaveLength(2);
});

test('a result for another command does not count for an approved check', () => {
  const result = { ...PASSING, added: false, status: 'passed', exitCode: 0, timedOut: false, seconds: 0 } as const;
  expect(whyChecksBlock([result], [{ name: 'lint', run: 'npm run lint' }])).toContain('did not run');
  expect(whyChecksBlock([], [])).toBe('None of the approved checks passed.');
});

test.each(['web', 'web/', '/web', './web', 'web/**', '**/*.ts', '.', '/'])('the paths %j cover web/.x/a.ts', (glob) => {
  expect(appliesTo({ ...PASSING, paths: [glob] }, ['web/.x/a.ts'])).toBe(true);
});

test('assertions count as changed when rewritten, deleted or renamed away, but not when moved or added to', async () => {
  const tests = (name: string) => `import a from '${name}';\nassert(${name} + 1);\nassert(${name} + 2);\n`;
  const names = ['rewritten', 'deleted', 'moved', 'renamed', 'é "x"'];
  const checkout = newRepository({
    ...Object.fromEntries(names.map((name) => [`src/${name}.test.js`, tests(name)])),
    'src/lib.rs': 'let a = 1;\nassert_eq!(a, 1);\n',
  });
  checkout.git('rm', 'src/deleted.test.js');
  checkout.git('mv', 'src/renamed.test.js', 'src/renamed.js');
  checkout.commit({
    'src/rewritten.test.js': tests('rewritten').replace('+ 2', '+ 3'),
    'src/é "x".test.js': tests('é "x"').replace('+ 2', '+ 3'),
    'src/moved.test.js': "import a, { b } from 'moved';\nassert(b);\n  assert(moved + 2);\n  assert(moved + 1);\n",
    'src/lib.rs': 'let a = 2;\nassert_eq!(a, 2);\n',
  });
  expect(changedAssertions(await workspaceOn(checkout).repository.diff('HEAD^', 'HEAD'))).toEqual([
    'src/deleted.test.js:2',
    'src/deleted.test.js:3',
    'src/lib.rs:2',
    'src/renamed.test.js:1',
    'src/rewritten.test.js:3',
    expect.stringMatching(/^src\/é .*x.*\.test\.js:3$/),
  ]);
});

test.each([
  ['true', undefined],
  ['grep -q old state', 'The change fails `quick`.'],
])('a slow check and those after it decide nothing, after a quick `%s`', async (run, objection) => {
  const checks = [
    { name: 'quick', run },
    { name: 'slow', run: 'sleep 600' },
    { name: 'later', run: 'false' },
  ];
  const report = await runChecksOn({ state: 'old' }, { state: 'new' }, checks, { slowAfterMs: 2000 });
  expect(report).toMatchObject({ checks: [{ name: 'quick' }], objection });
});
