// How `route` and `doctor` read a calling workflow: they refuse nothing that would work, and pass nothing unchecked.
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import type { Services } from '../../src/context/context.ts';
import { Config } from '../../src/core/config/config.ts';
import { stopLine, stopRecord } from '../../src/core/stop.ts';
import { GITHUB_WORDING } from '../../src/core/wording.ts';
import { preflight } from '../../src/features/doctor/preflight.ts';
import { gateLine } from '../../src/features/doctor/repository.ts';
import { describeWorkflowRoles, neededSecrets, secretLines } from '../../src/features/doctor/secrets.ts';
import { type Caller, callerIn } from '../../src/forge/github/caller-workflow.ts';
import { readWorkflow, type Workflow } from '../../src/forge/github/workflow-file.ts';
import type { Issue } from '../../src/forge/threads.ts';

const path = '.github/workflows/fix-issue.yml';
const uses = `acme/fix-issue/${path}@v1`;
const secret = (name: string) => `\${{ secrets.${name} }}`;
const KEY = { 'anthropic-api-key': secret('ANTHROPIC_API_KEY') };
const OIDC = { providers: { anthropic: { oidc: { rule: 'rule', organization: 'org' } } } };
const UNSIGNED = { 'sign-commits': false };
const rootAction = { steps: [{ uses: 'acme/fix-issue@v1' }] };

const textOf = (job: object) => stringify({ on: { workflow_dispatch: { inputs: { issue: {} } } }, jobs: { job } });
const callerOf = (job: object) => callerIn(readWorkflow(path, textOf(job)) as Workflow) as Caller;

test.each<[string, object, object, RegExp]>([
  ['OIDC with a key to fall back on', { uses, secrets: KEY }, OIDC, /^starts$/],
  ['OIDC with none', { uses }, OIDC, /fix-issue-keyless.yml/],
  ['OIDC in the root action', { ...rootAction, permissions: { 'id-token': 'write' } }, OIDC, /^starts$/],
  ['the same without its scope', rootAction, OIDC, /Grant `id-token: write`/],
  ["an organization's wrapper", { uses: `acme/shared/${path}@main`, secrets: 'inherit' }, {}, /^starts$/],
  ['inherited secrets with no wrapper', { uses, secrets: 'inherit' }, {}, /does not pass `anthropic-api-key`/],
  [
    'unsigned pushes that may bypass',
    { uses, secrets: { ...KEY, 'push-token': secret('PUSH') } },
    UNSIGNED,
    /^starts$/,
  ],
  ['unsigned pushes that cannot', { uses, secrets: KEY }, UNSIGNED, /only signed commits/],
])('`route` and %s', async (_name, job, config, expected) => {
  const engine = { readCallerFile: async () => ({ path, text: textOf(job) }) };
  const forge = { signing: { isRequiredOn: async () => true } };
  const services = { forge, engine, mode: { kind: 'workflow' } } as unknown as Services;
  const said = await preflight(services, Config.parse(config), { number: 1, title: 'Bug' } as Issue).then(
    () => 'starts',
    (error) => stopLine(stopRecord(error), GITHUB_WORDING),
  );
  expect(said).toMatch(expected);
});

test('every secret among the lines of `model-keys` is looked for, and one that cannot be traced gets no tick', () => {
  const config = Config.parse({ provider: 'bedrock', providers: { bedrock: { region: 'us-east-1', key: 'AWS' } } });
  const linesFor = (keys: string) => secretLines(callerOf({ uses, secrets: { 'model-keys': keys } }), config, ['ID']);
  expect(linesFor(`AWS=${secret('ID')}\n`)).toMatchObject([{ state: 'ok' }]);
  expect(linesFor(`AWS=${secret('ID')}:${secret('REST')}\n`)).toMatchObject([
    { state: 'fault', message: expect.stringContaining('`REST`') },
  ]);
  expect(linesFor(secret('ID || secrets.REST'))).toMatchObject([{ state: 'unknown' }]);
});

test('a gate of teams alone gets no tick, since their access is not read', async () => {
  const environment = async () => ({ reviewers: [{ name: 'readers', isTeam: true }], preventsSelfReview: false });
  const line = await gateLine({ engine: { readEnvironment: environment } }, Config.parse({}), callerOf({ uses }));
  expect(line.state).toBe('unknown');
});

test.each([
  [undefined, ['ANTHROPIC_API_KEY'], /reviewer \(claude-opus-5-6\).* With both .* gpt-6.2-sol at openai\.$/],
  [['OPENAI_API_KEY'], ['OPENAI_API_KEY'], /^In the workflow, openai serves the classifier .*reviewer \(gpt-6.1-sol\)/],
  [
    ['ANTHROPIC_API_KEY', 'OPENAI_API_KEY'],
    ['ANTHROPIC_API_KEY', 'OPENAI_API_KEY'],
    /; openai serves the reviewer \(gpt-6.2-sol\)\.$/,
  ],
])("when both vendors' secrets are passed and %j are stored, %j are needed", (stored, needed, roles) => {
  const caller = callerOf({ uses, secrets: { ...KEY, 'openai-api-key': secret('OPENAI_API_KEY') } });
  expect(neededSecrets(caller, Config.parse({}), stored)).toEqual(needed);
  expect(describeWorkflowRoles(caller, Config.parse({}), stored)).toMatch(roles);
});
