import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { registerLocalPath } from '../../text/local-paths.js';
import { homeOf, toRealPath } from '../../workspace/sandbox/paths.js';

const FOLDER_VARIABLES = ['XDG_CACHE_HOME', 'XDG_CONFIG_HOME', 'XDG_DATA_HOME', 'XDG_STATE_HOME', 'XDG_RUNTIME_DIR'];

/**
 * Registers this machine's folders, so that they are replaced in posts and commits. `stateFolder` is our folder under
 * `.git`.
 */
export function registerLocalPaths(
  paths: { clone: string; stateFolder: string },
  environment: NodeJS.ProcessEnv,
): void {
  const gitFolder = dirname(paths.stateFolder);
  const folders: [string | undefined, string][] = [
    // Every machine has /tmp, and a command that names a file there has to stay as it is.
    [tmpdir() === '/tmp' ? undefined : tmpdir(), '$TMPDIR'],
    ...FOLDER_VARIABLES.map((name): [string | undefined, string] => [environment[name], `$${name}`]),
    [homeOf(environment), '~'],
    // For a linked worktree this is the main checkout.
    [gitFolder.endsWith('/.git') ? dirname(gitFolder) : undefined, '.'],
    [gitFolder, '.git'],
    [paths.clone, '.'],
  ];
  for (const [folder, replacement] of folders) {
    for (const path of folder ? [folder, toRealPath(folder)] : []) registerLocalPath(path, replacement);
  }
  for (const temporary of [tmpdir(), toRealPath(tmpdir())]) {
    registerLocalPath(join(temporary, 'fix-issue-*'), '$TMPDIR');
  }
}
