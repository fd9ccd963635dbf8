import { expect, test } from 'vitest';
import { lockChanges } from '../../../../src/core/review/lock-files/changes.ts';
import { parseLockFile } from '../../../../src/core/review/lock-files/readers.ts';

const json = JSON.stringify;
/** Each format's entry for the package `pad`, given its version, its host and its checksum. */
const FORMATS: Record<string, (version: string, host: string, sum: string) => string> = {
  'package-lock.json': (version, host, integrity) =>
    json({ packages: { '': {}, 'node_modules/pad': { version, resolved: `${host}/pad-${version}.tgz`, integrity } } }),
  'npm-shrinkwrap.json': (version, host, integrity) =>
    json({ dependencies: { top: { dependencies: { pad: { version, resolved: `${host}/pad.tgz`, integrity } } } } }),
  'yarn.lock': (version, host, sum) =>
    `# yarn lockfile v1\r\n\r\npad@^1.0.0, pad@^1.1.0:\r\n  version "${version}"\r\n  resolved "${host}/pad-${version}.tgz#${sum}"\r\n`,
  'berry/yarn.lock': (version, host, sum) =>
    `__metadata:\n  version: 8\n\n"pad@npm:^1.0.0":\n  version: ${version}\n  resolution: "pad@npm:${version}::__archiveUrl=${host}"\n  checksum: ${sum}\n`,
  'pnpm-lock.yaml': (version, host, sum) =>
    `lockfileVersion: '9.0'\npackages:\n  pad@${version}:\n    resolution: {integrity: ${sum}, tarball: ${host}/pad.tgz}\n`,
  'bun.lock': (version, host, sum) =>
    `{\n  "packages": {\n    "pad": ["pad@${version}", "${host}", {}, "sha512-${sum}"],\n  }\n}`,
  'Cargo.lock': (version, host, sum) =>
    `[[package]]\nname = "pad"\nversion = "${version}"\nsource = "registry+${host}"\nchecksum = "${sum}"\n`,
  'poetry.lock': (version, host, sum) =>
    `[[package]]\nname = "pad"\nversion = "${version}"\nfiles = [{file = "a", hash = "${sum}"}]\n[package.source]\nurl = "${host}"\n`,
  'uv.lock': (version, host, sum) =>
    `[[package]]\nname = "pad"\nversion = "${version}"\nwheels = [{ url = "${host}/${sum}/pad.whl", hash = "${sum}" }]\n`,
  'Pipfile.lock': (version, host, sum) =>
    json({
      _meta: { sources: [{ name: 'main', url: host }] },
      default: { pad: { version: `==${version}`, hashes: [sum] } },
    }),
  'composer.lock': (version, host, reference) =>
    json({
      packages: [{ name: 'pad', version, dist: { url: `${host}/zipball/${reference}`, reference, shasum: '' } }],
    }),
  'Gemfile.lock': (version, host, sum) =>
    `GEM\n  remote: ${host}/\n  specs:\n    pad (${version})\n      other (>= 1)\n\nCHECKSUMS\n  pad (${version}) sha256=${sum}\n`,
  'mix.lock': (version, host, sum) =>
    `%{\n  "pad": {:hex, :pad, "${version}", "${sum}", [:mix], [], "${host}", "ff"},\n}\n`,
  'Package.resolved': (version, location, revision) =>
    json({ pins: [{ identity: 'pad', location, state: { version, revision } }] }),
  'pubspec.lock': (version, host, sum) =>
    `packages:\n  pad:\n    description:\n      sha256: ${sum}\n      url: "${host}"\n    source: hosted\n    version: "${version}"\n`,
  'go.sum': (version, _host, sum) => `pad ${version} h1:${sum}\n`,
  'packages.lock.json': (resolved, _host, contentHash) =>
    json({ dependencies: { 'net8.0': { pad: { resolved, contentHash } } } }),
};
const [HOME, ELSEWHERE] = ['https://a.example', 'https://b.example'];
const changes = (path: string, before: string, after: string) =>
  lockChanges(parseLockFile(path, before), parseLockFile(path, after)).join('\n');

test.each(Object.entries(FORMATS))(
  '%s: an update is routine, and another checksum or source is named',
  (path, entry) => {
    const before = entry('1.9.0', HOME, 'aaa');
    expect(changes(path, before, before)).toBe('');
    expect(changes(path, before, entry('1.10.0', HOME, 'bbb'))).toBe('changed pad 1.9.0 -> 1.10.0');
    expect(changes(path, before, entry('1.9.0', HOME, 'bbb'))).toMatch(
      /^changed pad 1.9.0; integrity changed.*aaa.*bbb/,
    );
    const moved = entry('1.9.0', ELSEWHERE, 'aaa');
    if (moved !== before)
      expect(changes(path, before, moved)).toMatch(/source changed from .*a\.example.* to .*b\.example/);
  },
);

test('what deserves a look comes first, and each copy of a package counts', () => {
  const lock = (packages: object) => json({ packages });
  const [one, two] = [
    { version: '1.0.0', integrity: 'a' },
    { version: '2.0.0', integrity: 'b' },
  ];
  const before = lock({ 'node_modules/old': one, 'node_modules/pad': two, 'node_modules/x/node_modules/pad': one });
  const after = lock({
    'node_modules/new': { ...one, resolved: `${HOME}/new.tgz` },
    'node_modules/pad': two,
    'node_modules/x/node_modules/pad': { version: '1.0.1', hasInstallScript: true },
  });
  expect(changes('package-lock.json', before, after).split('\n')).toEqual([
    'changed pad 1.0.0 -> 1.0.1; no longer has a checksum; now runs a script on install',
    `added new 1.0.0 from ${HOME}/new.tgz`,
    'removed old 1.0.0',
  ]);
});

test('a Gradle lock file has only versions', () => {
  const lock = (version: string) => `# Generated.\norg.a:pad:${version}=compileClasspath\nempty=\n`;
  expect(changes('gradle.lockfile', lock('1.0'), lock('1.1'))).toBe('changed org.a:pad 1.0 -> 1.1');
});

test.each([
  ['package-lock.json', '<<<<<<< HEAD'],
  ['go.sum', 'pad v1 h1:a\n=======\n'],
  ['flake.lock', '{}'],
])('%s that cannot be read gives no summary', (path, text) => {
  expect(parseLockFile(path, text)).toBeUndefined();
});
