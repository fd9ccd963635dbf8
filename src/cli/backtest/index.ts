import { homedir, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { requireCredentials } from '../../agent/access.js';
import { dollars } from '../../core/ledger/spend.js';
import { Stop, type StopRecord, stopRecord } from '../../core/stop.js';
import { ProjectFiles } from '../../features/doctor/project-files.js';
import { withLifetime } from '../../stages/lifetime.js';
import { type CliContext, findStateFolder, readContext, requireClone } from '../project/context.js';
import { readModelAccess } from '../project/model-access.js';
import { exitCodeOf } from '../terminal/exit-code.js';
import type { Terminal } from '../terminal/index.js';
import { terminalWording } from '../terminal/wording.js';
import type { BacktestContext, BacktestRequest } from './context.js';
import { checkPredictions, readInstances, writePredictions } from './instances.js';
import { collectFacts, printReport, showReport } from './report.js';
import { runCases } from './schedule.js';
import { findCases, type SearchResults } from './search.js';
import { createWorkspace, requireSandbox } from './services.js';
import { BacktestStore } from './store.js';
import { readVariants } from './variants.js';

/** Checks the flags and keys before any time or money is spent. */
function checkRequest(request: BacktestRequest, variants: BacktestContext['variants']): void {
  const { list, budget, sweBench, predictions } = request;
  for (const flag of ['test', 'setup', 'state'] as const) {
    if (request[flag]?.trim() === '')
      throw new Stop('usage', `\`--${flag}\` is empty.`, 'Give it a value, or leave it out.');
  }
  if (predictions !== undefined && sweBench === undefined)
    throw new Stop('usage', '`--predictions` is for SWE-bench instances.', 'Name their file with `--swe-bench`.');
  if (list) return;
  if (budget === undefined) {
    const remedy = 'Give the total to spend, such as `--budget 50`, or see the cases for free with `--list`.';
    throw new Stop('usage', 'A backtest spends money, but no budget was given.', remedy);
  }
  const highestCaseBudget = Math.max(...variants.map(({ config }) => config.budget));
  if (budget < highestCaseBudget) {
    const cause = `One case may cost up to ${dollars(highestCaseBudget)}, which is more than the whole budget.`;
    throw new Stop('usage', cause, 'Raise `--budget`, or allow each case less with `--case-budget`.');
  }
  if (sweBench !== undefined && !predictions)
    throw new Stop('usage', 'No file was given for the predictions.', 'Add `--predictions predictions.jsonl`.');
  checkPredictions(request, variants);
  for (const { name, config } of variants) {
    if (request.review && config.review.length === 0)
      throw new Stop('usage', `${name} turns the review off.`, 'Give `--config` a file that names some lenses.');
    requireCredentials(
      readModelAccess(request.environment),
      config,
      request.review ? ['reviewer', 'judge'] : undefined,
    );
  }
}

async function resolveStoreFolder(
  { state, sweBench, cwd, environment }: BacktestRequest,
  cli: CliContext,
): Promise<string> {
  if (state !== undefined) return resolve(cwd, state);
  if (sweBench === undefined) return join(await findStateFolder(requireClone(cli)), 'backtest');
  return join(environment.XDG_STATE_HOME || join(homedir(), '.local/state'), 'fix-issue/swe-bench');
}

async function findAndRun(context: BacktestContext, search: SearchResults): Promise<StopRecord | undefined> {
  const { request, cli } = context;
  const isHistory = request.sweBench === undefined;
  if (isHistory || !request.list) await requireSandbox(context);
  const source = isHistory ? createWorkspace(context, requireClone(cli).folder) : undefined;
  if (source) await findCases(context, source, search);
  if (request.list || request.budget === undefined) return undefined;
  const afterEach = (): void => writePredictions(context, search.cases);
  afterEach();
  return runCases(context, { cases: search.cases, budget: request.budget, source, afterEach });
}

/**
 * `fix-issue backtest`: replays past fixes, or SWE-bench instances, through the whole pipeline. Returns the exit code.
 */
export async function backtest(terminal: Terminal, request: BacktestRequest): Promise<number> {
  const rateLimitAbort = new AbortController();
  const cli = await readContext({
    ...request,
    waiting: { signal: rateLimitAbort.signal, note: terminal.progress.warn },
  });
  terminal.wording = terminalWording(cli.home.wording);
  const root = request.sweBench === undefined ? requireClone(cli).folder : (cli.clone?.folder ?? request.cwd);
  const variants = readVariants(request, new ProjectFiles(root, '.', cli.home.configPaths));
  checkRequest(request, variants);
  const cases = request.sweBench === undefined ? [] : readInstances(request, request.sweBench);
  const search: SearchResults = { cases, passedOver: [], shortfall: '' };

  const store = new BacktestStore(await resolveStoreFolder(request, cli));
  return withLifetime({ temporary: tmpdir(), atTerminal: true }, async ({ folder, signal }) => {
    signal.addEventListener('abort', () => {
      terminal.progress.warn('Stopping and saving progress. Press Ctrl-C again to exit at once.');
      rateLimitAbort.abort(signal.reason);
    });
    const context: BacktestContext = { terminal, request, cli, store, variants, folder, signal };
    if (request.review) return (await import('./review/index.js')).backtestReview(context);
    const stop = await findAndRun(context, search).catch((error: unknown) =>
      stopRecord(signal.aborted ? signal.reason : error),
    );
    const facts = collectFacts(context, search);
    if (!stop || search.cases.length > 0) showReport(context, facts);
    if (stop) terminal.error(stop);
    if (request.json) printReport(context, facts, stop);
    return stop ? exitCodeOf({ conclusion: undefined, stop }) : Number(search.cases.length === 0);
  }).finally(() => store.close());
}
