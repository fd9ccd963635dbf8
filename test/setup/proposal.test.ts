import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { NoOperationTraceWriter, parseWorkflow } from '@actions/workflow-parser';
import { parseAction } from '@actions/workflow-parser/actions/action-parser';
import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { propose } from '../../src/cli/init/proposal.ts';
import { ciLines } from '../../src/features/doctor/ci.ts';
import { ProjectFiles } from '../../src/features/doctor/project-files.ts';
import { isWokenBy } from '../../src/forge/github/triggers.ts';
import { checkoutAt, PRODUCT, temporaryFolder } from '../unit/workspace/clone.ts';
import { crate, monorepo, withDatabase } from './repositories.ts';

/** Whatever is proposed, GitHub's parser must accept it, and every action in it must be pinned. */
function proposalFor(files: Record<string, string>) {
  const { root, write } = checkoutAt(temporaryFolder());
  write(files);
  const proposal = propose(new ProjectFiles(root), {
    product: PRODUCT,
    source: 'acme/fix-issue',
    defaultBranch: 'main',
  });
  const textOf = (part: string) => proposal.files.find(({ path }) => path.includes(part))?.text;
  const [caller = '', action] = [textOf('workflows'), textOf('actions')];
  const parsed = [
    parseWorkflow({ name: 'caller.yml', content: caller }, new NoOperationTraceWriter()),
    ...(action ? [parseAction({ name: 'action.yml', content: action }, new NoOperationTraceWriter())] : []),
  ];
  expect(parsed.flatMap(({ context }) => context.errors.getErrors())).toEqual([]);
  const steps: { uses?: string; run?: string; with?: object }[] = action ? parse(action).runs.steps : [];
  expect(action?.match(/uses: (?![\w/-]+@[0-9a-f]{40} # v\d).*/g) ?? null).toBeNull();
  const { setup = [], checks = {} } = proposal.config;
  return {
    ...proposal,
    root,
    steps,
    on: parse(caller).on,
    tools: steps.map((step) => step.run ?? `${step.uses?.split('@')[0]} ${Object.values(step.with ?? {})[0]}`),
    commands: [
      ...setup,
      ...Object.entries(checks).map(([name, { run, cwd }]) => `${name}${cwd ? ` in ${cwd}` : ''}: ${run}`),
    ],
  };
}

const ci = (job: object) => ({ '.github/workflows/ci.yml': stringify({ on: 'pull_request', jobs: { test: job } }) });
const running = (run: string) => ci({ steps: [{ run }] });
const scripts = (all: object, more = {}) => JSON.stringify({ scripts: all, ...more });
const IGNORED = { '.gitignore': 'node_modules/\n.venv\n.bundle\n' };

test.each<[string, Record<string, string>, string[], string[]]>([
  [
    'a pnpm monorepo',
    monorepo().files,
    ['actions/setup-node .nvmrc', 'npm install --global pnpm@10.0.0'],
    ['pnpm install --frozen-lockfile', 'test: pnpm --recursive --no-bail run test', 'lint: pnpm run lint'],
  ],
  [
    'npm, with a build in CI and scripts that are no checks',
    {
      'package.json': scripts({ build: 'tsc', test: 'jest --watch', 'test:unit': 'jest', lint: 'eslint --fix .' }),
      'package-lock.json': '{}',
      ...running('npm run build'),
    },
    ['actions/setup-node lts/*'],
    [
      'npm ci',
      "mkdir -p node_modules && echo '*' > node_modules/.gitignore",
      'build: npm run build',
      'test: npm run test:unit',
    ],
  ],
  [
    'a recent Yarn',
    { ...IGNORED, 'package.json': scripts({ test: 'jest' }), 'yarn.lock': '__metadata:\n' },
    ['actions/setup-node lts/*', 'npm install --global @yarnpkg/cli-dist@4'],
    ['yarn install --immutable', 'test: yarn run test'],
  ],
  [
    'pip',
    {
      ...IGNORED,
      'pyproject.toml': '[project.optional-dependencies]\ntest = ["pytest"]\ndocs = ["sphinx"]\n[tool.ruff]\n',
    },
    ['actions/setup-python 3.x'],
    [
      'python3 -m venv .venv',
      ".venv/bin/pip install -e '.[test]'",
      'test: .venv/bin/python -m pytest --continue-on-collection-errors',
    ],
  ],
  [
    'a uv workspace beside a front end',
    {
      ...IGNORED,
      'uv.lock': '',
      'api/pyproject.toml': '[project]\n[dependency-groups]\ndev = ["pytest", "ruff"]\n[tool.ruff]\n',
      'web/package.json': scripts({ test: 'vitest' }),
      'web/bun.lock': '',
      'docs/package.json': scripts({ test: 'vitest' }),
    },
    ['actions/setup-node lts/*', 'oven-sh/setup-bun latest', 'actions/setup-python 3.x', 'astral-sh/setup-uv false'],
    [
      'cd web && bun install --frozen-lockfile',
      'cd api && uv sync --locked --group dev',
      'web-test in web: bun run test',
      'api-test in api: uv run --no-sync python -m pytest --continue-on-collection-errors',
      'api-lint in api: uv run --no-sync ruff check',
    ],
  ],
  [
    'Rust, with a package.json that is only tooling',
    { ...crate.files, 'rust-toolchain.toml': '', 'package.json': '{}', ...running('cargo clippy -- -D warnings') },
    ['rustup toolchain install'],
    ['cargo fetch --locked', 'test: cargo test --no-fail-fast', 'lint: cargo clippy -- -D warnings'],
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
    ['test: ./mvnw --batch-mode --fail-at-end verify'],
  ],
  [
    'Ruby',
    { ...IGNORED, Gemfile: '', '.rspec': '', '.ruby-version': '3.4.1\n' },
    ['ruby/setup-ruby 3.4.1'],
    ['bundle config set --local path .bundle/gems', 'bundle install', 'test: bundle exec rspec'],
  ],
  ['a Makefile', { Makefile: 'check: all\n' }, [], ['test: make --keep-going check']],
  ['files that cannot be read', { 'package.json': '{', '.github/workflows/ci.yml': 'on: [' }, [], []],
])('%s', (_name, files, tools, commands) => {
  expect(proposalFor(files)).toMatchObject({ tools, commands });
});

test('only workflows that check a pull request wake the work, and with none the work waits for none', () => {
  expect(proposalFor(monorepo().files).on.workflow_run.workflows).toEqual(['Build, lint: test']);
  expect(proposalFor(crate.files).on.workflow_run.workflows).toEqual(['.github/workflows/rust.yml']);
  const renamed = { ...crate.files, '.github/fix-issue.yml': 'patterns: { branch: "bot/{number}" }' };
  expect(proposalFor(renamed).on.workflow_run.branches).toEqual(['bot/**', 'diagnose/**']);

  const { on, config } = proposalFor({ 'go.mod': '' });
  expect([on.workflow_run, Object.keys(on.workflow_dispatch.inputs)[0], config.ci.gate]).toEqual([
    undefined,
    'issue',
    false,
  ]);
  expect(proposalFor({ 'go.mod': '', Jenkinsfile: '' }).config.ci.gate).toBe(true);
});

test("a workflow's name is escaped, since GitHub reads it as a pattern", () => {
  const name = '[fast] C/C++ CI';
  const { on, root, caller, config } = proposalFor({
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

test("CI's service is started on loopback, and its port and address reach the sandbox", () => {
  const { steps, tools, config } = proposalFor(withDatabase.files);
  expect(tools[0]).toBe('actions/setup-python 3.11');
  expect(config.allow).toMatchObject({ hosts: ['localhost:5432'], variables: ['DATABASE_URL'] });
  const { docker, env } = perform(steps);
  expect(docker.join('|')).toMatch(
    /--publish\|127.0.0.1:5432:5432\|.*\|--health-cmd\|pg_isready -U app\|.*\|postgres:15$/,
  );
  expect(env).toEqual(['DATABASE_URL=postgres://app:only-for-tests@localhost:5432/numbers']);
});

test("services keep their words as words, take one row of a matrix, and what can't be carried over is named", () => {
  const odd = "it's $(touch x) `y`";
  const expression = (text: string) => `\${{ ${text} }}`;
  const { steps, config, notes } = proposalFor(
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

test("nothing of CI's becomes an expression, or leads our own steps to its services", () => {
  const steering = ['ANTHROPIC_BASE_URL', 'AWS_ENDPOINT_URL', 'https_proxy', 'GITHUB_API_URL'];
  const { steps, config, notes } = proposalFor(
    ci({
      env: Object.fromEntries([...steering, 'S3_URL'].map((name) => [name, 'http://localhost:4566'])),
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
  expect(notes.map((note) => /`(\w+)`/.exec(note)?.[1])).toEqual(['checks', 'odd', ...steering]);
});
