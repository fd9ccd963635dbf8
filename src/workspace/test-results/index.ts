import { mkdir, mkdtemp, readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Answer, TestResults } from '../../core/checks/test-results.js';
import type { CommandRunner, Ran } from '../command-runner.js';
import { combine, type RunnerRuns } from './combine.js';
import { type Candidate, readConsole } from './console.js';
import { type NamedReports, watchReports } from './named-reports.js';
import { ReportFiles } from './report-files.js';
import { type Context, countsOf, notKnown, type Request, type Run, stopped } from './runner.js';
import { mayHideRunner, RUNNERS, runsTasks, startsRunner } from './runners.js';
import { type Step, stepsOf, withArguments } from './steps.js';

export { runnerOf } from './runners.js';

export interface TestOptions {
  cwd?: string;
  timeoutMs?: number;
  /** The report files that the command writes, as globs relative to `cwd`. */
  report?: string[];
}

const KILLED = 137;

export type TestRun = Ran & { results: TestResults; steps: Step[] };

/** Runs a command, and says which tests ran, how each ended, and whether the test runners reached their end. */
export async function runTests(commands: CommandRunner, command: string, options: TestOptions = {}): Promise<TestRun> {
  const { cwd = '.', timeoutMs, report = [] } = options;
  const { root } = commands.tree;
  const folder = join(root, cwd);
  const steps = await stepsOf(command, folder);
  // An earlier command may have removed its temporary folder.
  await mkdir(commands.shell.scratch, { recursive: true });
  const scratch = await mkdtemp(join(commands.shell.scratch, 'reports-'));
  const files = new ReportFiles(commands.tree, scratch);
  const candidates = candidatesFor({ steps, folder, root, scratch, files });
  const requests: Request[] = [];
  try {
    for (const candidate of candidates) requests.push(await ask(candidate));
    const readNamed = await watchReports(files, folder, report);
    const ran = await commands.run(await withRequests(command, folder, candidates, requests), { cwd, timeoutMs });
    for (const request of requests) request.close?.();

    const shown = await readConsole(ran.logFile, candidates);
    const found: RunnerRuns[] = [];
    const doubts: Answer[] = [];
    for (const [index, { runner, context }] of candidates.entries()) {
      const runs = (await requests[index]?.read?.(shown[index] ?? [])) ?? shown[index] ?? [];
      found.push({ runner: runner.name, runs });
      if (runs.length === 0 && context.own.some((step) => !step.conditional)) {
        doubts.push(notKnown(`${runner.name} gave no results`));
      }
    }
    const merged = withNamedReports({ found, doubts }, await readNamed());
    if (ran.timedOut || ran.exitCode === KILLED)
      merged.doubts.unshift(stopped(`the command ${ran.timedOut ? 'timed out' : 'was killed'}`));
    return {
      ...ran,
      command,
      steps,
      results: combine(merged.found, merged.doubts, { root, scratch: commands.shell.scratch }),
    };
  } finally {
    for (const request of requests) request.close?.();
    await rm(scratch, { recursive: true, force: true }).catch(() => undefined);
  }
}

/** The runners that the command starts, or all of them if it may hide one. */
function candidatesFor(shared: Omit<Context, 'own'>): Candidate[] {
  const candidates = RUNNERS.map((runner) => {
    const own = shared.steps.filter((step) => startsRunner(runner, step));
    return { runner, context: { ...shared, own, folder: own[0]?.folder ?? shared.folder } };
  });
  return mayHideRunner(shared.steps) ? candidates : candidates.filter(({ context }) => context.own.length > 0);
}

/** A hidden runner is asked for its report only behind a task runner, and in a project of its kind. */
async function ask({ runner, context }: Candidate): Promise<Request> {
  if (context.own.length === 0) {
    const folders = context.steps.filter(runsTasks).flatMap((step) => [step.folder, context.root]);
    const names = await Promise.all([...new Set(folders)].map((folder) => readdir(folder).catch(() => [])));
    if (!names.flat().some((name) => runner.projectFile?.test(name))) return {};
  }
  return (await runner.ask?.(context)) ?? {};
}

async function withRequests(
  command: string,
  folder: string,
  candidates: Candidate[],
  requests: Request[],
): Promise<string> {
  const last = candidates.findIndex(({ context }) => context.own.some((step) => step === context.steps.at(-1)));
  const args = requests[last]?.args;
  const extended = (args && (await withArguments(command, folder, args))) ?? command;
  const variables = [...new Set(requests.flatMap((request) => request.variables ?? []))];
  return variables.length > 0 ? `export ${variables.join(' ')}; ${extended}` : extended;
}

/** A check's own reports give the tests. The console still says what did not load, and whether a runner stopped early. */
function withNamedReports(seen: NamedReports, named: NamedReports): NamedReports {
  if (named.found.length === 0) return { found: seen.found, doubts: [...named.doubts, ...seen.doubts] };
  const failuresIn = ({ found }: NamedReports): number =>
    found.flatMap(({ runs }) => runs).reduce((sum, run) => sum + (run.counts?.failed ?? 0), 0);
  const doubts = [...named.doubts];
  if (failuresIn(seen) > failuresIn(named)) doubts.push(notKnown('the output shows more failures than the reports do'));
  const withoutTests = (run: Run): Run => ({ ...run, tests: [], counts: countsOf([]) });
  return {
    found: [
      ...seen.found.map((one) => ({ ...one, runs: one.runs.map(withoutTests) })),
      ...named.found.map((one, index) => ({
        ...one,
        runs: one.runs.map((run, at) => ({
          ...run,
          continues: index + at > 0 || seen.found.some(({ runs }) => runs.length > 0),
        })),
      })),
    ],
    doubts,
  };
}
