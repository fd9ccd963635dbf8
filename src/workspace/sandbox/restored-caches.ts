// On a GitHub-hosted runner, the setup action may have restored dependency caches that the default branch saved, as
// `setup-node` does with `cache: npm`. The sandbox starts from copies, so no command can change what a post step saves.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { copyEntry } from '../tree/ignored-files.js';
import { removeFolder } from './folders.js';
import { cacheHomeOf, cargoHomeOf, homeOf, listPaths, toRealPath } from './paths.js';

/**
 * Each tool's folder of downloads on the machine, by its place in the sandbox's cache folder. Settings, logins and
 * clones are left out, since they can hold credentials.
 */
function machineDownloads(environment: NodeJS.ProcessEnv): Record<string, string> {
  const [home, cache] = [homeOf(environment), cacheHomeOf(environment)];
  const folder = (variable: string, usual: string, inner = ''): string => join(environment[variable] || usual, inner);
  const gradle = folder('GRADLE_USER_HOME', join(home, '.gradle'));
  const goModules = folder('GOMODCACHE', folder('GOPATH', join(home, 'go'), 'pkg/mod'));
  const pnpm = folder('PNPM_HOME', join(home, '.local/share/pnpm'), 'store');
  return {
    'npm_config_cache/_cacache': folder('npm_config_cache', join(home, '.npm'), '_cacache'),
    pnpm,
    'cache-yarn': folder('YARN_CACHE_FOLDER', join(cache, 'yarn')),
    'yarn_global_folder/cache': folder('YARN_GLOBAL_FOLDER', join(home, '.yarn/berry'), 'cache'),
    bun_install_cache_dir: folder('BUN_INSTALL_CACHE_DIR', join(home, '.bun/install/cache')),
    pip_cache_dir: folder('PIP_CACHE_DIR', join(cache, 'pip')),
    uv_cache_dir: folder('UV_CACHE_DIR', join(cache, 'uv')),
    'cache-pypoetry-artifacts': join(cache, 'pypoetry/artifacts'),
    'cache-pipenv': join(cache, 'pipenv'),
    'cache-pdm': join(cache, 'pdm'),
    'cargo-registry': join(cargoHomeOf(environment), 'registry'),
    'gopath/pkg/mod/cache/download': join(goModules, 'cache/download'),
    gocache: folder('GOCACHE', join(cache, 'go-build')),
    maven: join(home, '.m2/repository'),
    'gradle_user_home/caches/modules-2': join(gradle, 'caches/modules-2'),
    'gradle_user_home/wrapper': join(gradle, 'wrapper'),
    nuget_packages: folder('NUGET_PACKAGES', join(home, '.nuget/packages')),
    'composer_cache_dir/files': folder('COMPOSER_CACHE_DIR', join(cache, 'composer'), 'files'),
  };
}

/** Copies the machine's download caches into a cache folder that no command has used yet. */
export async function copyRestoredCaches(environment: NodeJS.ProcessEnv, folder: string): Promise<void> {
  if (listPaths(folder).length > 0) return;
  for (const [entry, source] of Object.entries(machineDownloads(environment))) {
    if (!existsSync(source)) continue;
    // Half a cache could break a tool. With none, it downloads what it needs.
    await copyEntry(entry, source, folder, toRealPath(source)).catch(() => removeFolder(join(folder, entry)));
  }
}
