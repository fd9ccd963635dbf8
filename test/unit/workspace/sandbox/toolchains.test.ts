import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { dirname, relative } from 'node:path';
import { expect, test } from 'vitest';
import { makeMachine, serve } from './machine.js';

/** A machine on which programs are scripts that print what they need from elsewhere. */
function machineWithTools() {
  const machine = makeMachine();
  const secrets: string[] = [];
  return {
    ...machine,
    program: (path: string, body: string, shebang = '/bin/sh') => machine.write(path, `#!${shebang}\n${body}\n`, 0o755),
    link(path: string, target: string) {
      mkdirSync(dirname(machine.at(path)), { recursive: true });
      symlinkSync(target, machine.at(path));
    },
    secret(paths: string, content = 'dummy-secret\n', mode?: number) {
      for (const path of paths.trim().split(/\s+/)) secrets.push(machine.write(path, content, mode));
    },
    /** Returns what the command prints, followed by the path of each secret that it can read. */
    async outputOf(command: string, folders: string[], environment = {}) {
      const PATH = [...folders.map((folder) => (folder === '.' ? folder : machine.at(folder))), process.env.PATH].join(
        ':',
      );
      const { run } = await machine.open({ environment: { PATH, ...environment } });
      return (await run(`${command}; grep -sl dummy-secret ${secrets.join(' ')}`)).output;
    },
  };
}

test('a folder on the PATH shows its programs, and nothing else in it or beside it', async () => {
  const { program, link, secret, write, outputOf, at } = machineWithTools();
  program('home/in-home', 'echo home');
  program('home/bin/in-bin', 'echo bin');
  program('home/dotfiles/scripts/linked', 'echo linked');
  link('home/bin/linked', '../dotfiles/scripts/linked');
  link('home/bin/notes', '../Documents/notes.txt');
  program('home/code/ruby/bin/binstub', 'echo binstub');
  write('home/code/ruby/Gemfile', '');
  program('home/code/other/node_modules/tool/cli', `cat ${at('home/code/other/node_modules/dependency/word')}`);
  write('home/code/other/node_modules/dependency/word', 'dependency\n');
  link('home/code/other/node_modules/.bin/tool', '../tool/cli');
  link('home/code/other/node_modules/workspace', '../packages/workspace');
  program('home/.local/bin/local', `cat ${at('home/.local/lib/python3.11/site-packages/word')}`);
  write('home/.local/lib/python3.11/site-packages/word', 'local\n');
  for (let count = 0; count < 50; count++) program(`data/many/program${count}`, 'echo many');
  secret(`
    home/notes.txt home/Documents/notes.txt home/lib/book.txt home/bin/tokens.txt home/dotfiles/scripts/.env
    home/code/ruby/lib/source.rb home/code/other/.env home/code/other/packages/workspace/index.js
    home/code/other/node_modules/.cache/bundle.js home/code/other/node_modules/.env home/.local/share/app/data
    data/many/passwords data/many/folder/file data/beside.txt`);
  secret('home/bin/marked-executable.txt', 'dummy-secret\n', 0o755);

  const folders = [
    'home',
    'home/bin',
    '.',
    'home/code/ruby/bin',
    'home/code/other/node_modules/.bin',
    'home/.local/bin',
    'data/many',
  ];
  expect(
    await outputOf(
      'in-home; in-bin; linked; binstub; tool; ~/.local/bin/local; program7; cat ~/bin/notes 2>/dev/null',
      folders,
    ),
  ).toBe('home\nbin\nlinked\nbinstub\ndependency\nlocal\nmany\n');
});

test("a script's interpreter is found through its virtual environment, wherever they lie", async () => {
  const { program, link, secret, write, outputOf, at } = machineWithTools();
  const needs = [
    'pythons/3.12/lib/word',
    'home/code/other/.venv/lib/python3.12/word',
    'home/code/other/.venv/pyvenv.cfg',
  ];
  for (const path of needs) write(path, `${dirname(path).split('/').at(-1)}\n`);
  program('pythons/3.12/bin/python3.12', `cat ${needs.map(at).join(' ')}`);
  link('pythons/current', '3.12');
  link('home/code/other/.venv/bin/python', at('pythons/current/bin/python3.12'));
  program('home/bin/script', '', at('home/code/other/.venv/bin/python'));
  secret('home/code/other/settings.py pythons/notes.txt pythons/3.12/.env');
  secret('home/code/other/.venv/pip.conf', 'index-url = https://me:dummy-secret@pip.test/\n');
  expect(await outputOf('script', ['home/bin'])).toBe('lib\npython3.12\n.venv\n');
});

