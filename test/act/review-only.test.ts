import { expect, test } from 'vitest';
import { errorsOf, jobsOf, outputsOf, runOnce } from '../support/act/scene.ts';
import { example, setScene } from '../support/scene/index.ts';
import { FIXED, finding, submit } from '../support/scene/project.ts';

const PRINT_FILES = `      - run: grep -h -e '"ruleId"' -e '"weight"' "$SARIF" && grep '"clean"' "$JSON"
        env:
          SARIF: \${{ steps.judge.outputs.sarif-file }}
          JSON: \${{ steps.judge.outputs.json-file }}
`;

test('the reviewers and the judge work on any pull request with only a key, and write nothing but a transcript', async () => {
  const scene = await setScene({
    caller: `${example('review-only.yml')}${PRINT_FILES}`,
    files: { '.github/fix-issue.yml': null },
    script: { correctness: [submit({ findings: [finding()] })] },
  });
  const { github } = scene;
  github.commit('topic', { 'mean.js': FIXED });
  github.commit('main', { 'later.txt': 'Not part of the change.\n' });
  const run = await runOnce(scene, github.openPull({ head: 'topic' }));

  expect(jobsOf(run), run.log).toBe('review');
  expect(scene.asked('correctness')[0]?.briefing).toContain(`+${FIXED}`);
  expect(scene.asked('correctness')[0]?.briefing).not.toContain('later.txt');
  expect(outputsOf(run, 'review-lens')).toMatchObject({ complete: 'true', findings: '1' });
  expect(outputsOf(run, 'triage')).toMatchObject({ clean: 'false', 'must-fix': '1' });
  expect(errorsOf(run)).toEqual([expect.stringMatching(/file=mean\.js,line=1.*Zero is divided by zero/)]);
  expect(run.log).toMatch(/"ruleId": "correctness".*"clean": false/s);
  expect(run.summaries.review).toContain('An empty list gives NaN');
  expect(github.requests.filter(({ write }) => write).map(({ route }) => route)).toEqual(['artifact FinalizeArtifact']);
  expect(github.artifacts).toMatchObject([{ name: expect.stringContaining('transcript') }]);
});

test('review-lens alone needs only a key, and annotates what it finds', async () => {
  const scene = await setScene({
    caller: example('review-lens-only.yml'),
    files: { '.github/fix-issue.yml': null },
    script: { correctness: [submit({ findings: [finding()] })] },
  });
  scene.github.commit('topic', { 'mean.js': FIXED });
  // Its token cannot read issues, which must not matter.
  const run = await runOnce(scene, scene.github.openPull({ head: 'topic', body: 'Fixes #1' }));

  expect(jobsOf(run), run.log).toBe('review');
  expect(scene.asked().map(({ kind }) => kind)).toEqual(['correctness', 'coverage']);
  expect(run.log).toMatch(/::warning .*file=mean\.js,line=1.*Zero is divided by zero/);
  expect(run.summaries.review).toContain('not yet judged');
});
