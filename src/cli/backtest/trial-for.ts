import { appliesTo, type Check } from '../../core/checks/checks.js';
import { isTestFile } from '../../core/checks/test-files.js';
import { configuredChecks } from '../../core/config/config.js';
import { ProjectFiles } from '../../features/doctor/project-files.js';
import { shellQuoted } from '../../text/shell-command.js';
import type { Workspace } from '../../workspace/workspace.js';
import { toolingOf } from '../init/stacks/index.js';
import { runnableAmong } from './past-fixes.js';
import type { Trial } from './record.js';
import type { Setting } from './request.js';

const TESTS = /test|spec/i;
const BUILDS = /build|compile/i;

/** The checks that test the changed files, after those that build them. A linter's opinion is no part of a grade. */
function commandFrom(checks: Check[], changed: string[]): string | undefined {
  const wanted = checks.filter((check) => appliesTo(check, changed));
  if (!wanted.some(({ name }) => TESTS.test(name))) return undefined;
  const chosen = wanted.filter(({ name }) => TESTS.test(name) || BUILDS.test(name));
  if (chosen.length === 1 && !chosen[0]?.cwd) return chosen[0]?.run;
  return chosen.map(({ run, cwd }) => `(${cwd ? `cd ${shellQuoted(cwd)} && ` : ''}${run}\n)`).join(' && ');
}

/** From the flags, else the configuration, else what `init` would have written. `scratch` stands at the fix. */
export async function trialFor(
  { request, contenders: [{ config }] }: Setting,
  { repository }: Workspace,
  { fix, base }: Pick<Trial, 'fix' | 'base'>,
): Promise<Trial | undefined> {
  const files = new ProjectFiles(repository.git.folder);
  const changed = (await repository.changedFiles(base, fix)).map(({ path }) => path);
  const tests = changed.filter((path) => isTestFile(path));
  const tooling = toolingOf(files, []);
  const recognised = Object.entries(tooling.checks).map(([name, check]) =>
    typeof check === 'string' ? { name, run: check } : { name, ...check, paths: [check.cwd] },
  );
  const named = runnableAmong(tests.filter((path) => files.has(path))).map((path) =>
    shellQuoted(path.replace(/^-/, './-')),
  );
  const run =
    request.test?.replaceAll('{files}', () => named.join(' ')) ??
    commandFrom(configuredChecks(config) ?? [], changed) ??
    commandFrom(recognised, changed);
  return run ? { fix, base, tests, setup: config.setup ?? tooling.setup, run } : undefined;
}
