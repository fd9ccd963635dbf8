import { mkdirSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { homeOf, pathsIn, readSettings, realLocations, searchPathOf, statOf } from './paths.js';

// Python packages that are installed outside the checkout: the user's own, and editable installs of the project.

/** The files by which an editable install names its project's folder. */
const NAMES_ITS_PROJECT = /\.(pth|egg-link)$|^_+editable_.*\.py$/;

function sitePackagesIn(prefix: string): string[] {
  return pathsIn(join(prefix, 'lib'))
    .filter((folder) => /^(python|pypy)\d/.test(basename(folder)))
    .flatMap(pathsIn)
    .filter((folder) => /^(site|dist)-packages$/.test(basename(folder)));
}

function userBaseOf(environment: NodeJS.ProcessEnv): string {
  return environment.PYTHONUSERBASE || join(homeOf(environment), '.local');
}

/** Where `pip install --user` has put packages, for each version of Python. */
export function userSitePackages(environment: NodeJS.ProcessEnv): string[] {
  return sitePackagesIn(userBaseOf(environment));
}

/** Fills a new user base, in which pip can install, so that Python still finds the packages of the real one. */
export function linkUserPackages(environment: NodeJS.ProcessEnv, newBase: string): void {
  for (const real of userSitePackages(environment)) {
    const folder = join(newBase, relative(userBaseOf(environment), real));
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, 'user-packages.pth'), `import site; site.addsitedir(${JSON.stringify(real)})\n`);
  }
}

/**
 * An editable install, as `pip install -e .` or Poetry makes, names the user's checkout, which commands cannot see.
 * This gives each such file, with the content that names the copy under work instead.
 */
export function repointedInstalls(
  environment: NodeJS.ProcessEnv,
  checkouts: string[],
  copy: string,
): { file: string; content: Buffer }[] {
  if (checkouts.length === 0) return [];
  const onPath = searchPathOf(environment).map(dirname);
  const ofVersionManagers = onPath.flatMap((folder) => [
    ...pathsIn(join(folder, 'versions')),
    ...pathsIn(join(folder, 'installs/python')),
  ]);
  const { VIRTUAL_ENV, CONDA_PREFIX } = environment;
  const prefixes = realLocations([...onPath, ...ofVersionManagers, VIRTUAL_ENV, CONDA_PREFIX, userBaseOf(environment)]);
  const files = realLocations(prefixes.flatMap(sitePackagesIn))
    .flatMap(pathsIn)
    .filter((file) => NAMES_ITS_PROJECT.test(basename(file)) && statOf(file)?.isFile());

  // The longest first, since a linked worktree may lie inside the main checkout.
  const names = [...checkouts].sort((a, b) => b.length - a.length).map((path) => path.replaceAll(/[^\w/]/g, '\\$&'));
  const checkout = new RegExp(`(?<=^|['"])(?:${names.join('|')})(?=[/'"]|$)`, 'gm');
  return files.flatMap((file) => {
    const text = readSettings(file);
    const repointed = text.replace(checkout, () => copy);
    return repointed === text ? [] : { file, content: Buffer.from(repointed) };
  });
}
