// The usual way to install and test each kind of project. It is the fall-back for what CI does not say.

import type { ProjectFiles } from '../../../features/doctor/project-files.js';
import { shellQuoted } from '../../../text/shell-command.js';
import type { CiJob, CiStep, ScriptStep } from '../ci/job.js';
import type { Language } from '../steps/programs.js';
import { SIDE_FOLDER } from '../steps/rank-jobs.js';
import { action, type Convention, type Line, versionOf } from './convention.js';
import { node } from './node.js';
import { python, uvPythonOf } from './python.js';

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
      `bundle exec ${files.find('.rspec', 'spec/spec_helper.rb') ? 'rspec' : files.has('bin/rails') ? 'rails test' : 'rake test'}`,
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

/** The install that a check needs, for a job that has no install command of its own. */
export function usualInstall(
  root: ProjectFiles,
  check: { language: Language; cwd: string; text: string },
): ScriptStep[] {
  const convention = CONVENTIONS.find(({ language }) => language === check.language);
  // These have several tools, so the check says which one is in use.
  if (/\bmvnw?\b/.test(check.text))
    return stepsOf(root.within(check.cwd), [
      check.text.includes('./mvnw') && root.within(check.cwd).has('mvnw') && MAVEN_WRAPPER,
    ]);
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
