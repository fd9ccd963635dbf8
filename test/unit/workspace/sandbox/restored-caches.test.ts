import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Config } from '../../../../src/core/config/config.ts';
import { launchSync } from '../../../support/launcher.ts';
import { checkoutAt, GIT_ONLY, newRepository, temporaryFolder, workspaceOn } from '../clone.ts';

test.each([
  ['a hosted runner gets a copy', true, 0],
  ["any other machine does not, since its caches hold other projects' packages", false, 1],
])('of the caches that were restored, %s', async (_name, hosted, exitCode) => {
  const home = checkoutAt(temporaryFolder());
  home.write({ 'tiny/package.json': '{ "name": "tiny", "version": "1.0.0" }' });
  const environment = { ...GIT_ONLY, HOME: home.root };
  const packed = launchSync(['npm', 'pack', '--offline', '--json', './tiny'], { cwd: home.root, env: environment });
  const [{ integrity }] = JSON.parse(packed.stdout.toString());
  launchSync(['npm', 'cache', 'add', '--offline', './tiny-1.0.0.tgz'], { cwd: home.root, env: environment });
  const listCache = () => readdirSync(join(home.root, '.npm/_cacache'), { recursive: true });
  const restored = listCache();

  const dependencies = { tiny: '1.0.0' };
  const tiny = { version: '1.0.0', integrity, resolved: 'https://registry.npmjs.org/tiny/-/tiny-1.0.0.tgz' };
  const checkout = newRepository({
    'package.json': JSON.stringify({ dependencies }),
    'package-lock.json': JSON.stringify({
      lockfileVersion: 3,
      packages: { '': { dependencies }, 'node_modules/tiny': tiny },
    }),
  });
  const head = checkout.git('rev-parse', 'HEAD');
  const options = { head, base: head, config: Config.parse({}), signal: new AbortController().signal };
  await workspaceOn(checkout, { hosted, environment, inPlace: true }).withSandbox(options, async (runner) => {
    expect(await runner.run('npm ci --offline --no-audit')).toMatchObject({ exitCode });
    await runner.run('rm -rf "$npm_config_cache" ~/.npm');
  });
  expect(listCache()).toEqual(restored);
});
