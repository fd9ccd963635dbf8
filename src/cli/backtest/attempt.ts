import { randomUUID } from 'node:crypto';
import { copyFileSync, mkdtempSync, rmSync, statSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import type { Attempt, Case } from '../../core/backtest/record.js';
import { CONFIG_PATHS } from '../../core/config.js';
import { total } from '../../core/spend.js';
import { type StopReason, type StopRecord, stopRecord } from '../../core/stop.js';
import { localForge } from '../../forge/local.js';
import { type Ending, runPasses } from '../../pass/runner.js';
import type { Services } from '../../stages/context.js';
import { redact } from '../../text/redact.js';
import { BASE_BRANCH, IDENTITY, pastClone } from '../../workspace/backtest/past-clone.js';
import { writeWhole } from '../../workspace/backtest/shelf.js';
import { folderStore } from '../../workspace/folder-store.js';
import { Git } from '../../workspace/git.js';
import { stateOf } from '../place.js';
import { modelAccess } from '../run.js';
import { attemptName } from './contenders.js';
import type { Contender, Setting } from './request.js';
import { workspaceAt } from './trials.js';

/** These say more of the machine, the key or the network than of the pipeline, so the next run tries again. */
const MISHAPS: StopReason[] = ['usage', 'model', 'forge', 'sandbox', 'fault'];

const NEW: Attempt = {
  state: 'started',
  ready: false,
  why: '',
  cost: 0,
  seconds: 0,
  models: [],
  hasPatch: false,
  grades: {},
};

/** Wherever the real fix, its tests or another attempt can be read. */
async function placesOfTheFuture({ where, shelf, request }: Setting): Promise<string[]> {
  const files = [request.sweBench, request.predictions].flatMap((path) => (path ? resolve(request.cwd, path) : []));
  if (!where.clone) return [shelf.folder, ...files];
  const listed = (await where.clone.run(['worktree', 'list', '--porcelain'])).matchAll(/^worktree (.*)$/gm);
  const gitFolder = resolve(await stateOf(where.clone), '..');
  const places = [where.clone.folder, ...[...listed].map(([, path = '']) => path), gitFolder, shelf.folder, ...files];
  return places.filter((path) => statSync(path, { throwIfNoEntry: false }));
}

async function cloneFor(setting: Setting, subject: Case, contender: Contender): Promise<Git> {
  const { where, shelf, request } = setting;
  const { base: commit, repository } = subject;
  const isHere = where.clone && (await where.clone.attempt(['cat-file', '-e', `${commit}^{commit}`])) !== undefined;
  const source = where.clone && isHere ? where.clone.folder : `${where.serverUrl}/${repository}`;
  const root = join(shelf.clonesOf(attemptName(subject, contender)), basename(repository ?? source));
  const past = { source, token: isHere ? undefined : where.token, commit, lenses: contender.lenses };
  return pastClone(new Git(request.cwd, request.environment), root, past);
}

/** The whole pipeline on a local forge, with the gate open. Nothing here can reach GitHub's API. */
async function servicesOn(
  setting: Setting,
  git: Git,
  words: string,
  { config }: Contender,
): Promise<Services & { number: number }> {
  const { request, terminal, signal, folder } = setting;
  const [state, id, user] = [await stateOf(git), `terminal-${randomUUID()}`, IDENTITY.name];
  const forge = localForge({ git, root: git.folder, folder: join(state, 'work'), branch: BASE_BRANCH, user, words });
  const isConfig = (path: string): boolean => CONFIG_PATHS.some((each) => each === path);
  return {
    number: forge.number,
    forge: { ...forge, readFile: async (path) => (isConfig(path) ? undefined : forge.readFile(path)) },
    workspace: workspaceAt({ ...setting, folder: mkdtempSync(join(folder, 'attempt-')) }, git.folder, {
      hidden: [...(await placesOfTheFuture(setting)), folder],
    }),
    store: folderStore(join(state, 'store'), id),
    models: modelAccess(request.environment),
    progress: terminal.progress,
    door: {
      kind: 'terminal',
      user,
      overrides: config,
      ask: async () => ({ approved: true, words: '' }),
      land: async () => 'ready',
    },
    run: { id, attempt: 1 },
    signal,
  };
}

/** Keeps the branch's change as a patch. False if there is none. */
async function keepPatch({ workspace }: Services, { conclusion }: Ending, file: string): Promise<boolean> {
  if (!conclusion?.branch) return false;
  const patch = await workspace.states.patchOf(`refs/heads/${BASE_BRANCH}`, `refs/heads/${conclusion.branch}`);
  copyFileSync(patch, file);
  return statSync(file).size > 0;
}

function stateAfter(stop: StopRecord | undefined): Attempt['state'] {
  if (stop?.reason === 'cancelled') return 'interrupted';
  return stop && MISHAPS.includes(stop.reason) ? 'errored' : 'ended';
}

/** Runs or resumes one configuration on one case, and records it. Returns what kept it from ending, if anything did. */
export async function attempt(setting: Setting, subject: Case, contender: Contender): Promise<StopRecord | undefined> {
  const { shelf, signal } = setting;
  const name = attemptName(subject, contender);
  const before = shelf.record.attempts[name] ?? NEW;
  let began: number | undefined;
  const record = (changes: Partial<Attempt>): void => {
    const seconds = before.seconds + (began === undefined ? 0 : (Date.now() - began) / 1000);
    shelf.record.attempts[name] = { ...(shelf.record.attempts[name] ?? NEW), ...changes, seconds };
    shelf.save();
  };
  let services: Awaited<ReturnType<typeof servicesOn>> | undefined;
  try {
    services = await servicesOn(
      setting,
      await cloneFor(setting, subject, contender),
      subject.statement.text,
      contender,
    );
    if (subject.past) shelf.record.statements[subject.past.trial.fix] = subject.statement;
    began = Date.now();
    record({
      state: 'started',
      cost: contender.config.budget,
      why: 'It was killed, so its whole budget counts until it is resumed.',
    });

    const { number, run } = services;
    const evidence = { kind: 'terminal', run: run.id, words: '' } as const;
    const command = { verb: 'continue', words: '', by: IDENTITY.name, evidence, thread: number } as const;
    let reported = 0;
    const ending = await runPasses(services, { number, command }, (_stage, { charges }) => {
      reported += total(charges);
      record({});
    });
    const { conclusion, stop, note } = ending;
    const state = stateAfter(stop);
    const ready = !stop && conclusion?.outcome === 'ready';
    if (conclusion) writeWhole(shelf.reportOf(name), redact(`${conclusion.report}\n`));
    record({
      state,
      ready,
      why: ready ? '' : redact(stop?.message ?? (note || 'It was left for a person to decide.')),
      cost: conclusion ? total(conclusion.charges) : before.cost + reported,
      models: conclusion ? [...new Set(conclusion.charges.flatMap(({ model }) => model ?? []))] : before.models,
      hasPatch: state === 'ended' && (await keepPatch(services, ending, shelf.patchOf(name))),
    });
    if (state !== 'ended') return stop;
    rmSync(shelf.clonesOf(name), { recursive: true, force: true, maxRetries: 3 });
    return undefined;
  } catch (error) {
    const stop = stopRecord(signal.aborted ? signal.reason : error);
    if (began !== undefined || stop.reason !== 'cancelled')
      record({ state: stop.reason === 'cancelled' ? 'interrupted' : 'errored', why: redact(stop.message) });
    return stop;
  } finally {
    if (services) rmSync(services.workspace.folder, { recursive: true, force: true, maxRetries: 3 });
  }
}
