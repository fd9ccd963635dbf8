// What a well-meaning model gets wrong about its test, and is told at once.
import { expect, test } from 'vitest';
import { loop, probe, reproduced, theory, write } from '../support/scene/diagnosis.ts';
import { deliver } from '../support/scene/in-process.ts';
import { setScene } from '../support/scene/index.ts';
import { BUGGY, call, commit, doneWithProof, FIXED, ISSUE, TEST_WITH_REGRESSION } from '../support/scene/project.ts';

const config = { review: 'none', attempts: 1, checks: { test: 'node test.js' } };

test('a reproduction needs all its files, a probe may not touch it, and an altered test costs no attempt', async () => {
  const rows = 'first value,1\nsecond value,3\nmean of both,2\n';
  const reading = { run: 'test -f data/rows.csv && node test.js' };
  const fixtures = [{ path: 'data/rows.csv', from: 'the table', defused: 'Only numbers.' }];
  const loosened = TEST_WITH_REGRESSION.replace('mean([1, 3]), 2', '2, 2');
  const scene = await setScene({
    config,
    issue: { body: `${ISSUE.body}\n\`\`\`\n${rows}\`\`\`\n` },
    script: {
      diagnose: [
        [write('data/rows.csv', rows), write('test.js', TEST_WITH_REGRESSION), loop(reading)],
        [loop({ ...reading, paths: ['test.js', 'data/rows.csv'] }), ...reproduced()],
        reproduced({ fixtures }),
      ],
      plan: [theory()],
      implement: [
        [write('test.js', loosened), ...probe(1, BUGGY)],
        [write('test.js', TEST_WITH_REGRESSION), ...probe(1, FIXED)],
        [
          call('commit', { message: 'Add the rows', paths: ['data/rows.csv'] }),
          ...commit({ 'mean.js': FIXED, 'test.js': loosened }),
          ...doneWithProof(),
        ],
        [...commit({ 'test.js': TEST_WITH_REGRESSION }), ...doneWithProof()],
      ],
    },
  });
  await deliver(scene, scene.say('/fix-issue diagnose'));
  await deliver(scene, scene.say('/fix-issue approve'));

  expect(
    [...scene.asked('diagnose').slice(1), ...scene.asked('implement').slice(1)].map(({ results }) => results),
  ).toEqual([
    expect.stringMatching(/That is no loop.*so not there: data\/rows\.csv/s),
    expect.stringMatching(/Accepted.*data\/rows\.csv holds lines of the report/s),
    expect.stringContaining('A probe changes the code and never the loop'),
    expect.stringContaining('Confirmed'),
    expect.stringContaining('Your commits do not hold the test as it was seen to fail'),
  ]);
  expect(scene.marked('fix-issue:diagnosis')[0]?.body, scene.status()).toContain('Status: `DONE`');
});

test('an error that only a comment reports stays the symptom after the gate, and a withdrawn test is named', async () => {
  const scene = await setScene({
    config,
    files: { 'mean.js': `require('./sum.js');\n${FIXED}` },
    script: {
      diagnose: [[loop({ paths: [], symptom: "Cannot find module './sum.js'" })], reproduced()],
      plan: [theory()],
      implement: [
        [call('probe', { hypothesis: 1, change: 'None' }), ...probe(2, FIXED)],
        [...commit({ 'mean.js': FIXED }), ...doneWithProof({ noProofBecause: 'It needs a printer.' })],
      ],
    },
  });
  scene.say("I get Cannot find module './sum.js'.");
  await deliver(scene, scene.say('/fix-issue diagnose'));
  await deliver(scene, scene.say('/fix-issue approve'));

  expect(scene.asked('implement')[1].results).toMatch(/Refuted.*Confirmed/s);
  expect(scene.github.pulls[0].body).toMatch(/Not proven.*printer\. It withdrew a test .* `node test\.js`/);
});
