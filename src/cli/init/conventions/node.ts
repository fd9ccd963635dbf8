// The usual way to install and test a Node.js project.

import { z } from 'zod';
import { parseJson } from '../../../core/packing.js';
import type { ProjectFiles } from '../../../features/doctor/project-files.js';
import { action, type Convention, versionOf } from './convention.js';

const Package = z
  .object({
    scripts: z.record(z.string(), z.string().catch('')).catch({}),
    packageManager: z.string().catch(''),
    workspaces: z.unknown().optional(),
  })
  .catch({ scripts: {}, packageManager: '' });
const LOCKS = {
  pnpm: ['pnpm-lock.yaml'],
  yarn: ['yarn.lock'],
  bun: ['bun.lock', 'bun.lockb'],
  npm: ['package-lock.json'],
};
const SCRIPTS = [
  ['test:ci', 'test', 'test:unit'],
  ['lint:check', 'lint'],
  ['typecheck', 'type-check'],
  ['format:check'],
];
/** npm's placeholder, and scripts that never end. */
const NO_CHECK = /no test specified|--(watch(All)?|ui)(?![\w=-])/;

const packageOf = (files: ProjectFiles): z.infer<typeof Package> =>
  Package.parse(parseJson(files.read('package.json') ?? ''));

function managerOf(files: ProjectFiles): { name: string; version: string; isLocked: boolean } {
  const [, named, pinned] = /^(npm|pnpm|yarn|bun)@(\d[\w.-]*)/.exec(packageOf(files).packageManager) ?? [];
  const locked = Object.entries(LOCKS).find(([, locks]) => files.find(...locks))?.[0];
  const name = named ?? locked ?? 'npm';
  const yarn = /^__metadata:/m.test(files.read('yarn.lock') ?? '') ? '4' : '1';
  return { name, version: pinned ?? (name === 'yarn' ? yarn : 'latest'), isLocked: locked !== undefined };
}

/** The command that installs the project's pnpm or Yarn. */
export function packageManagerInstall(files: ProjectFiles): string | undefined {
  const { name, version } = managerOf(files);
  if (name !== 'pnpm' && name !== 'yarn') return undefined;
  return `npm install --global ${name === 'yarn' && !/^1\b/.test(version) ? '@yarnpkg/cli-dist' : name}@${version}`;
}

export const node: Convention = {
  manifest: /^package\.json$/,
  language: 'node',
  tools: (files) => [
    action('actions/setup-node@v7', versionOf(files, 'node', ['.nvmrc', '.node-version'], 'lts/*')),
    managerOf(files).name === 'bun' ? action('oven-sh/setup-bun@v2') : { run: packageManagerInstall(files) ?? '' },
  ],
  install(files) {
    const { name, version, isLocked } = managerOf(files);
    if (name === 'npm') return [isLocked ? 'npm ci' : 'npm install --no-package-lock'];
    return [
      `${name} install${isLocked ? (name === 'yarn' && !/^1\b/.test(version) ? ' --immutable' : ' --frozen-lockfile') : ''}`,
    ];
  },
  checks(files) {
    const { scripts, workspaces } = packageOf(files);
    const { name } = managerOf(files);
    const [test, ...others] = SCRIPTS.map((names) =>
      names.find((each) => scripts[each] && !NO_CHECK.test(scripts[each])),
    );
    const inMembers = files.has('pnpm-workspace.yaml')
      ? 'pnpm --recursive --no-bail run test'
      : Boolean(workspaces) && 'npm run test --workspaces --if-present';
    return [test ? `${name} run ${test}` : inMembers, ...others.map((script) => script && `${name} run ${script}`)];
  },
};
