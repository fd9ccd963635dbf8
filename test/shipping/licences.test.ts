import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { licencesOf } from '../../scripts/licences.mjs';
import { temporaryFolder } from '../unit/workspace/clone.ts';

/** Installs a package, and gives the file of it that is bundled. */
function install(folder: string, manifest: object, files: Record<string, string> = {}): string {
  for (const [name, text] of Object.entries({
    'package.json': JSON.stringify(manifest),
    'lib/index.js': '',
    ...files,
  })) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  return join(folder, 'lib/index.js');
}

test('every bundled version of every package has its notices, in any order of the files', () => {
  const at = join(temporaryFolder(), 'node_modules');
  const files = [
    install(
      `${at}/@a/b`,
      { name: '@a/b', version: '1.0.0', license: 'Apache-2.0' },
      { LICENSE: 'Terms of b', NOTICE: 'Notice of b', 'lib/LICENSE.md': 'Copied into b' },
    ),
    install(
      `${at}/c`,
      { name: 'c', version: '2.0.0', license: '(GPL-2.0 OR MIT)' },
      { 'licence.txt': 'Terms of new c' },
    ),
    install(
      `${at}/@a/b/node_modules/c`,
      { name: 'c', version: '1.0.0', license: 'ISC' },
      { LICENSE: 'Terms of old c' },
    ),
    install(`${at}/d`, { name: 'd', version: '1.0.0', license: 'MIT' }),
    '/our/own/build/index.js',
  ];
  const text = licencesOf(files);
  expect(text).toMatch(
    /@a\/b@1.0.0.*Terms of b.*Notice of b.*Copied into b.*c@1.0.0.*old c.*c@2.0.0.*new c.*d@1.0.0.*Permission is hereby/s,
  );
  expect(licencesOf(files.toReversed())).toBe(text);
});

test.each(['GPL-3.0', 'MIT AND GPL-3.0', undefined])('a package under %s stops the build', (license) => {
  const file = install(
    join(temporaryFolder(), 'node_modules/e'),
    { name: 'e', version: '1.0.0', license },
    { LICENSE: 'Terms' },
  );
  expect(() => licencesOf([file])).toThrow(/^e@1.0.0 has the licence/);
});
