import { readdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { sourceOf } from '../../src/cli/init/source.ts';
import { LABEL_STYLES } from '../../src/core/ledger/labels.ts';
import { example } from '../support/scene/index.ts';
import { temporaryFolder } from '../unit/workspace/clone.ts';
import { cloneOf } from './clone.ts';
import { ci, running } from './proposal-for.ts';
import { crate, monorepo } from './repositories.ts';

const CALLER = '.github/workflows/fix-issue.yml';
const CONFIG = '.github/fix-issue.yml';
const ACTION = '.github/actions/fix-issue-setup/action.yml';
const ENVIRONMENT = 'PUT /repos/{owner}/{repo}/environments/{environment_name}';

test('it writes the files, makes the labels and a gate that one person can pass, and then changes nothing', async () => {
  const { github, clone, init, doctor, writes } = await cloneOf({ files: monorepo().files });
  const first = await init();
  expect(first).toMatchObject({ code: 0, questions: [], written: [CALLER, CONFIG, ACTION] });
  expect(first.left).toEqual([
    expect.stringContaining('gh secret set ANTHROPIC_API_KEY'),
    expect.stringContaining('Commit'),
  ]);
  expect(first.text).toMatch(/anthropic serves the classifier/);
  expect(parse(clone.read(CALLER))).toEqual(
    parse(example('fix-issue.yml').replace('OWNER', 'acme').replace('[CI]', '["Build, lint: test"]')),
  );
  expect(github.labels).toHaveLength(Object.keys(LABEL_STYLES).length + 1);
  expect(github.requests.find(({ route }) => route === ENVIRONMENT)?.body).toMatchObject({
    prevent_self_review: false,
  });

  github.commit('main', Object.fromEntries(first.written.map((path: string) => [path, clone.read(path)])));
  github.settings.secrets = ['ANTHROPIC_API_KEY'];
  const { code, lines } = await doctor('settings');
  expect(lines.filter(({ state }) => state !== 'ok')).toMatchObject([{ topic: 'CI', state: 'warning' }]);
  expect([code, lines.find(({ topic }) => topic === 'gate')?.message]).toEqual([
    0,
    expect.stringContaining('for octo'),
  ]);

  const edited = { [CONFIG]: 'budget: 5\n', [ACTION]: '# mine\n', [CALLER]: `# mine\n${clone.read(CALLER)}` };
  clone.write(edited);
  const before = [writes(), clone.state()];
  const second = await init({ source: undefined });
  expect(second).toMatchObject({ code: 0, questions: [], written: [], created: [], left: [] });
  expect([writes(), clone.state()]).toEqual(before);
  for (const [path, text] of Object.entries(edited)) expect(clone.read(path)).toBe(text);
});

test('each thing is done only after a yes, and no answer is a no', async () => {
  const { clone, init, writes } = await cloneOf({ files: crate.files });
  await expect(init({}, [])).rejects.toThrow('Nothing was written');
  expect([clone.state().status, writes()]).toEqual(['', []]);

  const { questions, written, left } = await init({ reviewer: ['maintainer'] }, ['what?', 'y', 'n', 'n', '']);
  expect(questions.slice(2)).toEqual([
    expect.stringContaining('in the sandbox'),
    expect.stringContaining('labels'),
    expect.stringContaining('wait for maintainer'),
  ]);
  expect([written, writes()]).toEqual([[CALLER, CONFIG], [ENVIRONMENT]]);
  expect(left).toContainEqual(expect.stringContaining('Create the label `fix-issue`'));
});

test('it runs the checks only when asked, and marks those that it has not seen pass', async () => {
  const files = { Makefile: 'test:\n\ttrue\nlint:\n\tfalse\n', ...ci(running('touch made', 'make lint', 'make test')) };
  const { clone, init } = await cloneOf({ files });
  const unseen = () =>
    [...clone.read(CONFIG).matchAll(/job test\. Not seen to pass\.\n +(.*)/g)].map(([, line]) => line);
  await init();
  expect(unseen()).toEqual(['- touch made', 'lint: make lint', 'test: make test']);

  rmSync(join(clone.root, CONFIG));
  const { left } = await init({}, ['y', 'y']);
  expect(unseen()).toEqual(['lint: make lint']);
  expect(left).toContainEqual(expect.stringContaining('`make lint` fails'));
  expect(clone.git('ls-files', '--others')).not.toContain('made');
});

test('it and doctor look for the workflow at its ref, and only warn where they cannot look', async () => {
  const { clone, init, doctor } = await cloneOf({ files: crate.files });
  for (const [source, state, words] of [
    ['acme/fix-issue@v2', 'fault', 'has no .github/workflows/fix-issue.yml at `v2`'],
    ['hidden/fix-issue', 'warning', 'cannot see hidden/fix-issue'],
  ] as const) {
    expect((await init({ yes: true, source })).left).toContainEqual(expect.stringContaining(words));
    expect((await doctor('settings')).lines.find(({ topic }) => topic === 'source')?.state).toBe(state);
    rmSync(join(clone.root, CALLER));
  }
});

test("an action's tag is looked up on GitHub", async () => {
  const steps = [{ uses: 'acme/setup-tool@v1' }, { uses: 'acme/setup-gone@v1' }, { run: 'make test' }];
  const { github, clone, init } = await cloneOf({ files: ci({ steps }) });
  const commit = github.release('acme/setup-tool', 'v1', { 'action.yml': '' });
  await init();
  expect(clone.read(ACTION)).toMatch(new RegExp(`setup-tool@${commit} # v1\n.*setup-gone@v1\n`, 's'));
});

test('with no token it writes the files and lists the rest', async () => {
  const { github, init, environment } = await cloneOf({ files: crate.files });
  environment.GH_TOKEN = '';
  const { code, written, left } = await init();
  expect([code, written, github.requests]).toEqual([0, [CALLER, CONFIG], []]);
  expect(left.join('\n')).toMatch(
    /was not looked up.*\n.*ANTHROPIC_API_KEY.*\n.*create and approve pull.*\n.*label.*\n.*environment.*\/fix-issue approve/,
  );
});

test('where the plan has no required reviewers, it explains the comment gate', async () => {
  const { init, writes } = await cloneOf({ files: crate.files, settings: { private: true } });
  expect((await init()).text).toMatch(/plan has no required reviewers, so .* commenting `\/fix-issue approve`/);
  const before = writes();
  await init();
  expect(writes()).toEqual(before);
});

test('it leaves the environment to the user if it exists, they are no administrator, or a reviewer could not approve', async () => {
  const { github, init, environment, writes } = await cloneOf({ files: crate.files });
  const gateOf = async (flags = {}) =>
    (await init({ yes: true, ...flags })).left.find((step: string) => /Environments/.test(step));
  expect(await gateOf({ reviewer: ['triager'] })).toContain('triager has no write access');
  github.setEnvironment('fix-issue', {});
  expect(await gateOf()).toContain('required reviewers');
  github.setEnvironment('fix-issue', undefined);
  environment.GH_TOKEN = github.userToken('maintainer');
  expect(await gateOf()).toContain('administrator');
  expect(writes()).not.toContain(ENVIRONMENT);
});

test("it writes nothing over another workflow of the caller's name, or through a link out of the repository", async () => {
  const { clone, init } = await cloneOf({ files: { ...monorepo().files, [CALLER]: 'on: push\n' } });
  await expect(init()).rejects.toThrow('is no workflow that calls fix-issue');
  clone.git('rm', '--quiet', CALLER);
  const elsewhere = temporaryFolder();
  symlinkSync(elsewhere, join(clone.root, '.github/actions'));
  await expect(init()).rejects.toThrow('leads out of the repository');
  expect([readdirSync(elsewhere), clone.git('ls-files', '--others')]).toEqual([[], '.github/actions']);
});

test("the product's name comes from the flag or package.json, or is asked for", () => {
  const product = temporaryFolder();
  const from = (repository: unknown, flag?: string) => {
    writeFileSync(join(product, 'package.json'), JSON.stringify({ repository }));
    return sourceOf(product, flag);
  };
  for (const repository of ['acme/fixer', 'github:acme/fixer', { url: 'git+https://github.com/acme/fixer.git' }])
    expect(from(repository)).toEqual({ repository: 'acme/fixer', ref: undefined });
  expect(from('acme/fixer', 'fork/fix-issue@abc123')).toEqual({ repository: 'fork/fix-issue', ref: 'abc123' });
  expect(() => from(undefined)).toThrow('has no `repository`');
  expect(() => from('acme/fixer', 'a/b\nsecrets: inherit')).toThrow('`--source` names no repository');
});
