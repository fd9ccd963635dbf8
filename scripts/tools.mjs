// Installs the programs that the tests need into the ignored .tools/ folder.
import { spawnSync } from 'node:child_process';
import { accessSync, constants, existsSync, mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const folder = fileURLToPath(new URL('../.tools', import.meta.url));
const prefix = join(folder, 'conda');

/** Holds links to the programs below and nothing else, so it never shadows the user's node, npm, python or git. */
export const toolsBin = join(folder, 'bin');

const programs = [
  { name: 'act', spec: 'act=0.2.87', linuxOnly: true, get: 'https://nektosact.com/installation/' },
  { name: 'actionlint', spec: 'actionlint=1.7.12', get: 'brew install actionlint' },
  { name: 'zizmor', spec: 'zizmor=1.23.1', get: 'brew install zizmor, or pipx install zizmor' },
  { name: 'glab', spec: 'glab=1.91.0', get: 'brew install glab' },
  { name: 'bwrap', spec: 'bubblewrap', linuxOnly: true, get: 'apt install bubblewrap' },
  { name: 'socat', spec: 'socat', linuxOnly: true, get: 'apt install socat' },
  { name: 'rg', spec: 'ripgrep', get: 'apt install ripgrep, or brew install ripgrep' },
  { name: 'node24', file: 'node', spec: 'nodejs=24', linuxOnly: true, get: 'run the tests with Node 24' },
];

/** The full path of a program in .tools/bin or on PATH, or undefined. */
export function findProgram(name) {
  if (name === 'node24' && process.versions.node.startsWith('24.')) return process.execPath;
  return [toolsBin, ...(process.env.PATH ?? '').split(delimiter)]
    .filter(Boolean)
    .map((directory) => join(directory, name))
    .find(isExecutable);
}

/** The programs that this platform needs and lacks, of all or of those named. */
export function findMissing(names = programs.map(({ name }) => name)) {
  return programs.filter(
    ({ name, linuxOnly }) => names.includes(name) && (!linuxOnly || process.platform === 'linux') && !findProgram(name),
  );
}

/**
 * Installs what is missing, or only the programs named, from conda-forge.
 * Returns those that are still missing, each with a way to get it.
 */
export function installTools(names) {
  const missing = findMissing(names);
  const manager = missing.length > 0 && ['micromamba', 'mamba', 'conda'].map(findProgram).find(Boolean);
  if (manager) {
    console.error(`Installing ${missing.map(({ name }) => name).join(', ')} from conda-forge into .tools/`);
    // One program that conda-forge lacks for this platform must not cost the others.
    if (!install(manager, missing) && missing.length > 1) for (const program of missing) install(manager, [program]);
  }
  return findMissing(names).map(({ name, get }) => ({ name, get }));
}

export function describeMissing(missing) {
  return [
    ...missing.map(({ name, get }) => `${name} is missing. To get it: ${get}`),
    'With micromamba, mamba or conda on PATH, `node scripts/tools.mjs` installs all of them into .tools/.',
  ].join('\n');
}

function install(manager, wanted) {
  const verb = existsSync(join(prefix, 'conda-meta')) ? 'install' : 'create';
  const options = ['--yes', '--quiet', '--prefix', prefix, '--override-channels', '--channel', 'conda-forge'];
  // The manager's chatter goes to stderr, since callers may print results on stdout.
  const { status } = spawnSync(manager, [verb, ...options, ...wanted.map(({ spec }) => spec)], {
    stdio: ['ignore', 2, 2],
  });
  if (status !== 0) return false;
  mkdirSync(toolsBin, { recursive: true });
  for (const { name, file = name } of wanted) {
    rmSync(join(toolsBin, name), { force: true });
    symlinkSync(join('..', 'conda', 'bin', file), join(toolsBin, name));
  }
  return true;
}

function isExecutable(path) {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const missing = installTools();
  if (missing.length > 0) {
    console.error(describeMissing(missing));
    process.exitCode = 1;
  }
}
