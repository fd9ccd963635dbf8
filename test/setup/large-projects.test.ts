// What `init` does with the CI of applications and monorepos: many test jobs, services, and values from other steps.
import { expect, test } from 'vitest';
import { ci, proposalFor, running, scripts, withJobs, workflowWith } from './proposal-for.ts';

const setupNode = (version: string) => ({ uses: 'actions/setup-node@v4', with: { 'node-version': version } });
const each = (matrix: object, ...runs: string[]) => ({ strategy: { matrix }, ...running(...runs) });
const upload = { uses: 'actions/upload-artifact@v4' };
const isOwn = 'github.event.pull_request.head.repo.full_name == github.repository';

test.each<[string, Record<string, string>, { tools?: string[]; commands: string[]; leftOut?: RegExp }]>([
  [
    'where no script runs all of the tests, each part is taken, from a matrix and from other jobs',
    withJobs({
      test: each({ half: ['app', 'shared'] }, 'npm ci', 'npm run test:<<matrix.half>>'),
      server: running('npm ci', 'npm run test:server'),
      slow: running('npm ci', 'npm run test:e2e'),
    }),
    {
      commands: [
        'npm ci',
        'test: npm run test:app',
        'test-shared: npm run test:shared',
        'test-server: npm run test:server',
      ],
    },
  ],
  [
    'a script that runs all of the tests needs no parts beside it',
    withJobs({ test: running('npm ci', 'npm test'), worker: running('npm ci', 'npm run test:worker') }),
    { commands: ['npm ci', 'test: npm test'] },
  ],
  [
    'a `case` or an `if` on a known value gives its branch',
    ci(
      each(
        { group: ['a', 'b'] },
        'case "<<matrix.group>>" in a) jest one ;; *) jest two ;; esac',
        'if <<1 == 2>>; then jest no; fi',
      ),
    ),
    { commands: ['test: jest one', 'test-jest: jest two'] },
  ],
  [
    "steps are read as for a fork's pull request, and a job that skips forks is still read",
    ci({ if: isOwn, steps: [{ run: 'make test' }, { if: isOwn, run: 'make test-cloud' }] }),
    { commands: ['test: make test'] },
  ],
  [
    'a job behind a list of changed paths runs',
    ci({ if: "contains(needs.changes.outputs.all, 'src')", ...running('make test') }),
    { commands: ['test: make test'] },
  ],
  [
    "versions come from files and from a toolchain's output, and are not repeated as variables",
    {
      '.github/env': 'NODE_VERSION=22\n',
      versions: 'jest="29"\n',
      ...ci({
        steps: [
          { run: 'cat .github/env >> $GITHUB_ENV' },
          { run: '. versions\necho "jest=$jest" >> $GITHUB_ENV' },
          { id: 'node', ...setupNode('<<env.NODE_VERSION>>') },
          { run: 'npx jest@<<env.jest>> node<<steps.node.outputs.node-version>>' },
        ],
      }),
    },
    { tools: ['actions/setup-node 22'], commands: ['test: npx jest@29 node22'] },
  ],
  [
    'a called workflow gets the build of its caller, and the settings that a step writes',
    {
      '.github/workflows/db.yml': workflowWith(
        { sqlite: { steps: [{ uses: 'actions/download-artifact@v4' }, { run: 'echo DB=1 > .env\nnpx c8 npm test' }] } },
        { on: 'workflow_call' },
      ),
      ...withJobs({
        build: { steps: [{ run: 'npm ci\nnpm run compile' }, upload] },
        tests: { needs: 'build', uses: './.github/workflows/db.yml' },
      }),
    },
    { commands: ['npm ci', 'npm run compile', 'echo DB=1 > .env', 'test: npx c8 npm test'] },
  ],
  [
    'a file with a quoted name is written, and one from a here-document is named as left out',
    ci(running('echo "a > b"\necho A=1 > ".env"\ncat > app.ini <<END\na=1\nEND\nmake test')),
    { commands: ['echo A=1 > ".env"', 'test: make test'], leftOut: /`cat > app\.ini <<END` is a long script/ },
  ],
  [
    "the runner's own database is prepared outside the sandbox",
    ci(running('sudo systemctl start mysql', 'mysql -e "create database a"', 'php8.3 vendor/bin/phpunit')),
    {
      tools: ['sudo systemctl start mysql', 'mysql -e "create database a" || true'],
      commands: ['test: php8.3 vendor/bin/phpunit'],
    },
  ],
  [
    'Compose gets the variables that its file reads',
    {
      'compose.yml': 'services: {db: {image: "postgres:$PG"}}\n',
      ...ci({ env: { PG: '17' }, ...running('docker compose up -d', 'make test') }),
    },
    { tools: ['PG=17 docker compose up -d'], commands: ['test: PG=17 make test'] },
  ],
  [
    'a linter that Composer adds is installed, after the first install',
    withJobs({
      test: running('composer update', 'vendor/bin/phpunit'),
      lint: running('composer require --no-update acme/stan', 'composer update', 'vendor/bin/phpstan'),
    }),
    {
      commands: [
        'composer update',
        'composer require --no-update acme/stan',
        'composer update',
        'test: vendor/bin/phpunit',
        'types: vendor/bin/phpstan',
      ],
    },
  ],
  [
    'tests of a clone, of edited sources, and of what root prepares are left out',
    ci(
      running(
        'npm ci\nnpm test\nperl -pi -e s/a/b/ Makefile\njest again',
        './hosts web | sudo tee -a /etc/hosts',
        'npm run test:web',
        'git clone https://example.org/user\ncd user\nnpm test',
      ),
    ),
    { commands: ['npm ci', 'test: npm test'], leftOut: /edit of the sources.*runs as root.*other sources/s },
  ],
  [
    'a generator, a script that asks about the pull request, and a system test are no static checks',
    withJobs({
      test: running('make test'),
      lint: running('eslint .', './generate-table\ngit diff --exit-code'),
      notes: { env: { PR_NUMBER: '<<github.event.number>>' }, steps: [{ name: 'Check notes', run: './notes' }] },
      cluster: running('make verify-healing'),
    }),
    { commands: ['test: make test', 'lint: eslint .'] },
  ],
  [
    'after a download that is left out, the linters from packages stay',
    withJobs({
      test: running('make test'),
      lint: running('composer install', 'phive install', 'tools/psalm', 'vendor/bin/phpcs'),
    }),
    { commands: ['composer install', 'test: make test', 'lint: vendor/bin/phpcs'] },
  ],
  [
    "the usual test command gets the installs of CI's job, whose own command cannot run",
    {
      'app.sln': '',
      'ui/package.json': scripts({}),
      ...withJobs({ build: running('dotnet tool restore', 'cd ui && npm ci', './build.ps1') }),
    },
    { commands: ['dotnet tool restore', 'cd ui && npm ci', 'dotnet restore', 'test: dotnet test --no-restore'] },
  ],
  [
    'tests are found behind flags, and on ARM if all of CI is there',
    withJobs({
      a: { 'runs-on': 'ubuntu-24.04-arm', ...running('cargo --config ci.toml test') },
      b: { 'runs-on': 'ubuntu-24.04-arm', ...running('mvn verify -DskipTests=false -Dcheckstyle.skip=true') },
    }),
    {
      commands: ['test: cargo --config ci.toml test', 'test-mvn: mvn verify -DskipTests=false -Dcheckstyle.skip=true'],
    },
  ],
  [
    'what writes beside the checkout, compares with a branch or formats through `go run` is left out',
    ci({
      steps: [
        { run: './app init', env: { STORE: '../store' } },
        { run: 'make test' },
        { run: './order.sh', env: { BASE: 'origin/main' } },
        { run: 'go run example.org/cmd/goimports@latest -w .\nruff check --fix-only' },
      ],
    }),
    {
      commands: ['test: make test'],
      leftOut: /outside the checkout.*another branch.*goimports.*rewrites.*fix-only` rewrites/s,
    },
  ],
  [
    "an expression in a matrix is evaluated, and a later job keeps the first one's settings file",
    withJobs({
      test: each({ all: ["<<github.ref == 'refs/heads/main'>>"] }, 'cp ci.yml db.yml', 'make test ALL=<<matrix.all>>'),
      lint: running('cp example.yml db.yml', 'make lint'),
    }),
    { commands: ['cp ci.yml db.yml', 'test: make test ALL=false', 'lint: make lint'] },
  ],
  [
    'jobs at the edge of a project add nothing: a folder of its module, a hidden one, a loose script, a downloaded linter',
    {
      'go.mod': '',
      'spec/a.go': '',
      ...withJobs({
        test: running('flags=(-race)\ngo test "$flags" ./...'),
        spec: running('cd spec\nsh checkout.sh\ngo test'),
        rules: running('cd .rules\npytest'),
        'check-commits': running('./check_fixups.sh'),
        lint: running('gh release download v1\ntar xf a.tgz', 'actionlint'),
        style: running('sfw uv run pre-commit run'),
      }),
    },
    { commands: ['go mod download', 'test: flags=(-race) && go test "$flags" ./...'] },
  ],
  [
    "a linter is known by its name, and a version in a cache's key is still given to the tests",
    ci({
      env: { DB_VERSION: '8' },
      steps: [{ uses: 'actions/cache@v4', with: { key: '<<env.DB_VERSION>>' } }, { run: 'erb_lint .\nmake test' }],
    }),
    { commands: ['lint: DB_VERSION=8 erb_lint .', 'test: DB_VERSION=8 make test'] },
  ],
  [
    'tests print their results, and nothing writes in the home folder, runs a missing download or calls for another branch',
    {
      Makefile: 'lint:\n\tgolangci-lint run --new-from-rev=origin/main\n',
      ...ci(
        running(
          'cp a.xml ~/.m2/',
          'jest > out.txt',
          'curl -o bin/hadolint https://example.org/a',
          'bin/hadolint',
          'make lint',
        ),
      ),
    },
    { commands: ['test: jest'] },
  ],
])('%s', async (_name, files, { leftOut, ...expected }) => {
  const proposal = await proposalFor(files);
  expect(proposal).toMatchObject(expected);
  if (leftOut) expect(proposal.leftOut.join('\n')).toMatch(leftOut);
});

test("a service reads the job's variables, and a path in the checkout stays with its command", async () => {
  const { commands, tools } = await proposalFor(
    ci({
      env: { DB_USER: 'app', DB_FILE: 'file://<<github.workspace>>/a.db' },
      services: { db: { image: 'postgres', env: { POSTGRES_USER: '<<env.DB_USER>>' } } },
      ...running('make test'),
    }),
  );
  expect([commands, tools[0]]).toEqual([
    ['test: DB_FILE="file://$PWD/a.db" make test'],
    expect.stringContaining('POSTGRES_USER=app'),
  ]);
});

test('every port of a range that Compose publishes is opened', async () => {
  const { config } = await proposalFor({
    'compose.yml': 'services: {db: {ports: ["7000-7001:7000-7001", "9000"]}}\n',
    ...ci(running('docker compose up -d', 'make test')),
  });
  expect(config.allow.hosts).toEqual(['localhost:7000', 'localhost:7001']);
});

test('a line names the job that it is from, or says that it is only usual', async () => {
  const built = await proposalFor({
    'go.mod': '',
    ...withJobs({
      build: { steps: [{ run: 'npm ci' }, upload] },
      test: { needs: 'build', steps: [{ uses: 'actions/download-artifact@v4' }, { run: 'npm test' }] },
      go: running('go test ./...'),
    }),
  });
  expect(built.textOf('.github/fix-issue.yml')).toMatch(
    /job build.*\n.*npm ci[\s\S]*usual install.*\n.*go mod download/,
  );
  const usual = await proposalFor({ 'package.json': scripts({ test: 'jest' }), ...ci({ steps: [setupNode('22')] }) });
  expect(usual.textOf('actions')).toMatch(/From ci.yml, job test.\n.*setup-node/);
});

test('of many jobs that are left to CI some are named, and none that has nothing to run', async () => {
  const others = Array.from({ length: 15 }, (_, index) => [`db${index}`, running('make test')]);
  const { leftOut } = await proposalFor(
    withJobs({ done: running('echo done'), test: running('make test'), ...Object.fromEntries(others) }),
  );
  expect(leftOut).toEqual([expect.stringMatching(/^These jobs are left to CI: `db0`, .*`db11` and 3 more\.$/)]);
});
