import { randomUUID } from 'node:crypto';
import { existsSync, mkdtempSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import type { Services } from '../../context/context.js';
import { CONFIG_PATHS } from '../../core/config/config.js';
import { localForge } from '../../forge/local.js';
import { folderStore } from '../../workspace/folder-store.js';
import { Git } from '../../workspace/git.js';
import { JournalFile } from '../../workspace/journal-file.js';
import { homeOf } from '../../workspace/sandbox/paths.js';
import { readSetupEnv } from '../../workspace/setup-env/read.js';
import { Workspace, type WorkspaceOptions } from '../../workspace/workspace.js';
import { stateOf } from '../place.js';
import { modelAccess } from '../run.js';
import { isPartial } from './history.js';
import { predictionFiles } from './instances.js';
import { attemptName } from './names.js';
import { BASE_BRANCH, IDENTITY, pastClone } from './past-clone.js';
import type { Case } from './record.js';
import type { BacktestRequest, Contender, Setting } from './request.js';

/** What the pipeline is handed for one attempt: a clone of the past, a local forge, and no sight of the future. */

export function workspaceAt(
  { request, folder }: Setting,
  clone: string,
  more: Partial<WorkspaceOptions> = {},
): Workspace {
  const { product, environment } = request;
  const setupEnv = readSetupEnv(environment.FIX_ISSUE_SETUP_ENV, 'FIX_ISSUE_SETUP_ENV');
  const machine = { folder, product, environment, setupEnv, inPlace: false, hosted: false };
  return new Workspace({ ...machine, clone, remote: { url: '.' }, identity: IDENTITY, ...more });
}

/** Whoever exported the instances has their answers in Hugging Face's cache as well. */
function placesOfAnswers(request: BacktestRequest): string[] {
  const { sweBench, cwd, environment } = request;
  if (sweBench === undefined) return [];
  const { HF_HOME, HF_HUB_CACHE, HF_DATASETS_CACHE, XDG_CACHE_HOME } = environment;
  const cache = HF_HOME || join(XDG_CACHE_HOME || join(homeOf(environment), '.cache'), 'huggingface');
  const paths = [sweBench, ...predictionFiles(request), cache, HF_HUB_CACHE, HF_DATASETS_CACHE];
  return paths.flatMap((path) => (path ? resolve(cwd, path) : []));
}

async function placesOf(clone: Git): Promise<string[]> {
  const listed = (await clone.run(['worktree', 'list', '--porcelain'])).matchAll(/^worktree (.*)$/gm);
  return [clone.folder, ...[...listed].map(([, path = '']) => path), dirname(await stateOf(clone))];
}

/** Wherever the real fix, its tests or another attempt can be read. */
async function placesOfTheFuture({ where, shelf, request, folder }: Setting): Promise<string[]> {
  const ofClone = where.clone ? await placesOf(where.clone) : [];
  return [...ofClone, shelf.folder, folder, ...placesOfAnswers(request)].filter((path) => existsSync(path));
}

async function holdsWhole(clone: Git, commit: string): Promise<boolean> {
  return !(await isPartial(clone)) && (await clone.attempt(['cat-file', '-e', `${commit}^{commit}`])) !== undefined;
}

async function cloneFor({ where, shelf, request }: Setting, subject: Case, contender: Contender): Promise<Git> {
  const { base: commit, repository } = subject;
  const { source, token } =
    where.clone && (await holdsWhole(where.clone, commit))
      ? { source: where.clone.folder, token: undefined }
      : { source: `${where.serverUrl}/${repository}`, token: where.token };
  const past = { source, token, commit, name: basename(repository ?? source), lenses: contender.lenses };
  return pastClone(new Git(request.cwd, request.environment), shelf.clonesOf(attemptName(subject, contender)), past);
}

/** The gate is open, and nothing here can reach GitHub's API. */
export async function servicesFor(
  setting: Setting,
  subject: Case,
  contender: Contender,
): Promise<Services & { number: number }> {
  const { request, terminal, signal, folder, shelf } = setting;
  const git = await cloneFor(setting, subject, contender);
  const [id, user, words] = [`terminal-${randomUUID()}`, IDENTITY.name, subject.statement.text];
  const work = join(await stateOf(git), 'work');
  const forge = localForge({ git, root: git.folder, folder: work, branch: BASE_BRANCH, user, words });
  const isConfig = (path: string): boolean => CONFIG_PATHS.some((each) => each === path);
  const own = { folder: mkdtempSync(join(folder, 'attempt-')), hidden: await placesOfTheFuture(setting) };
  return {
    number: forge.number,
    forge: { ...forge, readFile: async (path) => (isConfig(path) ? undefined : forge.readFile(path)) },
    workspace: workspaceAt(setting, git.folder, own),
    store: folderStore(shelf.storeOf(attemptName(subject, contender)), id),
    journal: new JournalFile(join(await stateOf(git), 'journal')),
    models: modelAccess(request.environment),
    progress: terminal.progress,
    mode: {
      kind: 'terminal',
      user,
      overrides: contender.config,
      ask: async () => ({ approved: true, words: '' }),
      land: async () => 'ready',
    },
    run: { id, attempt: 1 },
    signal,
  };
}