test('version managers work, read-only, without the credentials that lie in them', async () => {
  const { program, link, secret, write, outputOf, at } = machineWithTools();
  program('home/.pyenv/shims/python', 'exec ~/.pyenv/versions/3.12/bin/python');
  program('home/.pyenv/versions/3.12/bin/python', 'echo pyenv');
  program('home/.nvm/versions/node/v18/bin/node', 'echo nvm');
  program('home/.cargo/bin/rustup', 'cat ~/.rustup/settings.toml');
  write('home/.rustup/toolchains/stable/version', '');
  write('home/.rustup/settings.toml', 'rustup\n');
  program(
    'home/.sdkman/candidates/maven/3.9/bin/mvn',
    'grep -o "<id>.*</id>" ~/.sdkman/candidates/maven/current/conf/settings.xml',
  );
  link('home/.sdkman/candidates/maven/current', '3.9');
  program('elsewhere/mise/shims/go', `cat ${at('elsewhere/mise/installs/go/word')}`);
  write('elsewhere/mise/installs/go/word', 'mise\n');
  write('jdks/21/release', 'jdk\n');
  secret(
    'home/.cargo/credentials.toml home/.pyenv/.env home/.nvm/versions/node/v18/.netrc jdks/21/signing.key jdks/notes',
  );
  secret('home/.nvm/versions/node/v18/etc/npmrc', '//npm.test/:_authToken=dummy-secret\n');
  secret('home/.nvm/.git/config', '[remote "origin"]\nurl = https://dummy-secret@forge.test/nvm\n');
  secret('home/.sdkman/candidates/maven/3.9/conf/settings.xml', '<id>maven</id>\n<password>dummy-secret</password>');
  secret('home/.config/mise/config.toml', '[env]\nSTRIPE_KEY = "dummy-secret"\n');

  const folders = [
    'home/.pyenv/shims',
    'home/.cargo/bin',
    'home/.sdkman/candidates/maven/current/bin',
    'elsewhere/mise/shims',
  ];
  const command = `python; ~/.nvm/versions/node/v18/bin/node; rustup; mvn; go; cat $JAVA_HOME/release
    for folder in ~/.pyenv ~/.nvm ~/.rustup/toolchains ~/.cargo/bin; do touch $folder/planted 2>/dev/null && echo $folder; done`;
  expect(await outputOf(command, folders, { JAVA_HOME: at('jdks/21') })).toBe(
    'pyenv\nnvm\nrustup\n<id>maven</id>\nmise\njdk\n',
  );
});

test('a variable that names the home or a project shows neither', async () => {
  const { secret, write, outputOf, at } = machineWithTools();
  write('home/code/other/.git/HEAD', '');
  write('libraries/module.py', 'library\n');
  secret('home/notes.txt home/code/other/src/source.py');
  const environment = {
    GEM_HOME: at('home'),
    PYTHONPATH: ['home', 'home/code/other/src', 'libraries'].map(at).join(':'),
  };
  expect(await outputOf('cat ../libraries/module.py', [], environment)).toBe('library\n');
});

test('a link that a command puts on the PATH in the checkout shows nothing to the next shell', async () => {
  const { program, link, secret, outputOf, at } = machineWithTools();
  secret('home/private/bin/deploy', '#!/bin/sh\ndummy-secret\n', 0o755);
  link('repo/.venv/bin/python', at('home/private/bin/deploy'));
  program('repo/.venv/bin/tool', 'echo tool');
  expect(await outputOf('tool', ['repo/.venv/bin'])).toBe('tool\n');
});

test('a home that is a link, with settings that are links, works under its usual name', async () => {
  const { program, link, secret, outputOf, at } = machineWithTools();
  program('home/.nvm/bin/tool', 'echo tool');
  link('users/me', '../home');
  link('home/.npmrc', 'dotfiles/npmrc');
  secret('home/dotfiles/npmrc', '_authToken=dummy-secret\n');
  secret('home/dotfiles/zshrc');
  const command = 'tool; cat ~/.npmrc; touch ~/new';
  expect(await outputOf(command, ['users/me/.nvm/bin'], { HOME: at('users/me') })).toBe('tool\n_authToken=withheld\n');
});

