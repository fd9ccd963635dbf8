import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { storeOf } from '../support/scene/in-process.ts';
import { call, FIXED, finding, ruling, submit } from '../support/scene/project.ts';
import { reviewScene } from '../support/scene/reviewing.ts';
import { findingIds } from '../support/scene/script.ts';

const lines = (name: string) => Array.from({ length: 40 }, (_, line) => `exports.${name}${line} = ${line};\n`).join('');
const diffIn = (briefing = '') => /<diff[ >].*<\/diff>/s.exec(briefing)?.[0] ?? '';

/** Pull request 2, with `old.js` and `mean.js`, and a way to push to it and have that reviewed. */
async function pullScene(options: Parameters<typeof reviewScene>[0] = {}) {
  const scene = await reviewScene(options);
  const { github } = scene;
  github.commit('topic', { 'old.js': lines('old') });
  const reviewHead = () => scene.review(github.pullEvent(2, 'synchronize', { user: 'maintainer' }));
  return {
    ...scene,
    reviewHead,
    reviewPush(files: Record<string, string | null>) {
      github.commit('topic', files, { user: 'maintainer' });
      return reviewHead();
    },
    lastDiff: (kind: 'correctness' | 'security' | 'triage' = 'correctness') =>
      diffIn(scene.asked(kind).at(-1)?.briefing),
    lastReview: () => github.reviews.at(-1)?.body,
  };
}

test('a later review reads the push, has the whole change at hand, and keeps every finding', async () => {
  const scene = await pullScene();
  const { github, script } = scene;
  github.commit('topic', { 'mean.js': `${FIXED}exports.guard = true;\n` });
  script.correctness = [submit({ findings: [finding()] })];
  script.triage = (asked) => submit({ rulings: findingIds(asked).map((id) => ruling(id)) });
  await scene.review(scene.open());

  const outside = finding({ title: 'Outside the push', file: 'old.js', line: 8, quote: 'exports.old7 = 7;' });
  const removed = finding({ title: 'The guard is gone', line: 2, quote: 'exports.guard = true;' });
  script.correctness = [[call('diff', { path: 'old.js' })], submit({ findings: [outside, removed] })];
  await scene.reviewPush({ 'mean.js': FIXED });

  for (const diff of [scene.lastDiff(), scene.lastDiff('triage')]) {
    expect(diff).toContain('-exports.guard');
    expect(diff).not.toContain('old7');
  }
  expect(scene.asked('correctness').at(-1)?.briefing).toMatch(/<known[^<]*An empty list/);
  expect(scene.asked('correctness').at(-1)?.results).toContain('+exports.old7');
  expect(github.threads.map(({ path, line }) => `${path}:${line}`)).toEqual(['mean.js:1', 'old.js:8']);
  expect(scene.lastReview()).toMatch(
    /3 must-fix.*since review 1 of .*: `mean.js`. That review covers 1 unchanged file/s,
  );
  expect(scene.labels()).toEqual([]);
});

test('an incomplete review is not relied on, and a new lens or a request reads everything', async () => {
  const scene = await pullScene();
  const { github, script } = scene;
  await scene.review(scene.open());
  script.correctness = () => ({ fault: 'http', status: 529, headers: { 'retry-after': '3600' } });
  await scene.reviewPush({ 'unread.js': 'unread();\n' });
  expect(scene.labels()).not.toContain('ready-for-merge');

  script.correctness = undefined;
  github.commit('main', { '.github/fix-issue/lenses/security.md': 'Look at the exports.\n' });
  await scene.reviewPush({ 'new.js': 'added();\n' });
  expect(scene.lastDiff()).toMatch(/\+added.*\+unread/s);
  expect(scene.lastDiff()).not.toContain('old7');
  expect(scene.lastDiff('security')).toContain('old7');
  expect(scene.lastReview()).toContain('Given the whole change: security.');
  expect(scene.labels()).toEqual(['ready-for-merge']);

  await scene.review(scene.say('/fix-issue review', { on: 2 }));
  expect(scene.lastDiff()).toContain('old7');
  expect(scene.lastReview()).toContain('They were given the whole change.');
});

test('everything is read again once findings are lost, to an expired artifact or a suspected vulnerability', async () => {
  const scene = await pullScene();
  const { script } = scene;
  await scene.review(scene.open());
  script.correctness = [submit({ findings: [finding({ file: 'old.js', line: 8, quote: 'exports.old7 = 7;' })] })];
  script.triage = () => ({ fault: 'refusal' });
  await scene.reviewPush({ 'second.js': 'added();\n' });
  expect(scene.lastDiff()).not.toContain('old7');

  rmSync(storeOf(scene), { recursive: true });
  script.correctness = undefined;
  script.triage = (asked) => submit({ rulings: findingIds(asked).map((id) => ruling(id, 'REFUTED')) });
  await scene.reviewPush({ 'third.js': 'added();\n' });
  expect(scene.lastDiff()).toContain('old7');
  expect(scene.ledger(2).work.completeReview).toBeDefined();

  script.correctness = [[call('vulnerability', {})]];
  await scene.reviewPush({ 'fourth.js': 'added();\n' });
  expect(scene.ledger(2).work.halt?.reason).toBe('vulnerability');
  expect(scene.ledger(2).work.completeReview).toBeUndefined();
});
