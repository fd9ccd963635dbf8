// Reads the dependencies that a manifest declares. A manifest that is a program, such as a Gemfile, is read with
// patterns.

import picomatch from 'picomatch';
import { parse as parseToml } from 'smol-toml';
import { parse as parseYaml } from 'yaml';

/** A dependency's name, and its requested version or source. */
export type DeclaredDependency = [name: string, wanted: string];
type Reader = (text: string) => DeclaredDependency[];

const isTable = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** The values at a dotted path, in which `*` stands for every key. */
function valuesAt(root: unknown, path: string): unknown[] {
  return path
    .split('.')
    .reduce<unknown[]>(
      (values, key) => values.filter(isTable).flatMap((table) => (key === '*' ? Object.values(table) : [table[key]])),
      [root],
    );
}

/** A dependency's version and source on one line. */
function describeSpec(value: unknown): string {
  if (!isTable(value)) return typeof value === 'object' ? '' : String(value);
  const relevantKeys = [
    'package',
    'module',
    'group',
    'name',
    'version',
    'git',
    'url',
    'hosted',
    'path',
    'registry',
    'source',
  ];
  return relevantKeys
    .flatMap((key) =>
      typeof value[key] === 'string' ? `${key} ${value[key]}` : key in value && key !== 'version' ? key : [],
    )
    .join(', ');
}

const inTables = (root: unknown, paths: string[]): DeclaredDependency[] =>
  paths
    .flatMap((path) => valuesAt(root, path))
    .filter(isTable)
    .flatMap((table) => Object.entries(table).map(([name, value]): DeclaredDependency => [name, describeSpec(value)]));

const inText = (text: string, form: RegExp): DeclaredDependency[] =>
  [...text.matchAll(form)].map(({ groups }) => [groups?.name ?? '', groups?.wanted?.trim() ?? '']);

