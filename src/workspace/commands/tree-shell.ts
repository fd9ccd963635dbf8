import { mkdtempSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { type Config, SETUP_ACTION_PATH } from '../../core/config/config.js';
import type { Git } from '../git/git.js';
import { HistoryCopy } from '../git/history-copy.js';
import type { CloneFacts } from '../git/private-repository.js';
import { listSubmodules } from '../git/submodules.js';
import { ThrowawayGit } from '../git/throwaway-git.js';
import { removeFolder } from '../sandbox/folders.js';
import { readConfiguredRegistries } from '../sandbox/hosts.js';
import { contains } from '../sandbox/paths.js';
import { openShell, type Shell, type ShellOptions } from '../sandbox/shell.js';
import type { ExternalFiles } from '../tree/external-files.js';
import { IgnoredFilesBackup } from '../tree/ignored-backup.js';
import { takeOwnership } from '../tree/ownership.js';
import type { Tree } from '../tree/tree.js';
import type { WorkspaceOptions } from '../workspace.js';

interface TreeShellOptions extends WorkspaceOptions {
  logs: string;
  /** Whether the tree is a job's own checkout, which contains the real `.git`. */
  isJobsCheckout: boolean;
  /** Describes the repository that holds the tree's objects. */
  facts: CloneFacts;
  /** The user's or the job's clone, even when the tree is in a scratch clone of it. */
  original: { git: Git; facts: CloneFacts };
  /** The tree's submodules and LFS files, if it has any. */
  external: ExternalFiles | undefined;
}

export interface TreeShell extends Shell {
  /** Where the `.git` that commands see really is. */
  gitFolder: string;
}

/** Opens a shell on a tree for the duration of `work`. Its commands see a throwaway `.git`. */
export async function withTreeShell<T>(
  tree: Tree,
  config: Config,
  options: TreeShellOptions,
  work: (shell: TreeShell) => Promise<T>,
): Promise<T> {
  const { folder, isJobsCheckout, facts, original, external } = options;
  const isSandboxed = config.sandbox !== 'none';
  // Only a mount can hide a job's real `.git`. Without one, commands see the real one, read-only if they are sandboxed.
  const mounted =
    isJobsCheckout && isSandboxed && process.platform === 'linux' ? mkdtempSync(join(folder, 'git-')) : undefined;
  const gitFolder = isJobsCheckout ? mounted : join(tree.root, '.git');
  const history = new HistoryCopy(facts, folder);
  const git = gitFolder ? new ThrowawayGit(gitFolder, { tree, history, clone: original.git, facts }) : undefined;
  const giveBack = isJobsCheckout && isSandboxed ? await takeOwnership(tree.root) : undefined;
  // Later steps run outside the sandbox, and may run programs that the setup action left in the checkout.
  const backup = isJobsCheckout && isSandboxed ? await IgnoredFilesBackup.create(tree, folder) : undefined;

  let shell: Shell | undefined;
  try {
    await external?.update();
    const shellOptions = await buildShellOptions(tree, config, options);
    shell = await openShell({
      ...shellOptions,
      readOnly: [...shellOptions.readOnly, history.objects, ...(external?.readOnly ?? [])],
      gitFolder: mounted,
    });
    const inner = git ? withGit(shell, git) : shell;
    const opened = external ? withExternalFiles(inner, external) : inner;
    return await work({
      ...opened,
      gitFolder: gitFolder ?? tree.gitDir,
      async clear() {
        await opened.clear();
        await backup?.restore();
      },
    });
  } finally {
    await shell?.close();
    await backup?.close();
    await external?.close();
    await giveBack?.();
    await git?.remove();
    await removeFolder(history.objects);
  }
}

function withGit(shell: Shell, git: ThrowawayGit): Shell {
  return {
    ...shell,
    run: (command) => git.update().then(() => shell.run(command)),
    clear: () => git.remove().then(() => shell.clear()),
  };
}

function withExternalFiles(shell: Shell, external: ExternalFiles): Shell {
  return {
    ...shell,
    run: (command) => external.update().then(() => shell.run(command)),
    clear: () => external.reset().then(() => shell.clear()),
  };
}

async function buildShellOptions(
  { root, git }: Tree,
  config: Config,
  options: TreeShellOptions,
): Promise<ShellOptions> {
  const { product, environment, setupEnv, original, folder } = options;
  const submodules = config.sandbox === 'none' ? [] : await listSubmodules(git);
  const { commonDir, origin } = original.facts;
  // Also hide the main checkout, which contains the shared `.git`, in case we were started in a linked worktree.
  const clone = [original.git.folder, basename(commonDir) === '.git' ? dirname(commonDir) : commonDir];
  const originals = clone.filter((path) => path !== root);
  return {
    sandbox: config.sandbox,
    root,
    folder,
    repository: [origin, options.remote.url].find((url) => url?.includes(':')) ?? commonDir,
    readOnly: [
      ...(options.isJobsCheckout ? [join(root, '.git')] : []),
      join(root, SETUP_ACTION_PATH),
      ...submodules.map((path) => join(root, path, '.git')),
      ...(contains(root, product) && product !== root ? [product] : []),
      options.logs,
    ],
    hidden: [...originals, ...(options.hidden ?? []), folder],
    originals,
    privateCaches: options.privateCaches,
    paths: config.allow.paths,
    limits: config.limits,
    hosts: [
      ...config.allow.hosts,
      ...(setupEnv ? readConfiguredRegistries({ ...environment, ...setupEnv.variables }) : []),
    ],
    variables: [...config.allow.variables, ...Object.keys(setupEnv?.placeholders ?? {})],
    environment: { ...environment, ...setupEnv?.placeholders },
    install: options.hosted,
  };
}
