import { readdirSync, readFileSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { parse } from 'yaml';
import { conclusionOutput, intakeOutput, stageOutput } from '../../../src/action/outputs.ts';
import { STAGE_NAMES, type StageName } from '../../../src/core/ledger/sequence.ts';
import { type Conclusion, finishedValue, type Result, resultOf } from '../../../src/core/results/index.ts';
import { setScene } from '../../support/scene/index.ts';

/** Notes which earlier results each stage looks at. In one process it has them all; as an action, only its inputs. */
async function watchedRunner(consulted: Map<string, Set<unknown>>) {
  const path = '../../../src/stages/run-stage.ts';
  // Test files share their imports, so this one takes copies of its own and leaves none behind.
  vi.resetModules();
  vi.doMock(path, async (original) => {
    const stages = await original<typeof import('../../../src/stages/run-stage.ts')>();
    const runStage: typeof stages.runStage = (stage, services, { route, results }) => {
      const seen = consulted.get(stage) ?? new Set();
      consulted.set(stage, seen);
      const get = (target: object, name: string) => {
        const result = Reflect.get(target, name);
        if (typeof result !== 'object') return seen.add(name) && result;
        // Every stage takes the ledger's serial from whichever results it is given, and needs none of them for that.
        return new Proxy(result, { get: (_result, key) => (key === 'serial' || seen.add(name)) && result[key] });
      };
      return stages.runStage(stage, services, { route, results: new Proxy(results, { get }) });
    };
    return { ...stages, runStage };
  });
  const { runOnce } = await import('../../support/scene/in-process.ts');
  vi.doUnmock(path);
  vi.resetModules();
  return runOnce;
}

const at = (path: string) => new URL(`../../../${path}`, import.meta.url);
const action = (name: string) => parse(readFileSync(at(`actions/${name}/action.yml`), 'utf8'));
const inputsOf = (name: string) => Object.keys(action(name).inputs);
const outputsOf = (name: string) => Object.keys(action(name).outputs).sort();

test('each action declares the results and the key that its stage uses, and exactly the outputs that it sets', async () => {
  const consulted = new Map<string, Set<unknown>>();
  const runOnce = await watchedRunner(consulted);
  const scene = await setScene();
  scene.github.setEnvironment('fix-issue', { reviewers: ['maintainer'] });
  const { results, stages } = await runOnce(scene, scene.label(), {
    after: (stage, runId) => stage === 'plan' && scene.github.approveRun(runId, { user: 'maintainer' }),
  });
  expect(stages).toEqual(STAGE_NAMES.filter((stage) => stage !== 'retro' && stage !== 'ask'));
  scene.say('Name the divisor next time.');
  results.retro = (await runOnce(scene, scene.say('/fix-issue retro'))).results.retro;
  results.ask = (await runOnce(scene, scene.say('/fix-issue ask Why?'))).results.ask;

  for (const stage of STAGE_NAMES) {
    const result = resultOf(results, stage) as Result<StageName>;
    const used = [...(consulted.get(stage) ?? []), ...(result.charges.length > 0 ? ['anthropic-api-key'] : [])];
    expect(inputsOf(stage), stage).toEqual(expect.arrayContaining([...used, 'github-token']));
    // The paths of files and held findings are set only at times, which the tests under act see.
    const files = stage === 'triage' ? ['json-file', 'sarif-file', 'review-lens'] : [];
    expect(outputsOf(stage), stage).toEqual(
      ['result', ...files, ...Object.keys(stageOutput(stage, result).outputs ?? {})].sort(),
    );
  }
  expect(consulted.get('publish')).toContain('validate');
  const { outputs = {} } = conclusionOutput(finishedValue(results, 'finalize-pr') as Conclusion);
  expect(outputsOf('run')).toEqual(Object.keys({ ...outputs, ...intakeOutput({ charges: [] }).outputs }).sort());
});

test('beside results, the inputs that are read are the inputs that are declared', () => {
  const source = readdirSync(at('src/action'))
    .map((file) => readFileSync(at(`src/action/${file}`), 'utf8'))
    .join('\n');
  const listed = /type InputName =([^;]*);/.exec(source)?.[1] ?? '';
  const read = [...listed.matchAll(/'([\w-]+)'/g)].map(([, name]) => name);
  const declared = readdirSync(at('actions')).flatMap(inputsOf);
  expect(new Set(read)).toEqual(new Set(declared.filter((name) => !STAGE_NAMES.includes(name as StageName))));
  expect(source.match(/getInput\(/g)).toHaveLength(1);
});

test.each([
  ['route', 'environment'],
  ['classify', 'issue'],
  ['plan', 'issue'],
  ['publish', 'push-token'],
  ['review-lens', 'pull-request'],
  ['triage', 'pull-request'],
  ['finalize-pr', 'push-token'],
])('%s declares %s', (name, input) => {
  expect(inputsOf(name)).toContain(input);
});

test.each([...STAGE_NAMES, 'run'])('the entry of %s names its own action', (name) => {
  expect(action(name).runs).toEqual({ using: 'node24', main: 'index.js' });
  expect(readFileSync(at(`actions/${name}/index.js`), 'utf8')).toContain(`runAction('${name}',`);
});

test('the root action passes all inputs and outputs of `run` through', () => {
  const { inputs, outputs, runs } = parse(readFileSync(at('action.yml'), 'utf8'));
  expect(Object.keys(inputs)).toEqual(inputsOf('run'));
  expect(Object.keys(outputs).sort()).toEqual(outputsOf('run'));
  for (const name of inputsOf('run')) expect(runs.steps.at(-1).with[name]).toContain(`inputs.${name} `);
  for (const name of outputsOf('run')) expect(outputs[name].value).toContain(`steps.run.outputs.${name} `);
});
