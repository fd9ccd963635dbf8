import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { ciLines } from '../../src/features/doctor/ci.ts';
import { ProjectFiles } from '../../src/features/doctor/project-files.ts';
import { isWokenBy } from '../../src/forge/github/triggers.ts';
import { temporaryFolder } from '../unit/workspace/clone.ts';
import { ci, proposalFor, running, scripts } from './proposal-for.ts';
import { crate, monorepo, withDatabase } from './repositories.ts';

test.each<[string, Record<string, string>, string[], string[]]>([
  [
    'a pnpm monorepo',
    { ...monorepo().files, '.github/workflows/ci.yml': '' },
    ['actions/setup-node .nvmrc', 'npm install --global pnpm@10.0.0'],
    ['pnpm install --frozen-lockfile', 'test: pnpm --recursive --no-bail run test', 'lint: pnpm run lint'],
  ],
  [
    'npm, with scripts that are no checks',
    {
      'package.json': scripts({ test: 'jest --watch', 'test:unit': 'jest', lint: 'eslint --fix .' }),
      'package-lock.json': '{}',
    },
    ['actions/setup-node lts/*'],
    ['npm ci', 'test: npm run test:unit'],
  ],
  [
    'a recent Yarn',
    { 'package.json': scripts({ test: 'jest' }), 'yarn.lock': '__metadata:\n' },
    ['actions/setup-node lts/*', 'npm install --global @yarnpkg/cli-dist@4'],
    ['yarn install --immutable', 'test: yarn run test'],
  ],
  [
    'pip',
    { 'pyproject.toml': '[project.optional-dependencies]\ntest = ["pytest"]\n[tool.ruff]\n', 'tests/test_a.py': '' },
    ['actions/setup-python 3.x'],
    [
      'python3 -m venv .venv',
      "source .venv/bin/activate && pip install -e '.[test]' pytest",
      'test: source .venv/bin/activate && python -m pytest --continue-on-collection-errors',
    ],
  ],
  [
    'a uv workspace beside a front end',
    {
      'uv.lock': '',
      'api/pyproject.toml': '[project]\n',
      'api/tests/test_a.py': '',
      'web/package.json': scripts({ test: 'vitest' }),
      'web/bun.lock': '',
      'docs/package.json': scripts({ test: 'vitest' }),
    },
    ['actions/setup-node lts/*', 'oven-sh/setup-bun true', 'actions/setup-python 3.x', 'astral-sh/setup-uv false'],
    [
      'cd web && bun install --frozen-lockfile',
      'cd api && uv sync --locked --all-extras',
      'web-test in web: bun run test',
      'api-test in api: uv run python -m pytest --continue-on-collection-errors',
    ],
  ],
  [
    'Rust, with a package.json that is only tooling',
    {
      'Cargo.toml': '',
      'rust-toolchain.toml': '',
      'package.json': '{}',
      ...ci(running('cargo clippy -- -D warnings')),
    },
    ['rustup toolchain install'],
    ['cargo fetch', 'test: cargo test --workspace --no-fail-fast', 'lint: cargo clippy -- -D warnings'],
  ],
  [
    'Go',
    { 'go.mod': '' },
    ['actions/setup-go go.mod'],
    ['go mod download', 'test: go test ./...', 'lint: go vet ./...'],
  ],
  [
    'Maven',
    { 'pom.xml': '', mvnw: '' },
    ['actions/setup-java temurin'],
    ['./mvnw --batch-mode validate', 'test: ./mvnw --batch-mode --fail-at-end verify'],
  ],
  ['Ruby', { Gemfile: '', '.rspec': '' }, ['ruby/setup-ruby ruby'], ['bundle install', 'test: bundle exec rspec']],
  [
    'PHP',
    { 'composer.json': '{}', 'phpunit.xml.dist': '' },
    [],
    ['composer install --no-interaction', 'test: vendor/bin/phpunit'],
  ],
  [
    'CMake, with a Gradle file for packaging',
    { 'CMakeLists.txt': '', 'support/build.gradle': '' },
    [],
    [
      'cmake -S . -B build',
      'cmake --build build',
      'test: cmake --build build && ctest --test-dir build --output-on-failure',
    ],
  ],
  ['a Makefile', { Makefile: 'check: all\n' }, [], ['test: make --keep-going check']],
  ['files that cannot be read', { 'package.json': '{', '.github/workflows/ci.yml': 'on: [' }, [], []],
])('where CI does not say: %s', async (_name, files, tools, commands) => {
  expect(await proposalFor(files)).toMatchObject({ tools, commands });
});

