// `npm run bench`: installs and builds what the benchmarks need, then runs bench/ on Node 24 with only loopback.
// All that needs a network happens here.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { describeMissing, findProgram, installTools, toolsBin } from './tools.mjs';

const USAGE = 'Usage: npm run bench -- [PART...] [--json FILE] [--write] [--no-build]';

// The same build as on a runner. conda-forge's is linked dynamically, and starts more slowly.
const NODE = { name: 'node', version: '24.24.0', program: 'bin/node' };
const PEER = { name: '@anthropic-ai/claude-code', version: '2.1.358', program: 'bin/claude.exe' };

const root = fileURLToPath(new URL('..', import.meta.url));
const run = ([program, ...args], options) => spawnSync(program, args, { stdio: 'inherit', ...options });

function fail(message) {
  console.error(message);
  process.exit(2);
}

function readArguments() {
  const options = { json: { type: 'string' }, write: { type: 'boolean' }, 'no-build': { type: 'boolean' } };
  try {
    return parseArgs({ options, allowPositionals: true });
  } catch (error) {
    return fail(`${error.message}\n${USAGE}`);
  }
}

/** Installs a package into a folder of its own under the ignored .tools/, and returns the path of its program. */
function install({ name, version, program }) {
  const folder = join(root, '.tools/bench', `${name.replace(/.*\//, '')}-${version}`);
  const path = join(folder, 'node_modules', name, program);
  // Both packages fetch their program in an install script, so a folder that exists may be unfinished.
  const finished = join(folder, 'installed');
  if (existsSync(finished) && existsSync(path)) return path;
  console.error(`Installing ${name} ${version} from npm into .tools/bench/`);
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'package.json'), '{ "private": true }\n');
  const npm = ['npm', 'install', '--prefix', folder, '--no-audit', '--no-fund', `${name}@${version}`];
  if (run(npm, { stdio: ['ignore', 2, 2] }).status !== 0) fail(`${name} ${version} could not be installed.`);
  writeFileSync(finished, '');
  return path;
}

/** The words that run a command in a new network namespace with only loopback. */
function isolation() {
  const unshare = ['unshare', '--net', ...(process.getuid() === 0 ? [] : ['--map-root-user'])];
  const prefix = [...unshare, 'sh', '-c', 'PATH="$PATH:/usr/sbin:/sbin" ip link set lo up && exec "$@"', 'sh'];
  if (run([...prefix, 'true']).status === 0) return prefix;
  return fail(
    'No network namespace could be made. It takes `unshare`, `ip` and, on Ubuntu, ' +
      '`sysctl kernel.apparmor_restrict_unprivileged_userns=0`.',
  );
}

const { values, positionals: parts } = readArguments();
const json = values.json && resolve(process.env.INIT_CWD ?? '.', values.json);
process.chdir(root);
process.env.PATH = [toolsBin, process.env.PATH].join(delimiter);

const known = [...readFileSync('bench/parts.ts', 'utf8').matchAll(/import\('\.\/([\w-]+)\//g)].map(([, name]) => name);
const unknown = parts.filter((part) => !known.includes(part));
if (unknown.length > 0) fail(`No such part: ${unknown.join(', ')}. The parts are ${known.join(', ')}.\n${USAGE}`);
if (process.platform !== 'linux') fail('The benchmarks need Linux.');
if (!findProgram('time')) fail('GNU time is missing. To get it: apt install time');

const prefix = isolation();
if (!existsSync('node_modules/tsx') && run(['npm', 'ci']).status !== 0) fail('`npm ci` failed.');
const missing = installTools(['act', 'bwrap', 'socat', 'rg']);
if (missing.length > 0) fail(describeMissing(missing));
const node = install(NODE);
const peer = parts.length === 0 || parts.includes('peer') ? install(PEER) : undefined;
if (!values['no-build'] && run([node, 'scripts/build.mjs'], { stdio: ['ignore', 2, 2] }).status !== 0) process.exit(2);

const order = { parts, json, write: values.write ?? false, peer };
// Nothing here speaks TLS, and extra certificates triple the start-up of every Node process.
const env = { ...process.env, PATH: [dirname(node), process.env.PATH].join(delimiter), NODE_EXTRA_CA_CERTS: '' };
process.exitCode =
  run([...prefix, node, '--import', 'tsx', 'bench/index.ts', JSON.stringify(order)], { env }).status ?? 2;
