import { expect, test } from 'vitest';
import { isManifest, newlyDeclared } from '../../../../src/core/checks/manifests.ts';
import { dependencyList } from '../../../../src/render/dependencies.ts';

/** Each manifest declares `old` in a version that is filled in, and then perhaps more. */
const MANIFESTS: [path: string, text: (version: string, more: string) => string, more: string, listed: string[]][] = [
  [
    'web/package.json',
    (v, more) => `{ "name": "x", "dependencies": { "old": "${v}" }${more} }`,
    ', "devDependencies": { "@a/new": "^2" }, "scripts": { "test": "x" }',
    ['@a/new ^2'],
  ],
  ['composer.json', (v, more) => `{ "require": { "a/old": "${v}"${more} } }`, ', "a/new": "^2"', ['a/new ^2']],
  [
    'requirements/dev.txt',
    (v, more) => `Old_Name==${v} \\\n  --hash=sha256:${v}\n${more}`,
    'new[fast]>=2  # why\n--extra-index-url https://example.com\ngit+https://example.com/x',
    ['new [fast]>=2', '--extra-index-url https://example.com', 'git+https://example.com/x'],
  ],
  [
    'pyproject.toml',
    (v, more) => `[project]\ndependencies = ["old>=${v}"]\n${more}`,
    '[dependency-groups]\ndev = ["new", { include-group = "x" }]\n[tool.poetry.group.a.dependencies]\nnewer = "^2"',
    ['new', 'newer ^2'],
  ],
  ['Pipfile', (v, more) => `[packages]\nold = "==${v}"\n${more}`, 'new = "*"', ['new *']],
  [
    'crates/a/Cargo.toml',
    (v, more) => `[dependencies]\nold = "${v}"\n${more}`,
    '[target."cfg(unix)".dev-dependencies.new]\nversion = "2"\nfeatures = ["a"]',
    ['new version 2'],
  ],
  [
    'go.mod',
    (v, more) => `module example.com/x\n\ngo 1.${v}\n\nrequire (\n\texample.com/old v${v}.0.0\n${more})\n`,
    '\texample.com/new/v2 v2.0.0 // indirect\n',
    ['example.com/new/v2 v2.0.0'],
  ],
  ['Gemfile', (v, more) => `gem 'old', '~> ${v}'\n${more}`, "# gem 'not'\n  gem \"new\", '2' # why", ["new '2'"]],
  ['a.gemspec', (v, more) => `s.add_dependency 'old', '${v}'\n${more}`, 's.add_development_dependency("new")', ['new']],
  [
    'pom.xml',
    (v, more) =>
      `<dependency><groupId>a</groupId><artifactId>old</artifactId><version>${v}</version></dependency>${more}`,
    '<dependency>\n<artifactId>new</artifactId>\n<groupId>b</groupId></dependency><version>9</version>',
    ['b:new'],
  ],
  [
    'app/build.gradle.kts',
    (v, more) => `implementation("a:old:${v}")\n${more}`,
    'testImplementation("org.b:new:2.0")\nid("org.c") version "3"',
    ['org.b:new 2.0', 'org.c 3'],
  ],
  [
    'gradle/libs.versions.toml',
    (v, more) => `[libraries]\nold = { module = "a:old", version = "${v}" }\n${more}`,
    'new = { module = "b:new", version.ref = "b" }',
    ['new module b:new'],
  ],
  [
    'A/A.csproj',
    (v, more) => `<PackageReference Include="Old" Version="${v}" />${more}`,
    '<PackageReference Version="2" Include="New"/>',
    ['New 2'],
  ],
  ['pubspec.yaml', (v, more) => `dependencies:\n  old: ^${v}.0.0\n${more}`, '  new:\n', ['new']],
  [
    'Package.swift',
    (v, more) => `.package(url: "https://example.com/old", from: "${v}.0.0"),\n${more}`,
    '.package(url: "https://example.com/new", exact: "2.0.0")',
    ['https://example.com/new exact: "2.0.0"'],
  ],
];

const listed = (...change: Parameters<typeof newlyDeclared>) =>
  newlyDeclared(...change)?.map((declared) => declared.join(' ').trim());

test.each(MANIFESTS)('%s: a new name is listed, and a new version is not', (path, text, more, expected) => {
  expect(isManifest(path)).toBe(true);
  expect(listed(path, text('1', ''), text('7', more))).toEqual(expected);
});

test.each([
  ['package.json', '{ "dependencies": { "a": "1" } }', '{ "dependencies": { "a": "npm:other@1" } }'],
  ['package.json', '{ "dependencies": { "a": "1" } }', '{ "dependencies": { "a": "stranger/a" } }'],
  ['Cargo.toml', '[dependencies]\na = "1"', '[dependencies]\na = { version = "1", package = "other" }'],
  ['requirements.txt', 'a==1', 'a @ https://example.com/a.zip'],
  ['Gemfile', "gem 'a'", "gem 'a', github: 'stranger/a'"],
  ['go.mod', 'require a.com/a v1.0.0', 'require a.com/a v1.0.0\nreplace a.com/a => b.com/a v1.0.0'],
])('%s: an old name that now means other code is listed', (path, before, after) => {
  expect(listed(path, before, after)).toHaveLength(1);
});

test('a manifest that cannot be read is named, names stay text, and a long list is cut with a count', () => {
  expect(listed('package.json', undefined, '{')).toBeUndefined();
  const many = Array.from({ length: 40 }, (_, at): [string, string] => [`n${at}`, '']);
  const list = dependencyList([
    { manifest: 'Cargo.toml', added: null },
    { manifest: 'package.json', added: [['`\n\n# a', '1'], ...many] },
  ])?.split('\n');
  expect(list?.slice(2, 4)).toEqual([
    '- `Cargo.toml` could not be read, so look at its diff',
    '- `` ` # a `` `1` in `package.json`',
  ]);
  expect(list?.at(-1)).toBe('- and 12 more');
});
