// Makes Python packages that are installed outside the checkout work in the sandbox: the user's own packages, and
// editable installs of the project.

import { mkdirSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { homeOf, listPaths, readTextOrEmpty, searchPathOf, toRealPaths, tryLstat } from './paths.js';

/** The files in which an editable install records its project's folder. */
const EDITABLE_INSTALL_FILE = /\.(pth|egg-link)$|^_+editable_.*\.py$/;

function findSitePackages(prefix: string): string[] {
  return listPaths(join(prefix, 'lib'))
    .filter((folder) => /^(python|pypy)\d/.test(basename(folder)))
    .flatMap(listPaths)
    .filter((folder) => /^(site|dist)-packages$/.test(basename(folder)));
}

function userBaseOf(environment: NodeJS.ProcessEnv): string {
  return environment.PYTHONUSERBASE || join(homeOf(environment), '.local');
}

/** Where `pip install --user` has put packages, for each version of Python. */
export function findUserSitePackages(environment: NodeJS.ProcessEnv): string[] {
  return findSitePackages(userBaseOf(environment));
}

/** Fills a new user base that pip can install into, and from which Python still finds the packages of the real one. */
export function linkUserPackages(environment: NodeJS.ProcessEnv, newBase: string): void {
  for (const real of findUserSitePackages(environment)) {
    const folder = join(newBase, relative(userBaseOf(environment), real));
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, 'user-packages.pth'), `import site; site.addsitedir(${JSON.stringify(real)})\n`);
  }
}

/**
 * Returns the files of editable installs, rewritten to point at the copy being worked on. As made by `pip install -e .`
 * or Poetry, they point at the user's checkout, which commands cannot see.
 */
export function rewriteEditableInstalls(
  environment: NodeJS.ProcessEnv,
  checkouts: string[],
  copy: string,
): { file: string; content: Buffer }[] {
  if (checkouts.length === 0) return [];
  const onPath = searchPathOf(environment).map(dirname);
  const managedPrefixes = onPath.flatMap((folder) => [
    ...listPaths(join(folder, 'versions')),
    ...listPaths(join(folder, 'installs/python')),
  ]);
  const { VIRTUAL_ENV, CONDA_PREFIX } = environment;
  const prefixes = toRealPaths([...onPath, ...managedPrefixes, VIRTUAL_ENV, CONDA_PREFIX, userBaseOf(environment)]);
  const files = toRealPaths(prefixes.flatMap(findSitePackages))
    .flatMap(listPaths)
    .filter((file) => EDITABLE_INSTALL_FILE.test(basename(file)) && tryLstat(file)?.isFile());

  // Longest first, since a linked worktree may be inside the main checkout.
  const names = [...checkouts].sort((a, b) => b.length - a.length).map((path) => path.replaceAll(/[^\w/]/g, '\\$&'));
  const checkout = new RegExp(`(?<=^|['"])(?:${names.join('|')})(?=[/'"]|$)`, 'gm');
  return files.flatMap((file) => {
    const text = readTextOrEmpty(file);
    const repointed = text.replace(checkout, () => copy);
    return repointed === text ? [] : { file, content: Buffer.from(repointed) };
  });
}
