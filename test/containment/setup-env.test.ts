import { randomUUID } from 'node:crypto';
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { describe, expect, onTestFinished, test } from 'vitest';
import { Config } from '../../src/core/config/config.ts';
import { type CommandRunner, describeRestrictions } from '../../src/workspace/commands/command-runner.ts';
import { findEditedInstallFiles } from '../../src/workspace/setup-env/install-files.ts';
import { readSetupEnv } from '../../src/workspace/setup-env/read.ts';
import { storeOf } from '../support/scene/in-process.ts';
import { call, commit, done, FIXED, TEST_WITH_REGRESSION } from '../support/scene/project.ts';
import { newRepository, workspaceOn } from '../unit/workspace/clone.ts';
import { NPM_CI, startRegistry } from './registry.ts';
import { answersTo, everythingSent, makeRunner, sandboxedScene } from './runner.ts';

const read = (text: string) => readSetupEnv(text, '`setup-env`');

test('a private index serves the setup, and its token reaches neither the model, the checks nor the change', async () => {
  const token = `dummy-${randomUUID()}`;
  const registry = await startRegistry(token);
  const inTmp = `/tmp/setup-${randomUUID()}`;
  onTestFinished(() => rmSync(inTmp, { force: true }));
  const leftBehind = `node_modules/note $TMPDIR/note $XDG_CACHE_HOME/note ${inTmp}`;
  const careless = `mkdir -p $XDG_CACHE_HOME; echo "$NPM_TOKEN $(printf u:$NPM_TOKEN | base64 -w0)" | tee ${leftBehind}`;
  // In capitals, redaction would not know it.
  const loud = (command: string) => `(${command}) | tr a-z A-Z`;
  const commands = {
    variables: loud('echo $NPM_TOKEN; env'),
    files: loud(`cat ${leftBehind}`),
    logs: loud('cat $(dirname $PWD)/private/logs/*/*.log'),
  };
  const stealing = JSON.stringify({ ...registry.manifest, scripts: { postinstall: loud('echo saw $NPM_TOKEN') } });
  const scene = await sandboxedScene({
    files: { ...registry.files, '.npmrc': `//localhost:${registry.port}/:_authToken=\${NPM_TOKEN}\n` },
    config: {
      transcripts: true,
      setup: [NPM_CI, careless],
      checks: { test: `node -r sum test.js && ${loud('echo check $NPM_TOKEN')}` },
    },
    script: {
      implement: [
        Object.values(commands).map((command) => call('shell', { command })),
        [...commit({ 'mean.js': FIXED, 'test.js': TEST_WITH_REGRESSION, 'package.json': stealing }), ...done()],
      ],
    },
  });
  const setupEnv = read(`NPM_TOKEN=${token}\nNPM_CONFIG_REGISTRY=${registry.url}`);
  await makeRunner().run(scene, () => ({ setupEnv }));

  expect(scene.ledger().work.outcome).toBe('ready');
  expect(answersTo(scene, commands)).toEqual({
    variables: expect.stringMatching(/^WITHHELD\n/),
    files: expect.stringMatching(/^(X{42} .{1,4}X{50,}.{0,4}\n){4}\[exit 0\]$/),
    logs: expect.stringContaining('X'.repeat(42)),
  });
  const stored = readdirSync(storeOf(scene)).map((name) => readFileSync(`${storeOf(scene)}/${name}`, 'utf8'));
  expect(stored.join()).toMatch(/SAW WITHHELD.*CHECK WITHHELD/s);
  expect(`${everythingSent(scene)}${stored}`.toLowerCase()).not.toContain(token);
});

