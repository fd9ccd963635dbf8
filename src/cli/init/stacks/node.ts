import { z } from 'zod';
import { parseJson } from '../../../core/packing.js';
import type { ProjectFiles } from '../../../features/doctor/project-files.js';
import type { WorkflowJob } from '../../../forge/github/workflow-file.js';
import { inputOf, runs } from '../ci-habits.js';
import { type Detector, ignoring, pathFromRoot, type SetupStep, using, VERSION } from './stack.js';

const Manifest = z.object({
  scripts: z.record(z.string(), z.string().catch('')).catch({}),
  packageManager: z.string().catch(''),
  workspaces: z.unknown().optional(),
});

const LOCKS = {
  pnpm: ['pnpm-lock.yaml', 'pnpm-workspace.yaml'],
  yarn: ['yarn.lock'],
  bun: ['bun.lock', 'bun.lockb'],
  npm: ['package-lock.json', 'npm-shrinkwrap.json'],
};
type Manager = keyof typeof LOCKS;

/** The scripts that each check goes by, best first. Checks run in this order. */
const SCRIPTS = {
  build: ['build'],
  test: ['test:ci', 'test', 'test:unit'],
  lint: ['lint:check', 'lint'],
  types: ['typecheck', 'type-check', 'check-types', 'check:types', 'test:types'],
  format: ['format:check', 'check:format', 'fmt:check', 'prettier:check'],
};

/** npm's placeholder, and scripts that never end or that rewrite files. */
const NO_CHECK = /no test specified|--(watch(All)?|fix|write|ui)(?![\w=-])/;

const PNPM_BY_LOCK: Record<string, string> = { 5: '7', 6: '8', 9: '10' };

const manifestIn = (files: ProjectFiles, path: string): z.infer<typeof Manifest> | undefined =>
  Manifest.safeParse(parseJson(files.read(path) ?? '')).data;

const usableIn = ({ scripts }: z.infer<typeof Manifest>): string[] =>
  Object.keys(scripts).filter((name) => !NO_CHECK.test(scripts[name] ?? ''));

function nodeStep(files: ProjectFiles, ci: WorkflowJob[]): SetupStep {
  const file = files.find('.nvmrc', '.node-version');
  const version: Record<string, string> = file
    ? { 'node-version-file': pathFromRoot(files, file) }
    : { 'node-version': inputOf(ci, 'actions/setup-node', 'node-version', VERSION) ?? 'lts/*' };
  return using('actions/setup-node', { ...version, 'package-manager-cache': false });
}

/** Not through Corepack, which would fetch it again inside the sandbox and is no longer part of Node. */
const globally = (name: string, spec: string): SetupStep => ({
  name: `Install ${name}`,
  run: `npm install --global ${spec}`,
});

function installing(
  manager: Manager,
  pinned: string | undefined,
  { files, ci }: { files: ProjectFiles; ci: WorkflowJob[] },
): { tool: SetupStep[]; install: string } {
  const locked = files.find(...LOCKS[manager].filter((name) => name !== 'pnpm-workspace.yaml'));
  const frozen = locked ? ' --frozen-lockfile' : '';
  if (manager === 'npm') return { tool: [], install: locked ? 'npm ci' : 'npm install --no-package-lock' };
  if (manager === 'bun') {
    const tool = using('oven-sh/setup-bun', { 'bun-version': pinned ?? 'latest', 'no-cache': true });
    return { tool: [tool], install: `bun install${frozen}` };
  }
  const lock = files.read(locked ?? '') ?? '';
  if (manager === 'pnpm') {
    const version =
      pinned ??
      inputOf(ci, 'pnpm/action-setup', 'version', /^\d[\w.]*$/) ??
      PNPM_BY_LOCK[/^lockfileVersion: '?(\d+)/m.exec(lock)?.[1] ?? ''] ??
      '10';
    return { tool: [globally('pnpm', `pnpm@${version}`)], install: `pnpm install${frozen || ' --no-lockfile'}` };
  }
  const isClassic = pinned ? pinned.startsWith('1.') : !/^__metadata:/m.test(lock);
  return isClassic
    ? { tool: [globally('Yarn', `yarn@${pinned ?? 1}`)], install: `yarn install${frozen}` }
    : { tool: [globally('Yarn', `@yarnpkg/cli-dist@${pinned ?? 4}`)], install: 'yarn install --immutable' };
}

/** The scripts of the packages one or two folders down, where workspaces nearly always lie. */
function scriptsOfMembers(files: ProjectFiles): string[] {
  const below = (folder: string): string[] =>
    files.list(folder).flatMap((name) => (/^\.|^node_modules$/.test(name) ? [] : `${folder}/${name}`));
  return below('.')
    .flatMap((folder) => [folder, ...below(folder)])
    .flatMap((folder) => manifestIn(files, `${folder}/package.json`) ?? [])
    .flatMap(usableIn);
}

export const node: Detector = (files, ci) => {
  const manifest = manifestIn(files, 'package.json');
  if (!manifest) return undefined;
  const [, named, pinned] = /^(npm|pnpm|yarn|bun)@(\d[\w.-]*)/.exec(manifest.packageManager) ?? [];
  const manager = (named ?? Object.entries(LOCKS).find(([, locks]) => files.find(...locks))?.[0] ?? 'npm') as Manager;
  const { tool, install } = installing(manager, pinned, { files, ci });

  const isWorkspace = manager === 'pnpm' ? files.has('pnpm-workspace.yaml') : Boolean(manifest.workspaces);
  const inEach = {
    pnpm: (script: string) => `pnpm --recursive --no-bail run ${script}`,
    npm: (script: string) => `npm run ${script} --workspaces --if-present`,
    bun: (script: string) => `bun run --filter '*' ${script}`,
    yarn: (script: string) =>
      install.includes('immutable') ? `yarn workspaces foreach --all run ${script}` : `yarn workspaces run ${script}`,
  }[manager];
  const [own, members] = [usableIn(manifest), isWorkspace ? scriptsOfMembers(files) : []];
  const isInCi = (script: string): boolean => runs(ci, new RegExp(`\\b(npm|pnpm|yarn|bun|turbo)\\b.* ${script}( |$)`));

  function commandFor(candidates: string[]): string | undefined {
    const ranked = [...candidates.filter(isInCi), ...candidates];
    const [atRoot, inMembers] = [own, members].map((scripts) => ranked.find((script) => scripts.includes(script)));
    return atRoot ? `${manager} run ${atRoot}` : inMembers && inEach(inMembers);
  }

  const checks = Object.entries(SCRIPTS)
    .filter(([name]) => name !== 'build' || isInCi('build'))
    .map(([name, candidates]) => [name, commandFor(candidates)]);
  return {
    name: `Node.js with ${manager}${isWorkspace ? ' workspaces' : ''}`,
    toolchain: [nodeStep(files, ci), ...tool],
    setup: [install, ...ignoring(files, 'node_modules')],
    checks: Object.fromEntries(checks),
  };
};
