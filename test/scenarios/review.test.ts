import { expect, test } from 'vitest';
import { deliver } from '../support/scene/in-process.ts';
import { setScene } from '../support/scene/index.ts';
import { BRANCH, call, done, finding, ruling, submit } from '../support/scene/project.ts';
import { type Asked, findingIds } from '../support/scene/script.ts';

const UNGATED = { approval: 'none' };
const once =
  (...findings: object[]) =>
  (asked: Asked) =>
    asked.conversation === 0 ? submit({ findings }) : undefined;

test('lenses are independent, share one cached prefix, and no findings means no judge', async () => {
  const scene = await setScene({
    config: UNGATED,
    files: { 'CONTRIBUTING.md': `Be brief. ${'Really. '.repeat(400)}` },
  });
  await deliver(scene, scene.label());
  const lenses = scene.models.requests.filter(({ body }) => JSON.stringify(body).includes('Your lens is'));
  expect(lenses.map(({ usage }) => (usage?.cache_read_input_tokens ?? 0) > 1000)).toEqual([false, true, true]);
  expect(lenses.map(({ body }) => body.model)).not.toContain(scene.asked('implement')[0]?.model);
  expect(JSON.stringify(lenses)).not.toContain('Fixed the divisor');
  expect(scene.asked('triage')).toEqual([]);
  expect(scene.github.reviews).toMatchObject([{ body: expect.stringContaining('<!-- fix-bug-approved -->') }]);
  expect(scene.github.pull(2).draft).toBe(false);
});

test('misquoted, refuted and repeated findings are dropped, and a severe one left unconfirmed is for a person', async () => {
  const outsideDiff = finding({ title: 'The README is silent', file: 'README.md', quote: '# Mean' });
  const findings = [
    finding({ quote: 'not in the file' }),
    finding(),
    finding({ title: 'Again' }),
    finding({ title: 'Wrong' }),
    outsideDiff,
  ];
  const scene = await setScene({
    config: UNGATED,
    script: {
      correctness: () => submit({ findings }),
      triage: [
        submit({
          rulings: [
            ruling('correctness-1.2', 'PLAUSIBLE', { severity: 'CRITICAL', confidence: 99 }),
            ruling('correctness-1.3', 'DUPLICATE', { duplicateOf: 'correctness-1.2' }),
            ruling('correctness-1.4', 'REFUTED'),
            ruling('correctness-1.5', 'CONFIRMED', { severity: 'MEDIUM' }),
          ],
        }),
      ],
    },
  });
  await deliver(scene, scene.label());
  const { reviews, threads } = scene.github;
  expect(findingIds(scene.asked('triage')[0] as Asked)).not.toContain('correctness-1.1');
  expect(threads).toMatchObject([
    { path: 'mean.js', line: 1, comments: [{ body: expect.stringMatching(/plausible.*Confidence: 79 /s) }] },
  ]);
  expect(reviews).toMatchObject([{ body: expect.stringContaining('#### The README is silent') }]);
  expect(scene.github.pull(2)).toMatchObject({ draft: true, labels: ['requires-manual-review'] });
  expect(scene.status()).toContain('A severe finding was neither confirmed nor refuted');

  scene.github.resolveThread(threads[0]?.id as string, { user: 'maintainer' });
  await deliver(scene, scene.say('/fix-issue continue', { on: 2 }));
  expect(scene.github.pull(2)).toMatchObject({ draft: false, labels: ['ready-for-merge'] });
});

test('a failed lens leaves a draft; only it is run again, and two failures in a row escalate', async () => {
  const scene = await setScene({ config: UNGATED, script: { coverage: () => ({ fault: 'refusal' }) } });
  await deliver(scene, scene.label());
  expect(scene.github.pull(2).draft).toBe(true);
  expect(scene.marked('fix-bug-approved')).toEqual([]);
  // Each review tries both of the reviewer's models.
  expect([scene.asked('correctness').length, scene.asked('coverage').length]).toEqual([1, 4]);
  expect(scene.marked('fix-bug-escalation')).toMatchObject([
    { issue: 2, body: expect.stringContaining('2 reviews in a row') },
  ]);

  scene.script.coverage = undefined;
  await deliver(scene, scene.say('/fix-issue continue', { on: 2 }));
  expect(scene.github.pull(2)).toMatchObject({ draft: false, labels: ['ready-for-merge'] });
});

test('when only the judge fails, the lenses are not paid again', async () => {
  const overloaded = { fault: 'http', status: 429, headers: { 'retry-after': '3600' } } as const;
  const scene = await setScene({
    config: UNGATED,
    script: {
      correctness: once(finding()),
      triage: ({ conversation }) =>
        conversation === 0 ? overloaded : submit({ rulings: [ruling('correctness-1.1', 'REFUTED')] }),
    },
  });
  await deliver(scene, scene.label());
  expect([scene.asked('correctness').length, scene.asked('triage').length]).toEqual([1, 2]);
  expect(scene.github.pull(2).draft).toBe(false);
});

