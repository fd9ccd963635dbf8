import { format } from 'prettier';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { restyle, styleOf } from '../../src/cli/init/yaml-style.ts';
import { ProjectFiles } from '../../src/features/doctor/project-files.ts';
import { temporaryFolder } from '../unit/workspace/clone.ts';
import { proposalFor, running, workflowWith } from './proposal-for.ts';

const CI = `name: "Build, lint and test on every platform that the project supports"
on: pull_request
jobs:
  test:
    runs-on: "ubuntu-latest"
    steps:
      - uses: actions/setup-python@v5
        with: { python-version: "3.10" }
      - run: |
          sudo apt-get update
          sudo apt-get install -y libxml2-dev
      - run: pip install -e '.[test]'
      - run: "pytest -k 'not slow: it' -m \\"not network\\""
`;

test.each([
  {},
  { singleQuote: true, bracketSpacing: false },
  { tabWidth: 4, printWidth: 120 },
  { tabWidth: 3, singleQuote: true },
])('a repository whose CI files Prettier formats with %j gets files that it leaves alone', async (options) => {
  const formatted = (text: string) => format(text, { ...options, parser: 'yaml' });
  const { files, configTextAfter } = await proposalFor({ '.github/workflows/ci.yml': await formatted(CI) });
  expect(files).toHaveLength(3);
  for (const text of [...files.map(({ text }) => text), configTextAfter({ setup: true, checks: ['test'] })])
    expect(await formatted(text)).toBe(text);
});

test.each([
  ['no CI', { '.prettierrc': '{ "singleQuote": true, "tabWidth": 4 }' }, { singleQuote: true, tabWidth: 4 }],
  [
    'CI without quotes, and a name in wide characters',
    {
      'prettier.config.js': 'export default { singleQuote: true };',
      '.github/workflows/ci.yml': workflowWith({ test: running('npm test') }, { name: 'テスト'.repeat(12) }),
    },
    { singleQuote: true },
  ],
])("with %s, Prettier's settings decide", async (_name, own, options) => {
  const { files } = await proposalFor(own);
  expect(files).not.toEqual([]);
  for (const { text } of files) expect(await format(text, { ...options, parser: 'yaml' })).toBe(text);
});

test.each([2, 4])('an indent of %i is read from a file that starts with a list', async (tabWidth) => {
  const text = await format('include:\n  - project: a/b\n    file: x.yml\n', { parser: 'yaml', tabWidth });
  expect(styleOf(new ProjectFiles(temporaryFolder()), [text]).indent).toBe(tabWidth);
});

test.each([2, 4])("the other vendor's key can be uncommented, with an indent of %i", async (tabWidth) => {
  const files = { '.github/workflows/ci.yml': await format(CI, { parser: 'yaml', tabWidth }) };
  for (const environment of [{}, { OPENAI_API_KEY: 'dummy' }]) {
    const caller = (await proposalFor(files, undefined, environment)).textOf('workflows') ?? '';
    const { secrets } = parse(caller.replace(/# (\w+-api-key:)/, '$1')).jobs['fix-issue'];
    expect(Object.keys(secrets)).toEqual(['anthropic-api-key', 'openai-api-key']);
    expect(caller).toMatch(/# the names of your CI workflows\n +workflows:/);
  }
});

test.each(['3.10', 'true', "it's", 'say "a": it\'s', 'a\\d: b', 'two\nlines', ' \t', '\u0007', '*', ''])(
  'the text %j keeps its value in either style',
  (value) => {
    const values = { one: value, list: [value], map: { value } };
    for (const quote of ['QUOTE_SINGLE', 'QUOTE_DOUBLE'] as const)
      expect(parse(restyle(JSON.stringify(values), { indent: 4, quote }))).toEqual(values);
  },
);
