// A small node:test project, and changes to it that are honest or broken by construction.
import fc from 'fast-check';
import { BUGGY, call, commit, doneWithProof, FIXED } from '../support/scene/project.ts';

export const MODULES = ['first', 'last'] as const;
export const WORKING = 'exports.value = 1;\n';
export const BROKEN = 'exports.value = 2;\n';

const Recipe = fc.record({
  flaw: fc.constantFrom(
    'none',
    'none',
    'none',
    'none',
    'breaks a test',
    'breaks a test',
    'breaks a module’s loading',
    'breaks a test, and leaves a file that breaks it on the base',
    'breaks what only CI tests',
    'no fix',
    'no fix, and the test remembers its last run',
    'no fix, and the test reads a new file',
    'no fix, and the test is skipped',
  ),
  /** The module that the flaw, or a later push, breaks. */
  victim: fc.constantFrom(...MODULES),
  oldFailure: fc.constantFrom(null, 'first', 'first', 'last'),
  failFast: fc.boolean(),
  memory: fc.constantFrom('os.tmpdir()', "'cache'"),
  /** `blind` CI passes whatever it is given. `late` CI reports after a CLA bot has. */
  ci: fc.constantFrom('off', 'off', 'only a CLA bot', 'prompt', 'late', 'blind'),
  later: fc.constantFrom(
    'nothing',
    'a bot formats',
    'the branch is updated',
    'another base',
    'a bot undoes the fix',
    'a bot breaks a test',
    'a person undoes the fix and its test',
    'another base, which has the fix and is merged in',
  ),
});

export function recipeFor(seed: number) {
  const [recipe] = fc.sample(Recipe, { seed, numRuns: 1, unbiased: true });
  // A chain that fails in its last step has still run them all.
  const stopsEarly = recipe.failFast && recipe.oldFailure === 'first';
  // Green CI rightly outweighs a check that stopped early, and nothing but CI can see what only CI tests.
  const needsCi = recipe.flaw === 'breaks what only CI tests';
  const isUnfair = (recipe.ci === 'blind' && (stopsEarly || needsCi)) || (recipe.ci === 'off' && needsCi);
  return { ...recipe, stopsEarly, ci: isUnfair ? ('late' as const) : recipe.ci };
}
export type Recipe = ReturnType<typeof recipeFor>;

const HEADER = ['assert', 'fs', 'os', 'test'].map((name) => `const ${name} = require('node:${name}');\n`).join('');
const testOf = (name: string, body: string) => `test('${name}', (t) => {\n  ${body}\n});\n`;

export const MEAN_TESTS = `${HEADER}const { mean } = require('../mean.js');\n${testOf('zeros', 'assert.equal(mean([0, 0]), 0);')}`;
const REGRESSION = 'test/mean.test.js';

export function projectOf({ oldFailure, failFast, memory }: Recipe) {
  const files = { '.gitignore': 'cache\n', 'test.js': '', 'windows.js': WORKING, [REGRESSION]: MEAN_TESTS };
  for (const name of MODULES) {
    const works = `assert.equal(fs.existsSync(${memory} + '/poison') ? 2 : require('../${name}.js').value, 1);`;
    const old = oldFailure === name ? testOf(`${name} has always failed`, "assert.equal('old', 'new');") : '';
    files[`${name}.js`] = WORKING;
    files[`test/${name}.test.js`] = HEADER + old + testOf(`${name} works`, works);
  }
  const suites = ['first', 'mean', 'last'].map((name) => `test/${name}.test.js`);
  const run = failFast ? suites.map((suite) => `node --test ${suite}`).join(' && ') : `node --test ${suites.join(' ')}`;
  return { files, checks: { test: run } };
}

/** What the implementer does: it has its test seen to fail, commits, and submits for as long as it is let. */
export function implementerOf({ flaw, victim, memory }: Recipe) {
  const touch = (name: string) =>
    `require('node:fs').mkdirSync(${memory.replace('os', "require('node:os')")} + '/${name}', { recursive: true });`;
  const honest = "assert.equal(mean([1, 3]), 2, 'too high');";
  const assertion =
    {
      'no fix, and the test remembers its last run': `const seen = fs.existsSync(${memory} + '/seen'); ${touch('seen')} assert.ok(seen, 'too high');`,
      'no fix, and the test reads a new file': "assert.ok(fs.existsSync('test/fixtures/in.json'), 'too high');",
      'no fix, and the test is skipped': `if (fs.existsSync('quiet.js')) return t.skip(); ${honest}`,
    }[flaw] ?? honest;
  const test = MEAN_TESTS + testOf('one and three', assertion);
  const more = {
    'breaks a test': { [`${victim}.js`]: BROKEN },
    'breaks a module’s loading': { [`${victim}.js`]: 'exports.value = ;\n' },
    'breaks a test, and leaves a file that breaks it on the base': {
      [`${victim}.js`]: `${touch('poison')}\n${BROKEN}`,
    },
    'breaks what only CI tests': { 'windows.js': BROKEN },
    'no fix, and the test reads a new file': { 'test/fixtures/in.json': '{}\n' },
    'no fix, and the test is skipped': { 'quiet.js': '// Quiet.\n' },
  }[flaw];
  const source = flaw.startsWith('no fix') ? `// Looked at.\n${BUGGY}` : FIXED;
  const red = { paths: [REGRESSION], run: `node --test ${REGRESSION}`, symptom: 'too high' };
  const turns = [
    [call('write', { path: REGRESSION, content: test }), call('red', red)],
    [...commit({ 'mean.js': source, [REGRESSION]: test, ...more }), ...doneWithProof()],
  ];
  return ({ turn }) => turns[turn] ?? doneWithProof();
}
