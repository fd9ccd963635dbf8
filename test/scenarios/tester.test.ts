import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { bodyWithoutEvidence } from '../../src/render/pull-evidence.ts';
import { deliver, storeOf } from '../support/scene/in-process.ts';
import { type SceneOptions, setScene } from '../support/scene/index.ts';
import {
  BRANCH,
  BUGGY,
  call,
  commit,
  done,
  FIXED,
  finding,
  PLAN,
  ruling,
  submit,
  TEST_WITH_REGRESSION,
} from '../support/scene/project.ts';
import { reviewScene } from '../support/scene/reviewing.ts';
import { findingIds } from '../support/scene/script.ts';
import { blindTest, EXAMPLE_TEST, handIn, SIBLING_TEST } from '../support/scene/tester.ts';

const withTester = (options: SceneOptions) => setScene({ ...options, config: { approval: 'none', ...options.config } });
const implementing = (code: string) => [commit({ 'mean.js': code, 'test.js': TEST_WITH_REGRESSION }), done()];

test("a fix that special-cases its test's input is caught, and the same tests then pass the real fix", async () => {
  const special = `${BUGGY}const { mean } = exports;\nexports.mean = (values) => (values[1] === 3 ? 2 : mean(values));\n`;
  const scene = await withTester({
    script: {
      plan: [submit({ ...PLAN, interfaces: ['mean(values) in mean.js'] })],
      implement: implementing(special),
      tester: [handIn(EXAMPLE_TEST, SIBLING_TEST)],
      fix: [
        commit({ 'mean.js': FIXED, [SIBLING_TEST.path]: SIBLING_TEST.content }),
        [call('shell', { command: `rm ${SIBLING_TEST.path}` }), ...commit({ 'mean.js': FIXED })],
      ],
    },
  });
  const runs = await deliver(scene, scene.label());
  const { github } = scene;

  expect(runs).toHaveLength(2);
  expect(scene.asked('tester')).toHaveLength(1);
  expect(scene.asked('tester')[0].briefing).toContain('mean(values) in mean.js');
  expect(scene.asked('tester')[0].briefing).not.toContain(PLAN.tasks[0].detail);
  expect(scene.marked('fix-issue:plan')[0].body).toContain('### Interfaces');
  expect(scene.asked('fix')[1].results).toContain('is never committed');
  const [judged, ...later] = scene.asked('triage');
  expect(later).toEqual([]);
  expect(judged.briefing).toContain('`mean([1, 3])` gives 4');
  expect(judged.briefing).toContain(SIBLING_TEST.content);
  expect(judged.briefing).toMatch(/<on-base about="it fails">.*7\.5 == 5.*<on-head about="it fails">.*7\.5 == 5/s);
  expect(scene.asked('fix')[0].briefing).toContain(SIBLING_TEST.content);
  expect(scene.asked('fix')[0].briefing).not.toContain(EXAMPLE_TEST.path);

  const [first, second] = github.reviews.map(({ body }) => body);
  expect(first).toMatch(/1 must-fix.*Fails the test: sibling.*Reproduced by fix-issue.*1 passed, 1 failed/s);
  expect(second).toMatch(/Resolved: Fails the test: sibling.*2 passed/s);
  expect(second).toContain('✅ It gives 2. → example (fails on the base, passes here)');
  expect(github.pull(2).body).toMatch(/2 passed\.\n\n- ✅ It gives 2\. → example \(fails on the base, passes here\)/);
  // The second push is the only edit of its own. The criteria come with the request that marks it ready.
  expect(
    github.requests.filter(({ route }) => route === 'PATCH /repos/{owner}/{repo}/pulls/{pull_number}'),
  ).toHaveLength(1);
  expect(github.readFile(SIBLING_TEST.path, BRANCH)).toBeUndefined();
  const { outcome, account } = scene.ledger().work;
  expect(outcome).toBe('ready');
  expect(account.charges.find(({ stage }) => stage === 'tester')?.model).toBe(scene.asked('correctness')[0].model);
});

