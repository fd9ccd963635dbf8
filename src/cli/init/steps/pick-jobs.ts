// Decides which jobs the proposal follows: CI's own, and conventional ones where CI does not say.

import type { ProjectFiles } from '../../../features/doctor/project-files.js';
import { type Ci, originOf } from '../ci/job.js';
import { conventionalJobs, usualInstall } from '../conventions/index.js';
import { unknownActions } from './actions.js';
import { isStatic } from './purpose.js';
import { byRank, isMainJob, isSideJob, isVariant, type PickedJob } from './rank-jobs.js';
import { type JobSteps, readJobSteps } from './read-job.js';
import { addStaticJobs } from './static-jobs.js';
import { hasOnlySpecialTests, pickTestJobs } from './test-jobs.js';
import { withCiToolchain, withOwnRust, withTools } from './toolchains.js';

/** Adds the install that CI leaves to an action or to the first build. Only the setup may download from every host. */
function withInstalls(files: ProjectFiles, picked: PickedJob): PickedJob {
  const installs = picked.checks.flatMap(({ language, cwd, env, text }) => {
    // Each Gemfile is installed by itself, while other installs also serve the folders below them.
    const serves = (folder: string): boolean =>
      folder === cwd || (language !== 'ruby' && (folder === '.' || cwd.startsWith(`${folder}/`)));
    const isInstalled = picked.commands.some(
      (each) => each.purpose === 'install' && each.language === language && !each.obstacle && serves(each.cwd),
    );
    const steps = language && !isInstalled ? usualInstall(files, { language, cwd, text }) : [];
    return readJobSteps(files, {
      ...picked.job,
      steps: steps.map((step) => ({ ...step, env, origin: 'the usual install' })),
    }).commands;
  });
  const commands = installs.map((command) => ({ ...command, purpose: 'install' as const }));
  // What comes first may make the wrapper executable, or write its settings.
  const start = picked.commands.findIndex(({ purpose }) => purpose !== 'files');
  return { ...picked, commands: picked.commands.toSpliced(Math.max(start, 0), 0, ...commands) };
}

/** A conventional job, prepared as CI prepares the tests of that language which could not be followed. */
function inPlaceOfCiTests(usual: PickedJob, jobs: JobSteps[]): PickedJob {
  const language = usual.checks[0]?.language;
  const main = byRank(jobs).find(
    (each) =>
      isMainJob(each) &&
      each.commands.some(({ obstacle, purpose }) => obstacle && ['test', 'build', 'other'].includes(purpose)) &&
      each.commands.some((command) => command.purpose === 'install' && command.language === language),
  );
  if (!language || !main) return usual;
  const prepares = main.commands.filter(
    ({ purpose, obstacle }) => ['install', 'containers'].includes(purpose) && !obstacle,
  );
  const origin = originOf(main.job);
  const installs = prepares.map((command) => ({ ...command, step: { ...command.step, origin } }));
  const job = { ...usual.job, services: main.job.services ?? {}, steps: [...main.job.steps, ...usual.job.steps] };
  return {
    ...usual,
    job,
    tools: main.tools.length > 0 ? main.tools.map((step) => ({ ...step, origin })) : usual.tools,
    commands: [...installs, ...usual.commands],
  };
}

export function pickJobs(files: ProjectFiles, ci: Ci, gating: JobSteps[]): PickedJob[] {
  const canRun = ({ job }: JobSteps): boolean => !job.obstacle;
  const runsTests = ({ commands }: JobSteps): boolean => commands.some(({ purpose }) => purpose === 'test');
  const others = gating.some(runsTests) ? [] : (ci.otherJobs ?? []).map((job) => readJobSteps(files, job));
  const all = [...gating, ...others.filter((each) => pickTestJobs(files, [each]).length > 0)];
  const jobs = all.filter(canRun);
  const fallback = conventionalJobs(files).map((job) => withCiToolchain(readJobSteps(files, job), all));

  const [testJobs, usualTestJobs] = [pickTestJobs(files, jobs), pickTestJobs(files, fallback)];
  // If the main test job was not understood, the usual command is nearer to it than a smoke test or a benchmark.
  const languages = usualTestJobs.flatMap(({ checks }) => checks.map(({ language }) => language));
  const isAside = (each: PickedJob): boolean =>
    isSideJob(each) && !each.checks.some(({ language }) => !language || languages.includes(language));
  const missesMain =
    jobs.some((each) => runsTests(each) && !isSideJob(each) && pickTestJobs(files, [each]).length === 0) ||
    (!testJobs.some(isMainJob) && all.some((each) => isMainJob(each) && runsTests(each) && !canRun(each)));
  const takesUsual =
    usualTestJobs.length > 0 &&
    testJobs.every((each) => isVariant(each) || isAside(each) || (missesMain && hasOnlySpecialTests(each)));
  // Where CI has static checks of its own, the usual ones would only repeat them.
  const hasStatic = addStaticJobs([], jobs).length > 0;
  const usual = usualTestJobs.map((each) => ({
    ...inPlaceOfCiTests(each, jobs),
    checks: each.checks.filter((check) => !(hasStatic && isStatic(check))),
  }));
  const fromCi = addStaticJobs(takesUsual ? usual : testJobs, jobs);
  const mayMissChecks =
    fromCi.length === 0 ||
    ci.unreadable.some((name) => /lint|quality|check|style|standard|\bci\b/i.test(name)) ||
    jobs.some(({ job }) => unknownActions(files, job.steps).some((name) => /rubocop|eslint|phpstan|phpcs/.test(name)));
  const picked = (mayMissChecks ? addStaticJobs(fromCi, fallback) : fromCi).map((each) => withTools(each, fallback));
  const agent = ci.agentSetup ? [{ ...readJobSteps(files, ci.agentSetup), checks: [] }] : [];
  return [...picked.map((each) => withInstalls(files, withOwnRust(each, picked))), ...agent];
}
