// `npm run test:stacks`: installs the toolchains that are too slow for CI, and runs their tests. Arguments go to vitest.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, realpathSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describeMissing, findProgram, installTools, toolsBin } from './tools.mjs';

const folder = join(toolsBin, '../stacks');

/** Each gets a folder of its own, and is there when it has this program. */
const CONDA = [
  { spec: 'pytest=9.1.1', program: 'bin/pytest' },
  { spec: 'go-nocgo=1.26.3', program: 'bin/go' },
  { spec: 'gradle=9.3.1', program: 'bin/gradle' },
  { spec: 'dotnet-sdk=10.0.401', program: 'lib/dotnet/dotnet' },
  { spec: 'maven=3.9.16', program: 'bin/mvn' },
  { spec: 'poetry=2.5.1 pdm=2.26.6 uv=0.12.21 pip', program: 'bin/poetry' },
];
const NPM = `jest@30.5.2 tape@5.12.0 pnpm@10.34.9 yarn@1.22.22 yarn-berry@npm:@yarnpkg/cli-dist@4.18.1 bun@1.4.4
  lefthook@2.2.4`.split(/\s+/);
const DEBIAN =
  `bats chromium cmake composer default-jdk-headless elixir git-lfs iproute2 junit4 libmaven-compiler-plugin-java
  libmaven-jar-plugin-java libmaven-resources-plugin-java libsurefire-java make maven openssl perl phpunit pipenv rake
  ruby-bundler ruby-minitest ruby-rspec unzip zip`.split(/\s+/);

function fail(message) {
  console.error(message);
  process.exit(1);
}

function run(program, ...args) {
  if (spawnSync(program, args, { stdio: 'inherit' }).status !== 0) fail(`Failed: ${program} ${args.join(' ')}`);
}

function installFromConda() {
  for (const { spec, program } of CONDA) {
    const prefix = join(folder, spec.split('=')[0]);
    if (existsSync(join(prefix, program))) continue;
    const manager = ['micromamba', 'mamba', 'conda'].map(findProgram).find(Boolean);
    if (!manager) fail(`Installing ${spec} takes micromamba, mamba or conda on PATH.`);
    run(
      manager,
      'create',
      '--yes',
      '--quiet',
      '--prefix',
      prefix,
      '--override-channels',
      '--channel',
      'conda-forge',
      ...spec.split(' '),
    );
  }
}

function installFromNpm() {
  const prefix = join(folder, 'npm');
  if (NPM.every((spec) => existsSync(join(prefix, 'node_modules', spec.split('@')[0])))) return;
  mkdirSync(prefix, { recursive: true });
  // Outside CI, lefthook's install script puts its hooks in this repository.
  run('env', 'CI=true', 'npm', 'install', '--prefix', prefix, '--no-audit', '--no-fund', ...NPM);
}

/** These install for the whole machine, so only root's run does it unasked. */
function installFromDebian() {
  const statusOf = (name) => spawnSync('dpkg', ['--status', name], { encoding: 'utf8' }).stdout;
  const missing = [...DEBIAN, ...(findProgram('cargo') ? [] : ['cargo'])].filter(
    (name) => !statusOf(name)?.includes('ok installed'),
  );
  if (missing.length === 0) return;
  const install = ['apt-get', 'install', '--yes', '--no-install-recommends', ...missing];
  if (process.getuid() !== 0) fail(`Some of Debian's packages are missing. To get them: sudo ${install.join(' ')}`);
  run('apt-get', 'update');
  run(...install);
}

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
if (!existsSync('node_modules/vitest')) run('npm', 'ci', '--no-audit', '--no-fund');
const missing = installTools(['bwrap', 'socat', 'rg']);
if (missing.length > 0) fail(describeMissing(missing));
installFromDebian();
installFromConda();
installFromNpm();
// Some of the tests run the bundle.
if (!process.argv.includes('--no-build')) run(process.execPath, 'scripts/build.mjs');

const bins = ['pytest/bin', 'go-nocgo/bin', 'npm/node_modules/.bin'].map((path) => realpathSync(join(folder, path)));
process.env.PATH = [toolsBin, ...bins, process.env.PATH].join(delimiter);
// No test needs the network, so they run with only loopback.
const unshare = ['unshare', '--net', ...(process.getuid() === 0 ? [] : ['--map-root-user'])];
const withLoopback = ['sh', '-c', 'PATH="$PATH:/usr/sbin:/sbin" ip link set lo up && exec "$@"', 'sh'];
const vitest = [process.execPath, 'node_modules/vitest/vitest.mjs', 'run', '--config', 'test/stacks/vitest.config.js'];
run(...unshare, ...withLoopback, ...vitest, ...process.argv.slice(2).filter((arg) => arg !== '--no-build'));
