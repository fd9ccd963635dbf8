// Finds git's configuration files, so that the sandbox can mask their secrets and protect them from commands.

import { existsSync, readdirSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { configHomeOf, homeOf, readTextOrEmpty, toRealPath, toRealPaths } from './paths.js';

const INCLUDE = /(?:^|\])[ \t]*path[ \t]*=[ \t]*(?:"([^"\n]+)"|([^\n#;]*[^\s#;]))/gim;
const STORE = /\bstore[ \t]+--file[= ]['"]?([^\s'"]+)/g;

/** The user's and the system's configuration files. */
export function findMachineGitSettings(environment: NodeJS.ProcessEnv): string[] {
  const usual = [
    join(homeOf(environment), '.gitconfig'),
    join(configHomeOf(environment), 'git/config'),
    '/etc/gitconfig',
  ];
  return withIncludes(
    [...usual, ...toRealPaths([environment.GIT_CONFIG_GLOBAL, environment.GIT_CONFIG_SYSTEM])],
    environment,
  );
}

/** The configuration files of these git folders. Other folders are ignored. */
export function findRepositoryGitSettings(environment: NodeJS.ProcessEnv, gitFolders: string[]): string[] {
  const files = gitFolders.filter((folder) => existsSync(join(folder, 'HEAD'))).flatMap(findConfigFiles);
  return withIncludes(files, environment);
}

/** Adds every file that these include, whatever the include's condition. */
function withIncludes(settings: string[], environment: NodeJS.ProcessEnv): string[] {
  const files = new Set(settings);
  // Iterating a Set also visits entries added meanwhile, so nested includes are found, each once.
  for (const file of files)
    for (const included of readPathsFromSetting(file, INCLUDE, environment)) files.add(included);
  return [...files].filter((file) => !toRealPath(file).startsWith('/dev/'));
}

/** The files in which `credential.helper=store --file` keeps passwords. */
export function findCredentialStores(environment: NodeJS.ProcessEnv, settingsFiles: string[]): string[] {
  return settingsFiles.flatMap((file) => readPathsFromSetting(file, STORE, environment));
}

function readPathsFromSetting(file: string, setting: RegExp, environment: NodeJS.ProcessEnv): string[] {
  return [...readTextOrEmpty(file).matchAll(setting)].map(([, quoted, bare]) =>
    resolve(dirname(file), (quoted ?? bare ?? '').replace(/^~(?=\/)/, homeOf(environment))),
  );
}

/**
 * The configuration files of a repository, its submodules and its worktrees. A submodule's name may contain slashes.
 */
function findConfigFiles(folder: string): string[] {
  if (!existsSync(join(folder, 'HEAD'))) return listFolders(folder).flatMap(findConfigFiles);
  const nested = ['modules', 'worktrees'].flatMap((name) => listFolders(join(folder, name)));
  return [join(folder, 'config'), join(folder, 'config.worktree'), ...nested.flatMap(findConfigFiles)];
}

function listFolders(folder: string): string[] {
  const entries = existsSync(folder) ? readdirSync(folder, { withFileTypes: true }) : [];
  return entries.filter((entry) => entry.isDirectory()).map(({ name }) => join(folder, name));
}
