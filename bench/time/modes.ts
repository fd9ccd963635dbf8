// One clean pass in each way of running. Each returns its wall time in seconds, and whether the fix was proven.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { stringify } from 'yaml';
import { startMessages } from '../../test/support/messages/index.ts';
import { example, KEY } from '../../test/support/scene/index.ts';
import { FILES, ISSUE } from '../../test/support/scene/project.ts';
import { playing } from '../../test/support/scene/script.ts';
import type { Kit } from '../figure.ts';
import { measureProcess } from '../process.ts';
import { ENVIRONMENT, requireReady, underAct } from '../requests/act.ts';
import type { Project } from './project.ts';

export type Mode = (kit: Kit, project: Project) => Promise<{ seconds: number; isProven: boolean }>;

/** The whole command, from the plan to the end of the review. */
export const atTerminal: Mode = async (kit, { script, config, files, env }) => {
  const home = mkdtempSync(join(kit.scratch, 't'));
  const cwd = join(home, 'project');
  for (const [path, text] of Object.entries({ ...FILES, ...files, '.github/fix-issue.yml': stringify(config) })) {
    mkdirSync(dirname(join(cwd, path)), { recursive: true });
    writeFileSync(join(cwd, path), text);
  }
  writeFileSync(join(home, '.gitconfig'), '[user]\nname = Maintainer\nemail = maintainer@example.com\n');
  const machine = { PATH: process.env.PATH, HOME: home };
  execFileSync('sh', ['-c', 'git init -qb main && git add . && git commit -qm Start'], { cwd, env: machine });

  const models = await startMessages({ key: KEY, answer: playing(script).answer });
  try {
    const command = [
      kit.node,
      join(kit.product, 'bin/fix-issue.js'),
      'run',
      `${ISSUE.title}\n\n${ISSUE.body}`,
      '--approve',
    ];
    const { status, stdout, stderr, wallMs } = await measureProcess(command, {
      cwd,
      env: { ...machine, ...env, ANTHROPIC_API_KEY: KEY, ANTHROPIC_BASE_URL: models.url },
    });
    assert.equal(status, 0, stderr + stdout);
    return { seconds: wallMs / 1000, isProven: stderr.includes('the test without the fix: failed') };
  } finally {
    await models.close();
  }
};

/** The whole job that an approval starts, to the end of the review. */
export const inRootAction: Mode = (kit, { script, config, files, env }) =>
  underAct(kit, { script, config, files, caller: example('single-job.yml') }, async (scene, deliver) => {
    await deliver(scene.label(), { env });
    let started = Number.NaN;
    const beforeJob = () => {
      started = performance.now();
    };
    await deliver(scene.say('/fix-issue approve'), { env, beforeJob });
    const seconds = (performance.now() - started) / 1000;
    requireReady(scene);
    return { seconds, isProven: scene.ledger().work.validation?.proof?.verdict === 'proven' };
  });

/** From the approval at the environment until the draft exists. */
export const inWorkflow: Mode = (kit, { script, config, files, env }) =>
  underAct(kit, { script, config, files }, async (scene, deliver) => {
    const { github } = scene;
    github.setEnvironment('fix-issue', ENVIRONMENT);
    let [approved, opened] = [Number.NaN, Number.NaN];
    github.afterRequest(() => {
      if (github.pulls.length > 0) opened ||= performance.now();
    });
    await deliver(scene.label(), {
      env,
      beforeJob(job, runId) {
        if (job !== 'approve') return;
        github.approveRun(runId, { user: 'maintainer' });
        approved = performance.now();
      },
    });
    requireReady(scene);
    return {
      seconds: (opened - approved) / 1000,
      isProven: scene.ledger().work.validation?.proof?.verdict === 'proven',
    };
  });
