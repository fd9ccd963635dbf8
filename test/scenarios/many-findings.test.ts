// Every finding that was raised ends as fixed, refuted, dismissed or open, however many there are.
import { createHash } from 'node:crypto';
import { expect, onTestFinished, test, vi } from 'vitest';
import { HEAD_POLL_MS } from '../../src/features/review-only/superseded.ts';
import { deliver } from '../support/scene/in-process.ts';
import { setScene } from '../support/scene/index.ts';
import { call, FIXED, finding, ruling, submit } from '../support/scene/project.ts';
import { reviewScene } from '../support/scene/reviewing.ts';
import { type Asked, findingIds } from '../support/scene/script.ts';

const ON_PULL = { on: 2 };
/** Text that hardly compresses. */
const noise = (seed: number, length: number) =>
  createHash('shake256', { outputLength: length / 2 })
    .update(`${seed}`)
    .digest('hex')
    .replace(/.{8}/g, '$& ');
const faults = (count: number, length = 40) =>
  Array.from({ length: count }, (_, index) =>
    finding({ title: `Fault ${index + 1}.`, explanation: noise(index, length) }),
  );
const firstTime = (findings: object[]) => (asked: Asked) =>
  submit({ findings: asked.conversation === 0 ? findings : [] });
const rule = (verdictOf: (id: string) => string) => (asked: Asked) =>
  submit({ rulings: findingIds(asked).map((id) => ruling(id, verdictOf(id))) });
const confirmAll = rule(() => 'CONFIRMED');
const numberOf = (id: string) => Number(id.split('.').at(-1));

test('of 120 findings, all are shown and reach the fixer, and those that are not fixed stay open', async () => {
  const all = faults(120, 800);
  const scene = await setScene({
    config: { approval: 'none', review: ['coverage', 'performance', 'correctness'], budget: 200, caps: { rounds: 2 } },
    script: {
      coverage: firstTime(all.slice(0, 40)),
      performance: firstTime(all.slice(40, 80)),
      correctness: firstTime(all.slice(80)),
    },
  });
  const { github } = scene;
  const isLeft = (id: string) => id.startsWith('correctness') && numberOf(id) > 37;
  scene.script.triage = rule((id) => (github.pushes.length === 1 || isLeft(id) ? 'CONFIRMED' : 'RESOLVED'));
  await deliver(scene, scene.label());

  // Enough for several batches of the judge, and for further comments of both the review and the ledger.
  for (const kind of ['review-part', 'findings']) expect(scene.marked(`fix-issue:${kind}`), kind).not.toEqual([]);
  const shown = [github.reviews[0], ...scene.marked('fix-issue:review-part round=1')].map(({ body }) => body).join('');
  expect(new Set(shown.match(/Fault \d+\./g)).size).toBe(120);
  expect(findingIds(scene.asked('fix')[0])).toHaveLength(120);
  expect(scene.marked('fix-bug-escalation')[0].body.match(/Fault \d+/g)).toEqual([
    'Fault 118',
    'Fault 119',
    'Fault 120',
  ]);
  expect(github.pull(2).draft).toBe(true);

  await deliver(scene, scene.say('/fix-issue dismiss correctness-1.38, correctness-1.39', ON_PULL));
  await deliver(scene, scene.say('/fix-issue dismiss mean.js:1', ON_PULL));
  await deliver(scene, scene.say('/fix-issue continue', ON_PULL));
  expect(github.pull(2)).toMatchObject({ draft: false, labels: ['ready-for-merge'] });
  expect(findingIds(scene.asked('fix').at(-1))).toHaveLength(120);
});

test('findings survive a deleted comment: they are read back from their threads, or wait for a maintainer', async () => {
  const found = [...faults(20, 1600), finding({ title: 'Has no thread', file: 'README.md', quote: '# Mean' })];
  const scene = await reviewScene({ script: { correctness: firstTime(found), triage: confirmAll } });
  const { github } = scene;
  const remove = (kind: string) => {
    expect(scene.marked(kind)).not.toEqual([]);
    for (const comment of scene.marked(kind)) github.comments.splice(github.comments.indexOf(comment), 1);
  };
  await scene.review(scene.open());
  expect(scene.status(2)).toContain('21 findings must be fixed');

  for (const kind of ['fix-issue:findings', 'fix-issue:ledger']) {
    remove(kind);
    await scene.review(scene.push());
    expect(github.reviews.at(-1).body).toMatch(/: 20 must-fix, 1 unconfirmed.*One finding is missing/s);
  }
  scene.script.triage = rule(() => 'RESOLVED');
  await scene.review(scene.push());
  expect(scene.labels()).toEqual(['requires-manual-review']);
  await scene.review(scene.say(/\/fix-issue dismiss missing-\d/.exec(scene.status(2))[0], ON_PULL));
  expect(scene.labels()).toEqual(['ready-for-merge']);
});

