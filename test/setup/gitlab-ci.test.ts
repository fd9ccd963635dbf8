// What `init` proposes from GitLab CI's files.
import { expect, test } from 'vitest';
import { holds } from '../../src/cli/init/ci/gitlab/conditions.ts';
import { readGitLabCi } from '../../src/cli/init/ci/gitlab/index.ts';
import { proposeForGitLab } from '../../src/cli/init/on-gitlab.ts';
import { ProjectFiles } from '../../src/features/doctor/project-files.ts';
import { checkoutAt, temporaryFolder } from '../unit/workspace/clone.ts';

function project(ci: string, others: Record<string, string> = {}) {
  const { root, write } = checkoutAt(temporaryFolder());
  const files = { '.gitlab-ci.yml': ci, ...others };
  write(files);
  return [new ProjectFiles(root), Object.keys(files)] as const;
}

async function proposalFor(ci: string, others?: Record<string, string>) {
  const proposal = await proposeForGitLab(...project(ci, others), 'main');
  const { setup = [], checks = {} } = proposal.config;
  const named = Object.entries(checks).map(([name, { run, cwd }]) => `${name}${cwd ? ` in ${cwd}` : ''}: ${run}`);
  return { ...proposal, text: proposal.files[0]?.text, commands: [...setup, ...named] };
}

const read = (ci: string, others?: Record<string, string>) =>
  readGitLabCi(...project(ci, others), { base: 'main', branch: 'fix/1-example' });

test.each([
  ['$A == "a" && $B', false],
  ['$B || $A == \'a\' && $EMPTY == ""', true],
  ['($A || $B) && $B', false],
  ['$B == null && $EMPTY != null && !$EMPTY && !($A == "b")', true],
  ['$A =~ /^A$/i && $A !~ /b\\/c/ && $A =~ $PATTERN', true],
  ['$B =~ /^v/ || $A == "a && b"', false],
])('the condition %s is %s', (expression, result) => {
  expect(holds(expression, { A: 'a', EMPTY: '', PATTERN: '/^a/' })).toBe(result);
});

test.each([
  ['{}', true],
  ['{ only: [merge_requests] }', true],
  ['{ only: [main, tags, schedules] }', false],
  ['{ only: [/^fix/] }', true],
  ['{ only: { variables: [$NIGHTLY] } }', false],
  ['{ only: { changes: ["src/*"] } }', true],
  ['{ except: [main] }', true],
  ['{ except: [branches] }', false],
  ['{ except: { refs: [tags], variables: [$CI_COMMIT_BRANCH] } }', false],
  ['{ when: manual }', false],
  ['{ when: on_failure }', false],
  ['{ when: manual, rules: [{ when: always }] }', true],
  ['{ rules: [{ if: $CI_MERGE_REQUEST_IID, when: manual }] }', false],
  ['{ rules: [{ if: $CI_COMMIT_TAG }, { if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH }] }', false],
  ['{ rules: [{ if: $CI_PROJECT_PATH != "acme/demo", when: never }, { when: on_success }] }', true],
  ['{ rules: [{ if: $MODE == "full" }], variables: { MODE: { value: full } } }', true],
  ['{ rules: [{ exists: ["**/*.js"] }] }', true],
  ['{ rules: [{ exists: { paths: [go.mod] } }] }', false],
  ['{ rules: [{ changes: ["docs/*"], when: never }, { when: always }] }', true],
  ['{ environment: review }', false],
])('a job with %s starts for a merge request: %s', (keywords, starts) => {
  const { jobs } = read(`.keywords: ${keywords}\ntest: { extends: .keywords, script: make test }`, { 'src/a.js': '' });
  expect(jobs.map(({ id }) => id)).toEqual(starts ? ['test'] : []);
});

test("the workflow's rules choose the pipeline, and give it variables", () => {
  const jobs = 'a: { script: x }\nb: { script: x, only: [branches] }\nc: { script: x, rules: [{ if: $KIND == "mr" }] }';
  const idsWith = (rules: string) => read(`workflow: { rules: ${rules} }\n${jobs}`).jobs.map(({ id }) => id);
  const noBranch = '{ if: $CI_COMMIT_BRANCH && $CI_OPEN_MERGE_REQUESTS, when: never }';
  expect(idsWith(`[${noBranch}, { when: always, variables: { KIND: mr } }]`)).toEqual(['a', 'c']);
  expect(idsWith('[{ if: $CI_COMMIT_BRANCH }]')).toEqual(['a', 'b']);
  expect(idsWith('[{ if: $CI_COMMIT_TAG }]')).toEqual([]);
});

