import { homedir, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { requireCredentials } from '../../agent/access.js';
import { dollars } from '../../core/ledger/spend.js';
import { Stop, type StopRecord, stopRecord } from '../../core/stop.js';
import { withLifetime } from '../../stages/lifetime.js';
import { unlessCancelled } from '../../workspace/cancellation.js';
import { sandboxProblem } from '../../workspace/sandbox/shell.js';
import { requireClone, stateOf, type Whereabouts, whereabouts } from '../place.js';
import { exitCodeOf, modelAccess } from '../run.js';
import type { Terminal } from '../terminal.js';
import { contendersFor } from './contenders.js';
import { checkPredictions, readInstances, writePredictions } from './instances.js';
import { factsOf, printReport, showReport } from './report.js';
import type { BacktestRequest, Setting } from './request.js';
import { runCases } from './schedule.js';
import { type Finds, findCases } from './search.js';
import { workspaceAt } from './services.js';
import { Shelf } from './shelf.js';

/** Whatever would fail after time or money was spent is tried first. */
function checkRequest(request: BacktestRequest, contenders: Setting['contenders']): void {
  const { list, budget, sweBench, predictions } = request;
  for (const flag of ['test', 'setup', 'state'] as const) {
    if (request[flag]?.trim() === '')
      throw new Stop('usage', `\`--${flag}\` is empty.`, 'Give it a value, or leave it out.');
  }
  if (predictions !== undefined && sweBench === undefined)
    throw new Stop('usage', '`--predictions` is for SWE-bench instances.', 'Name their file with `--swe-bench`.');
  if (list) return;
  if (budget === undefined) {
    const remedy = 'Give the most to spend in all, such as `--budget 50`, or see the cases for nothing with `--list`.';
    throw new Stop('usage', 'A backtest spends money, and has no budget.', remedy);
  }
  const dearest = Math.max(...contenders.map(({ config }) => config.budget));
  if (budget < dearest) {
    const cause = `One case may cost up to ${dollars(dearest)}, which is more than the whole budget.`;
    throw new Stop('usage', cause, 'Raise `--budget`, or allow each case less with `--case-budget`.');
  }
  if (sweBench !== undefined && !predictions)
    throw new Stop('usage', 'The predictions have nowhere to go.', 'Add `--predictions predictions.jsonl`.');
  checkPredictions(request, contenders);
  for (const { config } of contenders) requireCredentials(modelAccess(request.environment), config);
}

async function folderFor({ state, sweBench, cwd, environment }: BacktestRequest, where: Whereabouts): Promise<string> {
  if (state !== undefined) return resolve(cwd, state);
  if (sweBench === undefined) return join(await stateOf(requireClone(where)), 'backtest');
  return join(environment.XDG_STATE_HOME || join(homedir(), '.local/state'), 'fix-issue/swe-bench');
}

async function findAndRun(setting: Setting, finds: Finds): Promise<StopRecord | undefined> {
  const { request, where, contenders, terminal, signal } = setting;
  const isHistory = request.sweBench === undefined;
  if (isHistory || !request.list) {
    const confined = contenders.filter(({ config }) => config.sandbox !== 'none');
    const problem =
      confined.length > 0 && (await unlessCancelled(signal, sandboxProblem(request.environment, setting.folder)));
    if (problem) throw problem;
    if (confined.length < contenders.length)
      terminal.progress.warn(
        "The sandbox is off: the repository's and the model's commands run as you, and could find the real fix.",
      );
  }
  const source = isHistory ? workspaceAt(setting, requireClone(where).folder) : undefined;
  if (source) await findCases(setting, source, finds);
  if (request.list || request.budget === undefined) return undefined;
  const afterEach = (): void => writePredictions(setting, finds.cases);
  afterEach();
  return runCases(setting, { cases: finds.cases, budget: request.budget, source, afterEach });
}

/** Replays past fixes, or SWE-bench instances, through the whole pipeline. Returns the exit code. */
export async function backtest(terminal: Terminal, request: BacktestRequest): Promise<number> {
  const impatience = new AbortController();
  const where = await whereabouts({ ...request, waiting: { signal: impatience.signal, note: terminal.progress.warn } });
  const root = request.sweBench === undefined ? requireClone(where).folder : (where.clone?.folder ?? request.cwd);
  const contenders = contendersFor(request, root);
  checkRequest(request, contenders);
  const cases = request.sweBench === undefined ? [] : readInstances(request, request.sweBench);
  const finds: Finds = { cases, passedOver: [], shortfall: '' };

  const shelf = new Shelf(await folderFor(request, where));
  return withLifetime({ temporary: tmpdir(), impatient: true }, async ({ folder, signal }) => {
    signal.addEventListener('abort', () => {
      terminal.progress.warn('Stopping, and saving what is done. Ctrl-C again leaves at once.');
      impatience.abort(signal.reason);
    });
    const setting: Setting = { terminal, request, where, shelf, contenders, folder, signal };
    const stop = await findAndRun(setting, finds).catch((error: unknown) =>
      stopRecord(signal.aborted ? signal.reason : error),
    );
    const facts = factsOf(setting, finds);
    if (!stop || finds.cases.length > 0) showReport(setting, facts);
    if (stop) terminal.error(stop);
    if (request.json) printReport(setting, facts, stop);
    return stop ? exitCodeOf({ conclusion: undefined, stop }) : Number(finds.cases.length === 0);
  }).finally(() => shelf.close());
}