test('the findings that a ledger of format 1 only counted are still open when the twelve that it kept are fixed', async () => {
  const scene = await reviewScene({ script: { correctness: firstTime(faults(15)), triage: confirmAll } });
  await scene.review(scene.open());
  const ledger = scene.ledger(2);
  const { review } = ledger.work;
  const unkept = { count: 3, weight: 'must-fix', blocking: true };
  const old = { ...ledger, version: 1, work: { ...ledger.work, review: { ...review, unkept } } };
  old.work.review.findings = review.findings.slice(0, 12);
  scene.github.editComment(scene.marked('fix-issue:ledger')[0].id, `<!-- fix-issue:ledger ${JSON.stringify(old)} -->`);

  scene.script.triage = rule((id) => (numberOf(id) <= 12 ? 'RESOLVED' : 'CONFIRMED'));
  await scene.review(scene.push());
  expect(scene.ledger(2).work.review.findings.map(({ title }) => title)).toEqual([
    'Fault 13.',
    'Fault 14.',
    'Fault 15.',
  ]);
  expect(scene.labels()).toEqual([]);

  scene.script.triage = rule(() => 'RESOLVED');
  await scene.review(scene.push());
  expect(scene.labels()).toEqual(['ready-for-merge']);
});

test('a finding whose judge failed is judged on the next head, and is kept out of a public comment until then', async () => {
  const scene = await reviewScene({
    script: {
      correctness: ({ conversation }) => submit({ findings: [finding({ title: `Raised in try ${conversation}` })] }),
      triage: (asked) => (scene.asked('correctness').length === 1 ? { fault: 'refusal' } : confirmAll(asked)),
    },
  });
  await scene.review(scene.open());
  expect(scene.ledger(2).work.unjudged).toMatchObject([{ id: 'correctness-1.1', severity: 'HIGH' }]);
  expect(JSON.stringify(scene.github.comments)).not.toContain('Raised in try');

  await scene.review(scene.push());
  expect(scene.ledger(2).work.review.findings.map(({ id, title }) => [id, title])).toEqual([
    ['correctness-1.1', 'Raised in try 0'],
    ['correctness-1.2', 'Raised in try 1'],
  ]);
  expect([scene.github.threads.length, scene.ledger(2).work.unjudged]).toEqual([2, undefined]);
});

test('what one lens found before a push cancelled the review is judged on the new head, even if its code has moved', async () => {
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  onTestFinished(() => void vi.useRealTimers());
  const scene = await reviewScene({
    config: { review: ['correctness', 'coverage'] },
    script: { correctness: firstTime([finding({ quote: '/ values.length;' })]), triage: confirmAll },
  });
  scene.script.coverage = ({ conversation, turn }) => {
    if (conversation > 0) return undefined;
    // A few turns, in which the other lens finishes.
    if (turn < 3) return [call('glob', { pattern: '*' })];
    scene.github.commit('topic', { 'mean.js': FIXED.replaceAll('values', 'list') });
    vi.advanceTimersByTime(HEAD_POLL_MS);
    return new Promise(() => {});
  };
  await scene.review(scene.open());
  expect(scene.github.reviews).toEqual([]);
  await scene.review(scene.push());
  expect(scene.asked('triage')[0].briefing).toContain('its quotation is not in the file now');
  expect(scene.github.reviews[0].body).toMatch(/1 must-fix.*An empty list gives NaN/s);
});

test('a dismissal covers that finding, also in other words, and no other on its line', async () => {
  const other = (title: string) => finding({ title, explanation: `${title}, as the code shows.` });
  const scene = await reviewScene({ script: { correctness: firstTime([finding(), other('Overflows')]) } });
  await scene.review(scene.open());
  await scene.review(scene.say('/fix-issue dismiss mean.js:1', ON_PULL));
  expect(scene.marked('fix-issue:reply')[0].body).toMatch(/Several findings.*correctness-1\.1.*correctness-1\.2/s);
  await scene.review(scene.say('/fix-issue dismiss `correctness-1.1` NaN is documented.', ON_PULL));
  expect(scene.status(2)).toContain('1 finding must be fixed');

  scene.script.correctness = () =>
    submit({ findings: [finding(), other('No values, no number'), other('Adds strings')] });
  const rulings = [
    ruling('correctness-1.2', 'RESOLVED'),
    ruling('correctness-2.2', 'DUPLICATE', { duplicateOf: 'dismissed-1' }),
    ruling('correctness-2.3'),
  ];
  scene.script.triage = [submit({ rulings })];
  await scene.review(scene.push());
  const { findings, droppedFindings } = scene.ledger(2).work.review;
  expect(findings).toMatchObject([{ title: 'Adds strings', weight: 'must-fix' }]);
  expect(droppedFindings.map(({ why }) => why)).toEqual(['dismissed', 'dismissed']);
  expect(scene.github.reviews[1].body).toMatch(/No values, no number.*Dismissed earlier:\*\* maintainer dismissed/);
});
