import { appliesTo, type Check } from '../../core/checks/checks.js';
import { isTestFile } from '../../core/checks/test-files.js';
import { configuredChecks } from '../../core/config/config.js';
import { ProjectFiles } from '../../features/doctor/project-files.js';
import { shellQuoted } from '../../text/shell-command.js';
import type { Workspace } from '../../workspace/workspace.js';
import { chooseTooling } from '../init/steps/index.js';
import type { BacktestContext } from './context.js';
import { runnableTests } from './past-fixes.js';
import type { Trial } from './record.js';

const NO_CI = { jobs: [], agentSetup: undefined, unreadable: [] };
const TESTS = /test|spec/i;
const BUILDS = /build|compile/i;

/** One command from the build and test checks that apply to the changed files. Linters are left out of a grade. */
function commandFrom(checks: Check[], changed: string[]): string | undefined {
  const wanted = checks.filter((check) => appliesTo(check, changed));
  if (!wanted.some(({ name }) => TESTS.test(name))) return undefined;
  const chosen = wanted.filter(({ name }) => TESTS.test(name) || BUILDS.test(name));
  if (chosen.length === 1 && !chosen[0]?.cwd) return chosen[0]?.run;
  return chosen.map(({ run, cwd }) => `(${cwd ? `cd ${shellQuoted(cwd)} && ` : ''}${run}\n)`).join(' && ');
}

/**
 * Chooses the setup and test commands: from the flags, else the configuration, else what is usual for the project.
 * The workspace must have the fix checked out.
 */
export async function chooseTrial(
  { request, variants: [{ config }] }: BacktestContext,
  { repository }: Workspace,
  { fix, base }: Pick<Trial, 'fix' | 'base'>,
): Promise<Trial | undefined> {
  const files = new ProjectFiles(repository.git.folder);
  const changed = (await repository.listChangedFiles(base, fix)).map(({ path }) => path);
  const tests = changed.filter((path) => isTestFile(path));
  const tooling = chooseTooling(files, NO_CI);
  const detected = Object.entries(tooling.checks).map(([name, { run, cwd }]) => ({
    name,
    run,
    ...(cwd && { cwd, paths: [cwd] }),
  }));
  const testArguments = runnableTests(tests.filter((path) => files.has(path))).map((path) =>
    shellQuoted(path.replace(/^-/, './-')),
  );
  const run =
    request.test?.replaceAll('{files}', () => testArguments.join(' ')) ??
    commandFrom(configuredChecks(config) ?? [], changed) ??
    commandFrom(detected, changed);
  return run ? { fix, base, tests, setup: config.setup ?? tooling.setup.map((line) => line.run), run } : undefined;
}
