// Builds the services for one attempt: a clone of the old commit, a local forge, and a sandbox that hides the real fix.

import { randomUUID } from 'node:crypto';
import { existsSync, mkdtempSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import type { Services } from '../../context/context.js';
import { localForge } from '../../forge/local.js';
import { unlessCancelled } from '../../workspace/commands/cancellation.js';
import { Git } from '../../workspace/git/git.js';
import { homeOf } from '../../workspace/sandbox/paths.js';
import { findSandboxProblem } from '../../workspace/sandbox/shell.js';
import { readSetupEnv } from '../../workspace/setup-env/read.js';
import { folderStore } from '../../workspace/storage/folder-store.js';
import { JournalFile } from '../../workspace/storage/journal-file.js';
import { Workspace, type WorkspaceOptions } from '../../workspace/workspace.js';
import { findStateFolder } from '../project/context.js';
import { readModelAccess } from '../project/model-access.js';
import type { BacktestContext, BacktestRequest, Variant } from './context.js';
import { isPartialClone } from './history.js';
import { predictionFiles } from './instances.js';
import { attemptName } from './names.js';
import { BASE_BRANCH, IDENTITY, makePastClone } from './past-clone.js';
import type { Case } from './record.js';

export function createWorkspace(
  { request, folder, terminal }: BacktestContext,
  clone: string,
  overrides: Partial<WorkspaceOptions> = {},
): Workspace {
  const { product, environment } = request;
  const setupEnv = readSetupEnv(environment.FIX_ISSUE_SETUP_ENV, 'FIX_ISSUE_SETUP_ENV');
  const shared = {
    folder,
    product,
    environment,
    setupEnv,
    inPlace: false,
    hosted: false,
    note: terminal.progress.note,
    warn: terminal.progress.warn,
    approvesUnread: true,
  };
  return new Workspace({ ...shared, clone, remote: { url: '.' }, identity: IDENTITY, ...overrides });
}

/** Paths that hold SWE-bench's answers. Whoever exported the instances also has them in Hugging Face's cache. */
function sweBenchAnswerPaths(request: BacktestRequest): string[] {
  const { sweBench, cwd, environment } = request;
  if (sweBench === undefined) return [];
  const { HF_HOME, HF_HUB_CACHE, HF_DATASETS_CACHE, XDG_CACHE_HOME } = environment;
  const cache = HF_HOME || join(XDG_CACHE_HOME || join(homeOf(environment), '.cache'), 'huggingface');
  const paths = [sweBench, ...predictionFiles(request), cache, HF_HUB_CACHE, HF_DATASETS_CACHE];
  return paths.flatMap((path) => (path ? resolve(cwd, path) : []));
}

async function listClonePaths(clone: Git): Promise<string[]> {
  const listed = (await clone.run(['worktree', 'list', '--porcelain'])).matchAll(/^worktree (.*)$/gm);
  return [clone.folder, ...[...listed].map(([, path = '']) => path), dirname(await findStateFolder(clone))];
}

/** Every path where the real fix, its tests or another attempt could be read. */
async function listHiddenPaths({ cli, store, request, folder }: BacktestContext): Promise<string[]> {
  const clonePaths = cli.clone ? await listClonePaths(cli.clone) : [];
  return [...clonePaths, store.folder, folder, ...sweBenchAnswerPaths(request)].filter((path) => existsSync(path));
}

async function hasFullCommit(clone: Git, commit: string): Promise<boolean> {
  return !(await isPartialClone(clone)) && (await clone.tryRun(['cat-file', '-e', `${commit}^{commit}`])) !== undefined;
}

async function cloneCase({ cli, store, request }: BacktestContext, testCase: Case, variant: Variant): Promise<Git> {
  const { base: commit, repository } = testCase;
  const { source, token } =
    cli.clone && (await hasFullCommit(cli.clone, commit))
      ? { source: cli.clone.folder, token: undefined }
      : { source: `${cli.sites.github.serverUrl}/${repository}`, token: cli.sites.github.token };
  const past = { source, token, commit, name: basename(repository ?? source), lenses: variant.lenses };
  return makePastClone(
    new Git(request.cwd, request.environment),
    store.cloneFolder(attemptName(testCase, variant)),
    past,
  );
}

/** Stops if the sandbox is wanted and does not work, and warns if it is off. */
export async function requireSandbox({ variants, request, terminal, folder, signal }: BacktestContext): Promise<void> {
  const sandboxed = variants.filter(({ config }) => config.sandbox !== 'none');
  const problem =
    sandboxed.length > 0 && (await unlessCancelled(signal, findSandboxProblem(request.environment, folder)));
  if (problem) throw problem;
  if (sandboxed.length < variants.length)
    terminal.progress.warn(
      "The sandbox is off: the repository's and the model's commands run as you, and could find the real fix.",
    );
}

/** The services for a case's clone, apart from a forge. Plans are approved automatically. */
export async function createIsolatedServices(
  context: BacktestContext,
  { git, name, variant }: { git: Git; name: string; variant: Variant },
): Promise<Omit<Services, 'forge'>> {
  const { request, terminal, signal, folder, store } = context;
  const [id, user] = [`terminal-${randomUUID()}`, IDENTITY.name];
  const isolation = { folder: mkdtempSync(join(folder, 'attempt-')), hidden: await listHiddenPaths(context) };
  return {
    workspace: createWorkspace(context, git.folder, isolation),
    store: folderStore(store.attemptFolder(name), id),
    models: readModelAccess(request.environment),
    progress: terminal.progress,
    mode: {
      kind: 'terminal',
      user,
      // Nobody is there to answer.
      overrides: { ...variant.config, questions: false },
      askForApproval: async () => ({ approved: true, words: '' }),
      askWhereFixGoes: async () => 'ready',
    },
    run: { id, attempt: 1 },
    signal,
  };
}

/** Nothing here can reach a forge's API. */
export async function createServices(
  context: BacktestContext,
  testCase: Case,
  variant: Variant,
): Promise<Services & { number: number }> {
  const git = await cloneCase(context, testCase, variant);
  const [user, description, state] = [IDENTITY.name, testCase.statement.text, await findStateFolder(git)];
  const forge = localForge({
    git,
    root: git.folder,
    folder: join(state, 'work'),
    branch: BASE_BRANCH,
    user,
    description,
    configPaths: context.cli.home.configPaths,
    wording: context.cli.home.wording,
  });
  const isConfig = (path: string): boolean => forge.paths.config.includes(path);
  return {
    ...(await createIsolatedServices(context, { git, name: attemptName(testCase, variant), variant })),
    number: forge.number,
    forge: { ...forge, readFile: async (path) => (isConfig(path) ? undefined : forge.readFile(path)) },
    journal: new JournalFile(join(state, 'journal')),
  };
}
