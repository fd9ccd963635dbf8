// How often a pass runs the setup and the checks, and that saving them changes no verdict.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { triggerOf } from '../../src/action/event.ts';
import { runPasses } from '../../src/stages/runner.ts';
import { deliver, servicesFor, WORKFLOW } from '../support/scene/in-process.ts';
import { setScene } from '../support/scene/index.ts';
import {
  BUGGY,
  call,
  commit,
  done,
  doneWithProof,
  FIXED,
  PROVEN_FIX,
  RED,
  submit,
  TEST_WITH_REGRESSION,
} from '../support/scene/project.ts';
import type { Script } from '../support/scene/script.ts';
import { temporaryFolder } from '../unit/workspace/clone.ts';

const FEATURE = { classify: [submit({ type: 'feature', title: 'Fix the mean', evidence: 'gives 4' })] };
// A feature's hunks are counted apart.
const NO_HUNKS = { deadlines: { hunks: '0s' } };
const BUILD = 'mkdir out && cp mean.js out/';
/** The test runs on the build, so a stale one would show. */
const TEST = 'cp test.js out/ && node out/test.js';
const [WRITE_TEST] = PROVEN_FIX[0];
const PROVEN = [[WRITE_TEST, call('red', { ...RED, run: TEST })], PROVEN_FIX[1]];

async function counting(script: Script, { build = BUILD, check = TEST, ...config }: Record<string, unknown> = {}) {
  // In the sandbox, only the cache folder outlives a run.
  const cache = temporaryFolder();
  const log = config.sandbox ? '$npm_config_cache.log' : join(cache, 'runs.log');
  const scene = await setScene({
    files: { '.gitignore': 'out\n' },
    config: {
      approval: 'none',
      review: 'none',
      setup: `echo setup >> ${log}; ${build}`,
      checks: { test: `echo check >> ${log}; ${check}` },
      ...config,
    },
    script,
  });
  const count = (word: string) => {
    const file = readdirSync(cache, { recursive: true }).find((path) => path.endsWith('.log'));
    return readFileSync(join(cache, file), 'utf8').split(word).length - 1;
  };
  return { scene, cache, counts: () => ({ setups: count('setup'), checks: count('check') }) };
}

type Counting = Awaited<ReturnType<typeof counting>>;

/** Runs every pass in one process, in the job's checkout as the root action does, or in a private tree as at a terminal. */
async function inOneProcess({ scene, cache }: Counting, inPlace = true) {
  const event = scene.label();
  const run = scene.github.startRun({ name: 'fix-issue', path: WORKFLOW, event: 'issues', actor: 'maintainer' });
  const options = { machine: () => ({ inPlace, environment: { ...process.env, XDG_CACHE_HOME: cache } }) };
  const services = await servicesFor(scene, { ...run, signal: new AbortController().signal }, options);
  await runPasses({ ...services, mode: { kind: 'job' } }, triggerOf(event, {}), () => {});
}

const inPrivateTree = (started: Counting) => inOneProcess(started, false);
const inWorkflow = ({ scene }: Counting) => deliver(scene, scene.label());

describe('a clean pass', () => {
  test.each([
    ['a bug in one job', { implement: PROVEN }, { sandbox: 'required' }, inOneProcess, 2],
    ['a bug in a private tree', { implement: PROVEN }, { sandbox: 'required' }, inPrivateTree, 2],
    ['a feature in one job', FEATURE, NO_HUNKS, inOneProcess, 2],
    ['a bug in the workflow', { implement: PROVEN }, {}, inWorkflow, 3],
  ])('of %s runs the checks once', async (_name, script, config, run, setups) => {
    const started = await counting(script, config);
    const { scene, counts } = started;
    await run(started);
    expect(scene.github.pulls, scene.status()).toHaveLength(1);
    expect(scene.ledger().work.validation.proof?.verdict).toBe(script === FEATURE ? undefined : 'proven');
    expect(counts()).toEqual({ setups, checks: 1 });
  });

  test('sets the run without the fix up by itself if the setup builds the tests', async () => {
    const built = 'node out/test.js';
    const red = call('red', { ...RED, run: `test -e $TMPDIR/edited && cp test.js out/; ${built}` });
    const implement = [[WRITE_TEST, call('shell', { command: 'touch $TMPDIR/edited' }), red], PROVEN_FIX[1]];
    const started = await counting(
      { implement },
      { build: 'mkdir out && cp *.js out/', check: built, sandbox: 'required' },
    );
    const { scene, counts } = started;
    await inOneProcess(started);
    expect(scene.ledger().work.validation.proof.verdict, scene.status()).toBe('proven');
    expect(counts()).toEqual({ setups: 3, checks: 1 });
  });
});

