// The usual way to install and test each kind of project. It is the fall-back for what CI does not say.

import { z } from 'zod';
import { parseJson } from '../../core/packing.js';
import type { ProjectFiles } from '../../features/doctor/project-files.js';
import { shellQuoted } from '../../text/shell-command.js';
import type { CiJob, CiStep, ScriptStep, Variables } from './ci/job.js';
import { SIDE_FOLDER } from './steps/pick-jobs.js';
import type { Language } from './steps/purpose.js';

type Line = string | false | undefined;

interface Convention {
  /** Files that mark such a project. */
  manifest: RegExp;
  language?: Language;
  tools?(files: ProjectFiles): CiStep[];
  install(files: ProjectFiles): Line[];
  checks(files: ProjectFiles): Line[];
}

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

const action = (uses: string, inputs: Variables = {}): CiStep => ({ uses, with: inputs });
const packageOf = (files: ProjectFiles): z.infer<typeof Package> =>
  Package.parse(parseJson(files.read('package.json') ?? ''));

/** The input that names the project's version file, or else a version. */
function versionOf(files: ProjectFiles, tool: string, names: string[], otherwise: string): Variables {
  const file = files.find(...names);
  return file
    ? { [`${tool}-version-file`]: `${files.folder}/${file}`.replace('./', '') }
    : { [`${tool}-version`]: otherwise };
}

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

