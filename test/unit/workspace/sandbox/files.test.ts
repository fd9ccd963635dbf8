import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, symlinkSync, utimesSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { findUnreadableByOthers } from '../../../../src/workspace/sandbox/system-paths.js';
import { makeMachine, serve } from './machine.js';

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
  const guarded = ['repo/.git/description', 'repo/.github/setup/action.yml', 'bundle/dist/index.js'];
  for (const path of guarded) machine.write(path, 'kept');
  const { run } = await machine.open({
    readOnly: ['repo/.git', 'repo/.github/setup', 'bundle/dist'].map(machine.at),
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
  mkdirSync(machine.at('logs'));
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

test("the home, other projects and the machine's temporary folder are not there", async () => {
  const machine = makeMachine();
  const paths = ['home/code/other/.env', 'home/Documents/notes.txt', 'srv/other/source.js', 'temporary.txt'];
  // Unique, since the search also reads the tools on the PATH if this checkout is under /tmp.
  const secret = randomUUID();
  for (const path of paths) machine.write(path, secret);
  machine.write("home/code/it's [mine]/file.txt", 'mine\n');
  const { run } = await machine.open({ root: machine.at("home/code/it's [mine]") });

  const files = paths.map(machine.at).join(' ');
  const { output } = await run(`cat file.txt ${files}; grep -rs ${secret} ~ .. /tmp; rm -f ${files}; ls ~/code`);
  expect(output).toMatch(/^mine\n(cat: .*No such file or directory\n){4}it's \[mine\]\n$/);
  expect(paths.map(machine.read)).toEqual(paths.map(() => secret));
  expect((await run(`test -e ${fileURLToPath(import.meta.url)}`)).exitCode).toBe(1);
  expect((await run('touch /planted || touch /usr/planted || touch /dev/planted')).exitCode).toBe(1);
});

test('a hidden path that a command needs is named, and `allow.paths` shows it read-only', async () => {
  const machine = makeMachine();
  machine.write('home/My Data/set.csv', 'data\n');
  const shared = machine.write('srv/shared.txt', 'shared\n');
  machine.write('home/.ssh/id', 'dummy-secret');
  const command = `cat ~/'My Data/set.csv' ../srv/shared.txt ~/.ssh/id ~/absent absent`;

  const first = await machine.open();
  expect((await first.run(command)).denied).toEqual([
    { kind: 'path', value: '~/My Data/set.csv' },
    { kind: 'path', value: shared },
  ]);
  expect((await first.run(`echo ${shared}`)).denied).toEqual([]);
  await first.shell.close();

  for (const home of ['~/My Data/', '~']) {
    const { shell, run } = await machine.open({ paths: [home, shared, '/no/such/path'] });
    const { output, denied } = await run(command);
    expect([output.startsWith('data\nshared\n'), output.includes('dummy-secret'), denied]).toEqual([true, false, []]);
    expect((await run(`touch ~/new && echo > ~/'My Data/set.csv'`)).output).toMatch(/^[^\n]*set.csv: Read-only/);
    await shell.close();
  }
});

test('a socket in a folder that is shown cannot be reached', async () => {
  const machine = makeMachine();
  machine.write('shown/file', 'shown\n');
  const { run } = await machine.open({ paths: [machine.at('shown')] });
  const { visits } = await serve(machine.at('shown/s.sock'));
  const { output } = await run(
    `cat ../shown/file; curl -s --noproxy '*' --unix-socket ../shown/s.sock http://localhost/`,
  );
  expect([output, visits]).toEqual(['shown\n', []]);
});

test("of the system's settings, those that not every user may read are hidden", () => {
  const { write, at } = makeMachine();
  write('etc/app/public.conf', '', 0o644);
  const secret = write('etc/app/secret.conf', '', 0o600);
  mkdirSync(at('etc/keys'), 0o700);
  expect(findUnreadableByOthers(at('etc'))).toEqual([secret, at('etc/keys')]);
});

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

test('what commands write outside the checkout lasts until the shell is cleared, and never reaches the machine', async () => {
  const machine = makeMachine();
  machine.write('home/.npmrc', 'fund=false\n');
  const name = machine.base.replaceAll('/', '-');
  const folders = '~ ~/.config/tool /tmp /var/tmp /dev/shm $TMPDIR $XDG_CACHE_HOME/tool $CARGO_HOME/bin';
  const { shell, run } = await machine.open();
  const count = async () =>
    (await run(`for at in ${folders}; do cat $at/${name} 2>/dev/null; done; cat ~/.npmrc`)).output;

  const wrote = await run(`for at in ${folders}; do mkdir -p $at; echo -n x > $at/${name}; done; echo mine > ~/.npmrc`);
  expect([wrote.output, await count()]).toEqual(['', 'xxxxxxxxmine\n']);
  const onTheMachine = [machine.at('home'), '/tmp', '/var/tmp', '/dev/shm'].filter((at) => existsSync(`${at}/${name}`));
  expect([onTheMachine, machine.read('home/.npmrc')]).toEqual([[], 'fund=false\n']);

  await run('chmod 500 ~/.config/tool');
  await shell.clear();
  expect(await count()).toBe('fund=false\n');
});

test("a symlink in the private home cannot move a later command's mounts", async () => {
  const machine = makeMachine();
  machine.write('home/.local/share/mise/tool', 'kept');
  mkdirSync(machine.at('target'));
  const { run } = await machine.open();
  expect((await run(`mv ~/.local ~/aside && ln -s /oldroot${machine.at('target')} ~/.local`)).exitCode).not.toBe(0);
  expect((await run('cat ~/.local/share/mise/tool')).output).toBe('kept');
  expect(readdirSync(machine.at('target'))).toEqual([]);
});

test("download caches last, for one repository only, and are not the user's", async () => {
  const machine = makeMachine();
  machine.write('home/.npm/_npx/tool', 'dummy-secret');
  const places = '$XDG_CACHE_HOME/yarn/note $npm_config_cache/note $CARGO_HOME/registry/note';
  async function runFor(repository: string, command: string) {
    const { shell, run } = await machine.open({ repository });
    await shell.clear();
    return (await run(command).finally(() => shell.close())).output;
  }

  expect(await runFor('one', `for file in ${places}; do mkdir -p $(dirname $file); echo -n entry > $file; done`)).toBe(
    '',
  );
  expect(
    await runFor('two', `cat ${places} 2>/dev/null; grep -rl -e entry -e dummy-secret ~/.cache ~/.npm 2>/dev/null`),
  ).toBe('');
  expect(await runFor('one', `cat ${places}`)).toBe('entryentryentry');

  const all = machine.at('home/.cache/fix-issue/sandbox');
  for (const folder of readdirSync(all)) utimesSync(`${all}/${folder}`, 1e9, 1e9);
  expect(await runFor('one', `cat ${places}`)).toBe('entryentryentry');
  expect(readdirSync(all)).toHaveLength(1);
});
