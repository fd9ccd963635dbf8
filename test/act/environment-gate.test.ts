import { inflateRawSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { unpack } from '../../src/core/packing.ts';
import type { RunResult } from '../support/act/index.ts';
import { expectReady, jobsOf, outputsOf, runOnce, setupAction } from '../support/act/scene.ts';
import * as inProcess from '../support/scene/in-process.ts';
import { KEY, type Scene, setScene } from '../support/scene/index.ts';
import { done } from '../support/scene/project.ts';

const APPROVAL = { user: 'maintainer', comment: 'Keep it on one line.' };
const SECRET = new RegExp(`${KEY}|ghs_\\w|eyJhbGci`);

/** As the `setup-*` actions do it. The tool prints its environment, as careless build tools do. */
const INSTALL_TOOL = `
mkdir -p "$RUNNER_TOOL_CACHE/proctor"
printf '#!/bin/sh\\nenv\\nnode "$1" && echo proctor is content\\n' > "$RUNNER_TOOL_CACHE/proctor/proctor"
chmod +x "$RUNNER_TOOL_CACHE/proctor/proctor"
echo "$RUNNER_TOOL_CACHE/proctor" >> "$GITHUB_PATH"
`;

const unzip = (zip: Buffer) =>
  inflateRawSync(zip.subarray(30 + zip.readUInt16LE(26) + zip.readUInt16LE(28))).toString();
const resultOf = (run: RunResult, action: string) =>
  JSON.parse(unpack(outputsOf(run, action)?.result?.replace('v1.', '') ?? '') ?? '');
const writesOf = ({ github }: Scene) =>
  github.requests
    .filter(({ write, route }) => write && !/^(artifact|blob) /.test(route))
    .map(({ job, route, status }) => `${job}: ${route} ${status}`);

test('a labelled issue becomes a ready pull request through the environment, as it does in one process', async () => {
  const scene = await setScene({
    config: { sandbox: 'required', transcripts: true, checks: { test: 'proctor test.js' } },
    files: setupAction(INSTALL_TOOL),
    script: { implement: ({ turn }) => (turn > 0 ? done({ summary: `Fixed it, with ${KEY}.` }) : undefined) },
  });
  const { github } = scene;
  github.setEnvironment('fix-issue', { reviewers: ['maintainer'] });
  const run = await runOnce(scene, scene.label(), {
    beforeJob(job, runId) {
      if (job !== 'approve') return;
      expect(scene.status()).toContain('the plan is waiting for approval');
      expect(scene.asked('implement')).toEqual([]);
      github.approveRun(runId, APPROVAL);
    },
  });

  expect(jobsOf(run), run.log).toBe('route plan approve implement validate publish review finalize');
  expectReady(scene);
  expect(github.dispatches).toEqual([]);
  expect(github.pushes).toMatchObject([{ job: 'publish' }]);
  expect(outputsOf(run, 'finalize-pr')).toMatchObject({
    outcome: 'ready',
    'pull-request-url': expect.stringMatching(/\/2$/),
  });
  expect(scene.asked('implement')[0]?.instruction).toContain(APPROVAL.comment);

  const { sandboxed, log } = resultOf(run, 'validate').value;
  const artifact = github.artifacts.find(({ id }) => `${id}` === log.id);
  expect(sandboxed).toBe(true);
  expect(unzip(artifact?.content as Buffer)).toContain('proctor is content');
  expect(github.pull(2).body).toContain(`/actions/runs/${run.runId}/artifacts/${log.id}`);

  const transcript = github.artifacts.find(({ name }) => name.startsWith('transcript-implement-'));
  expect(unzip(transcript?.content as Buffer)).toContain('Fixed it, with [REDACTED].');
  expect(run.summaries.implement).toContain(`/artifacts/${transcript?.id})`);
  expect(Object.keys(run.summaries)).toHaveLength(8);

  const stages = run.steps.flatMap(({ uses }) => /^\$\/actions\/(.*)/.exec(uses ?? '')?.[1] ?? []);
  const published = [
    run.steps.map(({ outputs }) => outputs),
    stages.map((stage) => resultOf(run, stage)),
    github.artifacts.map(({ content }) => unzip(content)),
    [run.summaries, github.comments, github.pulls, github.reviews],
  ];
  expect(JSON.stringify(published)).not.toMatch(SECRET);
  // act masks what it knows to be secret, so a leak would show as a mask. Each step's own `add-mask` makes one too.
  expect(run.log.replaceAll(/⚙ +\*\*\*$/gm, '')).not.toContain('***');
  expect(run.log).not.toMatch(SECRET);
  expect(writesOf(scene).filter((write) => /^(implement|validate|review):/.test(write))).toEqual([]);

  const twin = await setScene();
  twin.github.setEnvironment('fix-issue', { reviewers: ['maintainer'] });
  const ran = await inProcess.runOnce(twin, twin.label(), {
    after: (stage, runId) => stage === 'plan' && twin.github.approveRun(runId, APPROVAL),
  });
  expect(stages).toEqual(ran.stages);
  expect(writesOf(scene)).toEqual(writesOf(twin));
});
