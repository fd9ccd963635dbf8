// `npm run test:new-user`: packs and installs this product, and has test/new-user try it as a newcomer would.
// All that needs a network happens here. The trials then run with only loopback, as every test does.
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const PNPM = 'pnpm@10.34.10';
const NEEDED = [
  ['cargo', '--version'],
  ['python3', '-c', 'import ensurepip, pytest'],
  ['psql', '--version'],
  ['postgres', '--version'],
];

const run = (program, ...args) =>
  execFileSync(program, args, { stdio: ['ignore', 'pipe', 'inherit'], encoding: 'utf8' });

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
const lacking = NEEDED.filter(([program, ...args]) => spawnSync(program, args).status !== 0);
if (lacking.length > 0) {
  console.error(`These must work first:\n${lacking.map((words) => `  ${words.join(' ')}`).join('\n')}`);
  process.exit(1);
}

const folder = realpathSync(mkdtempSync(join(tmpdir(), 'new-user-')));
try {
  if (!process.argv.includes('--no-build')) run(process.execPath, 'scripts/build.mjs');
  const [{ filename }] = JSON.parse(run('npm', 'pack', '--json', '--ignore-scripts', '--pack-destination', folder));
  run('npm', 'install', '--global', '--prefix', join(folder, 'installed'), join(folder, filename));
  run('npm', 'install', '--global', '--prefix', join(folder, 'unused'), '--cache', join(folder, 'npm'), PNPM);
  run('python3', 'test/new-user/doubles/index.py', join(folder, 'index'));

  const args = [
    'scripts/test.mjs',
    '--no-build',
    '--config',
    'test/new-user/vitest.config.js',
    ...process.argv.slice(2),
  ];
  const env = { ...process.env, NEW_USER_FOLDER: folder, NEW_USER_PNPM: PNPM };
  process.exitCode = spawnSync(process.execPath, args, { stdio: 'inherit', env }).status ?? 1;
} finally {
  rmSync(folder, { recursive: true, force: true });
}
