import { expect, test } from 'vitest';
import { stageOutput } from '../../src/action/outputs.ts';
import { deliver } from '../support/scene/in-process.ts';
import { setScene } from '../support/scene/index.ts';
import {
  BUGGY,
  commit,
  done,
  doneWithProof,
  FIXED,
  PROVEN_FIX,
  submit,
  TEST_WITH_REGRESSION,
} from '../support/scene/project.ts';

const CONFIG = { approval: 'none', ci: 'none', review: 'coverage', attempts: 1 };
const source = (mean, guard, limit) =>
  `${guard}exports.name = 'mean';\n${mean}exports.unit = 1;\nexports.limit = ${limit};\n`;
const GUARD = 'exports.isEmpty = (values) => values.length === 0;\n';
const files = { 'mean.js': source(BUGGY, '', 10) };

test('the implementer hears of untested hunks once, and what it leaves is shown to all and blocks nothing', async () => {
  const guardTest = "require('node:assert').ok(require('./mean.js').isEmpty([]));\n";
  const implement = [
    PROVEN_FIX[0],
    [...commit({ 'mean.js': source(FIXED, GUARD, 11), 'test.js': TEST_WITH_REGRESSION }), ...doneWithProof()],
    [
      ...commit({ 'empty.test.js': guardTest }),
      ...doneWithProof({ testCommand: 'node empty.test.js', untestedBecause: 'Ask @octo about the limit.' }),
    ],
  ];
  const scene = await setScene({ config: CONFIG, files, script: { implement } });
  const [{ results }] = await deliver(scene, scene.label());
  const { draft, body } = scene.github.pull(2);

  expect(draft, scene.status()).toBe(false);
  expect(scene.asked('implement')).toHaveLength(3);
  expect(scene.asked('implement')[2].results).toMatch(/start at:\nmean.js:1\nmean.js:5\n.*costs no attempt/s);
  for (const text of [body, scene.status()]) {
    expect(text).toContain("The tests notice 2 of this change's 3 hunks");
    expect(text).toMatch(/still passed without each: `mean.js:5`\n- The implementer says: Ask .*about the limit/);
    expect(text).not.toContain('@octo');
  }
  expect(scene.asked('coverage')[0].briefing).toMatch(/<untested-hunks.*\n.*start at: mean.js:5\n/);
  expect(JSON.parse(stageOutput('validate', results.validate).outputs.untested)).toEqual([
    { file: 'mean.js', line: 5 },
  ]);
});

test('a feature is tried with the checks that run tests, and a linter notices nothing', async () => {
  const scene = await setScene({
    config: { ...CONFIG, review: 'none', checks: { lint: 'grep -q "limit = 11" mean.js', test: 'node test.js' } },
    files,
    script: {
      classify: [submit({ type: 'feature', title: 'Fix the mean', evidence: 'asks' })],
      implement: [
        [...commit({ 'mean.js': source(FIXED, '', 11), 'test.js': TEST_WITH_REGRESSION }), ...done()],
        done(),
      ],
    },
  });
  await deliver(scene, scene.label());
  expect(scene.asked('implement')).toHaveLength(2);
  expect(scene.github.pull(2).body).toContain('`node test.js` still passed without each: `mean.js:4`');
});
