// Each case tries to get a stale build, or a command's leftovers, out of a copy of the setup.
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { Config } from '../../../../src/core/config/config.ts';
import { readLogDigest } from '../../../../src/workspace/commands/command-runner.ts';
import { launchGit } from '../../../support/launcher.ts';
import { type Files, GIT_ONLY, newRepository, temporaryFolder, workspaceOn } from '../clone.ts';

const FILES = { 'code.js': 'bug', 'test/a.js': 'old test', '.gitignore': 'out\n' };
const RED = { 'test/a.js': 'new test' };

interface Options {
  red?: Files;
  config?: object;
  /** Untracked files that a job's checkout comes with. */
  installed?: Files;
}

/** Calls `work` with a runner that has set the base up and kept a watched copy, as the implementer's has. */
function withBaseSetUp(command: string, { red = RED, config = { sandbox: 'none' }, installed }: Options, work) {
  const checkout = newRepository(FILES);
  const base = checkout.git('rev-parse', 'HEAD');
  const commits = { base, red: checkout.commit(red), head: checkout.commit({ 'code.js': 'fix' }) };
  checkout.write(installed ?? {});
  const environment = { ...GIT_ONLY, XDG_CACHE_HOME: temporaryFolder() };
  const workspace = workspaceOn(checkout, { startGit: launchGit, environment, inPlace: installed !== undefined });
  const options = { head: base, base, config: Config.parse(config), signal: new AbortController().signal };
  return workspace.withSandbox(options, async (runner) => {
    const prepare = async (name: keyof typeof commits, how = {}) => {
      expect((await runner.prepare(commits[name], [command], how)).failure).toBeUndefined();
      expect(await runner.tree.head()).toBe(commits[name]);
      return runner.startedFromCopy ? 'copy' : 'setup';
    };
    const sh = async (run: string) => (await readLogDigest(await runner.run(run), 1000)).trim();
    await prepare('base', { keep: 'watched' });
    await work({ prepare, sh, shell: runner.shell });
  });
}

const FOR_RED = { allowUnread: 'tests' };

test('a copy undoes all that commands did, in the tree and in the private folders, and serves no other source', () => {
  const setup = 'mkdir out; cp code.js out/; echo $PWD > out/path; echo home > ~/built; echo tmp > /tmp/built';
  return withBaseSetUp(setup, { config: {} }, async ({ prepare, sh }) => {
    const look =
      'cat out/code.js code.js ~/built /tmp/built; ls -A test out ~/x /tmp/x $TMPDIR; test $PWD = $(cat out/path)';
    const before = await sh(look);
    expect(before).toMatch(/^bugbughome\ntmp\n/);
    await sh(
      'cp -p out/code.js was; echo -n fix > out/code.js; touch -r was out/code.js; echo x | tee code.js ~/{x,built}',
    );
    await sh('mkdir test/.git; mkfifo out/pipe; rm /tmp/built; touch /tmp/x $TMPDIR/x');
    expect([await prepare('base'), await sh(look)]).toEqual(['copy', before]);
    expect([await prepare('head', FOR_RED), await sh('cat out/code.js')]).toEqual(['setup', 'fix']);
    expect([await prepare('red', FOR_RED), await sh('cat out/code.js test/a.js')]).toEqual(['copy', 'bugnew test']);
    expect(await prepare('red')).toBe('setup');
  });
});

describe("the base's copy serves the base with a regression test", () => {
  const ADDED = { red: { 'test/b.js': 'new test' } };
  test.each<[string, string, Options, string]>([
    ['if the setup reads no test', 'cp code.js out', {}, 'copy'],
    ["if the test is new, and the setup does not look in the test's folder", 'cp code.js out', ADDED, 'copy'],
    ['but not if the setup reads the test', 'cat t*/* > out', {}, 'setup'],
    ['or hides that it did', 'cat t*/* > out; touch -a -d @0 t*/*', {}, 'setup'],
    ['or links it', 'ln t*/* out', {}, 'setup'],
    ['or names it', 'wc -c < test/a.js > out', {}, 'setup'],
    ['or only notes its size and time', 'ls -l t* > out', {}, 'setup'],
    ['or gets it from git', 'git archive HEAD > out', {}, 'setup'],
    ["or lists the new test's folder", 'ls test > out', ADDED, 'setup'],
    ['or may have missed its folder', 'ls spec > out || true', { red: { 'spec/b.js': '' } }, 'setup'],
    ['or may have found an earlier build up to date', 'true', { installed: { out: '' } }, 'setup'],
    [
      'or may have written to a service',
      'true',
      { config: { sandbox: 'none', allow: { hosts: ['localhost:5432'] } } },
      'setup',
    ],
    ['or if the snapshot changes more than tests', 'true', { red: { ...RED, 'code.js': 'other' } }, 'setup'],
  ])('%s', (_name, setup, options, expected) =>
    withBaseSetUp(setup, options, async ({ prepare }) => expect(await prepare('red', FOR_RED)).toBe(expected)),
  );
});

test.each([
  ['echo installed > out', 'copy', 'installed'],
  ['cat c*.js > out', 'setup', 'fix'],
])('for a hunk, a copy serves other source only if the setup did not read it: %s', (setup, expected, built) =>
  withBaseSetUp(setup, {}, async ({ prepare, sh }) => {
    expect([await prepare('head', { allowUnread: 'any' }), await sh('cat code.js out')]).toEqual([
      expected,
      `fix${built}`,
    ]);
  }),
);

test.runIf(process.platform === 'linux')("what a model's commands do to the download caches reaches no later run", () =>
  withBaseSetUp('mkdir -p $GOPATH; echo real > $GOPATH/dependency', { config: {} }, async ({ prepare, sh, shell }) => {
    const look = 'cat $GOPATH/* $CARGO_HOME/registry/* 2> /dev/null';
    await shell.useCopyOfCaches();
    await sh('sed -i s/real/patched/ $GOPATH/dependency; echo added > $CARGO_HOME/registry/crate');
    await shell.useCopyOfCaches();
    expect(await sh(look)).toBe('patched\nadded');
    expect([await prepare('base'), await sh(look)]).toEqual(['copy', 'real']);
  }),
);

describe('a build that is installed where no copy reaches', () => {
  test.each(['none', 'required'])('is built again after another state was set up, with sandbox: %s', (sandbox) => {
    const installed = sandbox === 'none' ? join(temporaryFolder(), 'installed') : '$npm_config_cache.built';
    return withBaseSetUp(`cat c*.js > ${installed}`, { config: { sandbox } }, async ({ prepare, sh }) => {
      await prepare('head', { keep: true });
      expect([await prepare('red', FOR_RED), await sh(`cat ${installed}`)]).toEqual(['setup', 'bug']);
      expect([await prepare('head'), await sh(`cat ${installed}`)]).toEqual(['setup', 'fix']);
    });
  });

  test('is built again after a command replaced it', () =>
    withBaseSetUp('cp code.js $npm_config_cache.built', { config: {} }, async ({ prepare, sh }) => {
      await sh('echo other > $npm_config_cache.built');
      expect([await prepare('base'), await sh('cat $npm_config_cache.built')]).toEqual(['setup', 'bug']);
    }));
});

test("what a command does to the files that a job's checkout came with is undone before the next setup", () =>
  withBaseSetUp('true', { config: {}, installed: { 'out/dependency': 'real' } }, async ({ prepare, sh }) => {
    await sh('echo patched > out/dependency');
    expect([await prepare('head'), await sh('cat out/dependency')]).toEqual(['setup', 'real']);
  }));
