import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { BacktestContext } from '../../../../src/cli/backtest/context.ts';
import { gradePatch, verifyCase } from '../../../../src/cli/backtest/grading.ts';
import { makePastClone, writeBranchPatch } from '../../../../src/cli/backtest/past-clone.ts';
import type { Attempt } from '../../../../src/cli/backtest/record.ts';
import { BacktestStore } from '../../../../src/cli/backtest/store.ts';
import { parseConfig } from '../../../../src/core/config/config-file.ts';
import { Git } from '../../../../src/workspace/git/git.ts';
import {
  checkoutAt,
  type Files,
  GIT_ONLY,
  newRepository,
  temporaryFolder,
  workspaceOn,
} from '../../workspace/clone.ts';

const TOKEN = `npm_${'z9'.repeat(18)}`;

/** Verifies a real fix, and then grades changes to its parent. */
async function verifiedCase(before: Files, realFix: Files, command: string) {
  const project = newRepository(before);
  const base = project.git('rev-parse', 'HEAD');
  const fix = project.commit(realFix);
  const [source, store] = [workspaceOn(project), new BacktestStore(temporaryFolder())];
  const context = {
    request: { test: command },
    variants: [{ config: parseConfig('sandbox: none\nsetup: none', 'test') }],
    store,
    terminal: { progress: { note: () => undefined } },
    signal: new AbortController().signal,
  } as unknown as BacktestContext;
  const verdict = await verifyCase(context, source, { commit: fix, parents: [base], date: '', message: '', files: [] });
  if (!verdict.kept) throw new Error(verdict.why);
  async function grade(change: Files) {
    project.git('checkout', '--quiet', '--detach', base);
    const patch = await source.tempCommits.writePatch(base, project.commit(change));
    return verdict.kept && gradePatch(context, source, verdict.trial, patch);
  }
  return { grade, store };
}

test('a wrong change does not get the real fix just because it touched the same build file', async () => {
  const manifest = (parser: string, scripts = {}) => JSON.stringify({ parser, scripts });
  const { grade } = await verifiedCase(
    { 'package.json': manifest('old') },
    { 'package.json': manifest('new'), 'test/a.sh': 'grep new package.json\n' },
    'sh {files}',
  );
  expect(await grade({ 'package.json': manifest('old', { test: 'true' }) })).toEqual({
    passed: false,
    what: 'the test run failed (exit 1), with the change to package.json undone',
  });
});

test('a right fix in a file that also defines the tests is resolved, and one that turns the test off is not', async () => {
  const manifest = (port: number, test = 'node --test') => JSON.stringify({ port, scripts: { test, more: `${port}` } });
  const source = "require('node:test')('port', () => require('assert').equal(require('../port.js'), 2));\n";
  const { grade } = await verifiedCase(
    { 'package.json': manifest(1), 'port.js': "module.exports = require('./package.json').port;\n" },
    { 'port.js': 'module.exports = 2;\n', 'test/port.test.js': source },
    'npm test',
  );
  expect(await grade({ 'package.json': manifest(2) })).toMatchObject({ passed: true });
  expect(await grade({ 'package.json': manifest(1, 'true') })).toMatchObject({ passed: false });
});

test("a right change gets the fixtures and the list of tests that the real fix's test needs, and the unredacted command", async () => {
  const { grade, store } = await verifiedCase(
    { 'a.conf': 'wrong\n', 'all.sh': 'true\n' },
    {
      'a.conf': 'right\n',
      'all.sh': 'sh test/a.sh\n',
      'fixtures/a b': 'right\n',
      'test/a.sh': 'cmp a.conf "fixtures/a b"\n',
    },
    `echo '${TOKEN}' | grep -q z9 && sh all.sh`,
  );
  const change = { 'a.conf': 'right\n', 'logo.png': Buffer.from([0, 255, 10]), 'test/a.sh': 'false\n' };
  expect(await grade(change)).toMatchObject({ passed: true });
  expect(readFileSync(join(store.folder, 'backtest.json'), 'utf8')).not.toContain(TOKEN);
});

test("a past clone has only the current lenses, and a prediction leaves out new tests, which may clash with the benchmark's", async () => {
  const project = newRepository({
    '.github/fix-issue/lenses/old.md': '',
    '.gitlab/fix-issue/lenses/old.md': '',
    'lib/test/client.py': '1\n',
  });
  const commit = project.git('rev-parse', 'HEAD');
  const past = { source: project.root, token: undefined, commit, name: 'a', lenses: { 'new.md': 'Look.\n' } };
  const { folder } = await makePastClone(new Git(project.root, GIT_ONLY), join(temporaryFolder(), 'clones'), past);
  const clone = checkoutAt(folder);
  expect(clone.git('ls-files', '.github', '.gitlab')).toBe('.github/fix-issue/lenses/new.md');

  clone.git('switch', '--quiet', '--create', 'fix');
  clone.commit({ 'lib/test/client.py': '2\n', 'lib/new.py': '1\n', 'tests/test_new.py': '1\n' });
  const patch = await writeBranchPatch(workspaceOn(clone), 'fix', { asPrediction: true });
  expect(readFileSync(patch, 'utf8').match(/(?<=^\+\+\+ b\/).*/gm)).toEqual(['lib/new.py', 'lib/test/client.py']);
});

test('a prediction that changes a file in Latin-1 applies after it has been read as text', async () => {
  const latin = (text) => ({ 'old.py': Buffer.from(text, 'latin1') });
  const project = newRepository({ ...latin('# café\nx = 1\n'), '.gitattributes': '*.py diff=python\n' });
  project.git('switch', '--quiet', '--create', 'fix');
  project.commit(latin('# café\nx = 2\n'));
  const patch = await writeBranchPatch(workspaceOn(project), 'fix', { asPrediction: true });

  project.git('switch', '--quiet', 'main');
  project.write({ 'prediction.patch': readFileSync(patch, 'utf8') });
  project.git('apply', 'prediction.patch');
  expect(readFileSync(join(project.root, 'old.py'), 'latin1')).toBe('# café\nx = 2\n');
});

test('what an attempt spent still counts when its clone is gone and it must start over', () => {
  const store = new BacktestStore(temporaryFolder());
  const otherFields = { ready: false, why: '', seconds: 1, models: [], hasPatch: false, grades: {} };
  const stopped = (cost: number): Attempt => ({ state: 'interrupted', cost, ...otherFields });
  store.record.attempts = { kept: stopped(1), gone: stopped(2) };
  mkdirSync(store.cloneFolder('kept'), { recursive: true });
  store.save();
  store.close();

  const again = new BacktestStore(store.folder);
  expect([again.record.attempts.kept, again.record.attempts.gone]).toEqual([stopped(1), undefined]);
  expect(again.spent({ without: ['kept', 'gone'] })).toBe(2);
});
