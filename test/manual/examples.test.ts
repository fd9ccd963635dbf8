import { Ajv } from 'ajv';
import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { parseConfig } from '../../src/core/config/config-file.ts';
import { listJobs } from '../support/act/jobs.ts';
import { listWiring, productPath } from '../support/act/rewrite.mjs';
import { actionErrors, workflowErrors } from '../support/workflow-parser.ts';
import { PRODUCT } from '../unit/workspace/clone.ts';
import { nodesOf, PAGES, read } from './pages.ts';

type Yaml = ReturnType<typeof parse>;

const CALLER = read('examples/fix-issue.yml');
const fitsSchema = new Ajv({ allowUnionTypes: true }).compile(JSON.parse(read('config.schema.json')));

const blocks = PAGES.flatMap((page) =>
  nodesOf(page).flatMap((node) =>
    node.type === 'code' && /^ya?ml$/.test(node.lang ?? '')
      ? { at: `${page}:${node.position?.start.line}`, text: node.value }
      : [],
  ),
);
const files = listWiring(PRODUCT).examples.map((at: string) => ({ at, text: read(at) }));

const isMap = (value: unknown) => value?.constructor === Object;
const laidOver = (base: Yaml, part: Yaml): Yaml =>
  isMap(base) && isMap(part)
    ? { ...base, ...Object.fromEntries(Object.keys(part).map((key) => [key, laidOver(base[key], part[key])])) }
    : part;

/** The manual shows parts of the caller, and those are tried in their place. Undefined for a configuration. */
function workflowOf(text: string): Yaml {
  const yaml = parse(text) ?? {};
  if (yaml.name && yaml.jobs) return yaml;
  if (yaml.on || yaml.jobs) return laidOver(parse(CALLER), yaml);
  if (yaml.secrets || yaml.with) return laidOver(parse(CALLER), { jobs: { 'fix-issue': yaml } });
  return undefined;
}

/** GitHub's parser does not look into an action, and a runner only warns of an input that it lacks. */
function strangersIn(job: Yaml): string[] {
  return (job.steps ?? []).flatMap(({ id, uses = '', with: given = {} }: Yaml) => {
    const path = productPath(uses);
    if (path === undefined) return [];
    const { inputs, outputs = {} } = parse(read(`.${path}/action.yml`));
    const taken = JSON.stringify(job).matchAll(new RegExp(`steps\\.${id}\\.outputs\\.([\\w-]+)`, 'g'));
    return [
      ...Object.keys(given).flatMap((name) => (name in inputs ? [] : `no input ${name}`)),
      ...Object.keys(inputs).flatMap((name) => (inputs[name].required && !(name in given) ? `needs ${name}` : [])),
      ...[...taken].flatMap(([, name = '']) => (name in outputs ? [] : `no output ${name}`)),
    ];
  });
}

async function faultsOf(text: string): Promise<unknown[]> {
  if (parse(text)?.runs) return actionErrors('action.yml', text);
  const workflow = workflowOf(text);
  if (!workflow) {
    parseConfig(text, 'example');
    return fitsSchema(parse(text)) ? [] : [fitsSchema.errors];
  }
  return [
    ...(await workflowErrors('example.yml', stringify(workflow))),
    ...Object.values(workflow.jobs).flatMap(strangersIn),
    ...listJobs(workflow, PRODUCT).flatMap(({ excess }) => excess ?? []),
  ];
}

test.each([...blocks, ...files])('the example at $at works as it is shown', async ({ text }) => {
  expect(await faultsOf(text)).toEqual([]);
});

test.each([
  ['secrets: { model-key: x }', /model-key/],
  ['with: { triage: true }', /triage/],
  ['jobs: { fix-issue: { permissions: { contents: read } } }', /contents/],
  [read('examples/review-only.yml').replace('anthropic-api-key:', 'api-key:'), /no input api-key/],
  [read('examples/review-only.yml').replace('.outputs.result', '.outputs.found'), /no output found/],
])('wrong example %# is noticed', async (text, fault) => {
  expect((await faultsOf(text)).join()).toMatch(fault);
});

test('the settings that stand within sentences are valid too', async () => {
  const keys = Object.keys(JSON.parse(read('config.schema.json')).properties);
  const spans = PAGES.flatMap(nodesOf).flatMap((node) => (node.type === 'inlineCode' ? node.value : []));
  const settings = new Set(spans.filter((span) => keys.some((key) => span.startsWith(`${key}: `))));
  expect(settings).toContain('ci: none');
  for (const text of settings) expect(await faultsOf(text), text).toEqual([]);
});

test('the page on setup shows the caller that the tests run', () => {
  expect(blocks.find(({ text }) => `${text}\n` === CALLER)?.at).toMatch(/^docs\/setup\.md/);
});

test.each([
  '',
  read('test/formats/v1/fix-issue.yml'),
  stringify(parseConfig('', 'defaults')),
  'budget: $15\nsetup: npm ci\nci: none\nreview: none\nformat: none',
  'review: migrations.md\nreviewers: "@OctoCat"\nmodels: { judge: claude-opus-4-8 }\nsign-commits: false',
  'checks: { test: { run: make, paths: src } }\nallow: { hosts: localhost:5432 }\ntriage: { budget: $0.5 }',
])('the schema takes configuration %#, as fix-issue does', async (text) => {
  expect(await faultsOf(text)).toEqual([]);
});

test.each([
  'budgets: 15',
  'budget: 0',
  'approval: maybe',
  'review: [corectness]',
  'ci: never',
  'ci: { wait: 5 }',
  'checks: { test: { cwd: docs } }',
  'allow: { hosts: "https://example.com" }',
  'prices: { mine: cheap }',
  'providers: { gateway: { key: GATEWAY_KEY } }',
])('the schema refuses %j, as fix-issue does', (text) => {
  expect(fitsSchema(parse(text))).toBe(false);
  expect(() => parseConfig(text, 'example')).toThrow(/^example, line 1/);
});
