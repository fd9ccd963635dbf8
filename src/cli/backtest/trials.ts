import { runnableAmong } from '../../core/backtest/past-fixes.js';
import type { Trial, Verdict } from '../../core/backtest/record.js';
import { appliesTo, type Check } from '../../core/checks.js';
import { configuredChecks } from '../../core/config.js';
import { digestOf } from '../../core/digest.js';
import { isTestFile } from '../../core/test-files.js';
import { redactDeep } from '../../text/redact.js';
import { Grader } from '../../workspace/backtest/grader.js';
import type { PastFix } from '../../workspace/backtest/history.js';
import { IDENTITY } from '../../workspace/backtest/past-clone.js';
import { unlessCancelled } from '../../workspace/cancellation.js';
import { ProjectFiles } from '../../workspace/project-files.js';
import { readSetupEnv } from '../../workspace/setup-env/read.js';
import { Workspace, type WorkspaceOptions } from '../../workspace/workspace.js';
import { toolingOf } from '../init/stacks/index.js';
import { shellWord } from '../init/stacks/stack.js';
import type { Setting } from './request.js';

const TESTS = /test|spec/i;
const BUILDS = /build|compile/i;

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

/** The checks that test the changed files, after those that build them. A linter's opinion is no part of a grade. */
function commandFrom(checks: Check[], changed: string[]): string | undefined {
  const wanted = checks.filter((check) => appliesTo(check, changed));
  if (!wanted.some(({ name }) => TESTS.test(name))) return undefined;
  const chosen = wanted.filter(({ name }) => TESTS.test(name) || BUILDS.test(name));
  if (chosen.length === 1 && !chosen[0]?.cwd) return chosen[0]?.run;
  return chosen.map(({ run, cwd }) => `(${cwd ? `cd ${shellWord(cwd)} && ` : ''}${run}\n)`).join(' && ');
}

/** From the flags, else the configuration, else what `init` would have written at that commit. */
function trialFor({ request, contenders }: Setting, fix: PastFix, files: ProjectFiles): Trial | undefined {
  const [{ config }] = contenders;
  const changed = fix.files.map(({ path }) => path);
  const tests = changed.filter((path) => isTestFile(path));
  const tooling = toolingOf(files, []);
  const recognised = Object.entries(tooling.checks).map(([name, check]) =>
    typeof check === 'string' ? { name, run: check } : { name, ...check, paths: [check.cwd] },
  );
  const named = runnableAmong(tests.filter((path) => files.has(path))).map((path) =>
    shellWord(path.replace(/^-/, './-')),
  );
  const run =
    request.test?.replaceAll('{files}', () => named.join(' ')) ??
    commandFrom(configuredChecks(config) ?? [], changed) ??
    commandFrom(recognised, changed);
  return run
    ? { fix: fix.commit, base: fix.parents[0] ?? '', tests, setup: config.setup ?? tooling.setup, run }
    : undefined;
}

function withGrader<T>(
  setting: Setting,
  scratch: Workspace,
  trial: Trial,
  work: (grader: Grader) => Promise<T>,
): Promise<T> {
  const { contenders, request, signal } = setting;
  return Grader.on(scratch, trial, { config: contenders[0].config, timeout: request.timeout, signal }, work);
}

async function inScratch<T>(
  setting: Setting,
  source: Workspace,
  commit: string,
  work: (scratch: Workspace) => Promise<T>,
): Promise<T> {
  return redactDeep(await unlessCancelled(setting.signal, source.withScratchClone(commit, { installed: false }, work)));
}

/** Whether a past fix is a case, as the record has it, or else as it is seen now. */
export async function verdictOn(setting: Setting, source: Workspace, fix: PastFix): Promise<Verdict> {
  const { request, contenders, shelf, terminal } = setting;
  const [{ config }] = contenders;
  const means = [request.test, request.timeout, config.setup, config.checks, config.sandbox, config.allow];
  const key = `${fix.commit}-${digestOf(JSON.stringify(means)).slice(0, 10)}`;
  const known = shelf.record.verdicts[key];
  if (known && (known.kept || !request.recheck)) return known;

  const verdict = await inScratch(setting, source, fix.commit, async (scratch): Promise<Verdict> => {
    const trial = trialFor(setting, fix, new ProjectFiles(scratch.repository.git.folder));
    if (!trial) return { kept: false, why: 'No test command is known for it.', detail: '', unrunnable: true };
    terminal.progress.note(`running ${[...trial.setup, trial.run].join('; ').replaceAll('\n', '')}`);
    return withGrader(setting, scratch, trial, (grader) => grader.verify());
  });
  shelf.record.verdicts[key] = verdict;
  shelf.save();
  return verdict;
}

export function gradeOf(setting: Setting, source: Workspace, trial: Trial, patch: string): ReturnType<Grader['grade']> {
  return inScratch(setting, source, trial.fix, (scratch) =>
    withGrader(setting, scratch, trial, (grader) => grader.grade(patch)),
  );
}
