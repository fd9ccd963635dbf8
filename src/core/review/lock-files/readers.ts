// Reads the packages that a lock file pins. Each reader throws on a file that is not in its format.

import { basename } from 'node:path/posix';
import { parse as parseToml } from 'smol-toml';
import { parseAllDocuments, parse as parseYaml } from 'yaml';
import { z } from 'zod';

export interface LockedPackage {
  name: string;
  version: string;
  /** The registry, address or path that it comes from. Empty for the tool's default. */
  source: string;
  checksums: string[];
  /** It runs a script when it is installed, where the format says so. */
  runsScript?: boolean;
}

type Reader = (text: string) => LockedPackage[];

const Text = z.coerce.string().optional();
const table = <T extends z.ZodType>(value: T) => z.record(z.string(), value);
const nonEmpty = (...values: (string | null | undefined)[]): string[] => values.filter((one): one is string => !!one);

/** A table such as `{ git: …, rev: … }` as one line. */
function toLine(value: unknown): string {
  if (typeof value !== 'object' || value === null) return `${value ?? ''}`;
  return Object.entries(value)
    .flatMap(([key, part]) => (part === undefined ? [] : `${key} ${toLine(part)}`))
    .join(', ');
}

/** `@scope/name@1.0.0` as its name and the rest. */
function splitAt(spec: string): [name: string, rest: string] {
  const at = spec.indexOf('@', 1);
  return at < 0 ? [spec, ''] : [spec.slice(0, at), spec.slice(at + 1)];
}

/** Strings stay strings, so that version 1.10 is not read as 1.1. */
const YAML_OPTIONS = { schema: 'failsafe', logLevel: 'error', uniqueKeys: false } as const;

const NpmPackage = z.object({
  name: Text,
  version: Text,
  resolved: Text,
  integrity: Text,
  hasInstallScript: z.boolean().optional(),
  dependencies: table(z.unknown()).optional(),
});