test('a fix that breaks a neighbour is caught even after the tests expire, and a wrong test is overruled once', async () => {
  const sorts = 'exports.mean = (values) => values.sort().reduce((a, b) => a + b, 0) / values.length;\n';
  const neighbour = blindTest('neighbour', "const list = [3, 1]; mean(list); assert.equal(list.join(), '3,1')", {
    onBase: 'passes',
  });
  const wrong = blindTest('wrong', 'assert.equal(mean([1, 2]), 2)', { criteria: [1] });
  const scene = await withTester({
    script: {
      implement: implementing(sorts),
      tester: ({ conversation }) => (conversation === 0 ? handIn(neighbour, wrong) : handIn(wrong)),
      triage: [
        submit({
          rulings: [ruling('tester-1.1', 'CONFIRMED', { severity: 'MEDIUM' }), ruling('tester-1.2', 'REFUTED')],
        }),
      ],
    },
  });
  await deliver(scene, scene.label(), {
    after: (stage) => stage === 'finalize-pr' && rmSync(storeOf(scene), { recursive: true, force: true }),
  });

  expect(scene.asked('triage').map(findingIds)).toEqual([['tester-1.1', 'tester-1.2']]);
  expect(scene.asked('triage')[0].briefing).toContain('<on-base about="it passes">');
  expect(scene.asked('fix').map(findingIds)[0]).toEqual(['tester-1.1']);
  const [first, second] = scene.github.reviews.map(({ body }) => body);
  expect(first).toMatch(/Fails the test: wrong.*Refuted by the judge/);
  expect(second).toContain('Resolved: Fails the test: neighbour');
  expect(second).toMatch(/➖ .* → no independent test.*wrong \(fails on the base, was overruled/s);
  expect(scene.ledger().work.outcome).toBe('ready');
});

test('tests are handed back unless they run as described, and outlive a judge that fails', async () => {
  const slip = blindTest('slip', 'assert.equal(mean([1, 3]), 2', { criteria: [1] });
  const needsHelper = blindTest('helper', "assert.ok(require('./helper.js'))", { onBase: 'passes' });
  const neverRuns = blindTest('idle', 'assert.fail()', {
    onBase: 'passes',
    criteria: [1],
    run: 'node --test old.test.js',
  });
  const skips = blindTest('skips', '', { criteria: [1] });
  skips.content =
    "const is = require('./mean.js').mean([1, 3]);\nrequire('node:test')('x', { skip: is === 2 }, () => require('node:assert').equal(is, 2));\n";
  const scene = await withTester({
    files: { 'old.test.js': "require('node:test')('old', () => {});\n" },
    script: {
      correctness: ({ conversation }) =>
        conversation === 0 ? submit({ findings: [finding({ repro: null, noReproBecause: 'None.' })] }) : undefined,
      tester: [
        [
          call('write', { path: 'helper.js', content: '' }),
          call('write', { path: 'mean.js', content: FIXED }),
          ...handIn(slip, needsHelper, neverRuns, skips),
        ],
        handIn(skips).slice(1),
      ],
    },
  });
  scene.script.triage = () =>
    scene.github.dispatches.length === 0
      ? [{ text: 'No result.' }]
      : submit({ rulings: [ruling('correctness-1.1', 'REFUTED')] });
  await deliver(scene, scene.label());

  const [, second, ...later] = scene.asked('tester');
  expect(later).toEqual([]);
  expect(second.results).toContain('`fails` of blind-slip.test.js. Alone on the base, it cannot be built');
  expect(second.results).toContain('`passes` of blind-helper.test.js');
  expect(second.results).toContain('passes as many tests without blind-idle.test.js');
  expect(second.results).not.toContain('blind-skips');
  expect(scene.github.reviews.at(-1).body).toMatch(/➖ .*skips \(fails on the base, was not seen to run here/s);
  expect(scene.ledger().work.outcome).toBe('ready');
});

test('a tester that fails leaves the review complete, and reviewers get what the checks showed', async () => {
  const scene = await withTester({
    script: {
      plan: [submit({ ...PLAN, setup: ['echo planned'] })],
      implement: [implementing(FIXED)[0], done({ setup: ['echo repaired'] })],
      tester: () => ({ fault: 'refusal' }),
    },
  });
  await deliver(scene, scene.label());
  expect(scene.github.reviews[0].body).toMatch(
    /nothing to fix.*\*\*No independent test\.\*\* The tester did not finish\..*refused/s,
  );
  expect(scene.status()).toContain('➖ It gives 2. → no independent test');
  expect(scene.ledger().work).toMatchObject({ outcome: 'ready', tester: { failures: 1 } });

  const [{ briefing }] = scene.asked('correctness');
  expect(briefing).toContain('test: node test.js\n  Result: passed.');
  expect(briefing.match(/echo \w+/g)).toEqual(['echo repaired']);
  expect(scene.asked('tester')[0].briefing.match(/echo \w+/g)).toEqual(['echo planned']);
  // The project has no conventions.
  expect(scene.asked('conventions')).toEqual([]);
});

test('the description of a draft that stops short of ready lists the criteria too, until the head changes', async () => {
  const scene = await withTester({
    script: {
      implement: implementing(FIXED),
      tester: [
        handIn({ ...blindTest('third', 'assert.equal(mean([1, 2]), 2)', { criteria: [1] }), title: 'Fixes #9' }),
      ],
      fix: () => ({ fault: 'refusal' }),
    },
  });
  await deliver(scene, scene.label());
  const { draft, body } = scene.github.pull(2);
  expect(draft).toBe(true);
  expect(body).toMatch(/❌ It gives 2\. → .*fails here/);
  expect(body).not.toContain('Fixes #9');
  expect(bodyWithoutEvidence(body, { head: 'f'.repeat(40), base: 'main' })).not.toContain('It gives 2.');
});

test("a repository's own lens named tester still runs, in the tester's place", async () => {
  const scene = await withTester({
    files: { '.github/fix-issue/lenses/tester.md': 'Look at the tests.\n', 'AGENTS.md': 'Use tabs.\n' },
    script: { tester: [] },
  });
  await deliver(scene, scene.label());
  expect(['own', 'conventions', 'tester'].map((kind) => scene.asked(kind).length)).toEqual([1, 1, 0]);
  expect(scene.github.reviews[0].body).toContain('Rename that file to have both.');
});

test("on a person's pull request it runs only if listed, and from the closed issue, not the author's text", async () => {
  const body = 'I changed the divisor. Fixes #1';
  const unlisted = await reviewScene({ script: { tester: [] } });
  await unlisted.review(unlisted.open({ body }));
  expect(unlisted.asked('tester')).toEqual([]);
  expect(unlisted.github.reviews[0].body).not.toContain('ndependent test');

  const pins = blindTest('pins', 'assert.equal(mean.length, 1)', { onBase: 'passes' });
  const scene = await reviewScene({
    issue: { body: '`mean([1, 3])` gives 4.\n\n### Acceptance criteria\n\n- It gives 2\n' },
    config: { review: ['correctness', 'tester'] },
    script: { tester: [handIn(EXAMPLE_TEST, pins)] },
  });
  await scene.review(scene.open({ body }));
  expect(scene.asked('tester')[0].briefing).toContain('`mean([1, 3])` gives 4');
  expect(scene.asked('tester')[0].briefing).not.toContain('divisor');
  expect(scene.github.reviews[0].body).toContain('✅ It gives 2 → example (fails on the base, passes here)');

  // On a new base the same tests run again there, with no model. One that the base broke is not held against the change.
  const moved = `${FIXED}Object.defineProperty(exports.mean, 'length', { value: 2 });\n`;
  scene.github.commit('main', { 'mean.js': moved });
  scene.github.git.run(['branch', '--force', 'topic', 'main']);
  await scene.review(scene.push());
  expect(scene.github.reviews[1].body).toContain('example (passes on the base, passes here)');
  expect(scene.github.reviews[1].body).toContain('pins (fails on the base, was overruled');
  expect(scene.github.reviews[1].body).not.toContain('Fails the test');

  scene.open({ head: 'patch', user: 'stranger', body, fork: { 'mean.js': `${FIXED}// From a fork.\n` } });
  await scene.review(scene.say('/fix-issue review', { on: 3 }));
  expect(scene.github.reviews[2].body).toContain("**No independent test.** A fork's code is never run.");
  expect(scene.asked('tester')).toHaveLength(1);
});
