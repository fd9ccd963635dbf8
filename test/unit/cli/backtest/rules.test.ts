import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { stateAfter } from '../../../../src/cli/backtest/attempt.ts';
import {
  isSmallEnough,
  looksLikeFix,
  originOf,
  runnableTests,
  whyUnsuitable,
} from '../../../../src/cli/backtest/past-fixes.ts';
import { mayBeChance, type Score, totalsOf } from '../../../../src/cli/backtest/score.ts';
import { formatPredictions, parseInstances, parsePredictions } from '../../../../src/cli/backtest/swe-bench.ts';
import { stopRecord } from '../../../../src/core/stop.ts';
import { readSymptom } from '../../../../src/text/log/symptom.ts';
import { agentOn, SUBMIT } from '../../agent/conversation.ts';

const past = (message: string, parents = 1) => ({
  commit: 'c',
  parents: ['a', 'b'].slice(0, parents),
  date: '',
  message,
});
const changed = (lines: Record<string, number>) =>
  Object.entries(lines).map(([path, added]) => ({ path, added, removed: 1 }));

test.each([
  ['fix(router)!: keep the query (#12)', 1, true, 12],
  ['Fixed #31234 -- Made it so.', 1, true, undefined],
  ['Keep the query\n\nCloses #4', 1, true, undefined],
  ['BUG: sort was unstable', 1, true, undefined],
  ['Merge pull request #9 from a/bugfix/query\n\nKeep the query', 2, true, 9],
  ["Merge branch 'fix-query'", 2, true, undefined],
  ["Merge branch 'main' into fix-query", 2, false, undefined],
  ["Merge branch 'stable'\n\nfixes #3", 2, false, undefined],
  ['Merge pull request #9 from a/fix\n\nfeat: a new thing', 2, false, 9],
  ["Merge branch '4-query' into 'main'\n\nKeep the query\n\nCloses #4\n\nSee merge request a/b/c!9", 2, true, 9],
  ["Merge branch 'query' into 'main'\n\nResolve \"The query is wrong\"\n\nSee merge request a/b!9", 2, true, 9],
  ["Merge branch 'fix' into 'main'\n\nfeat: a new thing\n\nSee merge request a/b!9", 2, false, 9],
  ['Fix the query (!12)', 1, true, 12],
  ['Add a prefix to the fixture, for debugging', 1, false, undefined],
  ['docs: fix a link', 1, false, undefined],
  ['Revert "Fix the query"', 1, false, undefined],
  ['Fix it in the first commit', 0, false, undefined],
])('%j with %i parents looks like a fix: %s', (message, parents, expected, pull) => {
  expect([looksLikeFix(past(message, parents)), originOf(past(message, parents))?.number]).toEqual([expected, pull]);
});

test('a case changes code and adds to a test, and is small; prose and lock files do not count', () => {
  expect(whyUnsuitable(changed({ 'a.py': 1, 'tests/test_a.py': 1 }))).toBeUndefined();
  expect(whyUnsuitable(changed({ 'a.py': 1, 'tests/test_a.py': 0 }))).toMatch(/adds nothing/);
  expect(whyUnsuitable(changed({ 'CHANGES.rst': 1, 'tests/test_a.py': 1 }))).toMatch(/no code/);
  expect(isSmallEnough(changed({ 'a.py': 499, 'uv.lock': 900, 'tests/test_a.py': 900 }))).toBe(true);
  expect(isSmallEnough(changed({ 'a.py': 500 }))).toBe(false);
});

test('a runner is given tests, and not what they use', () => {
  expect(runnableTests(['tests/conftest.py', 'tests/data/test_x.py', 'tests/apps.py', 'tests/test_a.py'])).toEqual([
    'tests/test_a.py',
  ]);
  expect(runnableTests(['test/res.send.js', 'test/support/utils.js', 'test/a.json'])).toEqual(['test/res.send.js']);
});

test('an unfinished case makes the others look neither cheaper nor safer', () => {
  const score = (more: Partial<Score>) => ({ ready: true, cost: 0, minutes: 0, ...more }) as Score;
  const scores = [
    score({ status: 'finished', resolved: false, wronglyReady: true, cost: 4, minutes: 10 }),
    score({ status: 'unfinished', cost: 1 }),
    score({ status: 'not-run', ready: false }),
  ];
  expect(totalsOf(scores, { graded: true })).toEqual({
    tried: 2,
    unfinished: 1,
    ready: 1,
    resolved: 0,
    wronglyReady: 1,
    cost: 5,
    costPerCase: 4,
    minutesPerCase: 10,
  });
});