test('a must-fix finding keeps the draft until it is fixed and confirmed; should-fix goes along, nits do not', async () => {
  const severities = ['HIGH', 'MEDIUM', 'LOW'];
  const scene = await setScene({
    config: UNGATED,
    script: {
      correctness: once(...severities.map((title) => finding({ title }))),
      triage: ({ conversation }) =>
        conversation === 0
          ? submit({
              rulings: severities.map((severity, index) =>
                ruling(`correctness-1.${index + 1}`, 'CONFIRMED', { severity }),
              ),
            })
          : undefined,
    },
  });
  const { github } = scene;
  const drafts: boolean[] = [];
  await deliver(scene, scene.label(), {
    after(stage) {
      if (stage !== 'finalize-pr') return;
      drafts.push(github.pull(2).draft);
      if (drafts.length === 1) github.pull(2).body += '\n\nA note from a person.';
    },
  });
  expect(drafts).toEqual([true, false]);
  expect(findingIds(scene.asked('fix')[0] as Asked)).toEqual(['correctness-1.1', 'correctness-1.2']);
  expect(github.threads.map(({ resolved }) => resolved)).toEqual([true, true, true]);
  expect(github.pull(2).body).toContain('A note from a person.');
  expect(github.pull(2).body).toContain(github.head(BRANCH)?.slice(0, 7));
  const marks = github.commentsOn(2).map(({ body }) => body.match(/(?<=<!-- )fix-bug-\S+/g));
  expect(marks).toEqual([
    ['fix-bug-fix-summary'],
    ['fix-bug-round:1'],
    ['fix-bug-fix-summary'],
    ['fix-bug-round:2', 'fix-bug-approved'],
  ]);
});

test('a dispute pushes nothing, and the judge rules on it', async () => {
  const scene = await setScene({
    config: UNGATED,
    script: {
      correctness: once(finding()),
      fix: [done({ findings: [{ id: 'correctness-1.1', outcome: 'disputed', evidence: 'NaN is documented.' }] })],
      triage: ({ conversation }) =>
        conversation === 1 ? submit({ rulings: [ruling('correctness-1.1', 'REFUTED')] }) : undefined,
    },
  });
  await deliver(scene, scene.label());
  expect(scene.github.pushes).toHaveLength(1);
  expect(scene.asked('triage')[1]?.briefing).toContain('NaN is documented.');
  expect(scene.marked('fix-bug-fix-summary')[1]?.body).toContain('**Disputed:** An empty list gives NaN');
  expect(scene.github.pull(2).draft).toBe(false);
});

test('a finding that comes back is passed on with what was tried, and its second return escalates', async () => {
  const scene = await setScene({
    config: { ...UNGATED, caps: { rounds: 9 }, review: 'correctness', labels: { escalation: 'help' } },
    script: { correctness: once(finding()), triage: () => submit({ rulings: [ruling('correctness-1.1')] }) },
  });
  await deliver(scene, scene.label());
  const fixes = scene.asked('fix').filter(({ turn }) => turn === 0);
  expect(fixes.map(({ briefing }) => briefing.includes('Ran the repro before and after.'))).toEqual([false, true]);
  expect(scene.asked('coverage')).toEqual([]);
  expect(scene.github.threads).toHaveLength(1);
  expect(scene.marked('fix-bug-escalation')).toMatchObject([
    { body: expect.stringMatching(/remains after two.*An empty list gives NaN.*\/fix-issue continue/s) },
  ]);
  expect([scene.github.issue(1).labels, scene.github.pull(2).labels]).toEqual([['fix-issue', 'help'], ['help']]);
  expect(scene.github.pull(2).draft).toBe(true);
});

test('a spent budget escalates with the work kept, and continue can raise it', async () => {
  const scene = await setScene({ config: { ...UNGATED, budget: 1 } });
  scene.script.implement = ({ conversation, turn, body }) =>
    conversation === 0 && turn > 0
      ? { blocks: [call('glob', { pattern: '*' })], usage: { output_tokens: body.max_tokens } }
      : undefined;
  await deliver(scene, scene.label());
  const spent = () => scene.ledger().work.account.charges.reduce((sum, { usd }) => sum + usd, 0);
  expect(spent()).toBeLessThan(1);
  expect(scene.marked('fix-bug-escalation')).toMatchObject([
    { issue: 1, body: expect.stringContaining('continue budget=2') },
  ]);

  scene.script.implement = [done()];
  await deliver(scene, scene.say('/fix-issue continue budget=2'));
  expect(scene.ledger().work.account.budget).toBe(2);
  expect(scene.github.pull(2).draft).toBe(false);
  expect(scene.github.issue(1).labels).toEqual(['fix-issue']);
});