/** Parses a line of a pip requirements file. An option or a URL is listed as it is, since it can bring in code too. */
function parseRequirement(line: string): DeclaredDependency[] {
  const bare = (line.split(/(?:^|\s)#/)[0] as string).replace(/\\$/, '').trim();
  if (!bare || bare.startsWith('--hash')) return [];
  const name = /^[A-Za-z\d][\w.-]*(?![\w.+:/-])/.exec(bare)?.[0];
  return [name ? [name.toLowerCase().replace(/[_.]/g, '-'), bare.slice(name.length).trim()] : [bare, '']];
}

const pyproject: Reader = (text) => {
  const root = parseToml(text);
  const lists = [
    'project.dependencies',
    'project.optional-dependencies.*',
    'dependency-groups.*',
    'build-system.requires',
    'tool.uv.dev-dependencies',
    'tool.pdm.dev-dependencies.*',
  ];
  const lines = lists.flatMap((path) => valuesAt(root, path).flat()).filter((line) => typeof line === 'string');
  const tables = ['poetry.dependencies', 'poetry.dev-dependencies', 'poetry.group.*.dependencies', 'uv.sources'];
  return [
    ...lines.flatMap(parseRequirement),
    ...inTables(
      root,
      tables.map((table) => `tool.${table}`),
    ),
  ];
};

const cargo: Reader = (text) => {
  const kinds = ['dependencies', 'dev-dependencies', 'build-dependencies'];
  const paths = [...kinds, ...kinds.map((kind) => `target.*.${kind}`), 'workspace.dependencies', 'patch.*'];
  return inTables(parseToml(text), paths);
};

const maven: Reader = (text) =>
  text
    .split(/<(?:dependency|plugin|extension|parent)>/)
    .slice(1)
    .flatMap((rest): DeclaredDependency[] => {
      const [own = ''] = rest.split(/<\/(?:dependency|plugin|extension|parent)>|<exclusions>/);
      const field = (tag: string): string => new RegExp(`<${tag}>([^<]{0,300})<`).exec(own)?.[1]?.trim() ?? '';
      return field('artifactId') ? [[`${field('groupId')}:${field('artifactId')}`, field('version')]] : [];
    });

const nuget: Reader = (text) =>
  [...text.matchAll(/<(?:Global)?Package(?:Reference|Version)\s[^<>]{0,1000}/g)].flatMap(
    ([tag]): DeclaredDependency[] => {
      const field = (name: string): string => new RegExp(`\\s${name}=["']([^"']*)`).exec(tag)?.[1] ?? '';
      return field('Include') ? [[field('Include'), field('Version')]] : [];
    },
  );

const NPM = ['dependencies', 'devDependencies', 'optionalDependencies', 'peerDependencies', 'overrides', 'resolutions'];
const GO = /^[ \t]{0,16}(?:require |replace )?(?<name>[\w-]+\.[\w.~/-]+) +(?<wanted>(?:v\d|=>)(?:(?!\/\/).){0,300})/gm;
const GEM = /^[ \t]{0,16}(?:gem|\w+\.add_\w{0,20}dependency)[ (]+["'](?<name>[^"'\n]+)["'],?(?<wanted>[^#)\n]*)/gm;
const GRADLE = /["'](?<name>[\w.-]{1,200}:[\w.-]{1,200})(?::(?<wanted>[^"'\n]{0,200}))?["']/g;
const GRADLE_PLUGIN = /\bid[ (]["'](?<name>[\w.-]+)["']\)?(?: version ["'](?<wanted>[^"'\n]{0,200}))?/g;
const SWIFT = /\.package\([^()]{0,100}?url: *"(?<name>[^"\n]{1,300})",?(?<wanted>[^)\n]{0,200})/g;

const READERS: [glob: string, read: Reader][] = [
  ['package.json', (text) => inTables(JSON.parse(text), NPM)],
  ['composer.json', (text) => inTables(JSON.parse(text), ['require', 'require-dev'])],
  ['{*requirements*.{txt,in},requirements/*.{txt,in}}', (text) => text.split(/\r?\n/).flatMap(parseRequirement)],
  ['pyproject.toml', pyproject],
  ['Pipfile', (text) => inTables(parseToml(text), ['packages', 'dev-packages'])],
  ['Cargo.toml', cargo],
  ['go.mod', (text) => inText(text, GO)],
  ['{Gemfile,*.gemspec}', (text) => inText(text, GEM)],
  ['pom.xml', maven],
  ['build.gradle{,.kts}', (text) => [...inText(text, GRADLE), ...inText(text, GRADLE_PLUGIN)]],
  ['*.versions.toml', (text) => inTables(parseToml(text), ['libraries', 'plugins'])],
  ['{*.{cs,fs,vb}proj,Directory.*.props}', nuget],
  [
    'pubspec.yaml',
    (text) =>
      inTables(parseYaml(text, { logLevel: 'error' }), ['dependencies', 'dev_dependencies', 'dependency_overrides']),
  ],
  ['Package.swift', (text) => inText(text, SWIFT)],
];

const readers = READERS.map(([glob, read]) => ({ matches: picomatch(`**/${glob}`, { dot: true }), read }));

export const isManifest = (path: string): boolean => readers.some(({ matches }) => matches(path));

/** The dependencies in a manifest. Undefined if it cannot be parsed as the kind that its name implies. */
function parseManifest(path: string, text: string): DeclaredDependency[] | undefined {
  try {
    return readers.find(({ matches }) => matches(path))?.read(text.replace(/^\uFEFF/, ''));
  } catch {
    return undefined;
  }
}

/** Matches a URL, an alias or a path. With one of these, an existing name can bring in different code. */
const NAMES_A_SOURCE = /[:/]|\b(?:git|path|package|registry|source) /;

const withoutVersion = ([name, wanted]: DeclaredDependency): string =>
  `${name} ${wanted.replace(/(?<=version |["'])[~^<>= ]{0,4}\d[\d.]{0,30}(?=$|[,"'])/g, '')}`;

/** The dependencies in `after` that are not in `before`. A new version of an existing one does not count. */
export function newlyDeclared(
  path: string,
  before: string | undefined,
  after: string,
): DeclaredDependency[] | undefined {
  const earlier = (before !== undefined && parseManifest(path, before)) || [];
  const names = new Set(earlier.map(([name]) => name));
  const seen = new Set(earlier.map(withoutVersion));
  return parseManifest(path, after)?.filter((declared) => {
    const [name, wanted] = declared;
    const isNew = !seen.has(withoutVersion(declared)) && (!names.has(name) || NAMES_A_SOURCE.test(wanted));
    seen.add(withoutVersion(declared));
    return isNew;
  });
}