test.each([
  [5, 0, true],
  [0, 6, false],
  [13, 7, true],
  [15, 5, false],
  [3, 3, false],
])('a lead of %i to %i may be chance: %s', (first, second, expected) => {
  expect(mayBeChance({ cases: 50, onlyFirst: Array(first), onlySecond: Array(second) })).toBe(expected);
});

describe('the symptom', () => {
  const sample = (name: string) => [readFileSync(new URL(`../../../cases/logs/${name}.log`, import.meta.url))];
  const source = 'def test_rounds_half_a_cent_up():\n    assert to_cents(0.125) == 13\n';

  test.each(['pytest', 'jest', 'vitest', 'mocha', 'node-test-tap', 'node-test-spec-ansi', 'go-test', 'cargo-test'])(
    "of %s has the test's name and the values, and neither its code nor a stack",
    async (name) => {
      const symptom = await readSymptom({ red: sample(name), green: [] }, source);
      expect(symptom).toMatch(/rounds.?half.?a.?cent.?up/i);
      expect(symptom).toMatch(/\b12\b/);
      expect(symptom).not.toMatch(/def test_|assert to_cents|toCents\(|node:internal|^\s*at /m);
    },
  );

  test("leaves out the test's own comments, which may reveal the fix", async () => {
    const own = 'def test_a():\n    # divide by the length\n    assert a() == 2\n';
    const red = `${own.replace('    assert', '>   assert')}E   assert 4 == 2\n`;
    expect(await readSymptom({ red: [red], green: [] }, own)).toBe('E   assert 4 == 2');
  });

  test("leaves out what a passing run prints too, but for a suite's name inside a failure", async () => {
    const green = 'Listening on 4001\n  res\n    .send()\n      ✔ sends\n3 passing (5ms)\n';
    const red =
      'Listening on 5002\n  res\n    .send()\n2 passing (7ms)\n\n  1) res\n    .send()\n      sends:\n  Error: got 4\n';
    expect(await readSymptom({ red: [red], green: [green] }, '')).toBe(
      '  1) res\n    .send()\n      sends:\n  Error: got 4',
    );
  });
});

describe('SWE-bench files', () => {
  const instance = {
    instance_id: 'a__b-1',
    repo: 'a/b',
    base_commit: 'f'.repeat(40),
    problem_statement: 'Title\r\nBody',
  };
  const line = (more: object) => JSON.stringify({ ...instance, ...more });

  test('a list and lines are read alike, and so are both forms of predictions', () => {
    expect(parseInstances(JSON.stringify([instance], null, 2), 'f')).toMatchObject([
      { id: 'a__b-1', title: 'Title', repository: 'a/b' },
    ]);
    expect(parseInstances(`${line({})}\n`, 'f')).toEqual(parseInstances(`[${line({})}]`, 'f'));
    const predictions = [{ instance_id: 'a', model_name_or_path: 'b', model_patch: '-x\n+y\n' }];
    expect(JSON.parse(formatPredictions(predictions, 'p.json'))).toEqual(predictions);
    for (const file of ['p.json', 'p.jsonl'])
      expect(parsePredictions(formatPredictions(predictions, file))).toEqual(predictions);
  });

  test.each([
    ['', 'f holds no instance.'],
    ['[{', 'f is not valid JSON.'],
    ['PAR1', 'f, line 1 is not a JSON object.'],
    [`${line({})}\n\n${line({})}`, 'f, line 3 repeats a__b-1.'],
    [line({ instance_id: '../x' }), 'f, line 1 has no valid "instance_id".'],
    [line({ repo: 'a/..' }), 'f, line 1 has no valid "repo".'],
    [`[${line({ base_commit: '--upload-pack=x' })}]`, 'f, entry 1 has no valid "base_commit".'],
  ])('%j is refused', (text, message) => {
    expect(() => parseInstances(text, 'f')).toThrow(message);
  });
});

test("a model's refusal ends its case, and an outage leaves the case for another try", async () => {
  const agent = await agentOn([{ fault: 'refusal', category: 'cyber', blocks: SUBMIT }]);
  expect(stateAfter(await agent.run().then(() => undefined, stopRecord))).toBe('ended');
  expect(stateAfter({ reason: 'model', message: 'The API keeps failing.', mend: '' })).toBe('errored');
});
