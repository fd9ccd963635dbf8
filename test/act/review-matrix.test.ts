import { expect, test } from 'vitest';
import { errorsOf, jobsOf, outputsOf, runOnce } from '../support/act/scene.ts';
import { example, setScene } from '../support/scene/index.ts';
import { FIXED, finding, submit } from '../support/scene/project.ts';
import { handIn, SIBLING_TEST } from '../support/scene/tester.ts';

test('a matrix gives each lens its model and the judge another, and a missing leg fails the check', async () => {
  // One leg takes the judge's first choice, and one is not there at all.
  const caller = `${example('review-matrix.yml')}          upload: true\n`
    .replace('claude-sonnet-5 ', 'claude-fable-5-2 ')
    .replace(/.*lens: security.*\n/, '')
    .replace(/^ *(?:LENSES|lenses): [a-z].*/gm, '$&, tester');
  const claim = finding({ title: 'The docs are left as they were', rule: 'Fixes #1', severity: 'LOW' });
  const scene = await setScene({
    caller,
    script: { tester: [handIn(SIBLING_TEST)], scope: [submit({ findings: [claim] })] },
  });
  const { github } = scene;
  github.commit('topic', { 'mean.js': FIXED });
  const run = await runOnce(scene, github.openPull({ head: 'topic', body: 'Fixes #1' }));

  expect(jobsOf(run), run.log).toBe('lens judge!');
  expect(run.started).toBe(3);
  expect(Object.fromEntries(scene.asked().map(({ kind, model }) => [kind, model]))).toEqual({
    correctness: 'claude-opus-5-6',
    scope: 'claude-fable-5-2',
    tester: 'claude-opus-5-6',
    triage: 'claude-opus-4-8',
  });
  expect(scene.asked('scope')[0]?.briefing).toMatch(/#1, an open issue, which merging would close.*gives 4/s);
  expect(outputsOf(run, 'triage')).toMatchObject({ complete: 'false', clean: 'false', 'must-fix': '1' });
  expect(run.summaries.judge).toContain('The security lens did not finish. Its job left no result');
  expect(run.summaries.judge).toContain('Lenses: correctness, scope, tester.');
  expect(run.log).toMatch(/Uploading review\.sarif.*Uploading review\.json/s);
  expect(errorsOf(run).at(-1)).toContain('The review is incomplete.');
});
