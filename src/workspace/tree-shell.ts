import { mkdtempSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { type Config, SETUP_ACTION_PATH } from '../core/config/config.js';
import type { Git } from './git.js';
import { HistoryCopy } from './history-copy.js';
import { Tidiness } from './ignored-backup.js';
import type { CloneFacts } from './private-repository.js';
import { removeFolder } from './sandbox/folders.js';
import { configuredRegistries } from './sandbox/hosts.js';
import { contains } from './sandbox/paths.js';
import { openShell, type Shell, type ShellOptions } from './sandbox/shell.js';
import { submodulesOf } from './submodules.js';
import { ThrowawayGit } from './throwaway-git.js';
import type { Tree } from './tree.js';
import type { WorkspaceOptions } from './workspace.js';

interface Machine extends WorkspaceOptions {
  logs: string;
  /** Whether the tree is a job's own checkout, with the real `.git` in it. */
  isJobsCheckout: boolean;
  /** Of the repository that holds the tree's objects. */
  facts: CloneFacts;
  /** The user's or the job's clone, also when the tree is in a scratch clone of it. */
  original: { git: Git; facts: CloneFacts };
}

/** Opens a shell on a tree, in which commands see a throw-away `.git`. */
export async function withTreeShell<T>(
  tree: Tree,
  config: Config,
  machine: Machine,
  work: (shell: Shell) => Promise<T>,
): Promise<T> {
  const { folder, isJobsCheckout, facts, original } = machine;
  const isSandboxed = config.sandbox !== 'none';
  // Only a mount can cover a job's real `.git`. Without one, commands see that, read-only if they are sandboxed.
  const mounted =
    isJobsCheckout && isSandboxed && process.platform === 'linux' ? mkdtempSync(join(folder, 'git-')) : undefined;
  const gitFolder = isJobsCheckout ? mounted : join(tree.root, '.git');
  const history = new HistoryCopy(facts, folder);
  const git = gitFolder ? new ThrowawayGit(gitFolder, { tree, history, clone: original.git, facts }) : undefined;
  // Later steps run outside the sandbox, and may run what the set-up action left in the checkout.
  const tidiness = isJobsCheckout && isSandboxed ? await Tidiness.of(tree, folder) : undefined;

  let shell: Shell | undefined;
  try {
    const options = await shellOptions(tree, config, machine);
    shell = await openShell({ ...options, readOnly: [...options.readOnly, history.objects], gitFolder: mounted });
    return await work(git ? withGit(shell, git) : shell);
  } finally {
    await shell?.close();
    await tidiness?.close();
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

async function shellOptions({ root, git }: Tree, config: Config, machine: Machine): Promise<ShellOptions> {
  const { product, environment, setupEnv, original, folder } = machine;
  const submodules = config.sandbox === 'none' ? [] : await submodulesOf(git);
  const { commonDir, origin } = original.facts;
  // The clone's main checkout lies around its `.git`, also when we were started in a linked worktree.
  const clone = [original.git.folder, basename(commonDir) === '.git' ? dirname(commonDir) : commonDir];
  const originals = clone.filter((path) => path !== root);
  return {
    sandbox: config.sandbox,
    root,
    folder,
    repository: [origin, machine.remote.url].find((address) => address?.includes(':')) ?? commonDir,
    readOnly: [
      ...(machine.isJobsCheckout ? [join(root, '.git')] : []),
      join(root, SETUP_ACTION_PATH),
      ...submodules.map((path) => join(root, path, '.git')),
      ...(contains(root, product) && product !== root ? [product] : []),
      machine.logs,
    ],
    hidden: [...originals, ...(machine.hidden ?? []), folder],
    originals,
    paths: config.allow.paths,
    limits: config.limits,
    hosts: [
      ...config.allow.hosts,
      ...(setupEnv ? configuredRegistries({ ...environment, ...setupEnv.variables }) : []),
    ],
    variables: [...config.allow.variables, ...Object.keys(setupEnv?.standIns ?? {})],
    environment: { ...environment, ...setupEnv?.standIns },
    install: machine.hosted,
  };
}