test('a job is put together from includes, inputs, parents, anchors, references and defaults', async () => {
  const { commands, text, leftOut, needs } = await proposalFor(
    `
include:
  - /ci/parts/*.yml
  - { local: ci/check.yml, inputs: { tool: mypy } }
  - { local: ci/nightly.yml, rules: [{ if: $CI_PIPELINE_SOURCE == "schedule" }] }
  - { template: Jobs/SAST.gitlab-ci.yml }
  - { project: acme/shared, file: deploy.yml }
  - ci/gone.yml
default: { image: "python:3.12-slim", before_script: [uv sync] }
.first: &first { script: [make wrong], stage: test }
.second: &second { script: [!reference [.steps, prepare], uv run pytest] }
test:
  <<: *first
  <<: *second
  extends: [.quiet]
  variables: { B: job }
`,
    {
      'ci/parts/steps.yml': 'include: ci/deep.yml\n.steps: { prepare: [[cp a.env b.env]] }',
      'ci/deep.yml': '.base: { variables: { A: base, B: base } }\n.quiet: { extends: .base }',
      'ci/check.yml': `spec:
  inputs: { tool: , folder: { default: src } }
---
"$[[ inputs.tool ]]": { inherit: { default: [image] }, script: "uv run $[[ inputs.tool ]] $[[ inputs.folder ]]" }`,
      'ci/nightly.yml': 'lint: { script: uv run ruff check }',
    },
  );
  expect(commands).toEqual([
    'A=base B=job uv sync',
    'cp a.env b.env',
    'test: A=base B=job uv run pytest',
    'types: uv run mypy src',
  ]);
  expect(text).toMatch(/# From \.gitlab-ci\.yml, job test\..*\n {2}test:.*\n {2}# From ci\/check\.yml, job mypy\./);
  expect(leftOut).toEqual([
    'CI includes `ci/gone.yml`, which is missing.',
    "GitLab's own templates were not read: `Jobs/SAST.gitlab-ci.yml`.",
    'In another repository, and not read: `acme/shared/deploy.yml`.',
  ]);
  expect(needs?.[0]).toBe("Install Python 3.12 on this machine, as in CI's image `python:3.12-slim`.");
});

test("a job's lines share a shell, and what only serves GitLab's caches and containers is dropped", async () => {
  const { commands, needs, found } = await proposalFor(
    `
image: \${CI_DEPENDENCY_PROXY_GROUP_IMAGE_PREFIX}/node:$NODE-alpine
variables: { NODE: 22, FLAGS: --bail --ci, GIT_SUBMODULE_STRATEGY: recursive, CYPRESS_HOME: $CI_PROJECT_DIR/.c, TZ: UTC }
before_script:
  - apk add --no-cache git
  - eval $(ssh-agent -s)
  - mkdir -p ~/.ssh
  - cd web && export MODE=ci
  - npm ci --cache .npm --prefer-offline
test:
  script:
    - ./login.sh $DEPLOY_TOKEN
    - ./label.sh $CI_COMMIT_REF_NAME
    - npx jest $FLAGS
  after_script: [npm run lint]
`,
    { 'web/package.json': '{}' },
  );
  expect(commands).toEqual([
    'cd web && TZ=UTC MODE=ci npm ci --prefer-offline',
    'web-test in web: TZ=UTC MODE=ci npx jest --bail --ci',
  ]);
  expect(needs?.join('\n')).toMatch(/Install Node.js 22 .*\n.*`apk add --no-cache git`/);
  expect(found).toContainEqual(expect.stringContaining('Submodules'));
});

test('services are reached on localhost, and the user is told how to start them', async () => {
  const { commands, config, needs } = await proposalFor(`
test:
  services: [{ name: "postgres:16", alias: db }, redis, "docker:dind", acme/queue]
  variables: { POSTGRES_USER: db, POSTGRES_PASSWORD: p, DATABASE_URL: "postgres://$POSTGRES_USER:p@db/db", REDIS_HOST: redis }
  script: make test`);
  expect(commands).toEqual([
    'test: POSTGRES_USER=db POSTGRES_PASSWORD=p DATABASE_URL=postgres://db:p@localhost/db REDIS_HOST=localhost make test',
  ]);
  expect(config.allow).toMatchObject({ hosts: ['localhost:5432', 'localhost:6379'], variables: [] });
  expect(needs).toEqual([
    expect.stringContaining(
      '--publish 127.0.0.1:5432:5432 --env POSTGRES_USER=db --env POSTGRES_PASSWORD=p postgres:16`',
    ),
    expect.stringContaining('--publish 127.0.0.1:6379:6379 redis`'),
    expect.stringContaining("If the checks need CI's service `acme/queue`"),
  ]);
});

test("the newest leg that must pass is followed, after the job that makes its files, but not that job's checks", async () => {
  const { commands, text, needs } = await proposalFor(`
build: { stage: build, script: [make generate, make lint], artifacts: { paths: [out] }, rules: [{ when: always }] }
docs: { stage: build, script: make html, artifacts: { paths: [html] } }
test:
  image: ruby:$RUBY
  needs: [build, { job: docs, artifacts: false }]
  parallel: { matrix: [{ RUBY: ["3.2", "3.4", "3.5"] }, { RUBY: jruby }] }
  rules: [{ if: $RUBY == "3.5", allow_failure: true }, { when: on_success }]
  script: make test
style: { script: cargo clippy, allow_failure: yes }
bot: { script: [npx eslint ., git push] }
windows: { script: make test, tags: [saas-windows-medium-amd64] }`);
  expect(commands).toEqual(['make generate', 'test: RUBY=3.4 make test', 'lint: make lint']);
  expect(text).toMatch(/job build\..*\n {2}- make generate.*job build\.[^\n]*\n {2}lint:/s);
  expect(needs).toEqual([expect.stringContaining('Ruby 3.4')]);
});

test('of jobs that differ only in their version, the newest that must pass is followed', async () => {
  const jobs = ['3.9', '3.12', '3.13'].map(
    (version) => `py${version}: { image: "python:${version}", script: pytest, allow_failure: ${version === '3.13'} }`,
  );
  expect((await proposalFor(jobs.join('\n'))).needs).toEqual([expect.stringContaining('Python 3.12')]);
});

test("a monorepo's parts are all followed, in child pipelines and in jobs that share a script", async () => {
  const children = await proposalFor(
    'part: { parallel: { matrix: [{ MODULE: [api, cli] }] }, trigger: { include: $MODULE/ci.yml } }',
    {
      'api/ci.yml':
        'test: { script: cd $MODULE && make test, rules: [{ if: $CI_PIPELINE_SOURCE == "parent_pipeline" }] }',
      'cli/ci.yml': 'test: { script: [cd cli, dotnet test] }',
    },
  );
  expect(children.commands).toEqual([
    expect.stringMatching(/^api-test in api: .*make test$/),
    expect.stringMatching(/^cli-test in cli: .*dotnet test$/),
  ]);
  const shared = await proposalFor(`
.test: { script: make -C $MODULE test }
a: { extends: .test, variables: { MODULE: a } }
b: { extends: .test, variables: { MODULE: b } }`);
  expect(shared.commands.join('\n')).toMatch(/make -C a test\n.*make -C b test$/);
});

test('a file that cannot be read is named, and conventions take its place', async () => {
  const files = { Makefile: 'test:\n\ttrue\n' };
  for (const broken of ['test:\n  script: [make\nlint: 1', 'test: *missing', 'a: &a [*a]', 'just words']) {
    const { commands, leftOut, config } = await proposalFor(broken, files);
    expect([commands, config.ci.gate]).toEqual([['test: make --keep-going test'], true]);
    expect(leftOut).toEqual([expect.stringMatching(/^`.gitlab-ci.yml` is not valid YAML, and was not read\. \w.*\.$/)]);
  }
  const cycles =
    'include: .gitlab-ci.yml\n.a: { extends: test, script: [!reference [.a, script], make check] }\ntest: { extends: .a }';
  expect((await proposalFor(cycles)).commands).toEqual(['test: make check']);
});

test('a linter for commit messages sets their pattern', async () => {
  const { config } = await proposalFor('commits: { script: [npm i @commitlint/cli, npx commitlint --from HEAD~1] }');
  expect([config.patterns.commit, config.patterns.title.includes(': ')]).toEqual(['{type}: {subject:lower}', false]);
});
