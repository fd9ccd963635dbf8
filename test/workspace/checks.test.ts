import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { changedAssertions } from '../../src/core/assertions.ts';
import { appliesTo, type Check, objectionTo } from '../../src/core/checks.ts';
import { Config } from '../../src/core/config.ts';
import { Bench } from '../../src/workspace/bench.ts';
import { Examiner } from '../../src/workspace/examiner.ts';
import { launchGit } from '../support/launcher.ts';
import { type Files, newRepository, workspaceOn } from './clone.ts';

const PASSING = { name: 'lint', run: 'true' };
/** Fails one test for each line of a file. */
const SUITE = { name: 'test', run: `sed 's/^/not ok 1 - /' failing; test ! -s failing` };

async function examine(base: Files, change: Files, checks: Check[], more: { added?: Check[]; setup?: string[] } = {}) {
  const checkout = newRepository(base);
  const span = { base: checkout.git('rev-parse', 'HEAD'), head: checkout.commit(change) };
  const workspace = workspaceOn(checkout, { startGit: launchGit });
  const report = await workspace.withTree(span.head, (tree) =>
    workspace.withShell(tree, Config.parse({ sandbox: 'none' }), async (shell) => {
      const bench = new Bench(tree, shell, { logs: workspace.logs, signal: new AbortController().signal });
      return new Examiner(bench, () => {}).examine({
        ...span,
        files: await workspace.repository.changedFiles(span.base, span.head),
        exam: { setup: more.setup ?? [], checks, setupIsConfigured: false },
        extras: { setup: null, checks: more.added ?? [] },
      });
    }),
  );
  return { ...report, statuses: report.checks.map(({ status }) => status) };
}

describe('a check that fails on the base too', () => {
  test('does not block, and is never shown as passed', async () => {
    const report = await examine({ failing: 'old\nmended\n' }, { failing: 'old\n' }, [SUITE, PASSING]);
    expect(report).toMatchObject({ objection: undefined, statuses: ['failing-before', 'passed'] });
    expect(report.digest).toMatch(/^test: failing before this change\nlint: passed/);
  });

  test('blocks on a new failure', async () => {
    const report = await examine({ failing: 'old\n' }, { failing: 'old\nnew\n' }, [SUITE, PASSING]);
    expect(report.objection).toBe('The change fails `test`.');
  });

  test('cannot carry a change alone, nor with an added check', async () => {
    const report = await examine({ failing: 'old\n' }, { a: '' }, [SUITE], { added: [PASSING] });
    expect(report).toMatchObject({
      objection: 'None of the approved checks passed.',
      statuses: ['failing-before', 'passed'],
    });
  });

  test('blocks if it was not found, timed out or says nothing that can be compared', async () => {
    const report = await examine({ a: '' }, { b: '' }, [
      { name: 'missing', run: 'echo "not ok 1 - old"; no-such-program' },
      { name: 'slow', run: 'echo "not ok 1 - old"; sleep 600', timeout: '1s' },
      { name: 'silent', run: 'exit 1' },
      { name: 'nowhere', run: 'true', cwd: 'absent' },
    ]);
    expect(report.statuses).toEqual(['failed', 'failed', 'failed', 'failed']);
    expect(report.digest).toMatch(/^missing: FAILED \(exit 127\)\nslow: FAILED \(timed out\)/);
  });
});

test('each check runs in its folder, on the files as committed, if its paths changed', async () => {
  const checks = [
    { name: 'spoiler', run: 'echo spoilt > web/a' },
    { name: 'web', run: 'grep -q 2 a && test -e ../installed', cwd: 'web', paths: ['web'] },
    { name: 'api', run: 'false', paths: ['api/**'] },
  ];
  const report = await examine({ 'web/a': '1' }, { 'web/a': '2' }, checks, { setup: ['touch installed'] });
  expect(report).toMatchObject({ objection: undefined, statuses: ['passed', 'passed', 'not-needed'] });
});

test('an added check can fail a change, and a long log is digested and kept whole', async () => {
  const added = [{ name: 'new', run: 'seq 5000; echo "not ok 1 - the needle"; seq 5000; exit 1' }];
  const { objection, digest, fullLog } = await examine({ a: '' }, { b: '' }, [PASSING], { added });
  expect(objection).toBe('The change fails `new`.');
  expect(digest).toContain('not ok 1 - the needle');
  expect(Buffer.byteLength(digest)).toBeLessThanOrEqual(4096);
  expect(readFileSync(fullLog, 'utf8').match(/^2500$/gm)).toHaveLength(2);
});

test('a result for another command does not count for an approved check', () => {
  const result = { ...PASSING, added: false, status: 'passed', exitCode: 0, timedOut: false, seconds: 0 } as const;
  expect(objectionTo([result], [{ name: 'lint', run: 'npm run lint' }])).toContain('did not run');
  expect(objectionTo([], [])).toBe('None of the approved checks passed.');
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
