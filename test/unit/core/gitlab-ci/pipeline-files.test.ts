import { expect, test } from 'vitest';
import { Config } from '../../../../src/core/config/config.ts';
import { protectedAsText, protectedBy } from '../../../../src/core/config/paths.ts';
import { unmatchedInConfig } from '../../../../src/core/config/unmatched-patterns.ts';
import { findPipelineFiles } from '../../../../src/core/gitlab-ci/pipeline-files.ts';

const CI = '.gitlab-ci.yml';

async function protectionOf(files: Record<string, string>, options: { except?: string[]; customPath?: string } = {}) {
  const commit = { read: async (path: string) => files[path], list: async () => Object.keys(files) };
  const { protect } = Config.parse({ protect: { except: options.except } });
  return { protect, pipelineFiles: await findPipelineFiles(commit, options.customPath) };
}

test.each<[name: string, files: Record<string, string>, isProtected: string[], isFree: string[]]>([
  ['no CI yet', {}, [CI, '.gitlab/fix-issue.yml', '.gitlab/CODEOWNERS', '.GitLab-CI.yml'], ['ci/a.yml', `docs/${CI}`]],
  ['one name', { [CI]: 'include: ci/a.yml' }, ['ci/a.yml'], ['ci/b.yml', 'x/ci/a.yml', 'ci/a-yml']],
  [
    'a list, nested, with a cycle and a rule that never holds',
    {
      [CI]: 'include:\n- /a.yml\n- local: ./ci/b.yaml\n  rules: [{ when: never }]',
      'a.yml': 'include: { local: "ci/(c).yml" }',
      'ci/(c).yml': 'include: [a.yml, d.yml]',
    },
    ['a.yml', 'ci/b.yaml', 'ci/(c).yml', 'd.yml'],
    ['ci/d.yml', 'ci/c.yml'],
  ],
  [
    'wildcards, for new files too',
    { [CI]: 'include: ["one/*.yml", "any/**.yml", "below/**/*.yml"]', 'one/a.yml': 'include: deep.yml' },
    ['one/new.yml', 'one/.new.yml', 'any/a.yml', 'any/b/c\n.yml', 'below/a/b.yml', 'deep.yml'],
    ['one/a/b.yml', 'one/a.sh', 'below/a.yml'],
  ],
  [
    'child pipelines, through a template and an anchor',
    {
      [CI]: '.files: &files [{ local: b.yml }]\n.child: { trigger: { include: a.yml } }\nb: { trigger: { include: *files } }',
      'a.yml': 'job: { trigger: { include: [{ local: c.yml }, { artifact: made.yml, job: make }] } }',
    },
    ['a.yml', 'b.yml', 'c.yml'],
    ['made.yml'],
  ],
  [
    'a child pipeline by reference',
    {
      [CI]: 'include: a.yml\nb: { trigger: { include: !reference [.child, files] } }',
      'a.yml': '.child: { files: b.yml }',
    },
    ['b.yml'],
    ['c.yml'],
  ],
  [
    'a header',
    { [CI]: 'spec:\n  include: [{ local: inputs.yml }]\n---\ninclude: ci/$[[ inputs.kind ]].yml' },
    ['inputs.yml', 'ci/any.yml'],
    ['any.yml'],
  ],
  [
    'a variable in a path',
    { [CI]: 'a: { trigger: { include: $PART/ci.yml } }', 'web/ci.yml': 'include: shared.yml' },
    ['web/ci.yml', 'new/part/ci.yml', 'shared.yml'],
    ['web/compose.yml'],
  ],
  ['only a variable', { [CI]: 'include: $FILE' }, ['a.yml', 'b/c.yaml'], ['a.js']],
  [
    'this project and others',
    {
      [CI]: `include:
        - { project: $CI_PROJECT_PATH, file: [/own.yml] }
        - { project: acme/demo, file: [named.yml, theirs.yml] }
        - component: $CI_SERVER_FQDN/$CI_PROJECT_PATH/lint@$CI_COMMIT_SHA
        - component: gitlab.com/acme/parts/test@1
        - template: Jobs/SAST.yml
        - https://example.com/remote.yml`,
      'named.yml': '',
    },
    ['own.yml', 'named.yml', 'templates/lint.yml', 'templates/lint/template.yml'],
    ['theirs.yml', 'templates/test.yml', 'Jobs/SAST.yml', 'remote.yml'],
  ],
  [
    'a file that is not valid YAML',
    { [CI]: 'job: *missing\n\tinclude: [ci/a.yml, "more/*.yml", {local: c.yml}', 'ci/a.yml': 'include: b.yml' },
    [CI, 'ci/a.yml', 'more/new.yml', 'b.yml', 'c.yml'],
    ['d.yml'],
  ],
  [
    'a file that a script only uses',
    { [CI]: 'a: { script: docker compose -f compose.yml up }' },
    [CI],
    ['compose.yml'],
  ],
  ['Windows line ends and a repeated key', { [CI]: 'a: 1\r\na: 2\r\ninclude:\r\n  - a.yml\r\n' }, ['a.yml'], ['b.yml']],
])('protected paths: %s', async (_name, files, isProtected, isFree) => {
  expect([...isProtected, ...isFree].filter(protectedBy(await protectionOf(files)))).toEqual(isProtected);
});

test('with more files than GitLab would read, every YAML file is protected', async () => {
  const many = Object.fromEntries(Array.from({ length: 400 }, (_, index) => [`ci/${index}.yml`, '']));
  const isProtected = protectedBy(await protectionOf({ [CI]: 'include: ci/*.yml', ...many }));
  expect(['other.yml', 'other.js'].filter(isProtected)).toEqual(['other.yml']);
});

test('only a guess can be excepted, and the prompt has the same paths', async () => {
  const except = [CI, 'ci/**', '.gitlab'];
  const protection = await protectionOf({ [CI]: 'include: [ci/a.yml, ci/$KIND]' }, { except });
  const paths = [CI, 'ci/a.yml', '.gitlab/fix-issue.yml', 'ci/b.yml', '.gitlab/issue_templates/bug.md'];
  expect(paths.filter(protectedBy(protection))).toEqual(paths.slice(0, 3));
  expect(protectedAsText(protection).split('\n')).toEqual(expect.arrayContaining([CI, 'ci/a.yml', 'ci/**.{yml,yaml}']));
  expect(unmatchedInConfig(Config.parse({ protect: { except } }), paths)).toEqual([
    expect.stringContaining('`.gitlab-ci.yml` is always protected'),
  ]);
});

test("a project's own path for the CI file counts, unless it is in another project", async () => {
  const files = { 'ci/main.yml': 'include: a.yml' };
  const protectedWith = async (customPath: string) =>
    [CI, 'ci/main.yml', 'a.yml'].filter(protectedBy(await protectionOf(files, { customPath })));
  expect(await protectedWith('ci/main.yml')).toEqual([CI, 'ci/main.yml', 'a.yml']);
  expect(await protectedWith('ci/main.yml@acme/other:main')).toEqual([CI]);
});