function npmPackage(folder: string, entry: z.infer<typeof NpmPackage>): LockedPackage {
  const installedAs = folder.replace(/^.*node_modules\//, '');
  const name = entry.name && entry.name !== installedAs ? `${installedAs} (${entry.name})` : installedAs;
  const { version = '', resolved: source = '', integrity, hasInstallScript: runsScript } = entry;
  return { name, version, source, checksums: integrity?.split(' ') ?? [], runsScript };
}

/** Format 1 nests its packages. Format 2 has both forms, and which one counts depends on npm's version. */
function npmTree(dependencies: Record<string, unknown> = {}): LockedPackage[] {
  return Object.entries(dependencies).flatMap(([name, value]) => {
    const entry = NpmPackage.parse(value);
    return [npmPackage(name, entry), ...npmTree(entry.dependencies)];
  });
}

const npm: Reader = (text) => {
  const { packages = {}, dependencies } = z
    .object({ packages: table(NpmPackage).optional(), dependencies: table(z.unknown()).optional() })
    .parse(JSON.parse(text));
  const flat = Object.entries(packages).flatMap(([folder, entry]) => (folder ? npmPackage(folder, entry) : []));
  return [...flat, ...npmTree(dependencies)];
};

/** Yarn 1's own format and later Yarns' YAML differ, at this depth, only by a colon. */
const yarn: Reader = (text) =>
  text.split(/^(?=[^\s#])/m).flatMap((block) => {
    if (!/^[^\s#]/.test(block) || block.startsWith('__metadata')) return [];
    const field = (key: string): string => new RegExp(`^ {2}"?${key}"?:? +"?([^"\\n]*)`, 'm').exec(block)?.[1] ?? '';
    const [name] = splitAt(block.replace(/^"/, ''));
    const version = field('version');
    if (!version || name.includes('\n')) throw new Error('Not an entry of a Yarn lock file');
    // In an address of a registry, what follows the # is a checksum. In that of a git repository it is the commit.
    const [, address = field('resolved'), sha1] = /^(.*\.tgz)#(\w+)$/.exec(field('resolved')) ?? [];
    const source = address || field('resolution').replace(`${name}@npm:${version}`, '');
    return { name, version, source, checksums: nonEmpty(...field('integrity').split(' '), field('checksum'), sha1) };
  });

const PnpmPackage = z.object({ name: Text, version: Text, resolution: table(z.unknown()), requiresBuild: Text });

const pnpm: Reader = (text) =>
  parseAllDocuments(text, YAML_OPTIONS).flatMap((document) => {
    if (document.errors[0]) throw document.errors[0];
    const { packages = {} } = z.object({ packages: table(PnpmPackage).optional() }).parse(document.toJS());
    return Object.entries(packages).map(([key, entry]) => {
      // Format 5 has /name/1.0.0_peers, 6 has /name@1.0.0(peers), and 9 has name@1.0.0.
      const [, name = key, version = ''] = /^\/?((?:@[^/]+\/)?[^/@]+)[/@]([^(_]*)/.exec(key) ?? [];
      const { integrity, ...source } = entry.resolution;
      return {
        name: entry.name ?? name,
        version: entry.version ?? version,
        source: toLine(source),
        checksums: nonEmpty(toLine(integrity)),
        runsScript: entry.requiresBuild === 'true',
      };
    });
  });

/** JSON with trailing commas, which YAML reads. */
const bun: Reader = (text) => {
  const { packages } = z.object({ packages: table(z.array(z.unknown())) }).parse(parseYaml(text, YAML_OPTIONS));
  return Object.values(packages).map((entry) => {
    const [spec = '', ...rest] = entry.filter((part) => typeof part === 'string');
    const [name, version] = splitAt(spec);
    const isChecksum = (part: string): boolean => /^sha\d+-/.test(part);
    return { name, version, source: rest.find((part) => !isChecksum(part)) ?? '', checksums: rest.filter(isChecksum) };
  });
};

const Download = z.object({ hash: Text, url: Text });
const TomlPackage = z.object({
  name: z.string(),
  version: Text,
  source: z.unknown().optional(),
  checksum: Text,
  ...{ git: Text, revision: Text, url: Text, path: Text },
  files: z.array(Download).default([]),
  wheels: z.array(Download).default([]),
  sdist: Download.optional(),
});

/** Cargo, Poetry, uv and PDM. Older Poetry and PDM list the downloads apart from their packages. */
const tomlPackages: Reader = (text) => {
  const Metadata = z.object({ files: table(z.array(Download)).optional() }).optional();
  const root = z.object({ package: z.array(TomlPackage), metadata: Metadata }).parse(parseToml(text));
  return root.package.map(({ name, version = '', source, checksum, files, wheels, sdist, ...sourceFields }) => {
    const separateDownloads = root.metadata?.files?.[name] ?? root.metadata?.files?.[`${name} ${version}`] ?? [];
    const downloads = [...files, ...wheels, ...(sdist ? [sdist] : []), ...separateDownloads];
    const hosts = new Set(downloads.flatMap(({ url }) => (url ? `files from ${url.split('/', 3).join('/')}` : [])));
    return {
      name,
      version,
      source: nonEmpty(toLine(source), toLine(sourceFields), ...[...hosts].sort()).join(', '),
      checksums: nonEmpty(checksum, ...downloads.map(({ hash }) => hash)),
    };
  });
};

const pipenv: Reader = (text) => {
  const { _meta, ...groups } = table(z.unknown()).parse(JSON.parse(text));
  const { sources } = z.object({ sources: z.array(z.object({ name: Text, url: z.string() })) }).parse(_meta);
  const Entry = z.object({
    version: Text,
    hashes: z.array(z.string()).default([]),
    ...{ index: Text, git: Text, ref: Text, file: Text, path: Text },
  });
  const packages = Object.values(table(table(Entry)).parse(groups)).flatMap((group) => Object.entries(group));
  return [
    ...sources.map(({ name, url }) => ({ name: `the index ${name}`, version: '', source: url, checksums: [] })),
    ...packages.map(([name, { version = '', hashes, ...source }]) => ({
      name,
      version: version.replace(/^==/, ''),
      source: toLine(source),
      checksums: hashes,
    })),
  ];
};

const composer: Reader = (text) => {
  const Place = z.object({ url: Text, reference: z.string().nullish(), shasum: z.string().nullish() }).nullish();
  const Packages = z.array(z.object({ name: z.string(), version: z.string(), source: Place, dist: Place }));
  const root = z.object({ packages: Packages, 'packages-dev': Packages.nullish() }).parse(JSON.parse(text));
  return [...root.packages, ...(root['packages-dev'] ?? [])].map(({ name, version, source, dist }) => ({
    name,
    version,
    source: nonEmpty(source?.url, dist?.reference ? dist.url?.replace(dist.reference, '<commit>') : dist?.url).join(
      ', ',
    ),
    checksums: nonEmpty(source?.reference, dist?.reference, dist?.shasum),
  }));
};

const bundler: Reader = (text) => {
  const sections = text.split(/^(?=\S)/m);
  const sums = sections.find((section) => section.startsWith('CHECKSUMS')) ?? '';
  const checksums = new Map([...sums.matchAll(/^ {2}(\S+ \(\S+\)) (.+)$/gm)].map(([, gem, sum]) => [gem, sum]));
  return sections.flatMap((section) => {
    const source = [...section.matchAll(/^ {2}(?:remote|revision): (.+)$/gm)].map(([, value]) => value).join(' ');
    return [...section.matchAll(/^ {4}(\S+) \((\S+)\)$/gm)].map(([gem, name = '', version = '']) => ({
      name,
      version,
      source,
      checksums: nonEmpty(checksums.get(gem.trim())),
    }));
  });
};

/** For formats with a package on each line. Any other line that is not `ignored` is an error. */
function byLine(text: string, form: RegExp, ignored: RegExp): Record<string, string | undefined>[] {
  const lines = text.split('\n').filter((line) => line.trim() !== '' && !ignored.test(line));
  return lines.map((line) => {
    const fields = form.exec(line)?.groups;
    if (!fields) throw new Error('Not a line of this lock file');
    return fields;
  });
}

const goSum: Reader = (text) =>
  byLine(text, /^(?<name>\S+) (?<version>[^\s/]+)(?<file>\/go\.mod)? (?<sum>\S+)$/, /^$/).map(
    ({ name = '', version = '', file = '', sum }) => ({
      name: name + file,
      version,
      source: '',
      checksums: nonEmpty(sum),
    }),
  );

const gradle: Reader = (text) =>
  byLine(text, /^(?<name>[^:\s]+:[^:\s]+):(?<version>[^=\s]+)(?:=\S*)?$/, /^(?:#|empty=)/).map(
    ({ name = '', version = '' }) => ({ name, version, source: '', checksums: [] }),
  );

const MIX_HEX =
  /\{:hex, :"?(?<hex>\w+)"?, "(?<version>[^"]+)", "(?<sum>\w+)", .*\], "(?<repository>[^"]+)"(?:, "(?<outer>\w+)")?\}/;
const MIX_GIT = /\{:git, "(?<git>[^"]+)", "(?<commit>\w+)", .*\}/;
const MIX = new RegExp(`^ *"(?<name>[^"]+)"(?::| =>) (?:${MIX_HEX.source}|${MIX_GIT.source}),?$`);

const mix: Reader = (text) =>
  byLine(text, MIX, /^(?:%\{|\})$/).map(({ name = '', hex, version, sum, repository, outer, git, commit }) => ({
    name: hex && hex !== name ? `${name} (${hex})` : name,
    version: version ?? commit ?? '',
    source: repository ?? git ?? '',
    checksums: nonEmpty(sum, outer),
  }));

const nuget: Reader = (text) => {
  const Frameworks = table(table(z.object({ resolved: Text, contentHash: Text })));
  const { dependencies } = z.object({ dependencies: Frameworks }).parse(JSON.parse(text));
  return Object.values(dependencies)
    .flatMap((packages) => Object.entries(packages))
    .map(([name, { resolved = '', contentHash }]) => ({
      name,
      version: resolved,
      source: '',
      checksums: nonEmpty(contentHash),
    }));
};

const swift: Reader = (text) => {
  const State = z.object({ version: z.string().nullish(), branch: z.string().nullish(), revision: Text });
  const Pin = z.object({ identity: Text, package: Text, location: Text, repositoryURL: Text, state: State });
  const root = JSON.parse(text);
  return z
    .array(Pin)
    .parse(root.pins ?? root.object?.pins)
    .map(({ state, ...pin }) => ({
      name: pin.identity ?? pin.package ?? '',
      version: state.version ?? nonEmpty(state.branch, state.revision).join(' '),
      source: pin.location ?? pin.repositoryURL ?? '',
      checksums: nonEmpty(state.revision),
    }));
};

const pub: Reader = (text) => {
  const Entry = z.object({ version: z.string(), source: z.string(), description: table(z.unknown()).or(z.string()) });
  const { packages } = z.object({ packages: table(Entry) }).parse(parseYaml(text, YAML_OPTIONS));
  return Object.entries(packages).map(([name, { version, source, description }]) => {
    const { sha256, ...place } = typeof description === 'string' ? { sha256: '', name: description } : description;
    return { name, version, source: `${source}: ${toLine(place)}`, checksums: nonEmpty(toLine(sha256)) };
  });
};

const READERS = new Map<string, Reader>([
  ['package-lock.json', npm],
  ['npm-shrinkwrap.json', npm],
  ['yarn.lock', yarn],
  ['pnpm-lock.yaml', pnpm],
  ['bun.lock', bun],
  ['Cargo.lock', tomlPackages],
  ['poetry.lock', tomlPackages],
  ['uv.lock', tomlPackages],
  ['pdm.lock', tomlPackages],
  ['Pipfile.lock', pipenv],
  ['composer.lock', composer],
  ['Gemfile.lock', bundler],
  ['go.sum', goSum],
  ['go.work.sum', goSum],
  ['gradle.lockfile', gradle],
  ['mix.lock', mix],
  ['packages.lock.json', nuget],
  ['Package.resolved', swift],
  ['pubspec.lock', pub],
]);

/** The packages in a lock file. Undefined if its kind has no reader, or it cannot be parsed. */
export function parseLockFile(path: string, text: string): LockedPackage[] | undefined {
  try {
    return READERS.get(basename(path))?.(text.replaceAll('\r\n', '\n'));
  } catch {
    return undefined;
  }
}
