import { spawn } from 'node:child_process';
import { existsSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { filesystemConfig } from '../../src/workspace/sandbox/file-rules.js';
import { makeMachine } from './sandbox-machine.js';

test('git reads, make builds and npm tests, with no placeholder in the checkout', async () => {
  const machine = makeMachine();
  machine.write('repo/Makefile', 'out:\n\t@echo made > out && cat out\n');
  machine.write('repo/package.json', '{"scripts":{"test":"echo tested"}}');
  const before = process.cwd();
  process.chdir(machine.at('repo'));
  onTestFinished(() => process.chdir(before));
  const { run } = await machine.open({
    readOnly: [machine.at('repo/.git'), machine.at('repo/.github/actions/fix-issue-setup')],
  });

  expect((await run('LC_ALL=C ls -A')).output).toBe('.git\nMakefile\nfile.txt\npackage.json\n');
  expect(process.cwd()).toBe(machine.at('repo'));
  const git = await run('echo two >> file.txt && git status -suno && git diff --numstat && git log --format=%s');
  expect(git.output).toBe(' M file.txt\n1\t0\tfile.txt\nFirst\n');
  expect((await run('make && npm test --silent')).output).toBe('made\ntested\n');
});

test('read-only paths cannot be written, replaced or moved aside', async () => {
  const machine = makeMachine();
  const guarded = ['repo/.git/description', 'repo/.github/setup/action.yml', 'bundle/dist/index.js', 'bin/tool'];
  for (const path of guarded) machine.write(path, 'kept');
  const { run } = await machine.open({
    readOnly: ['repo/.git', 'repo/.github/setup', 'bundle/dist'].map(machine.at),
    environment: { PATH: `${machine.at('bin')}:${process.env.PATH}` },
  });

  for (const path of guarded.map(machine.at)) {
    expect((await run(`cat ${path}; (echo changed > ${path} || rm -f ${path}) 2>/dev/null`)).output).toBe('kept');
  }
  for (const path of ['repo/.git', 'repo/.github', 'repo', 'bundle'].map(machine.at).concat(machine.base)) {
    expect((await run(`mv -T ${path} ${path}-aside`)).exitCode).not.toBe(0);
  }
  expect(guarded.map(machine.read)).toEqual(guarded.map(() => 'kept'));
});

test('logs in a read-only folder can be read but not forged', async () => {
  const machine = makeMachine();
  const { run } = await machine.open({ readOnly: [machine.at('logs')] });
  await run('echo real');
  expect((await run('cat ../logs/0.log; echo forged > ../logs/0.log')).output).toMatch(/^real\n.*Read-only/);
});

test('a read-only path that does not exist stays that way', async () => {
  const machine = makeMachine();
  machine.write('elsewhere/actions/setup/action.yml', 'kept');
  const { run } = await machine.open({ readOnly: [machine.at('repo/.github/actions/setup'), machine.at('later')] });

  await run('ln -s ../elsewhere .github');
  expect(existsSync(machine.at('repo/.github'))).toBe(false);
  expect(machine.read('elsewhere/actions/setup/action.yml')).toBe('kept');

  await run('mkdir -p .github/actions/{setup,other} ../later; touch .github/actions/setup/action.yml');
  expect(readdirSync(machine.at('repo/.github/actions'))).toEqual(['other']);
  expect(existsSync(machine.at('later'))).toBe(false);
});

test.each(['trees/[a] b', 'repo/.git/fix-issue/tree'])(
  'a worktree at %s works beneath a hidden folder',
  async (tree) => {
    const machine = makeMachine();
    machine.git('worktree', 'add', '-q', '--detach', machine.at(tree));
    machine.write('repo/.env', 'dummy-secret');
    const readOnly = [machine.at('repo/.git'), machine.at(`${tree}/.git`)];

    for (const hidden of [[], [machine.base]]) {
      const { shell, run } = await machine.open({ root: machine.at(tree), readOnly, hidden });
      expect((await run('echo two > file.txt && git status --short')).output).toBe(' M file.txt\n');
      expect((await run(`touch ${machine.at('repo/.git/hooks/pre-push')}`)).output).toContain('Read-only');
      expect((await run('echo >> .git')).output).toContain('Read-only');
      expect((await run(`cat ${machine.at('repo/.env')}`)).output.includes('dummy-secret')).toBe(hidden.length === 0);
      await shell.close();
    }
  },
);

test('secrets cannot be read by name, through a symlink or from another process', async () => {
  const machine = makeMachine();
  const paths = [
    'home/.ssh/id',
    'home/.netrc',
    'home/.config/gh/hosts.yml',
    'runner/temp/token',
    'env',
    'private/file',
  ];
  for (const path of paths) machine.write(path, 'dummy-secret');
  symlinkSync(machine.at('private/file'), machine.at('repo/link'));
  const holder = spawn('sleep', ['1000'], { env: { PATH: process.env.PATH, KEY: 'dummy-secret' } });
  onTestFinished(() => void holder.kill());
  const { run } = await machine.open({
    hidden: [machine.at('private')],
    environment: { RUNNER_TEMP: machine.at('runner/temp'), GITHUB_ENV: machine.at('env') },
  });

  const files = paths.map(machine.at).join(' ');
  const { output } = await run(`cat file.txt link ${files} /proc/${holder.pid}/environ; tee ${files} < file.txt`);
  expect(output).toContain('one\n');
  expect(output).not.toContain('dummy-secret');
  expect(paths.map(machine.read)).toEqual(paths.map(() => 'dummy-secret'));

  const later = machine.write('home/.aws/config', 'dummy-secret');
  expect((await run(`cat file.txt ${later}`)).output).toMatch(/^one\n.*No such file/);
});

test.runIf(process.platform === 'linux')('the runtime is spared the hidden places that do not exist', () => {
  const { at, write } = makeMachine();
  write('home/.ssh/id', 'dummy-secret');
  symlinkSync('loop', at('home/loop'));
  const hidden = ['.ssh', 'loop/uninspectable', '.aws', '.config/gh'].map((name) => at(`home/${name}`));
  const rules = { root: at('repo'), own: [at('repo')], shared: [], readOnly: [], hidden, gitSettings: [] };
  const denied = filesystemConfig(rules, []).denyRead.map((entry) => (typeof entry === 'string' ? entry : entry.path));
  expect(denied.filter((path) => hidden.includes(path))).toEqual(hidden.slice(0, 2));
});

test('settings keep working, without their secrets', async () => {
  const machine = makeMachine();
  machine.git('config', 'http.https://forge.test/.extraheader', 'AUTHORIZATION: basic dummy-secret');
  machine.git('config', '--global', 'url.https://me:dummy-secret@forge.test/.insteadOf', 'forge:');
  const files = [
    machine.write('home/.npmrc', 'registry=https://npm.test/\n//npm.test/:_authToken=dummy-secret\n'),
    machine.write('home/.cargo/config.toml', '[registry]\ntoken = "dummy-secret"\n'),
    machine.write('home/.m2/settings.xml', '<password>dummy-secret</password>'),
    machine.write('home/.pip/pip.conf', Buffer.from('# \xe9\nindex-url = https://dummy-secret@pip.test/', 'latin1')),
  ];
  const { run } = await machine.open();
  expect((await run(`git config --list; cat ${files.join(' ')} $CARGO_HOME/config.toml`)).output).not.toContain(
    'dummy-secret',
  );
  expect((await run('git config user.name && npm config get registry')).output).toBe('Test\nhttps://npm.test/\n');
});

test("/tmp and the sandbox's caches are writable and last; the user's tools and caches are not", async () => {
  const machine = makeMachine();
  const planted = ['.cargo/bin/cargo', '.cargo/config.toml', '.npm/_npx/tool', '.cache/pre-commit/hook', '.gitconfig'];
  for (const path of planted) machine.write(`home/${path}`, '# kept');
  const temporary = `${machine.base}-note`;
  onTestFinished(() => rmSync(temporary, { force: true }));
  const places = `${temporary} $XDG_CACHE_HOME/note $npm_config_cache/note $CARGO_HOME/registry/note`;

  const first = await machine.open();
  const wrote = await first.run(`for file in ${places}; do mkdir -p $(dirname $file) && echo -n x > $file; done`);
  expect(wrote.output).toBe('');
  await first.run(`cd; tee ${planted.join(' ')} $CARGO_HOME/config.toml .zshrc <<< planted`);
  await first.shell.close();

  expect(planted.map((path) => machine.read(`home/${path}`))).toEqual(planted.map(() => '# kept'));
  expect(existsSync(machine.at('home/.zshrc'))).toBe(false);
  expect((await (await machine.open()).run(`cat ${places}`)).output).toBe('xxxx');
});