const node: Convention = {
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

const PYTHON_LOCKS = { uv: 'uv.lock', poetry: 'poetry.lock', pdm: 'pdm.lock', pipenv: 'Pipfile' };
const PYTHON_INSTALLS = {
  uv: 'uv sync --locked --all-extras',
  poetry: 'poetry install',
  pdm: 'pdm sync',
  pipenv: 'pipenv install --dev',
};
const REQUIREMENTS = /^((dev|tests?)[-_])?requirements([-_](dev|tests?))?\.txt$/;

/** A workspace's members share the lock file at its root. */
const pythonManager = (files: ProjectFiles): keyof typeof PYTHON_LOCKS | undefined =>
  (['uv', 'poetry', 'pdm', 'pipenv'] as const).find(
    (name) => files.has(PYTHON_LOCKS[name]) || files.within('.').has(PYTHON_LOCKS[name]),
  );

const python: Convention = {
  manifest: /^(pyproject\.toml|setup\.py|Pipfile|requirements.*\.txt)$/,
  language: 'python',
  tools(files) {
    const manager = pythonManager(files);
    return [
      action('actions/setup-python@v7', versionOf(files, 'python', ['.python-version'], '3.x')),
      manager === 'uv' ? action('astral-sh/setup-uv@v10') : { run: manager ? `pipx install ${manager}` : '' },
    ];
  },
  install(files) {
    const manager = pythonManager(files);
    const project = files.read('pyproject.toml') ?? '';
    const testList = (table: string): string | undefined => {
      const section = project.split(/^(?=\[)/m).find((each) => each.startsWith(`[${table}]`)) ?? '';
      return ['test', 'tests', 'testing', 'dev'].find((name) => new RegExp(`^${name} *=`, 'm').test(section));
    };
    const [extra, group] = [testList('project.optional-dependencies'), testList('dependency-groups')];
    const withGroup = group ? ` --group ${group}` : '';
    if (manager) return [`${PYTHON_INSTALLS[manager]}${manager === 'uv' ? withGroup : ''}`];
    const isPackage = files.has('setup.py') || /^\[(project|build-system)\b/m.test(project);
    const lists = files.list().flatMap((name) => (REQUIREMENTS.test(name) ? ` -r ${name}` : []));
    return [`pip install${isPackage ? ` -e '.${extra ? `[${extra}]` : ''}'` : ''}${lists.join('')}${withGroup} pytest`];
  },
  checks(files) {
    const manager = pythonManager(files);
    const hasTests =
      files.list().some((name) => /^(tests?|test_.*\.py|conftest\.py|pytest\.ini)$/.test(name)) ||
      files.list().some((name) => files.has(`${name}/__init__.py`) && files.has(`${name}/tests`)) ||
      ['pyproject.toml', 'setup.cfg', 'tox.ini'].some((name) => /^\[(tool[.:])?pytest\b/m.test(files.read(name) ?? ''));
    const test = files.has('manage.py') ? 'manage.py test' : hasTests && '-m pytest --continue-on-collection-errors';
    return [test && `${manager ? `${manager} run ` : ''}python ${test}`];
  },
};

/** Makes the wrapper download Maven. */
const MAVEN_WRAPPER = './mvnw --batch-mode validate';
const java = (): CiStep[] => [action('actions/setup-java@v5', { distribution: 'temurin', 'java-version': '21' })];
const wrapperOr = (files: ProjectFiles, wrapper: string, program: string): string =>
  files.has(wrapper) ? `./${wrapper}` : program;

/** `dotnet` must be told the solution if the folder has several, or a project too. */
function solutionOf(files: ProjectFiles): string {
  const names = files.list().filter((name) => /\.(slnx?|\w*proj)$/.test(name));
  const [shortest] = names.filter((name) => /\.slnx?$/.test(name)).sort((a, b) => a.length - b.length);
  return names.length > 1 && shortest ? ` ${shellQuoted(shortest)}` : '';
}

const CONVENTIONS: Convention[] = [
  node,
  python,
  {
    manifest: /^Cargo\.toml$/,
    language: 'rust',
    // Hosted runners have the stable toolchain, and the sandbox could not install another.
    tools: (files) =>
      files.find('rust-toolchain.toml', 'rust-toolchain')
        ? [{ run: 'rustup toolchain install', cwd: files.folder }]
        : [],
    install: (files) => [files.has('Cargo.lock') ? 'cargo fetch --locked' : 'cargo fetch'],
    checks: () => ['cargo test --workspace --no-fail-fast'],
  },
  {
    manifest: /^go\.mod$/,
    language: 'go',
    tools: (files) => [action('actions/setup-go@v7', versionOf(files, 'go', ['go.mod'], 'stable'))],
    install: () => ['go mod download'],
    checks: () => ['go test ./...', 'go vet ./...'],
  },
  {
    manifest: /^pom\.xml$/,
    tools: java,
    install: (files) => [files.has('mvnw') && MAVEN_WRAPPER],
    checks: (files) => [`${wrapperOr(files, 'mvnw', 'mvn')} --batch-mode --fail-at-end verify`],
  },
  {
    manifest: /^(build|settings)\.gradle(\.kts)?$/,
    language: 'java',
    tools: java,
    install: (files) => [`${wrapperOr(files, 'gradlew', 'gradle')} --no-daemon dependencies`],
    checks: (files) => [`${wrapperOr(files, 'gradlew', 'gradle')} --no-daemon --continue check`],
  },
  {
    manifest: /^Gemfile$/,
    language: 'ruby',
    tools: (files) => [action('ruby/setup-ruby@v1', files.has('.ruby-version') ? {} : { 'ruby-version': 'ruby' })],
    install: () => ['bundle install'],
    checks: (files) => [
      `bundle exec ${files.has('.rspec') ? 'rspec' : files.has('bin/rails') ? 'rails test' : 'rake test'}`,
      files.has('.rubocop.yml') && files.read('Gemfile')?.includes('rubocop') && 'bundle exec rubocop',
    ],
  },
  {
    manifest: /^composer\.json$/,
    language: 'php',
    install: () => ['composer install --no-interaction'],
    checks: (files) =>
      ['phpunit', 'phpstan', 'phpcs'].map(
        (tool) => files.list().some((name) => name.replace(/^\./, '').startsWith(`${tool}.`)) && `vendor/bin/${tool}`,
      ),
  },
  {
    manifest: /\.slnx?$/,
    language: 'dotnet',
    tools: (files) => (files.has('global.json') ? [action('actions/setup-dotnet@v5')] : []),
    install: (files) => [`dotnet restore${solutionOf(files)}`],
    checks: (files) => [`dotnet test${solutionOf(files)} --no-restore`],
  },
  {
    manifest: /^Package\.swift$/,
    language: 'swift',
    install: () => ['swift package resolve'],
    checks: () => ['swift test'],
  },
  { manifest: /^mix\.exs$/, language: 'elixir', install: () => ['mix deps.get'], checks: () => ['mix test'] },
  {
    manifest: /^CMakeLists\.txt$/,
    install: () => ['cmake -S . -B build', 'cmake --build build'],
    checks: () => ['ctest --test-dir build --output-on-failure'],
  },
  {
    manifest: /^Makefile$/,
    install: () => [],
    checks: (files) => [
      /^(test|check)(?=:)/m.exec(files.read('Makefile') ?? '')?.[0].replace(/^/, 'make --keep-going '),
    ],
  },
];

const manifestOf = (files: ProjectFiles, { manifest }: Convention): string | undefined =>
  files.list().find((name) => manifest.test(name));
const stepsOf = (files: ProjectFiles, lines: Line[]): ScriptStep[] =>
  lines.flatMap((run) => (run ? { run, cwd: files.folder } : []));

/** A job for each kind of project at the root. Only if none has tests, the folders right below it count too. */
export function conventionalJobs(root: ProjectFiles): CiJob[] {
  const folders = root.list().filter((name) => /^[a-z\d][\w.-]*$/i.test(name) && !SIDE_FOLDER.test(`${name}/`));
  const jobsIn = (folder: string): (CiJob & { hasTests: boolean })[] =>
    CONVENTIONS.flatMap((convention) => {
      const files = root.within(folder);
      const manifest = manifestOf(files, convention);
      if (!manifest) return [];
      const checks = convention.checks(files);
      const steps = [
        ...(convention.tools?.(files) ?? []),
        ...stepsOf(files, [...convention.install(files), ...checks]),
      ];
      return { file: folder === '.' ? manifest : `${folder}/${manifest}`, id: '', steps, hasTests: Boolean(checks[0]) };
    });
  const own = jobsIn('.');
  return own.some(({ hasTests }) => hasTests) ? own : [...own, ...folders.flatMap(jobsIn)];
}

/** The Python version that a `uv run` command asks for. */
export const uvPythonOf = (command: string): string | undefined =>
  /^uv run(?: -\S+)* (?:--python|-p)[= ]['"]?(3\.\d+)['"]? /.exec(command)?.[1];

/** The install that a check needs, for a job that has no install command of its own. */
export function usualInstall(
  root: ProjectFiles,
  check: { language: Language; cwd: string; text: string },
): ScriptStep[] {
  const convention = CONVENTIONS.find(({ language }) => language === check.language);
  // These have several tools, so the check says which one is in use.
  if (/\bmvnw?\b/.test(check.text))
    return stepsOf(root.within(check.cwd), [check.text.includes('./mvnw') && MAVEN_WRAPPER]);
  if (check.language === 'python') {
    const version = uvPythonOf(check.text);
    const sync = version ? `uv sync --python ${version}` : 'uv sync';
    return stepsOf(root.within(check.cwd), [
      check.text.startsWith('uv run') && root.within(check.cwd).has('pyproject.toml') && sync,
    ]);
  }
  // `dotnet` restores what it builds, and the whole solution may have projects that CI leaves alone.
  if (!convention || check.language === 'dotnet') return [];
  const files = [root.within(check.cwd), root].find((each) => manifestOf(each, convention));
  return files ? stepsOf(files, convention.install(files)) : [];
}
