import { expect, test } from 'vitest';
import { call, FIXED, finding, ruling, submit } from '../support/scene/project.ts';
import { reviewScene } from '../support/scene/reviewing.ts';
import { type Asked, findingIds } from '../support/scene/script.ts';

const node = (code: string) => `node -e "const { mean } = require('./mean.js'); ${code}"`;
/** Fails on the base, where the mean of 1 and 3 is 4, and passes with the change. */
const WORKING = { run: node('assert.equal(mean([1, 3]), 2)'), shows: '4 == 2' };
/** Fails with the change too. */
const EMPTY = { run: node('assert.equal(mean([]), 0)'), shows: 'NaN ==' };
const asTest = (options: string) => ({
  run: `cat >r.test.js <<'END'
const { mean } = require('./mean.js');
require('node:test')('mean', ${options}, () => require('node:assert').equal(mean([1, 3]), 2));
END
node --test r.test.js`,
  shows: '4 == 2',
});
const confirmAll = (asked: Asked) => submit({ rulings: findingIds(asked).map((id) => ruling(id)) });

test('code refutes a finding only when its repro is seen to work as a test, and the judge rules on the rest', async () => {
  const scripts = {
    'Works as a test': { ...WORKING, run: `test ! -e left && ${WORKING.run}` },
    'Wrecks the copy': { run: 'rm mean.js; touch left; exit 3', shows: 'never' },
    Shows: EMPTY,
    'Crashes and cleans up': { run: "echo 'slip()' >r.js; node r.js; rm r.js", shows: 'got: NaN' },
    'Prints other words': { run: node("console.log('got', mean([]))"), shows: 'got: NaN' },
    'Never fails': { run: node('assert.ok(mean)'), shows: 'AssertionError' },
    'Hides a crash on the head': {
      run: `${node("console.log(mean([1, 3]) === 4 ? 'BAD' : slip())")} | grep BAD && exit 1; exit 0`,
      shows: 'BAD',
    },
    'Crashes on its own words': { run: `node -e "slip(); console.log('BAD')"`, shows: 'BAD' },
    'Edits the code first': { ...WORKING, run: `echo >>mean.js; ${WORKING.run}` },
    'Skips its test on the head': asTest('{ skip: mean([1, 3]) !== 4 }'),
    'Says the same of any failure': {
      run: `${node('mean([1, 3]) === 4 && notOnTheBase()')} || { echo FAULT; exit 1; }`,
      shows: 'FAULT',
    },
    'Passes as a real test': asTest('{}'),
    'Finds the copy whole': { ...WORKING, run: `test ! -e left && ${WORKING.run}` },
  };
  const findings = Object.entries(scripts).map(([title, script]) => finding({ title, script, severity: 'CRITICAL' }));
  const scene = await reviewScene({
    config: { review: ['correctness', 'coverage'] },
    script: {
      correctness: [submit({ findings })],
      coverage: [submit({ findings: [finding({ title: 'Lacks a test', script: WORKING })] })],
      triage: (asked) =>
        asked.turn === 0
          ? [call('read', { path: 'mean.js' }), call('repro', { id: 'correctness-1.3', ...WORKING })]
          : confirmAll(asked),
    },
  });
  await scene.review(scene.open());

  const { findings: open, droppedFindings } = scene.ledger(2).work.review;
  expect(droppedFindings.map(({ title, why }) => [title, why])).toEqual([
    ['Works as a test', 'repro'],
    ['Passes as a real test', 'repro'],
    ['Finds the copy whole', 'repro'],
  ]);
  expect(open.map(({ title }) => title)).toEqual([...Object.keys(scripts).slice(1, -2), 'Lacks a test']);
  const [first, second] = scene.asked('triage');
  expect(first.briefing).toMatch(/slip is not defined.*\[exit 0, but one of its commands failed\]/s);
  expect(first.briefing).toMatch(/settles nothing by itself\.\ngot NaN/);
  expect(second.results).toContain(FIXED.trim());
  expect(scene.github.reviews[0].body).toMatch(
    /<summary>Dropped: 3 findings<.*Works as a test \(`mean.js:1`, critical\)\. \*\*Refuted by its repro:/s,
  );
  expect(JSON.stringify(scene.github.threads).match(/Reproduced by fix-issue/g)).toHaveLength(1);
});

test('a script that showed the fault and passes after the fix resolves its finding without the judge', async () => {
  const scene = await reviewScene({
    script: {
      correctness: ({ conversation }) => submit({ findings: conversation === 0 ? [finding()] : [] }),
      triage: (asked) => (asked.turn === 0 ? [call('repro', { id: 'correctness-1.1', ...EMPTY })] : confirmAll(asked)),
    },
  });
  await scene.review(scene.open());
  const fixed = `${FIXED}const { mean } = exports;\nexports.mean = (values) => mean(values) || 0;\n`;
  scene.github.commit('topic', { 'mean.js': fixed });
  await scene.review(scene.push());
  expect(scene.asked('triage').map(({ conversation }) => conversation)).toEqual([0, 0]);
  expect(scene.github.reviews[1].body).toContain('Resolved: An empty list gives NaN');
  expect(scene.labels()).toEqual(['ready-for-merge']);
});
