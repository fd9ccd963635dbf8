// What `init` does with commands, actions and jobs that it has no pattern for.
import { expect, test } from 'vitest';
import { ci, proposalFor, running, scripts, withJobs, workflowWith } from './proposal-for.ts';

const named = (name: string, run: string) => ({ name, run });
const setupNode = (version: string) => ({ uses: 'actions/setup-node@v4', with: { 'node-version': version } });
const inVenv = 'source .venv/bin/activate && ';

test.each<[string, Record<string, string>, { tools?: string[]; commands: string[]; leftOut?: RegExp }]>([
  [
    'an unknown command is setup before the tests and a check after them, unless it handles their results',
    ci(running('./seed', 'make test', './probe', './send-report')),
    { commands: ['./seed', 'test: make test', 'check: ./probe'], leftOut: /Left to CI: `.\/send-report`/ },
  ],
  [
    "a step's or a job's name explains an unknown command, but preparing tests is not testing",
    withJobs({
      main: { steps: [named('Import test keys', './keys'), named('Build and test', './go')] },
      labels: running('./headers'),
      spelling: running('./words'),
    }),
    { commands: ['./keys', 'test: ./go', 'lint: ./words'], leftOut: /jobs are left to CI: `labels`/ },
  ],
  [
    'a known tool is found behind an unknown launcher, with a version, and with `-v`',
    ci(running('node -v', 'dbus-run-session -- jest', 'npx prettier@3 --check .', 'pytest -v')),
    { commands: ['test: dbus-run-session -- jest', 'format: npx prettier@3 --check .', 'pytest: pytest -v'] },
  ],
  [
    'tasks of nox, just, Pixi and Composer are known by what they run',
    {
      'noxfile.py': 'def pep(session):\n    session.run("mypy", "src")\n',
      justfile: 'all flag="":\n    cargo test\n',
      'pixi.toml': '[feature.a.tasks]\nlint = { cmd = "pre-commit run" }\n',
      'composer.json': scripts({ a: '@b', b: 'phpcs' }),
      ...ci(running('composer install', 'nox -s pep', 'pixi run -e a lint', 'composer a', 'just all')),
    },
    {
      commands: ['composer install', 'types: nox -s pep', 'lint: composer a', 'test: just all'],
      leftOut: /pixi run -e a lint` rewrites/,
    },
  ],
  [
    'what a script does only under a condition does not rule it out, but needing root does',
    {
      'test-all.sh': 'if [ -n "$OLD" ]; then cargo update; docker run old; fi\n./harness\n',
      'test-net.sh': 'sudo ip link add a\npytest\n',
      ...ci(running('./test-all.sh', './test-net.sh')),
    },
    { commands: ['test: ./test-all.sh'], leftOut: /test-net.sh` needs root/ },
  ],
  [
    'constant outputs are put in, a flag with an unknown value is cut, and shorthand is not repeated',
    ci({
      env: { MVN: 'mvn -B', TZ: 'UTC' },
      steps: [
        { id: 'a', run: 'echo "goal=verify" >> $GITHUB_OUTPUT\necho "v=$(date)" >> $GITHUB_OUTPUT' },
        { run: '<<env.MVN>> <<steps.a.outputs.goal>> -Drev=<<steps.a.outputs.v>> -Dout=<<runner.temp>>/a' },
      ],
    }),
    { commands: ['test: TZ=UTC mvn -B verify -Dout=/tmp/a'] },
  ],
  [
    'a computed variable and a folder on the PATH stay with the command',
    ci(running('echo "$GITHUB_WORKSPACE/bin" >> $GITHUB_PATH', 'ALL=$(ls spec)\nbats $ALL')),
    { commands: ['test: ALL=$(ls spec) && PATH="$PWD/bin:$PATH" bats $ALL'] },
  ],
  [
    'steps in a parallel group are read, and a toolchain after the checks is not taken',
    ci({ steps: [setupNode('22'), { parallel: [{ run: 'make lint' }, { run: 'make test' }] }, setupNode('18')] }),
    { tools: ['actions/setup-node 22'], commands: ['lint: make lint', 'test: make test'] },
  ],
  [
    'actions that install a program, start a database or wrap a command are carried over',
    ci({
      steps: [
        { uses: 'acme/action-bats@v1', with: { version: '1' } },
        { uses: 'acme/redis-action@v1', with: { version: '8' } },
        { uses: 'acme/annotate@v1', with: { run: 'make lint' } },
        { uses: 'acme/freebsd-vm@v1', with: { run: 'make test' } },
        { run: 'bats spec' },
      ],
    }),
    {
      tools: ['acme/action-bats 1', 'acme/redis-action 8'],
      commands: ['lint: make lint', 'test: bats spec'],
      leftOut: /`acme\/freebsd-vm`/,
    },
  ],
  [
    "a job gets the build that it would download, and a test of the package's archive is named",
    withJobs({
      build: { steps: [{ run: 'npm ci\nnpm run compile\ntar cf a.tar .' }, { uses: 'actions/upload-artifact@v4' }] },
      test: { needs: 'build', steps: [{ uses: 'actions/download-artifact@v4' }, { run: 'tar xf a.tar\nnpm test' }] },
      packed: { needs: 'build', steps: [{ uses: 'actions/download-artifact@v4' }, { run: 'npm i a.tgz\nnpx tsc' }] },
    }),
    { commands: ['npm ci', 'npm run compile', 'test: npm test'], leftOut: /another job's files \(ci.yml, job packed/ },
  ],
  [
    'a leg that only lints is added to the one that tests, and gives the version',
    ci({
      strategy: { matrix: { include: [{ node: '20' }, { node: '22', only: true }] } },
      steps: [
        setupNode('<<matrix.node>>'),
        { if: 'matrix.only', run: 'make lint' },
        { if: '!matrix.only', run: 'make test' },
      ],
    }),
    { tools: ['actions/setup-node 22'], commands: ['test: make test', 'lint: make lint'] },
  ],
  [
    'the plain job is preferred to one for an emulator, one that needs Docker, and a guess',
    withJobs({
      test: { strategy: { matrix: { emulator: ['qemu-arm'] } }, ...running('make test CPU=arm') },
      build: { env: { DB_DOCKER: 'db' }, ...running('make test DB=1') },
      ci: { steps: [named('Run tests', './order')] },
      plain: running('make test'),
    }),
    { commands: ['test: make test'] },
  ],
  [
    "tests on macOS are preferred to a side job, if a language's own tools run them",
    withJobs({
      unit: { 'runs-on': 'macos-latest', ...running('npm ci', 'npm test') },
      compat: running('npm ci', 'npm run test:old'),
    }),
    { commands: ['npm ci', 'test: npm test'] },
  ],
  [
    'the usual command is preferred to special tests when the main ones cannot run',
    {
      'go.mod': '',
      ...withJobs({ unit: running('go test <<vars.PACKAGES>>'), faults: running('make test-faults') }),
    },
    { commands: ['go mod download', 'test: go test ./...', 'lint: go vet ./...'] },
  ],
  [
    "a job's only tests run without their secret",
    ci({ steps: [{ run: 'pytest', env: { UPLOAD_KEY: '<<secrets.KEY>>' } }] }),
    { commands: ['test: pytest'], leftOut: /The secret UPLOAD_KEY/ },
  ],
  [
    'CI for other branches is read if no job tests a pull request',
    {
      '.github/workflows/ci.yml': workflowWith({ test: running('make test') }, { on: { push: { branches: ['old'] } } }),
    },
    { commands: ['test: make test'] },
  ],
  [
    'each package of a workspace and each language is tested',
    withJobs({
      a: running('npm ci', 'npm test --workspace=a'),
      b: running('npm ci', 'npm test --workspace=b'),
      again: running('npm ci', 'npm test --workspace=b -- --slow'),
      server: running('mix deps.get', 'mix test'),
    }),
    {
      commands: [
        'npm ci',
        'mix deps.get',
        'test: npm test --workspace=a',
        'test-2: npm test --workspace=b',
        'test-mix: mix test',
      ],
    },
  ],
  [
    "pip's environment is made before Poetry looks for one",
    withJobs({ test: running('poetry install', 'poetry run pytest'), lint: running('pip install ruff', 'ruff check') }),
    {
      commands: [
        'python3 -m venv .venv',
        'poetry install',
        `${inVenv}pip install ruff`,
        'test: poetry run pytest',
        `lint: ${inVenv}ruff check`,
      ],
    },
  ],
  [
    'the setup can run twice, and its loops keep their counters',
    ci(running('mkdir out', 'createdb app', 'n=0\nuntil ./up; do n=$((n+1)); [ $n -lt 3 ]; done', 'make test')),
    {
      commands: [
        'mkdir -p out',
        '{ createdb app || true; }',
        'export n=0 && until ./up; do n=$((n+1)); [ $n -lt 3 ]; done',
        'test: make test',
      ],
    },
  ],
  [
    "a tool's preparation is setup, its upload is cut, and the runner's vcpkg is found",
    ci(running('mix dialyzer --plt', './make $VCPKG_INSTALLATION_ROOT', 'mix coveralls.github', 'mix dialyzer')),
    { commands: ['mix dialyzer --plt', './make /usr/local/share/vcpkg', 'test: mix coveralls', 'lint: mix dialyzer'] },
  ],
  [
    'every other step of a followed job, and every other job, is named',
    withJobs({
      test: {
        steps: [
          ...running('make test', 'npm run size', 'git diff --exit-code', 'sudo mount a b').steps,
          { shell: 'python', run: 'assert 1' },
        ],
      },
      typos: { steps: [{ uses: 'acme/typos@v1' }] },
    }),
    {
      commands: ['test: make test'],
      leftOut: /`python .*`npm run size`, `git diff --exit-code`, `sudo mount a b`.*left to CI: `typos`/s,
    },
  ],
])('%s', async (_name, files, { leftOut, ...expected }) => {
  const proposal = await proposalFor(files);
  expect(proposal).toMatchObject(expected);
  if (leftOut) expect(proposal.leftOut.join('\n')).toMatch(leftOut);
});

test('a job with more checks than the configuration takes keeps those that fit', async () => {
  const { commands, leftOut } = await proposalFor(ci(running(...Array.from({ length: 25 }, (_, n) => `jest p${n}`))));
  expect([commands.length, leftOut[0]]).toEqual([20, expect.stringContaining('More commands')]);
});

test('the sandbox may reach a server that a script starts, and the registries that the project downloads from', async () => {
  const { config } = await proposalFor({
    Gemfile: 'source "https://gems.example.org"\nsource "https://rubygems.org"\n# source "https://old.example.org"\n',
    'pom.xml': '<distributionManagement><repository><url>https://up.example.org</url></repository>',
    'setup.sh': 'sudo apt-get install -y libmysqlclient-dev\nsudo service postgresql start\n',
    ...ci(running('./setup.sh', 'make test')),
  });
  expect(config.allow.hosts).toEqual(['localhost:5432', 'gems.example.org']);
});