test.runIf(process.platform === 'linux')('a version manager can rewrite its shims, but not the real ones', async () => {
  const { program, link, secret, write, outputOf, read } = machineWithTools();
  program('home/tools/manager/shims/install', 'cd "$(dirname "$0")" && rm other && touch new && echo rehashed');
  program('home/tools/manager/shims/other', 'echo other');
  link('home/tools/manager/shims/linked', 'other');
  write('home/tools/manager/versions/1/file', '');
  secret('home/tools/manager/shims/.env');

  expect(await outputOf('linked; install', ['home/tools/manager/shims'])).toBe('other\nrehashed\n');
  expect(read('home/tools/manager/shims/other')).toContain('echo other');
});

test("an editable install of the user's checkout leads to the copy, and one of another project nowhere", async () => {
  const { write, at, open, read } = machineWithTools();
  execFileSync('python3', ['-m', 'venv', '--without-pip', at('home/envs/one')]);
  const [version] = readdirSync(at('home/envs/one/lib'));
  const packages = `home/envs/one/lib/${version}/site-packages`;
  write('home/my code/src/calc.py', 'print("original")');
  write('home/my code-other/other.py', 'print("other")');
  write('repo/src/calc.py', 'print("copy")');
  write(`${packages}/calc.pth`, `${at('home/my code/src')}\n`);
  write(`${packages}/other.pth`, `${at('home/my code-other')}\n`);

  const originals = [at('home/my code')];
  const environment = { PATH: `${at('home/envs/one/bin')}:${process.env.PATH}` };
  const { run } = await open({ originals, hidden: originals, environment });
  expect((await run('python -c "import calc, other"')).output).toMatch(/^(?=.*^copy$).*No module named 'other'/ms);
  expect(read(`${packages}/calc.pth`)).toContain('my code');
});

test.runIf(process.platform === 'linux')("pip can install for the user, beside the user's own packages", async () => {
  const { write, open, at } = machineWithTools();
  const python = execFileSync('python3', ['-c', 'import sys; print(sys._base_executable)']).toString().trim();
  const site = execFileSync(python, ['-m', 'site', '--user-site'], { env: { HOME: at('home') } });
  write(`${relative(at(''), site.toString().trim())}/mine.py`, 'print("mine")');

  const { run } = await open({ environment: { PATH: `${dirname(python)}:${process.env.PATH}` } });
  const install = `echo 'print("new")' > "$(python3 -m site --user-site)/new.py"`;
  expect((await run(`${install}; python3 -c 'import mine, new'`)).output).toBe('mine\nnew\n');
});

test("a test can commit and tag although the user's git settings sign with a hidden key", async () => {
  const { write, open, read } = machineWithTools();
  const signing = '[gpg]\nformat = ssh\n[user]\nsigningKey = ~/.ssh/key\n[commit]\n\tgpgsign = true\n[tag]\ngpgSign\n';
  write('home/.gitconfig', read('home/.gitconfig') + signing);

  const { run } = await open();
  const ran = await run('cd "$TMPDIR" && git init -q && git commit -q --allow-empty -m One && git tag v1 && git tag');
  expect(ran.output).toBe('v1\n');
});

test.runIf(process.platform === 'linux')(
  'npm sends a token from a passed variable, and none for a masked one',
  async () => {
    const { write, open } = machineWithTools();
    const sent: Record<string, string | undefined> = {};
    const { port } = await serve(undefined, (request, reply) => {
      sent[request.url ?? ''] = request.headers.authorization;
      reply.writeHead(404).end();
    });
    const host = `//127.0.0.1:${port}`;
    const tokens = { literal: 'dummy-secret', passed: `\${PASSED_TOKEN}`, other: `\${OTHER_TOKEN}` };
    const settings = Object.entries(tokens).map(
      ([name, token]) => `@${name}:registry=http:${host}/${name}/\n${host}/${name}/:_authToken=${token}\n`,
    );
    const NPM_CONFIG_USERCONFIG = write('runner/.npmrc', `update-notifier=false\n${settings.join('')}`);

    const environment = { NPM_CONFIG_USERCONFIG, PASSED_TOKEN: 'dummy-passed', OTHER_TOKEN: 'dummy-secret' };
    const { run } = await open({ environment, variables: ['PASSED_TOKEN'] });
    await run('for scope in literal passed other; do npm view @$scope/a; done');
    expect(sent).toStrictEqual({
      '/literal/@literal%2fa': undefined,
      '/passed/@passed%2fa': 'Bearer dummy-passed',
      '/other/@other%2fa': undefined,
    });
  },
);