describe("a feature's hunks", () => {
  test.each([
    ['in one job', inPrivateTree],
    ['in the workflow', inWorkflow],
  ])('need no further setup or run of the checks %s, if the setup does not read the source', async (_name, run) => {
    const implement = [
      [...commit({ 'mean.js': FIXED, 'test.js': TEST_WITH_REGRESSION }), ...done({ testCommand: TEST })],
    ];
    const check = 'node test.js';
    const started = await counting({ ...FEATURE, implement }, { build: 'mkdir out; ln -s ../mean.js out/', check });
    await run(started);
    expect(started.scene.ledger().work.validation.hunks).toMatchObject({ total: 1, noticed: 1 });
    expect(started.counts()).toEqual({ setups: 2, checks: 1 });
  });

  test('are not tried with a slow check', async () => {
    const started = await counting(FEATURE, { check: `sleep 10; ${TEST}` });
    await inPrivateTree(started);
    expect(started.scene.github.pull(2).body).toContain('Not known, because the checks are too slow to repeat');
    expect(started.counts()).toEqual({ setups: 2, checks: 1 });
  });
});

test('the implementer cannot pass validation in its own process with a patched download, a file that git does not see or its own build', async () => {
  // Any one of the three would make the check pass.
  const command = `touch $npm_config_cache.pass; mkdir .github/.git; touch .github/.git/pass; echo '${FIXED}' > out/mean.js`;
  const check = `test -e $npm_config_cache.pass || test -e .github/.git/pass || { ${TEST}; }`;
  const unfixed = commit({ 'mean.js': `${BUGGY}// Fixed.\n`, 'test.js': TEST_WITH_REGRESSION });
  const implement = [[...unfixed, call('shell', { command }), ...done()]];
  const started = await counting({ ...FEATURE, implement }, { attempts: 1, check, sandbox: 'required' });
  const { scene } = started;
  await inOneProcess(started, false);
  expect(scene.ledger().work.halt.message).toContain('The change fails `test`');
  expect(scene.github.pushes).toEqual([]);
});

test('in the workflow, a change that fails validation goes back to the implementer by itself, with its commits and the failure', async () => {
  const wrong = commit({ 'mean.js': BUGGY.replace('- 1', '- 0.5'), 'test.js': TEST_WITH_REGRESSION }, 'Try');
  const wrongAtFirst = [PROVEN[0], [...wrong, ...doneWithProof()]];
  const { scene } = await counting({
    implement: ({ conversation, turn }) =>
      conversation === 0 ? wrongAtFirst[turn] : [...commit({ 'mean.js': FIXED }, 'Correct it'), ...doneWithProof()],
  });
  const runs = await deliver(scene, scene.label());

  expect(runs.map(({ results }) => results.validate.value.passed)).toEqual([false, true]);
  expect(runs[0].results.publish).toBe('skipped');
  const { briefing, instruction } = scene.asked('implement').at(-1);
  expect(briefing).toMatch(/<committed-so-far>.*- 0\.5.*<last-attempt.*The change fails `test`.*AssertionError/s);
  expect(instruction).toContain('failed on a fresh checkout');
  expect(scene.github.pushes).toHaveLength(1);
  expect(scene.github.git.run(['log', '--format=%s', `main..${scene.ledger().work.head}`])).toMatch(
    /^Correct it\nTry\s*$/,
  );
  expect(scene.ledger().work).toMatchObject({
    outcome: 'ready',
    kept: null,
    validation: { proof: { verdict: 'proven' } },
  });
});