test('only workflows that check a pull request wake the work, and with none the work waits for none', async () => {
  expect((await proposalFor(monorepo().files)).on.workflow_run.workflows).toEqual(['Build, lint: test']);
  expect((await proposalFor(crate.files)).on.workflow_run.workflows).toEqual(['.github/workflows/rust.yml']);
  const renamed = { ...crate.files, '.github/fix-issue.yml': 'patterns: { branch: "bot/{number}" }' };
  expect((await proposalFor(renamed)).on.workflow_run.branches).toEqual(['bot/**', 'diagnose/**']);

  const { on, config } = await proposalFor({ 'go.mod': '' });
  expect([on.workflow_run, Object.keys(on.workflow_dispatch.inputs)[0], config.ci.gate]).toEqual([
    undefined,
    'issue',
    false,
  ]);
  expect((await proposalFor({ 'go.mod': '', Jenkinsfile: '' })).config.ci.gate).toBe(true);
});

test("a workflow's name is escaped, since GitHub reads it as a pattern", async () => {
  const name = '[fast] C/C++ CI';
  const { on, root, caller, config } = await proposalFor({
    '.github/workflows/c.yml': stringify({ name, on: 'pull_request' }),
  });
  expect(on.workflow_run.workflows).toEqual([String.raw`\[fast\] C/C\+\+ CI`]);
  const proposal = { base: 'main', branch: 'fix/1-example' };
  expect(ciLines({ files: new ProjectFiles(root), caller, config, proposal }).at(-1)?.state).toBe('ok');
  expect(isWokenBy(caller.workflow.text, name, proposal.branch)).toBe(true);
  expect(isWokenBy(stringify({ on: { workflow_run: { workflows: [name] } } }), name, proposal.branch)).toBe(false);
});

/** What the steps hand to Docker and to later steps, when bash really runs them. */
function perform(steps: { run?: string }[]) {
  const folder = temporaryFolder();
  const docker = `docker() { [ $1 != run ] || printf '%s\\n' "$@" >>docker; echo '"Status": "healthy"'; }`;
  const script = [docker, 'touch env', ...steps.flatMap(({ run }) => run ?? [])].join('\n');
  execFileSync('bash', ['--norc', '-eo', 'pipefail', '-c', script], {
    cwd: folder,
    env: { PATH: process.env.PATH, GITHUB_ENV: 'env' },
  });
  const read = (name: string) => readFileSync(join(folder, name), 'utf8').trimEnd().split('\n');
  return { docker: read('docker'), env: read('env') };
}

test("CI's service is started on loopback, and its port and address reach the sandbox", async () => {
  const { steps, tools, config } = await proposalFor(withDatabase.files);
  expect(tools[0]).toBe('actions/setup-python 3.11');
  expect(config.allow).toMatchObject({ hosts: ['localhost:5432'], variables: ['DATABASE_URL'] });
  const { docker, env } = perform(steps);
  expect(docker.join('|')).toMatch(
    /--publish\|127.0.0.1:5432:5432\|.*\|--health-cmd\|pg_isready -U app\|.*\|postgres:15$/,
  );
  expect(env).toEqual(['DATABASE_URL=postgres://app:only-for-tests@localhost:5432/numbers']);
});

