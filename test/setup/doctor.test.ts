import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import type { DoctorLine } from '../../src/features/doctor/line.ts';
import { pathOf } from '../cli/terminal.ts';
import type { GitHubOptions } from '../support/github/index.ts';
import { example } from '../support/scene/index.ts';
import { cloneOf } from './clone.ts';

const CALLER = example('fix-issue.yml').replace('OWNER', 'acme');
const CI = 'name: CI\non: pull_request\njobs: { test: { steps: [{ run: make }] } }\n';

interface SetUp {
  caller?: string;
  ci?: string;
  config?: object;
  settings?: GitHubOptions['settings'];
  unavailable?: string[];
  /** The part of `doctor` to run. Checks cost more, so most cases leave them out. */
  part?: 'checks';
  change?: (scene: Awaited<ReturnType<typeof cloneOf>>) => unknown;
}

async function setUp({ caller = CALLER, ci = CI, config, settings, unavailable, change }: SetUp) {
  const files = {
    '.github/workflows/fix-issue.yml': caller,
    '.github/workflows/ci.yml': ci,
    '.github/fix-issue.yml': stringify({ sandbox: 'none', checks: { test: 'true' }, ...config }),
  };
  const scene = await cloneOf({ files, unavailable, settings: { secrets: ['ANTHROPIC_API_KEY'], ...settings } });
  await change?.(scene);
  return scene;
}

const having = (state: DoctorLine['state'], lines: DoctorLine[]) =>
  lines.filter((line) => line.state === state).map(({ topic, message, mend }) => `${topic}: ${message} ${mend}`);

test('a working setup gets a tick or a warning for each topic, and nothing is written', async () => {
  const scene = await setUp({
    ci: CI.replace('pull_request', '{ pull_request: { paths: [src/**] } }'),
    config: { setup: ['true'] },
    unavailable: ['claude-fable-5-2'],
  });
  scene.github.setEnvironment('fix-issue', { reviewers: ['maintainer'] });
  const before = scene.clone.state();
  const { code, lines } = await scene.doctor();
  expect(code).toBe(0);
  expect(lines.filter(({ state }) => state !== 'ok').map(({ topic, state }) => `${state} ${topic}`)).toEqual([
    'warning CI',
    'warning CI',
    'warning sandbox',
  ]);
  const models = ['classifier', 'planner', 'implementer', 'reviewer', 'judge'].map((role) => `model ${role}`);
  const topics = [
    'key',
    ...models,
    'gate',
    'permissions',
    'triggers',
    'pull requests',
    'signing',
    'set-up',
    'check test',
  ];
  expect(lines.map(({ topic }) => topic)).toEqual(expect.arrayContaining(topics));
  expect(having('ok', lines)).toContainEqual(
    expect.stringMatching(/judge: claude-opus-4-8 .* in place of claude-fable-5-2/),
  );
  expect([scene.writes(), scene.clone.state()]).toEqual([[], before]);
});

