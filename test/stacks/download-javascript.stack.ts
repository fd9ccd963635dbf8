import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { DOWNLOADS, hashOf, REGISTRY, startRegistry, tarOf } from './registry.ts';
import { STACKS } from './stack.ts';

const packageOf = (name: string, value: number) =>
  tarOf({
    'package/package.json': JSON.stringify({ name, version: '1.0.0' }),
    'package/index.js': `module.exports = ${value};`,
  });
const [FORTY, TWO] = [`${REGISTRY}/forty/-/forty-1.0.0.tgz`, `${DOWNLOADS}/two.tgz`];

/** One dependency is from the registry, and the other is a tarball, as one from GitHub would be. */
async function expectWorks(program: string, { scripts = {}, files = {}, install = 'install', check = '' } = {}) {
  const forty = packageOf('forty', 40);
  const version = { name: 'forty', version: '1.0.0', dist: { tarball: FORTY, shasum: hashOf('sha1', forty) } };
  const index = { name: 'forty', 'dist-tags': { latest: '1.0.0' }, versions: { '1.0.0': version } };
  const registry = await startRegistry({
    [`${REGISTRY}/forty`]: { ...index, time: { '1.0.0': '2020-01-01T00:00:00Z' } },
    [FORTY]: forty,
    [TWO]: packageOf('two', 2),
  });
  const manifest = {
    name: 'app',
    scripts: { test: 'node sum.js', ...scripts },
    dependencies: { forty: '1.0.0', two: TWO },
  };
  return registry.expectWorks({
    files: {
      'package.json': JSON.stringify(manifest),
      'sum.js': "console.log('answer ' + (require('forty') + require('two')));",
      ...files,
    },
    home: {
      '.npmrc': `registry=${REGISTRY}/\n`,
      '.yarnrc': `registry "${REGISTRY}"\n`,
      '.yarnrc.yml': `npmRegistryServer: ${REGISTRY}\n`,
    },
    variables: { YARN_NPM_REGISTRY_SERVER: REGISTRY },
    setup: [`${program} ${install}`],
    test: `${check}${program} run test`,
    downloads: [FORTY, TWO],
  });
}

test.each(['npm', 'pnpm', 'bun'])('%s', (program) => expectWorks(program));

test("pnpm's install scripts keep the short temporary folder, and npm does not warn of that setting", () =>
  expectWorks('pnpm', {
    scripts: { postinstall: 'node install.js' },
    files: { 'install.js': "require('assert')(!require('os').tmpdir().startsWith(process.cwd()));" },
    check: '! npm config get registry 2>&1 | grep unsafe-perm && ',
  }));

test('Yarn 1', () => expectWorks(`${STACKS}/npm/node_modules/yarn/bin/yarn.js`));

test('Yarn Berry', () =>
  expectWorks(`${STACKS}/npm/node_modules/yarn-berry/bin/yarn.js`, { install: 'install --no-immutable' }));

test("npm's `prepare` installs lefthook's hooks, and they exist only for commands", async () => {
  const clone = await expectWorks('npm', {
    scripts: { prepare: 'lefthook install' },
    files: { 'lefthook.yml': 'pre-commit:\n  commands:\n    lint:\n      run: "true"\n' },
    check: 'grep -q lefthook .git/hooks/pre-commit && ',
  });
  expect(existsSync(`${clone.root}/.git/hooks`)).toBe(false);
});
