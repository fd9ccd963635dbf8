import { expect, test } from 'vitest';
import { unpack } from '../../src/core/packing.ts';
import { deliver, jobsOf, logsOf, outputsOf } from '../support/act/scene.ts';
import { DIAGNOSIS_BRANCH, loop, PROBING, reproduced, theory, write } from '../support/scene/diagnosis.ts';
import { setScene } from '../support/scene/index.ts';
import { BUGGY, call, FIXED, finding, ISSUE, submit, TEST_WITH_REGRESSION } from '../support/scene/project.ts';

test('a diagnosis in the sandbox is bisected, waits at the gate with its failing test, and ends in DONE', async () => {
  const scene = await setScene({
    files: { 'mean.js': FIXED },
    issue: { body: `${ISSUE.body}\nIt worked in v1.0.\n` },
    config: { sandbox: 'required', review: 'none' },
    script: {
      diagnose: [[write('test.js', TEST_WITH_REGRESSION), loop()], reproduced({ goodVersion: 'v1.0' })],
      plan: [theory()],
      implement: PROBING,
    },
  });
  const { github } = scene;
  github.git.run(['update-ref', 'refs/tags/v1.0', 'main']);
  github.commit('main', { 'mean.js': BUGGY }, { message: 'Use the sample size' });
  github.commit('main', { 'later.txt': 'Later.\n' });

  const diagnosing = await deliver(scene, scene.say('/fix-issue diagnose'));
  expect(diagnosing.map(jobsOf), logsOf(diagnosing)).toEqual([
    'route implement validate finalize',
    'route plan finalize',
  ]);
  expect(scene.marked('fix-issue:plan')[0].body).toMatch(/red in 3 of 3 runs.*Use the sample size.*### Hypotheses/s);
  expect(logsOf(diagnosing)).toContain('loop node test.js');

  const fixing = await deliver(scene, scene.say('/fix-issue approve'));
  expect(fixing.map(jobsOf), logsOf(fixing)).toEqual(['route implement validate publish finalize']);
  expect(github.pulls).toMatchObject([{ head: DIAGNOSIS_BRANCH, draft: false }]);
  expect(outputsOf(fixing[0], 'validate')).toMatchObject({ proof: 'proven' });
  expect(outputsOf(fixing[0], 'finalize-pr')).toMatchObject({ diagnosis: 'DONE' });
});

test("a suspected vulnerability's steps reach neither the log nor a summary nor an artifact", async () => {
  const steps = [[call('shell', { command: 'echo the-exploit' })], [call('vulnerability', {})]];
  const scene = await setScene({ config: { transcripts: true }, script: { diagnose: steps } });
  const runs = await deliver(scene, scene.say('/fix-issue diagnose'));
  expect(runs.map(jobsOf), logsOf(runs)).toEqual(['route implement! finalize']);
  expect(scene.asked('diagnose')[1].results).toContain('the-exploit');
  expect(JSON.stringify(runs)).not.toContain('the-exploit');
  expect(scene.github.artifacts).toEqual([]);
});

test('when only the planner sees it, no artifact or run of the diagnosis is left', async () => {
  const diagnose = [[write('test.js', `${TEST_WITH_REGRESSION}// the-exploit\n`), loop()], reproduced()];
  const script = { diagnose, plan: [[call('vulnerability', {})]] };
  const scene = await setScene({ config: { transcripts: true }, script });
  const { github } = scene;
  const runs = await deliver(scene, scene.say('/fix-issue diagnose'));
  expect(runs.map(jobsOf), logsOf(runs)).toEqual([
    'route implement validate finalize',
    'route plan! finalize',
    'route',
  ]);
  expect(scene.asked('plan')[0].briefing).toContain('the-exploit');
  expect([github.artifacts, github.runs.map(({ id }) => id)]).toEqual([[], [runs[2].runId]]);
  expect(JSON.stringify([runs[2], github.comments])).not.toContain('the-exploit');
});

test("a lens's finding in which only the judge sees a vulnerability leaves the job in no form", async () => {
  const script = {
    correctness: [submit({ findings: [finding({ title: 'the-exploit', repro: null, noReproBecause: 'None.' })] })],
    triage: [[call('vulnerability', {})]],
  };
  const scene = await setScene({ config: { review: 'correctness' }, script });
  scene.github.commit('topic', { 'mean.js': FIXED });
  const { number } = scene.github.openPull({ head: 'topic' });
  const runs = await deliver(scene, scene.say('/fix-issue review', { on: number }));

  expect(runs.map(jobsOf), logsOf(runs)).toEqual(['route review! finalize']);
  expect(scene.asked('triage')[0].briefing).toContain('the-exploit');
  const shown = JSON.stringify([runs, scene.github.comments]);
  const unpacked = [...shown.matchAll(/v1\.([\w+/=]{40,})/g)].map(([, packed]) => unpack(packed));
  expect(unpacked.join()).toContain('vulnerability');
  expect(shown + unpacked.join()).not.toContain('the-exploit');
  expect(scene.github.artifacts).toEqual([]);
  expect(scene.ledger(number).work.account.charges.map(({ model }) => model)).not.toContain(null);
});
