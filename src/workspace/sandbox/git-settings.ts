import { existsSync, readdirSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { configHomeOf, homeOf, readSettings, realLocation, realLocations } from './paths.js';

const INCLUDE = /(?:^|\])[ \t]*path[ \t]*=[ \t]*(?:"([^"\n]+)"|([^\n#;]*[^\s#;]))/gim;
const STORE = /\bstore[ \t]+--file[= ]['"]?([^\s'"]+)/g;

/** The user's and the system's settings. */
export function machineGitSettings(environment: NodeJS.ProcessEnv): string[] {
  const usual = [
    join(homeOf(environment), '.gitconfig'),
    join(configHomeOf(environment), 'git/config'),
    '/etc/gitconfig',
  ];
  return withIncludes(
    [...usual, ...realLocations([environment.GIT_CONFIG_GLOBAL, environment.GIT_CONFIG_SYSTEM])],
    environment,
  );
}

/** The settings of these repositories. A folder need not be git's. */
export function repositoryGitSettings(environment: NodeJS.ProcessEnv, gitFolders: string[]): string[] {
  const files = gitFolders.filter((folder) => existsSync(join(folder, 'HEAD'))).flatMap(settingsIn);
  return withIncludes(files, environment);
}

/** With every file that they include, whatever an include's condition says. */
function withIncludes(settings: string[], environment: NodeJS.ProcessEnv): string[] {
  const files = new Set(settings);
  // A set is walked as it grows, so includes of includes are found, each once.
  for (const file of files) for (const included of namedIn(file, INCLUDE, environment)) files.add(included);
  return [...files].filter((file) => !realLocation(file).startsWith('/dev/'));
}

/** Where `credential.helper=store --file` keeps passwords. */
export function credentialStores(environment: NodeJS.ProcessEnv, settingsFiles: string[]): string[] {
  return settingsFiles.flatMap((file) => namedIn(file, STORE, environment));
}

function namedIn(file: string, setting: RegExp, environment: NodeJS.ProcessEnv): string[] {
  return [...readSettings(file).matchAll(setting)].map(([, quoted, bare]) =>
    resolve(dirname(file), (quoted ?? bare ?? '').replace(/^~(?=\/)/, homeOf(environment))),
  );
}

/** A repository's own settings, and those of its submodules and worktrees. A submodule's name may hold slashes. */
function settingsIn(folder: string): string[] {
  if (!existsSync(join(folder, 'HEAD'))) return foldersIn(folder).flatMap(settingsIn);
  const nested = ['modules', 'worktrees'].flatMap((name) => foldersIn(join(folder, name)));
  return [join(folder, 'config'), join(folder, 'config.worktree'), ...nested.flatMap(settingsIn)];
}

function foldersIn(folder: string): string[] {
  const entries = existsSync(folder) ? readdirSync(folder, { withFileTypes: true }) : [];
  return entries.filter((entry) => entry.isDirectory()).map(({ name }) => join(folder, name));
}