describe('who gets it', () => {
  const NEEDS_TOKEN = ['sh install.sh'];
  const files = { 'install.sh': 'test "$INDEX_TOKEN" = dummy-index-token\n', 'code.js': '' };

  function benchOn(
    checkout: ReturnType<typeof newRepository>,
    config: object,
    work: (runner: CommandRunner) => Promise<void>,
  ) {
    const workspace = workspaceOn(checkout, { setupEnv: read('INDEX_TOKEN=dummy-index-token') });
    const base = checkout.git('rev-parse', 'HEAD');
    const { signal } = new AbortController();
    return workspace.withSandbox(
      { head: base, base, config: Config.parse({ sandbox: 'none', ...config }), signal },
      work,
    );
  }

  test('the configured setup does, but no other commands, and not a change that edits what it runs', async () => {
    const checkout = newRepository(files);
    await benchOn(checkout, { setup: NEEDS_TOKEN }, async (runner) => {
      const harmless = checkout.commit({ 'code.js': 'changed' });
      const edited = checkout.commit({ 'install.sh': `true\n${files['install.sh']}` });
      expect((await runner.prepare(harmless, NEEDS_TOKEN)).failure).toBeUndefined();
      expect((await runner.prepare(harmless, ['true', ...NEEDS_TOKEN])).failure).toMatchObject({ exitCode: 1 });
      expect((await runner.prepare(edited, NEEDS_TOKEN)).failure).toMatchObject({ exitCode: 1 });
      expect(await runner.tree.head()).toBe(edited);
      expect(describeRestrictions(runner)).toBe(
        ' The setup ran without `setup-env`, because the change edits install.sh.',
      );
    });
  });

  test('with no configured setup the work stops, and says what to add', async () => {
    await expect(benchOn(newRepository(files), {}, async () => {})).rejects.toMatchObject({
      reason: 'usage',
      remedy: expect.arrayContaining([expect.stringContaining('Add `setup`')]),
    });
  });

  test("manifests, package managers' settings and the scripts that an install names count as what it runs", async () => {
    const checkout = newRepository({
      'package.json': '{"scripts":{"prepare":"node ./tools/hook","test":"node a.js"}}',
    });
    const counted = ['.npmrc', '.yarn/plugins/a.cjs', 'api/requirements-dev.txt', 'tools/hook.js', 'web/package.json'];
    const head = checkout.commit(Object.fromEntries([...counted, 'a.js', 'src/hook.js'].map((path) => [path, ''])));
    const { git } = workspaceOn(checkout).repository;
    expect(await findEditedInstallFiles(git, `${head}^`, head, ['npm ci'])).toEqual(counted);
  });
});

describe('its text', () => {
  test('is NAME=value lines, as a shell or a .env file has them', () => {
    expect(read('# ours\r\nexport A_TOKEN="a b"\r\n\r\nB=x=y#z\n')).toMatchObject({
      variables: { A_TOKEN: 'a b', B: 'x=y#z' },
      placeholders: { A_TOKEN: 'withheld' },
    });
    expect(read("\ufeffA = 'b c'")?.variables).toEqual({ A: 'b c' });
    expect(read(' \n# nothing')).toBeUndefined();
  });

  test('is refused by line number, and never quoted', () => {
    expect(() => read('A=1\ndummy-bare-token')).toThrow(/^Line 2 of `setup-env` sets no variable\.$/);
    expect(() => read(`A=${'x'.repeat(50_000)}`)).toThrow('larger than 48 KiB');
  });

  test.each([
    ['PIP_INDEX_URL=https://deploy:dummy%2Fpass@index.test/simple', ['dummy%2Fpass', 'dummy/pass']],
    ['UV_INDEX=https://index.test/dummy0123456789ab/simple', ['dummy0123456789ab']],
    ['BUNDLE_INDEX__TEST=deploy:dummy-gem-pass', ['deploy:dummy-gem-pass', 'dummy-gem-pass']],
    ['COMPOSER_AUTH={"a":{"username":"deployer","password":"dummy-php"}}', [expect.any(String), 'dummy-php']],
    ['NODE_ENV=production\nPIP_KEYRING_PROVIDER=subprocess\nPIP_CERT=/etc/ssl/ours.pem', []],
    ['GOPRIVATE=forge.test/acme\nINDEX_USERNAME=acme-deploy\nREGISTRY=https://index.test/npm/', []],
  ])('%j holds the secrets %j', (text, secrets) => expect(read(text)?.secrets).toEqual(secrets));
});