const BROKEN: [name: string, SetUp, named: RegExp][] = [
  [
    'a wrong key',
    { change: ({ environment }) => Object.assign(environment, { ANTHROPIC_API_KEY: 'wrong' }) },
    /^key: .*refused the key.*ANTHROPIC_API_KEY/,
  ],
  [
    'a model that the account cannot use',
    { config: { models: { judge: 'claude-fable-5-1' } }, unavailable: ['claude-fable-5-1'] },
    /^model judge: .*cannot use claude-fable-5-1.*`models.judge`/,
  ],
  ['a secret that was never stored', { settings: { secrets: [] } }, /^secrets: .*`gh secret set ANTHROPIC_API_KEY`/],
  [
    'a gate with no reviewers',
    { config: { approval: 'environment' }, change: ({ github }) => github.setEnvironment('fix-issue', {}) },
    /^gate: .*has no required reviewers.*`approval: comment` in .github\/fix-issue.yml\.$/,
  ],
  [
    'a lone reviewer who may not review their own run',
    { change: ({ github }) => github.setEnvironment('fix-issue', { reviewers: ['octo'], preventSelfReview: true }) },
    /^gate: octo is the only reviewer.*Allow self-review/,
  ],
  [
    'a reviewer without write access',
    { change: ({ github }) => github.setEnvironment('fix-issue', { reviewers: ['triager'] }) },
    /^gate: No reviewer .* has write access/,
  ],
  [
    'a missing permission',
    { caller: CALLER.replace('actions: write', 'actions: read') },
    /^permissions: .*does not grant `actions: write`, so GitHub refuses/,
  ],
  [
    'a missing trigger',
    { caller: CALLER.replace(/ {2}workflow_dispatch:\n( {4}.*\n)+/, '') },
    /^triggers: .*cannot be dispatched.*`workflow_dispatch`/,
  ],
  [
    'an optional secret that is passed but not stored',
    { caller: `${CALLER}      upstream-token: \${{ secrets.UPSTREAM }}\n` },
    /^secrets: .*no secret `UPSTREAM`/,
  ],
  ['a misspelt input', { caller: `${CALLER}    with: { runson: big }\n` }, /^caller: .*passes `runson`/],
  [
    'a keyless provider behind the ordinary workflow',
    {
      caller: CALLER.replace(/ {4}secrets:\n( {6}.*\n)+/, ''),
      config: { providers: { anthropic: { oidc: { rule: 'rule', organization: 'org' } } } },
    },
    /^caller: .*OIDC.*fix-issue-keyless.yml/,
  ],
  [
    'Actions that may not open pull requests',
    { settings: { actionsCanCreatePulls: false } },
    /^pull requests: .*Turn on "Allow GitHub Actions to create/,
  ],
  [
    'CI that only pushes start',
    { ci: CI.replace('pull_request', 'push') },
    /^CI: `CI` starts only on a push.*GitHub App/,
  ],
  [
    'CI for another base',
    { ci: CI.replace('pull_request', '{ pull_request: { branches: [develop] } }') },
    /^CI: No workflow starts on a pull request .* into `main`.*`ci: none`/,
  ],
  [
    'CI that skips drafts',
    { ci: CI.replace('steps:', 'if: "!github.event.pull_request.draft", steps:') },
    /^CI: `CI` does not run on drafts.*`ci.starts: ready`/,
  ],
  [
    'signatures that only classic protection asks for',
    { change: ({ github }) => github.signatureRules.set('main', 'protection') },
    /^signing: `main` takes only signed commits.*`sign-commits: true`/,
  ],
  [
    'a ruleset that bars new branches',
    { settings: { rules: { 'fix/1-example': ['creation'] } } },
    /^branch rules: .*`creation`/,
  ],
  [
    'a configuration that was not pushed',
    { change: ({ clone }) => clone.write({ '.github/fix-issue.yml': 'budget: 5\n' }) },
    /^default branch: .*`.github\/fix-issue.yml`.*Commit and push/,
  ],
  ['a misspelt setting', { config: { aproval: 'none' } }, /^configuration: .*line 4.*approval/],
  [
    'a machine without the sandbox',
    {
      part: 'checks',
      config: { sandbox: 'required' },
      change: ({ environment }) => Object.assign(environment, { PATH: pathOf('git', 'bash') }),
    },
    /^sandbox: The sandbox cannot start without bubblewrap.*install/,
  ],
  ['a setup that fails', { part: 'checks', config: { setup: ['exit 3'] } }, /^set-up: `exit 3` fails .*Fix `setup`/],
  [
    'a check whose program is missing',
    { part: 'checks', config: { checks: { test: 'true', lint: 'no-such-linter' } } },
    /^check lint: .*exit 127.*install its program in .github\/actions\/fix-issue-setup/,
  ],
];

test.each(BROKEN)('%s is the one fault that is named', async (_name, broken, named) => {
  const { code, lines } = await (await setUp(broken)).doctor(broken.part ?? 'settings');
  expect(having('fault', lines)).toEqual([expect.stringMatching(named)]);
  expect(code).toBe(1);
});

test('what a token may not read is reported as unknown, never as ok', async () => {
  const { environment, github, doctor } = await setUp({ settings: { actionsCanCreatePulls: false } });
  const unknown = async () => having('unknown', (await doctor('settings')).lines).map((line) => line.split(':')[0]);
  Object.assign(environment, { GH_TOKEN: github.userToken('maintainer'), ANTHROPIC_API_KEY: '' });
  expect(await unknown()).toEqual(['Actions', 'pull requests', 'signing', 'key']);
  environment.GH_TOKEN = '';
  const { code, lines } = await doctor('settings');
  expect(having('unknown', lines)).toEqual([expect.stringContaining('There is no GitHub token')]);
  expect([code, having('fault', lines)]).toEqual([1, [expect.stringContaining('There is no model key')]]);
});
