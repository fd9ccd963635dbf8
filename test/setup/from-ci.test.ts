// `init` takes its answer from the repository's CI.
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { ci, proposalFor, running, scripts, withJobs, workflowWith } from './proposal-for.ts';

const setupJava = { uses: 'actions/setup-java@v4', with: { 'java-version': '<<matrix.java>>' } };
const inVenv = 'source .venv/bin/activate && ';

test.each<[string, Record<string, string>, { tools?: string[]; commands: string[]; leftOut?: RegExp }]>([
  [
    'the leg is a listed, stable one on Linux',
    ci({
      'runs-on': '<<matrix.os>>',
      strategy: {
        matrix: {
          os: ['windows-latest', 'ubuntu-latest'],
          java: [11, 17, 21, '26-ea'],
          exclude: [{ java: 21 }],
          include: [{ os: 'ubuntu-latest', java: 25, flags: '-Dforce' }],
        },
      },
      steps: [
        setupJava,
        { if: "runner.os == 'Windows'", run: 'mvn test -Pwindows' },
        { run: 'mvn verify <<matrix.flags>>' },
      ],
    }),
    { tools: ['actions/setup-java 17'], commands: ['test: mvn verify'] },
  ],
  [
    'a version that another job computes gets a default',
    ci({ strategy: { matrix: '<<fromJSON(needs.list.outputs.matrix)>>' }, steps: [setupJava, { run: 'mvn verify' }] }),
    { tools: ['actions/setup-java 21'], commands: ['test: mvn verify'] },
  ],
  [
    'a Poe task is known by what it runs, and the Python that uv is asked for is installed',
    {
      'pyproject.toml': [
        '[tool.poe.tasks]',
        'unit = "pytest"',
        'check = ["unit"]',
        'lint = { cmd = "ruff check ." }',
        'style.sequence = [{ cmd = "ruff format ." }]',
      ].join('\n'),
      ...ci({
        steps: [
          { uses: 'astral-sh/setup-uv@v7' },
          ...['style', 'lint', 'check'].map((task) => ({ run: `uv run --python 3.13 poe ${task}` })),
        ],
      }),
    },
    {
      tools: ['actions/setup-python 3.13', 'astral-sh/setup-uv false'],
      commands: [
        'uv sync --python 3.13',
        'lint: uv run --python 3.13 poe lint',
        'test: uv run --python 3.13 poe check',
      ],
      leftOut: /poe style` rewrites files/,
    },
  ],
  [
    "another crate's checks are not taken for repeats, and a crate of tests is run",
    withJobs({
      test: running('cargo test', 'cargo run --manifest-path test_levels/Cargo.toml', 'cargo run --example hello'),
      lint: running(
        'cargo clippy',
        'cargo clippy --all-features',
        'cargo clippy --manifest-path fuzz/Cargo.toml',
        'cargo clippy --manifest-path macros/Cargo.toml',
      ),
    }),
    {
      commands: [
        'test: cargo test',
        'test-cargo: cargo run --manifest-path test_levels/Cargo.toml',
        'lint: cargo clippy',
        'lint-cargo: cargo clippy --manifest-path macros/Cargo.toml',
      ],
    },
  ],
  [
    "the usual commands get CI's toolchain when its own commands cannot be used",
    {
      'App.sln': '',
      ...ci({
        steps: [
          ...['6.0.x', '8.0.x'].map((version) => ({
            uses: 'actions/setup-dotnet@v4',
            with: { 'dotnet-version': version },
          })),
          { run: './Build.ps1' },
        ],
      }),
    },
    {
      tools: ['actions/setup-dotnet 6.0.x', 'actions/setup-dotnet 8.0.x'],
      commands: ['dotnet restore', 'test: dotnet test --no-restore'],
    },
  ],
  [
    'a matrix of tasks gives each task',
    ci({ strategy: { matrix: { task: ['lint', 'test'] } }, ...running('make <<matrix.task>>') }),
    { commands: ['test: make test', 'lint: make lint'] },
  ],
  [
    'jobs that do not normally run, may fail, or test examples are left out, with their services',
    withJobs({
      labelled: { if: "contains(github.event.pull_request.labels.*.name, 'all')", ...running('make lint-all') },
      after: { needs: 'labelled', ...running('make lint-after') },
      optional: { 'continue-on-error': true, ...running('make lint-new') },
      examples: { services: { db: { image: 'postgres' } }, ...running('make lint-examples test') },
      deploy: { environment: 'live', ...running('make lint-site') },
      filtered: {
        if: "needs.changes.outputs.code == 'true' && github.repository == 'acme/app'",
        ...running('make test'),
      },
    }),
    { tools: [], commands: ['test: make test'], leftOut: /left to CI: `examples`/ },
  ],
  [
    'scripts are known by what they call, and those that rewrite, publish or need a secret are left out',
    {
      'package.json': scripts({
        'test:code': 'eslint .',
        style: 'prettier --check .',
        lint: 'biome check --write',
        ship: 'npm publish',
      }),
      'tools/verify': '#!/bin/sh\nmypy src\n',
      ...withJobs({
        test: {
          steps: [
            { run: 'yarn\nyarn ship\nnpx vitest --maxWorkers <<steps.cores.outputs.count>> --shard=1/4' },
            { run: 'yarn test:live', env: { KEY: '<<secrets.KEY>>' } },
          ],
        },
        static: running('yarn install --frozen-lockfile', 'yarn test:code && yarn style', 'tools/verify', 'yarn lint'),
      }),
    },
    {
      commands: [
        'yarn',
        'test: npx vitest --maxWorkers $(nproc)',
        'lint: yarn test:code',
        'format: yarn style',
        'types: tools/verify',
      ],
      leftOut: /test:live` is given the secret KEY.*\n`yarn lint` rewrites files/,
    },
  ],
  [
    'local workflows and actions are read with their inputs, folders and variables',
    {
      'api/go.mod': '',
      '.github/actions/go/action.yml': stringify({
        inputs: { version: { default: '1.20' } },
        runs: { steps: [{ uses: 'actions/setup-go@v5', with: { 'go-version': `\${{ inputs.version }}` } }] },
      }),
      '.github/workflows/unit.yml': workflowWith(
        {
          unit: {
            defaults: { run: { 'working-directory': 'api' } },
            steps: [
              { uses: './.github/actions/go', with: { version: '<<inputs.go>>' } },
              { if: 'inputs.race', run: 'go test -race ./...' },
              { run: 'go test ./...', env: { MODE: 'a b', FORCE_COLOR: 1 } },
            ],
          },
        },
        { on: { workflow_call: { inputs: { go: {}, race: { type: 'boolean' } } } } },
      ),
      ...ci({ uses: './.github/workflows/unit.yml', with: { go: '1.24', race: false } }),
    },
    {
      tools: ['actions/setup-go 1.24'],
      commands: ["cd api && MODE='a b' go mod download", "api-test in api: MODE='a b' go test ./..."],
    },
  ],
  [
    'system packages go outside the sandbox, and a build beside the checkout moves into it',
    ci({
      strategy: { matrix: { memory: ['valgrind', 'plain'] } },
      steps: [
        { run: 'sudo apt-get install -y libfoo-dev\nmkdir <<runner.workspace>>/build' },
        {
          'working-directory': '<<runner.workspace>>/build',
          run: 'if [ "<<matrix.memory>>" = plain ]; then\n  FLAGS=-DA=1\nelse\n  FLAGS=-DA=2\nfi\ncmake $FLAGS $GITHUB_WORKSPACE || rm -r *\nmake\nctest',
        },
      ],
    }),
    {
      tools: ['sudo apt-get install -y libfoo-dev'],
      commands: [
        'mkdir -p $PWD/build',
        'cd build && { cmake -DA=1 $PWD/.. || rm -r *; }',
        'cd build && make',
        'test: (cd build && make) && cd build && ctest',
      ],
    },
  ],
  [
    'pip installs into an environment of its own',
    ci(running('if [ -f r.txt ]; then pip install -r r.txt; fi', 'flake8 .', 'pytest')),
    {
      commands: [
        'python3 -m venv .venv',
        `${inVenv}if [ -f r.txt ]; then pip install -r r.txt; fi`,
        `lint: ${inVenv}flake8 . --extend-exclude .venv`,
        `test: ${inVenv}pytest`,
      ],
    },
  ],
  [
    "a second job's packages are added to the first's",
    withJobs({
      test: running('uv sync --group test', 'uv run tox run'),
      typing: running('uv sync --group types', 'uv run tox run -e typing'),
    }),
    {
      commands: [
        'uv sync --group test',
        'uv sync --inexact --group types',
        'test: uv run tox run',
        'types: uv run tox run -e typing',
      ],
    },
  ],
  [
    'actions that install or check become commands, an unknown one is named, and a server starts with the tests',
    ci({
      steps: [
        { uses: 'acme/start-queue@v1' },
        { uses: 'ramsey/composer-install@v3' },
        { uses: 'golangci/golangci-lint-action@v8', with: { version: 'v2.1' } },
        { run: 'node server.js &' },
        { run: 'vendor/bin/phpunit' },
      ],
    }),
    {
      tools: ['go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.1'],
      commands: [
        'composer install --no-interaction',
        'lint: golangci-lint run',
        'test: node server.js & sleep 5; vendor/bin/phpunit',
      ],
      leftOut: /`acme\/start-queue`/,
    },
  ],
  [
    "make's default target is followed, and what a script sources stays with its commands",
    {
      Makefile: 'init:\n\tpip install .\nci:\n\tpytest\n',
      ...ci(running('make', 'source $VENV\n. ./env.sh\nmake ci')),
    },
    { commands: ['python3 -m venv .venv', `${inVenv}make`, `test: ${inVenv}. ./env.sh && make ci`] },
  ],
  [
    'the leg that also lints is taken, and so are the steps behind a path filter',
    ci({
      strategy: { matrix: { v: [1, 2], include: [{ v: 1, lint: true }] } },
      steps: [
        { if: 'matrix.lint', run: 'make lint' },
        { if: "steps.filter.outputs.code == 'true'", run: 'make test' },
      ],
    }),
    { commands: ['lint: make lint', 'test: make test'] },
  ],
  [
    'a job on another Rust release gets it, and other platforms and builds that depend on each other are left to CI',
    withJobs({
      test: running('cargo test', 'cmake --install build', 'cmake --build consumer'),
      clippy: { steps: [{ uses: 'dtolnay/rust-toolchain@nightly' }, { run: 'cargo clippy' }] },
      arm: running('cargo check --target armv7-unknown-linux-gnueabihf'),
    }),
    {
      tools: ['rustup toolchain install nightly --profile minimal --component clippy,rustfmt'],
      commands: ['test: cargo test', 'lint: RUSTUP_TOOLCHAIN=nightly cargo clippy'],
      leftOut: /is for another platform/,
    },
  ],
  [
    "each package in a matrix is tested, and a reusable workflow's job goes by its caller's name",
    {
      '.github/workflows/run.yml': workflowWith(
        { script: running('make <<inputs.target>>') },
        { on: { workflow_call: { inputs: { target: {} } } } },
      ),
      ...withJobs({
        smoke: { uses: './.github/workflows/run.yml', with: { target: 'test' } },
        parts: {
          strategy: { matrix: { package: ['core', 'examples', 'cli'] } },
          uses: './.github/workflows/run.yml',
          with: { target: 'test-<<matrix.package>>' },
        },
      }),
    },
    { commands: ['test: make test-core', 'test-cli: make test-cli'], leftOut: /`smoke \/ script`/ },
  ],
  [
    'tox gets one environment, a session that rewrites is left out, and a missing tool is installed',
    {
      'tox.ini': '[gh-actions]\n[testenv:lint]\ncommands = pre-commit run\n[testenv:typing]\ncommands = mypy\n',
      ...withJobs({ test: running('tox'), lint: running('tox run -f lint', 'tox -e typing') }),
    },
    {
      tools: ['pipx install tox'],
      commands: ['test: GITHUB_ACTIONS=true tox', 'types: tox -e typing'],
      leftOut: /lint` rewrites/,
    },
  ],
  [
    "a container job's packages need sudo, and what follows a download is left out with it",
    ci({
      container: 'gcc:12',
      ...running('apt-get install -y libfoo\napk add bar\ncurl -O https://example.com/x.sh\nsh x.sh', 'make check'),
    }),
    { tools: ['sudo apt-get install -y libfoo'], commands: ['test: make check'] },
  ],
  [
    'the setup action may build a library that it downloads, but never installs the project',
    ci(running('git clone https://example.com/z\ncd z\nmake\nsudo make install', 'make check', 'sudo make install')),
    { tools: ['git clone https://example.com/z\ncd z\nmake\nsudo make install'], commands: ['test: make check'] },
  ],
  [
    'the usual command is preferred to a test of an installed copy, or of the oldest release',
    {
      'Cargo.toml': '',
      ...withJobs({ test: running('cargo install --path .', 'tests/cli-test.sh'), msrv: running('cargo test --lib') }),
    },
    { tools: [], commands: ['cargo fetch', 'test: cargo test --workspace --no-fail-fast'] },
  ],
  [
    'what needs the internet, fuzzes or uploads is left out',
    ci(running('npx editorconfig-checker', 'go test -fuzz=X', './gradlew test --scan', 'nx affected -t lint --base=a')),
    { commands: ['test: ./gradlew test', 'lint: nx run-many -t lint'], leftOut: /checks cannot reach/ },
  ],
  [
    'gems that an action installs are installed, for each set of groups',
    withJobs({
      test: { steps: [{ uses: 'ruby/setup-ruby@v1', with: { 'bundler-cache': true } }, { run: 'make test' }] },
      lint: { env: { BUNDLE_WITH: 'lint' }, ...running('bundle install', 'bundle exec rubocop') },
    }),
    {
      commands: [
        'bundle install',
        'BUNDLE_WITH=lint bundle install',
        'test: make test',
        'lint: BUNDLE_WITH=lint bundle exec rubocop',
      ],
    },
  ],
  [
    "a leg's whole `env` names the task, and a workflow named for releases may hold the usual jobs",
    {
      '.github/workflows/build-release.yml': workflowWith({
        test: {
          strategy: { matrix: { env: [{ TOXENV: 'mypy' }, { TOXENV: 'py' }] } },
          steps: [{ run: 'uvx --with tox-uv tox', env: '<<matrix.env>>' }],
        },
      }),
    },
    {
      commands: ['test: TOXENV=py uvx --with tox-uv tox -e py', 'types: TOXENV=mypy uvx --with tox-uv tox -e mypy'],
    },
  ],
  [
    'a formatter before `git diff` is no check, browsers are installed outside, and reporters are cut',
    ci(
      running(
        'pnpm playwright install chromium',
        'sudo cp a.dist a\nsudo cp mail /usr/sbin/sendmail',
        'make format && git diff --exit-code',
        'phpcs | cs2pr',
        'make test',
      ),
    ),
    {
      tools: ['npx --yes playwright@latest install chromium', 'sudo cp mail /usr/sbin/sendmail'],
      commands: ['cp a.dist a', 'lint: phpcs', 'test: make test'],
    },
  ],
  [
    'tests of a build that an unknown action makes give way to the convention',
    { 'CMakeLists.txt': '', ...ci({ steps: [{ uses: 'acme/build@v1' }, { run: 'cd out && ctest' }] }) },
    {
      commands: ['cmake -S . -B build', 'cmake --build build', expect.stringContaining('ctest --test-dir build')],
      leftOut: /needs a build/,
    },
  ],
  [
    'a leg that is excused from a check is passed over, and so is a job that adds a package',
    withJobs({
      test: {
        strategy: { matrix: { java: ['17', '21'] } },
        steps: [setupJava, { if: "matrix.java != '21'", run: 'make lint' }, { run: 'ssh-add key\nmvn --batch-mode' }],
      },
      types: running('pnpm i -D tsgo', 'tsgo'),
    }),
    { tools: ['actions/setup-java 17'], commands: ['lint: make lint', 'test: mvn --batch-mode'] },
  ],
  [
    "the one version that is linted is taken, and tox's preparation is setup",
    ci({
      strategy: { matrix: { v: [12, 13] } },
      steps: [
        { if: 'matrix.v == 12', run: 'make lint' },
        { run: 'tox --notest -e 3.<<matrix.v>>\ntox --skip-pkg-install -e 3.<<matrix.v>>' },
      ],
    }),
    { commands: ['tox --notest -e 3.12', 'lint: make lint', 'test: tox -e 3.12'] },
  ],
  [
    'each Gemfile is installed',
    {
      Gemfile: '',
      'extra/Gemfile': '',
      ...ci(running('bundle exec rake', 'cd extra\nbundle install\nbundle exec rake')),
    },
    {
      commands: [
        'bundle install',
        'cd extra && bundle install',
        'test: bundle exec rake',
        'extra-test in extra: bundle exec rake',
      ],
    },
  ],
  [
    "Gradle's wrapper is fetched by the setup",
    { gradlew: '', 'build.gradle': '', ...ci(running('./gradlew test')) },
    { commands: ['./gradlew --no-daemon dependencies', 'test: ./gradlew test'] },
  ],
  [
    "a script for Windows gives way to the convention, with CI's toolchain",
    {
      'App.sln': '',
      'global.json': '{}',
      ...ci({
        'runs-on': 'windows-latest',
        steps: [{ uses: 'actions/setup-dotnet@v4', with: { 'dotnet-version': '9.x' } }, { run: './Test.ps1' }],
      }),
    },
    { tools: ['actions/setup-dotnet 9.x'], commands: ['dotnet restore', 'test: dotnet test --no-restore'] },
  ],
  [
    "Copilot's setup steps are added, and browsers have the lock file's version",
    {
      'pnpm-lock.yaml':
        'packages:\n  @axe/playwright@4.0.0: {}\n  browser-playwright@4.1.0: {}\n  playwright-core@1.50.1: {}\n',
      '.github/workflows/copilot-setup-steps.yml': workflowWith(
        { 'copilot-setup-steps': running('npm ci', 'npx playwright install --with-deps', 'npm run generate') },
        { on: 'workflow_dispatch' },
      ),
      ...ci(running('npm ci', 'npm test')),
    },
    {
      tools: ['npx --yes playwright@1.50.1 install --with-deps'],
      commands: ['npm ci', 'npm run generate', 'test: npm test'],
    },
  ],
  [
    'workflows, jobs and scripts that call themselves end',
    {
      'package.json': scripts({ test: 'npm test' }),
      ...withJobs({
        again: { uses: './.github/workflows/ci.yml' },
        loop: { needs: 'loop' },
        test: running('npm ci', 'npm test', 'if ('),
      }),
    },
    { commands: ['npm ci', 'test: npm test'] },
  ],
])('%s', async (_name, files, { leftOut, ...expected }) => {
  const proposal = await proposalFor(files);
  expect(proposal).toMatchObject(expected);
  if (leftOut) expect(proposal.leftOut.join('\n')).toMatch(leftOut);
});

test('containers that the tests connect to are started, and their ports are opened', async () => {
  const { tools, config } = await proposalFor({
    'compose.yml': stringify({ services: { db: { ports: ['5433:5432'] }, web: { ports: ['80:80'] } } }),
    ...ci(running('docker compose up -d db', 'make test', 'docker compose down')),
  });
  expect([tools, config.allow.hosts]).toEqual([['docker compose up -d db'], ['localhost:5433']]);
});

test("toolchains say where they came from, restore CI's cache, get no token, and are pinned where a commit is known", async () => {
  const commit = 'a'.repeat(40);
  const steps = [
    { uses: 'actions/setup-node@v4', with: { cache: 'npm', token: '<<secrets.TOKEN>>' } },
    { uses: 'acme/setup-found@v2' },
    { uses: 'acme/setup-hidden@v2' },
    { uses: 'dtolnay/rust-toolchain@stable' },
    { uses: 'actions/cache@v4' },
    { run: 'npm test' },
  ];
  const proposal = await proposalFor(ci({ steps }), async (name) =>
    name === 'acme/setup-hidden' ? undefined : commit,
  );
  expect(proposal.steps).toEqual([
    { uses: expect.stringMatching(/^actions\/setup-node@[0-9a-f]{40}$/), with: { cache: 'npm' } },
    { uses: `acme/setup-found@${commit}` },
    { uses: 'acme/setup-hidden@v2' },
    { uses: 'dtolnay/rust-toolchain@stable' },
  ]);
  expect(proposal.textOf('actions')?.match(/# From ci.yml, job test\./g)).toHaveLength(4);
});

test.each([
  ['after pnpm is installed', [{ uses: 'pnpm/action-setup@v4' }], 'web/pnpm-lock.yaml', true],
  ['but not if pnpm may be missing', [{ run: 'npm install -g pnpm' }], 'web/pnpm-lock.yaml', false],
  ['or if its key is not known', [{ uses: 'pnpm/action-setup@v4' }], '<<steps.find.outputs.lock>>', false],
])("pnpm's cache is restored %s", async (_name, before, path, isRestored) => {
  const inputs = { cache: 'pnpm', 'cache-dependency-path': path };
  const steps = [...before, { uses: 'actions/setup-node@v4', with: inputs }, { run: 'pnpm test' }];
  const proposal = await proposalFor(ci({ steps }));
  const node = proposal.steps.find(({ uses }) => uses?.startsWith('actions/setup-node'));
  expect(node.with).toEqual(isRestored ? inputs : { 'package-manager-cache': 'false' });
});

test.each<[object, object]>([
  [{ uses: 'amannn/action-semantic-pull-request@v5' }, { title: '{type}: {title}', commit: '{subject}' }],
  [
    { uses: 'amannn/action-semantic-pull-request@v5', with: { requireScope: true, scopes: 'ui\napi\n' } },
    { title: '{type}(ui): {title}' },
  ],
  [
    { run: 'echo "$T" | grep -E "^(feat|fix): "', env: { T: '<<github.event.pull_request.title>>' } },
    { title: '{type}: {title}' },
  ],
  [{ run: 'npx commitlint --from origin/main' }, { title: '{title}', commit: '{type}: {subject:lower}' }],
  [
    { run: 'echo "$T"', env: { T: '<<github.event.pull_request.title>>' } },
    { title: '{title}', commit: '{subject}' },
  ],
])('the patterns follow what CI demands of titles and commits: %j', async (step, patterns) => {
  const { config, commands } = await proposalFor(ci({ steps: [step] }));
  expect([config.patterns, commands]).toMatchObject([patterns, []]);
});

test('the hosts of Prisma and Cypress are opened, and only for a project that has them', async () => {
  const hostsFor = async (lock: string) =>
    (await proposalFor({ 'pnpm-lock.yaml': lock, ...ci(running('pnpm install', 'pnpm test')) })).config.allow.hosts;
  expect(await hostsFor("'@prisma/engines@6.7.0': {}")).toEqual(['binaries.prisma.sh']);
  expect(await hostsFor("'@cypress/xvfb@1.2.4': {}")).toEqual(['download.cypress.io', 'cdn.cypress.io']);
  expect(await hostsFor('zod@4.0.0: {}')).toEqual([]);
});