test("services keep their words as words, take one row of a matrix, and what can't be carried over is named", async () => {
  const odd = "it's $(touch x) `y`";
  const expression = (text: string) => `\${{ ${text} }}`;
  const { steps, config, notes } = await proposalFor(
    ci({
      container: 'node:22',
      strategy: {
        matrix: {
          store: [
            { image: 'redis', tag: '7' },
            { image: 'valkey', tag: '9' },
          ],
        },
      },
      env: {
        REDIS_HOST: 'redis',
        REDIS_URLS: 'redis://redis:6379,\nEND',
        DB_NAME: odd,
        DB_PASSWORD: expression('secrets.DB'),
      },
      ...running('pytest'),
      services: {
        redis: {
          image: `${expression('matrix.store.image')}:${expression('matrix.store.tag')}`,
          env: { WORD: odd },
          options: '--health-cmd true',
        },
        db: { image: 'postgres', env: { POSTGRES_PASSWORD: expression('secrets.DB') } },
      },
    }),
  );
  const { docker, env } = perform(steps);
  expect(docker).toEqual(expect.arrayContaining([`WORD=${odd}`, 'redis:7', '127.0.0.1:6379:6379']));
  expect(env).toEqual([
    'REDIS_HOST=localhost',
    'REDIS_URLS<<END_',
    'redis://localhost:6379,',
    'END',
    'END_',
    `DB_NAME=${odd}`,
  ]);
  expect(config.allow.hosts).toEqual(['localhost:6379']);
  expect(notes.join('\n')).toMatch(/service `db` depends on a secret.*\n.*variable `DB_PASSWORD`/);
});

test("nothing of CI's becomes an expression, or leads our own steps to its services", async () => {
  const steering = ['ANTHROPIC_BASE_URL', 'AWS_ENDPOINT_URL', 'https_proxy', 'GITHUB_API_URL'];
  const { steps, config, notes } = await proposalFor(
    ci({
      env: Object.fromEntries([...steering, 'S3_URL'].map((name) => [name, 'http://localhost:4566'])),
      ...running('pytest'),
      services: {
        cloud: { image: 'localstack', ports: [4566], options: '--name cloud --health-cmd true' },
        odd: { image: 'redis', options: `--label "$"'{{ github.event.issue.title }}'` },
      },
    }),
  );
  expect(JSON.stringify(steps)).not.toContain('{{');
  const { docker, env } = perform(steps);
  expect(docker.slice(-3)).toEqual(['--name', 'fix-issue-cloud', 'localstack']);
  expect([env, config.allow.variables]).toEqual([['S3_URL=http://localhost:4566'], ['S3_URL']]);
  expect(notes.map((note) => /`(\w+)`/.exec(note)?.[1])).toEqual(['odd']);
  expect(config.checks?.test?.run).toContain('AWS_ENDPOINT_URL=http://localhost:4566');
});

test.each([
  [[], '', ['anthropic']],
  [['ANTHROPIC_API_KEY', 'OPENAI_API_KEY'], '', ['anthropic']],
  [['OPENAI_API_KEY'], '', ['openai']],
  [[], 'provider: openai', ['openai']],
  [[], 'models: { reviewer: { provider: openai } }', ['anthropic', 'openai']],
])('with %j at the terminal and %j, the workflow passes the keys of %j', async (keys, config, vendors) => {
  const environment = Object.fromEntries(keys.map((name) => [name, 'dummy-key']));
  const { caller } = await proposalFor({ '.github/fix-issue.yml': config }, undefined, environment);
  expect(Object.keys(caller.secrets)).toEqual(vendors.map((vendor) => `${vendor}-api-key`));
});

test('a workflow that cannot be read is named, and is not taken for a lack of CI', async () => {
  const { notes, config } = await proposalFor({ '.github/workflows/ci.yml': 'on: [push\njobs:' });
  expect(notes).toContain('`.github/workflows/ci.yml` is not a valid workflow, and was not read.');
  expect(config.ci.gate).toBe(true);
});
