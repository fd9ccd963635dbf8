import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import type { Permissions } from '../support/github/index.ts';
import { deliver, type RunOptions, WORKFLOW } from '../support/scene/in-process.ts';
import { twoPassScene } from '../support/scene/maintainer.ts';

type Definition = { permissions: Permissions; steps: { uses?: string }[] };
const jobs: Record<string, Definition> = parse(
  readFileSync(new URL(`../../${WORKFLOW}`, import.meta.url), 'utf8'),
).jobs;

/** In this process artifacts are a folder. These jobs download an earlier run's commits, as test/act/kept-commits shows. */
const READ_EARLIER_ARTIFACTS = ['plan', 'implement', 'validate', 'publish'];

// The test double refuses a job whatever its permissions lack, so every other scenario shows that they are enough.
test('no job holds a permission that it never uses', async () => {
  const scene = await twoPassScene();
  const { github } = scene;
  github.setEnvironment('fix-issue', { reviewers: ['maintainer'] });
  const approving: RunOptions = {
    after: (stage, runId) => stage === 'plan' && github.approveRun(runId, { user: 'maintainer' }),
  };
  await deliver(scene, scene.label(), approving);
  await deliver(scene, scene.say('/fix-issue continue', { on: 2 }));
  for (const on of [1, 2]) await deliver(scene, scene.say('/fix-issue ask Why?', { on }));
  github.closeIssue(2);
  await deliver(scene, scene.say('/fix-issue restart'));

  // The doctor's jobs are no part of a pass.
  const ofThePass = Object.entries(jobs).filter(([job]) => !job.startsWith('doctor'));
  const unused = ofThePass.flatMap(([job, { permissions, steps }]) => {
    const elsewhere = [
      steps.some(({ uses }) => uses?.startsWith('actions/checkout@')) && 'contents:read',
      READ_EARLIER_ARTIFACTS.includes(job) && 'actions:read',
    ];
    return Object.entries(permissions)
      .map(([name, level]) => `${name}:${level}`)
      .filter((scope) => !elsewhere.includes(scope) && !github.usedScopes.has(`${job} ${scope}`))
      .map((scope) => `${job} ${scope}`);
  });
  expect(unused).toEqual([]);
});
