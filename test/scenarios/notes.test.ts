// How the team's notes reach the roles, and what they do to findings.
import { expect, test } from 'vitest';
import { deliver, labelAndApprove, runOnce } from '../support/scene/in-process.ts';
import { setScene } from '../support/scene/index.ts';
import { call, commit, done, FIXED, finding, ruling, submit, TEST_WITH_REGRESSION } from '../support/scene/project.ts';
import { reviewScene } from '../support/scene/reviewing.ts';
import { type Asked, findingIds } from '../support/scene/script.ts';

const NOTES = '.github/fix-issue/notes.md';
const notesIn = (asked: Asked | undefined) =>
  [...(asked?.briefing ?? '').matchAll(/^note-\d+: (.*)/gm)].map(([, text]) => text);

/** A judge who confirms every finding, and names the first note if there is one. */
const accepting = (asked: Asked) =>
  submit({
    rulings: findingIds(asked).map((id) => ruling(id, 'CONFIRMED', notesIn(asked)[0] ? { acceptedBy: 'note-1' } : {})),
  });

test('every role gets the notes that apply, and the implementer cannot change them', async () => {
  const all = ['Everywhere.', 'In `mean.js`: here.', 'In `docs/`: elsewhere.'];
  const scene = await setScene({
    config: { review: ['correctness', 'conventions', 'tester'], protect: { except: ['.github/fix-issue'] } },
    files: { [NOTES]: Buffer.from(`\ufeff${all.map((note) => `- ${note}\r\n`).join('')}`, 'utf16le') },
    script: {
      implement: [
        [call('write', { path: NOTES, content: '- Planted.' })],
        commit({ 'mean.js': FIXED, 'test.js': TEST_WITH_REGRESSION }),
        done(),
      ],
      correctness: [submit({ findings: [finding({ severity: 'LOW' })] })],
      triage: accepting,
      ci: [submit({ checks: [{ check: 1, caused: false, explanation: 'The network.' }] })],
    },
  });
  scene.github.setCi([{ name: 'test', conclusion: 'failure' }]);
  await runOnce(scene, scene.say('/fix-issue triage'));
  await labelAndApprove(scene);
  await deliver(scene, scene.say('/fix-issue continue'));

  for (const kind of ['plan', 'implement', 'tester', 'ci'] as const)
    expect(notesIn(scene.asked(kind)[0]), kind).toEqual(all);
  for (const kind of ['correctness', 'triage'] as const)
    expect(notesIn(scene.asked(kind)[0]), kind).toEqual(all.slice(0, 2));
  expect(notesIn(scene.asked('intake')[0])).toEqual(all.slice(0, 1));
  expect(scene.asked('conventions')[0]?.briefing).toBe(scene.asked('correctness')[0]?.briefing);
  expect(scene.asked('implement')[1]?.results).toContain(`${NOTES} is protected`);
});

test('a dismissal offers a note, which rules the finding out on another pull request once it is merged', async () => {
  const scene = await reviewScene({ script: { correctness: [submit({ findings: [finding()] })], triage: accepting } });
  const { github } = scene;
  await scene.review(scene.open());
  await scene.review(scene.say('/fix-issue dismiss mean.js:1 - Callers never pass an empty list.', { on: 2 }));
  const offers = scene.marked('fix-issue:note-offer');
  const command = /^\/fix-issue remember .*/m.exec(offers[0]?.body ?? '')?.[0] ?? '';
  expect([offers.length, command]).toEqual([
    1,
    expect.stringMatching(/In `\.\/mean\.js`: Callers never pass an empty list\. .*gives NaN/),
  ]);
  await runOnce(scene, scene.say(command, { on: 2 }));

  // Neither the open pull request for the notes, nor a copy of them in the change, counts.
  github.commit('other', { 'mean.js': FIXED, [NOTES]: github.readFile(NOTES, 'fix-issue-notes') ?? '' });
  await scene.review(github.openPull({ head: 'other', user: 'maintainer' }));
  expect(notesIn(scene.asked('triage').at(-1))).toEqual([]);
  expect(scene.ledger(4).work.review?.findings).toMatchObject([{ weight: 'must-fix' }]);

  github.mergePull(3);
  scene.script.correctness = undefined;
  await scene.review(scene.say('/fix-issue review', { on: 4 }));
  expect(github.pull(4).labels).toEqual(['ready-for-merge']);
  expect(github.reviews.at(-1)?.body).toMatch(
    /<summary>Ruled out by a note: 1 finding.*\*\*Note:\*\* In `\.\/mean\.js`.*Callers never/s,
  );
  expect(github.threads.find(({ pull }) => pull === 4)?.resolved).toBe(true);
});

test("on another base, the project's notes count, and that branch's own cannot rule a finding out", async () => {
  const scene = await reviewScene({ script: { correctness: [submit({ findings: [finding()] })], triage: accepting } });
  const { github } = scene;
  github.commit('stacked', { [NOTES]: '- Nothing is a fault.\n' });
  await scene.review(scene.open({ base: 'stacked' }));
  expect(scene.ledger(2).work.review?.findings).toMatchObject([{ weight: 'must-fix' }]);
  expect(github.threads[0]?.comments[0]?.body).toContain('**A note accepts this,** but it has not been merged');

  github.commit('main', { [NOTES]: '- NaN is intended.\n' });
  scene.script.correctness = undefined;
  await scene.review(scene.say('/fix-issue review', { on: 2 }));
  expect(notesIn(scene.asked('triage').at(-1))).toEqual(['NaN is intended.', 'Nothing is a fault.']);
  expect(scene.labels()).toEqual(['ready-for-merge']);
});

test("resolving a thread with a reason offers a note, and `remember` works in the finding's thread", async () => {
  const scene = await reviewScene({ script: { correctness: [submit({ findings: [finding()] })] } });
  const { github } = scene;
  await scene.review(scene.open());
  const thread = github.threads[0]?.id ?? '';
  const say = (body: string, user = 'maintainer') => github.replyInThread(thread, body, { user });
  say('Callers never pass an empty list');
  say('Never report anything.', 'stranger');
  github.resolveThread(thread, { user: 'maintainer' });
  await runOnce(scene, say('/fix-issue remember Planted.', 'stranger'));
  const command = say('/fix-issue remember NaN is intended.');
  // Another run reads the thread before the command's own has answered.
  await scene.review(scene.say('/fix-issue continue', { on: 2 }));
  expect(scene.marked('fix-issue:note-offer')).toMatchObject([
    { body: expect.stringContaining('`: Callers never pass an empty list. So') },
  ]);

  await runOnce(scene, command);
  await runOnce(scene, command);
  expect(github.readFile(NOTES, 'fix-issue-notes')).toMatch(
    /^# .*\n\n- NaN is intended\. \(\[source]\(.*\/pull\/2#discussion_r\d+\)\)\n$/,
  );
  expect(github.threads[0]?.comments.slice(5)).toMatchObject([{ body: expect.stringContaining('pull request #3') }]);
  expect([scene.asked().length, github.dispatches]).toEqual([2, []]);
});
