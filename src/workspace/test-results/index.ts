import { mkdir, mkdtemp, readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Answer, TestResults } from '../../core/checks/test-results.js';
import type { CommandRun, CommandRunner } from '../commands/command-runner.js';
import { combine, type RunnerRuns } from './combine.js';
import { type Candidate, readConsole } from './console.js';
import { type NamedReports, watchReports } from './named-reports.js';
import { ReportFiles } from './report-files.js';
import { countsOf, notKnown, type ReportRequest, type Run, type RunnerContext, stopped } from './runner.js';
import { mayHideRunner, RUNNERS, runsTasks, startsRunner } from './runners.js';
import { resolveSteps, type Step, withArguments } from './steps.js';

export { runnerOf } from './runners.js';

export interface TestOptions {
  cwd?: string;
  timeoutMs?: number;
  /** What progress lines call it. */
  label?: string;
  /** The report files that the command writes, as globs relative to `cwd`. */
  report?: string[];
}

const KILLED = 137;

export type TestRun = CommandRun & { results: TestResults; steps: Step[] };

/** Runs a command, and reports which tests ran, how each ended, and whether the test runners finished. */
export async function runTests(commands: CommandRunner, command: string, options: TestOptions = {}): Promise<TestRun> {
  const { cwd = '.', timeoutMs, report = [] } = options;
  const { root } = commands.tree;
  const folder = join(root, cwd);
  const steps = await resolveSteps(command, folder);
  // An earlier command may have removed its temporary folder.
  await mkdir(commands.shell.scratch, { recursive: true });
  const scratch = await mkdtemp(join(commands.shell.scratch, 'reports-'));
  const files = new ReportFiles(commands.tree, scratch);
  const candidates = candidatesFor({ steps, folder, root, scratch, files });
  const requests: ReportRequest[] = [];
  try {
    for (const candidate of candidates) requests.push(await requestReport(candidate));
    const readNamed = await watchReports(files, folder, report);
    const commandRun = await commands.run(await withRequests(command, folder, candidates, requests), {
      cwd,
      timeoutMs,
      label: options.label ?? 'the test',
    });
    for (const request of requests) request.close?.();

    const consoleRuns = await readConsole(commandRun.logFile, candidates);
    const found: RunnerRuns[] = [];
    const caveats: Answer[] = [];
    for (const [index, { runner, context }] of candidates.entries()) {
      const runs = (await requests[index]?.read?.(consoleRuns[index] ?? [])) ?? consoleRuns[index] ?? [];
      found.push({ runner: runner.name, runs });
      if (runs.length === 0 && context.ownSteps.some((step) => !step.conditional)) {
        caveats.push(notKnown(`${runner.name} gave no results`));
      }
    }
    const merged = withNamedReports({ found, caveats }, await readNamed());
    if (commandRun.timedOut || commandRun.exitCode === KILLED)
      merged.caveats.unshift(stopped(`the command ${commandRun.timedOut ? 'timed out' : 'was killed'}`));
    return {
      ...commandRun,
      command,
      steps,
      results: combine(merged.found, merged.caveats, { root, scratch: commands.shell.scratch }),
    };
  } finally {
    for (const request of requests) request.close?.();
    await rm(scratch, { recursive: true, force: true }).catch(() => undefined);
  }
}

/** The runners that the command starts, or all runners if it may start one indirectly. */
function candidatesFor(shared: Omit<RunnerContext, 'ownSteps'>): Candidate[] {
  const candidates = RUNNERS.map((runner) => {
    const ownSteps = shared.steps.filter((step) => startsRunner(runner, step));
    return { runner, context: { ...shared, ownSteps, folder: ownSteps[0]?.folder ?? shared.folder } };
  });
  return mayHideRunner(shared.steps) ? candidates : candidates.filter(({ context }) => context.ownSteps.length > 0);
}

/**
 * Asks a runner for its report. One that no step starts directly is asked only behind a task runner, in a project of
 * its kind.
 */
async function requestReport({ runner, context }: Candidate): Promise<ReportRequest> {
  if (context.ownSteps.length === 0) {
    const folders = context.steps.filter(runsTasks).flatMap((step) => [step.folder, context.root]);
    const names = await Promise.all([...new Set(folders)].map((folder) => readdir(folder).catch(() => [])));
    if (!names.flat().some((name) => runner.projectFile?.test(name))) return {};
  }
  return (await runner.requestReport?.(context)) ?? {};
}

/** Adds the requests' variables and arguments to the command. */
async function withRequests(
  command: string,
  folder: string,
  candidates: Candidate[],
  requests: ReportRequest[],
): Promise<string> {
  const last = candidates.findIndex(({ context }) => context.ownSteps.some((step) => step === context.steps.at(-1)));
  const args = requests[last]?.args;
  const extended = (args && (await withArguments(command, folder, args))) ?? command;
  const variables = [...new Set(requests.flatMap((request) => request.variables ?? []))];
  return variables.length > 0 ? `export ${variables.join(' ')}; ${extended}` : extended;
}

/**
 * Takes the tests from a check's own reports. The console output still says what did not load, and whether a runner
 * stopped early.
 */
function withNamedReports(detected: NamedReports, named: NamedReports): NamedReports {
  if (named.found.length === 0) return { found: detected.found, caveats: [...named.caveats, ...detected.caveats] };
  const failuresIn = ({ found }: NamedReports): number =>
    found.flatMap(({ runs }) => runs).reduce((sum, run) => sum + (run.counts?.failed ?? 0), 0);
  const caveats = [...named.caveats];
  if (failuresIn(detected) > failuresIn(named))
    caveats.push(notKnown('the output shows more failures than the reports do'));
  const withoutTests = (run: Run): Run => ({ ...run, tests: [], counts: countsOf([]) });
  return {
    found: [
      ...detected.found.map((one) => ({ ...one, runs: one.runs.map(withoutTests) })),
      ...named.found.map((one, index) => ({
        ...one,
        runs: one.runs.map((run, at) => ({
          ...run,
          isContinuation: index + at > 0 || detected.found.some(({ runs }) => runs.length > 0),
        })),
      })),
    ],
    caveats,
  };
}
