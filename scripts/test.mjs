// `npm test`: sets up whatever a fresh clone lacks, builds, and runs vitest. Other arguments go to vitest.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describeMissing, findMissing, toolsBin } from './tools.mjs';

const VITEST = [process.execPath, 'node_modules/vitest/vitest.mjs'];
const BUILD = 'scripts/build.mjs';
const SANDBOX_PROGRAMS = ['bwrap', 'socat', 'rg'];

const usesAct = (file) => file.startsWith('test/act/');
const usesGlab = (file) => /\bglab\b/.test(file);
const usesSandbox = (file) => usesAct(file) || /sandbox|containment/.test(file);

function run([program, ...args], options = {}) {
  return spawnSync(program, args, { stdio: 'inherit', ...options });
}

function fail(message) {
  console.error(message);
  process.exit(1);
}

/** Compares versions, since a checkout or a copy changes the files' times. */
function dependenciesAreCurrent() {
  const packages = (file) => (existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')).packages : {});
  const installed = packages('node_modules/.package-lock.json');
  return Object.entries(packages('package-lock.json')).every(
    ([path, { version, optional }]) => !path || installed[path]?.version === version || (optional && !installed[path]),
  );
}

/** The words that run a command in a new network namespace with only loopback, or why there can be none. */
function findIsolation() {
  if (process.platform !== 'linux') return { obstacle: 'act runs only in a network namespace, which takes Linux.' };
  const unshare = ['unshare', '--net', ...(process.getuid() === 0 ? [] : ['--map-root-user'])];
  const prefix = [...unshare, 'sh', '-c', 'PATH="$PATH:/usr/sbin:/sbin" ip link set lo up && exec "$@"', 'sh'];
  const { status, stderr, error } = run([...prefix, 'true'], { stdio: 'pipe' });
  if (status === 0) return { prefix };
  const advice = 'It takes `unshare`, `ip` and, on Ubuntu, `sysctl kernel.apparmor_restrict_unprivileged_userns=0`.';
  return { obstacle: `No network namespace could be made for act: ${error?.message ?? `${stderr}`.trim()}\n${advice}` };
}

/** The words that give a command a temporary folder in memory, if this machine allows it. */
function findMemoryFolder(isolated, folder) {
  const prefix = ['unshare', '--mount', 'sh', '-c', 'mount -t tmpfs tmpfs "$0" && TMPDIR="$0" exec "$@"', folder];
  return run([...isolated, ...prefix, 'true'], { stdio: 'pipe' }).status === 0 ? prefix : [];
}

function listTestFiles(args) {
  const { status, stdout } = run([...VITEST, 'list', ...args, '--filesOnly', '--json'], {
    stdio: ['ignore', 'pipe', 2],
  });
  const files = status === 0 ? JSON.parse(stdout).map(({ file }) => relative('.', file)) : [];
  return files.length > 0 ? files : fail(`No test file matches: ${args.join(' ')}`);
}

/** What this machine lacks, each with the test files that it keeps from running. */
function findGaps(files, missing, isolation) {
  const lacking = (names) => {
    const programs = missing.filter(({ name }) => names.includes(name));
    return programs.length > 0 ? describeMissing(programs) : undefined;
  };
  return [
    { reason: isolation.obstacle ?? lacking(['act']), files: files.filter(usesAct) },
    { reason: lacking(['glab']), files: files.filter(usesGlab) },
    { reason: lacking(SANDBOX_PROGRAMS), files: files.filter(usesSandbox) },
  ].filter((gap) => gap.reason && gap.files.length > 0);
}

function describeGaps(gaps) {
  const paragraphs = gaps.map(({ reason, files }) => `${reason}\n${files.map((file) => `  ${file}`).join('\n')}`);
  return ['', '='.repeat(72), 'THESE TESTS WERE LEFT OUT', ...paragraphs, '='.repeat(72)].join('\n');
}

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
process.env.PATH = [toolsBin, process.env.PATH].join(delimiter);
const args = process.argv.slice(2).filter((arg) => arg !== '--no-build');
const onCi = process.env.CI === 'true';

// The programs are installed meanwhile. The installer names those that it cannot get.
const installer = findMissing().length > 0 && spawn(process.execPath, ['scripts/tools.mjs'], { stdio: 'inherit' });
const hasDependencies = dependenciesAreCurrent() || run(['npm', 'ci', '--no-audit', '--no-fund']).status === 0;
const builds = hasDependencies && !process.argv.includes('--no-build');
// Under CI the tests run the committed bundle, as users do, and the build that must equal it goes on beside them.
const comparison = builds && onCi && once(spawn(process.execPath, [BUILD, '--check'], { stdio: 'inherit' }), 'exit');
const isBuilt = !builds || onCi || run([process.execPath, BUILD]).status === 0;
if (installer) await once(installer, 'exit');
if (!hasDependencies) fail('`npm ci` failed.');
const missing = findMissing();
if (!isBuilt || (onCi && missing.length > 0)) process.exit(1);

const files = listTestFiles(args);
const isolation = findIsolation();
const gaps = findGaps(files, missing, isolation);
if (onCi && gaps.length > 0) fail(`${describeGaps(gaps)}\nUnder CI, every test must run.`);

const leftOut = files.filter((file) => gaps.some((gap) => gap.files.includes(file)));
const vitest = [...VITEST, 'run', ...args, ...leftOut.map((file) => `--exclude=${file}`)];
// No test needs the network, so wherever there can be a namespace, all of them run in it.
const folder = mkdtempSync(join(tmpdir(), 'tests-'));
const prefix = isolation.prefix ? [...isolation.prefix, ...findMemoryFolder(isolation.prefix, folder)] : [];
const { status } = run([...prefix, ...vitest]);
rmSync(folder, { recursive: true, force: true });

if (gaps.length > 0) console.error(describeGaps(gaps));
const [staleness] = comparison ? await comparison : [0];
if (staleness !== 0) console.error('dist/ is not what the sources build. Run `npm run bundle` and commit it.');
process.exitCode = status === 0 && staleness === 0 ? 0 : 1;
