// Picks the jobs to follow: the main test job of each project, and the jobs that add a lint, type or format check.

import { posix } from 'node:path';
import { type CiJob, nameOf } from '../ci/job.js';
import { actionName, isRustToolchain } from './actions.js';
import { type Command, isNeededSecret } from './commands.js';
import { isCheck, isStatic, isSureTest, MAIN_TEST_NAME } from './purpose.js';
import type { JobSteps } from './read-job.js';

/** A job, and those of its commands that become checks. */
export interface PickedJob extends JobSteps {
  checks: Command[];
}

const MAX_TEST_JOBS = 12;
/** Folders whose manifests are not the project's own. */
export const SIDE_FOLDER =
  /^(docs?|examples?|samples?|demos?|\w+-tests?|tests?(?=\/(?!build))|e2e|fixtures|bench(es|marks?)?|fuzz|vendor|third[-_]party|node_modules|templates?|scripts|tools|contrib|website|www|playground)(\/|$)/i;
/** Words in the name of a job that checks something other than the project as it is usually built. */
const SIDE_JOB =
  /\b(e2e|integration|bench\w*|codspeed|perf\w*|fuzz\w*|docs?|documentation|www|website|examples?|compat\w*|lowest|minimal|min|msrv|nightly|beta|canary|race|acceptance|valgrind|miri|memray|\w*san|sanitiz\w*|wasm\w*|cross|android|ios|browsers?|release|publish|deploy|preview|smoke|alternative|downstream|third.party|size|codeql|audit|debug|legacy|dist|native|package|packaging|ecosystem|deno|bun|abi|semver|changelog|disabled|no.std)\b/i;
const MAIN_JOB =
  /^((run|unit)[-_]?)?(tests?|unit|pytest|specs?|rspec|phpunit|build|ci|main|linux|ubuntu)([-_](and[-_])?(unit|tests?|linux|ubuntu))?$/i;

const LINT_JOB =
  /lint|\b(format\w*|fmt|style|typing|type-?check\w*|static|quality|licen[sc]e|spell\w*)\b|^(checks?|types)$/i;

const isUsable = ({ obstacle, cwd, text }: Command): boolean =>
  !obstacle && !SIDE_FOLDER.test(/^(?:npm|pnpm|yarn) .*(?:--dir|--prefix|--cwd|-C)[= ](\S+)/.exec(text)?.[1] ?? cwd);
const testsOf = ({ commands }: JobSteps): Command[] =>
  commands.filter((each) => each.purpose === 'test' && isUsable(each));
const isRootBuild = ({ text, cwd }: Command): boolean => cwd === '.' && /^(npm|pnpm|yarn|bun)( run)? build$/.test(text);
/** The one package of a workspace that the command is for. */
const packageOf = ({ text }: Command): string | undefined =>
  /^(?:npm|pnpm|yarn|cargo) (?:.* )?(?:--workspace=|(?:-w|-p|-F|--filter|--package|workspace)[= ])(\w\S*|@\S+)/.exec(
    text,
  )?.[1];
const fileName = ({ job }: JobSteps): string => posix.parse(job.file).name.replace(/^\./, '');

function testsInstalledCopy({ commands }: JobSteps): boolean {
  const install = commands.findIndex(({ purpose }) => purpose === 'self-install');
  return install >= 0 && install < commands.findIndex(({ purpose }) => purpose === 'test');
}

/** Its checks are run by a language's own tools, which work the same on Linux. */
const isPortable = ({ commands }: JobSteps): boolean => commands.filter(isCheck).every(({ language }) => language);

/** Nix builds through a daemon, which the sandbox cannot reach. */
const usesNix = ({ tools }: JobSteps): boolean => tools.some((step) => 'uses' in step && /\bnix\b/.test(step.uses));
const isOnlyGuessed = (steps: JobSteps): boolean =>
  !MAIN_JOB.test(steps.job.id.replace(/^(tests?)[-_].*/, '$1')) && testsOf(steps).every(({ isGuess }) => isGuess);

const isSideName = (name: string): boolean =>
  SIDE_JOB.test(
    name
      .replaceAll('_', '-')
      .replace(/continuous-integration| integration$|python-package|-and-(release|publish|deploy)/gi, ''),
  );

/** A workflow's name says nothing about its jobs if one of `picked` is in it too. */
export function isSideJob(steps: JobSteps, picked: JobSteps[] = []): boolean {
  const file = !steps.job.id || picked.some(({ job }) => job.file === steps.job.file) ? '' : fileName(steps);
  return (
    Boolean(steps.job.secrets?.some(isNeededSecret)) || usesNix(steps) || isSideName(`${nameOf(steps.job)} ${file}`)
  );
}

/** It is not the usual test run, by its own name or by what it tests, and starts no service that the usual run might need. */
export const isVariant = (steps: JobSteps): boolean =>
  (isSideName(nameOf(steps.job)) ||
    steps.job.isUnusual ||
    usesNix(steps) ||
    testsInstalledCopy(steps) ||
    isOnlyGuessed(steps)) &&
  Object.keys(steps.job.services ?? {}).length === 0;

/** How likely it is that this is the job that a contributor would call "the tests". */
function rank(steps: JobSteps): number {
  const { job, commands } = steps;
  const tests = testsOf(steps);
  const signs: [unknown, number][] = [
    [job.isForOtherSystem, isPortable(steps) ? -9 : -20],
    [isSideJob(steps) || testsInstalledCopy(steps), -10],
    [commands.some(({ obstacle, purpose }) => obstacle && !['rewrite', 'other', 'side'].includes(purpose)), -3],
    // Bazel downloads as it builds, from hosts that a check cannot reach.
    [tests.some(({ text }) => text.startsWith('bazel')), -8],
    // A project that has CMake too keeps Meson as a second way to build.
    [tests.some(({ text }) => text.startsWith('meson')), -2],
    [job.isOutdated, -3],
    // The fewer special tools a job needs, the more ordinary it is.
    [steps.tools.some((step) => 'run' in step && /\b(wget|curl|add-apt-repository)\b/.test(step.run)), -2],
    [/nightly|\bbeta\b/.test(JSON.stringify(steps.tools)), -3],
    [job.container, -2],
    [job.isUnusual, -5],
    [/lint/i.test(job.id) && !/test/i.test(job.id), -5],
    [tests.some(({ step }) => step.secrets?.some(isNeededSecret)), -6],
    [!tests.some(({ calls }) => isSureTest(calls)), -4],
    // A variable may tell the tests to use Docker.
    [tests.some(({ env }) => Object.keys(env).some((name) => /DOCKER/.test(name))), -8],
    [job.paths, -1],
    [MAIN_JOB.test(job.id.replace(/[: ]+/g, '-')) || MAIN_JOB.test(job.caller ?? ''), 3],
    [MAIN_JOB.test(fileName(steps)), 2],
    [tests.some(({ calls }) => calls[0]?.tasks.some((task) => MAIN_TEST_NAME.test(task))), 2],
    [tests.some(({ calls }) => calls[0]?.tasks[0] === 'test'), 1],
    [job.hasMatrix, 1],
    [tests.some(({ cwd }) => cwd === '.'), 1],
  ];
  return signs.reduce((sum, [applies, points]) => sum + (applies ? points : 0), 0);
}

/** Its tests are scripts with special names, such as `test-failpoints`. */
export const hasOnlySpecialTests = (steps: JobSteps): boolean =>
  testsOf(steps).every(
    ({ calls: [call] }) => call?.tasks.length && !call.tasks.some((task) => MAIN_TEST_NAME.test(task)),
  );

export const byRank = (jobs: JobSteps[]): JobSteps[] => [...jobs].sort((a, b) => rank(b) - rank(a));

/** Whether the job would replace a toolchain that is already picked with another make of it, such as another JDK. */
function conflicts({ tools }: JobSteps, picked: JobSteps[]): boolean {
  const runtimes = (steps: JobSteps['tools']): [input: string, action: string][] =>
    steps.flatMap((step) =>
      'uses' in step
        ? ['java-version', 'node-version'].flatMap((input) =>
            input in step.with ? [[input, actionName(step)] as [string, string]] : [],
          )
        : [],
    );
  const isNightly = (steps: JobSteps['tools']): boolean =>
    JSON.stringify(steps.filter((step) => !('uses' in step && isRustToolchain(step)))).includes('nightly');
  if (picked.length > 0 && isNightly(tools) && !picked.some((each) => isNightly(each.tools))) return true;
  const taken = runtimes(picked.flatMap((each) => each.tools));
  return runtimes(tools).some(([input, action]) => taken.some((other) => other[0] === input && other[1] !== action));
}

/** Two commands that differ only in their flags are the same check, unless a flag names another of the project's crates. */
function identityOf({ cwd, calls, purpose, text }: Command): string {
  const folder = posix.dirname(posix.normalize(/--manifest-path[= ](\S+)/.exec(text)?.[1] ?? '.'));
  const crate = SIDE_FOLDER.test(folder) ? '.' : folder;
  const last = calls.at(-1)?.line ?? '';
  return `${cwd} ${crate} ${purpose} ${calls.length > 1 ? last : last.replace(/ -.*/, '')}`;
}

function uniqueBy<T>(items: T[], key: (item: T) => string): T[] {
  return items.filter((item, index) => items.findIndex((other) => key(other) === key(item)) === index);
}

/** The best test job of each project, where a project is a language in a folder or package, with every part of it in a matrix. */
export function pickTestJobs(jobs: JobSteps[]): PickedJob[] {
  const picked: PickedJob[] = [];
  for (const steps of byRank(jobs.filter((each) => testsOf(each).length > 0))) {
    const covered = picked.flatMap(testsOf);
    const isNew = (test: Command): boolean =>
      test.language !== undefined &&
      !covered.some(
        (other) =>
          (other.language ?? test.language) === test.language &&
          other.cwd === test.cwd &&
          [undefined, packageOf(test) ?? packageOf(other)].includes(packageOf(other)),
      );
    const { file, id, caller } = steps.job;
    // In a monorepo, each package's job names that package, or starts for its files.
    const isSibling = ({ paths, task }: CiJob): boolean =>
      Boolean(
        (task && steps.job.task && task !== steps.job.task) ||
          (paths && steps.job.paths?.some((glob) => glob.includes('*') && !paths.includes(glob))),
      );
    const isAnotherPart =
      steps.job.task !== 'lint' &&
      picked.some(({ job }) => job.file === file && ((job.id === id && job.caller === caller) || isSibling(job))) &&
      !testsOf(steps).some(({ cwd, text }) =>
        covered.some((other) => other.cwd === cwd && other.text === text && !text.includes('$')),
      );
    const addsTests =
      (isAnotherPart || testsOf(steps).every(isNew)) && !isSideJob(steps, picked) && !steps.job.isForOtherSystem;
    if (picked.length > 0 && (!addsTests || picked.length === MAX_TEST_JOBS || conflicts(steps, picked))) continue;
    const last = steps.commands.lastIndexOf(testsOf(steps).at(-1) as Command);
    // Several builds after the tests depend on each other, and a check must stand alone.
    const builds = steps.commands.slice(last + 1).filter(({ purpose }) => purpose === 'build');
    const build = builds.length === 1 && builds.find(({ text }) => !/\binstall\b|report|\bpack\b/i.test(text));
    const checks = steps.commands.filter((each) => isUsable(each) && (isCheck(each) || each === build));
    picked.push({ ...steps, checks: uniqueBy(checks, ({ cwd, text }) => `${cwd} ${text}`) });
  }
  return picked;
}

function isMissingInstall({ obstacle, purpose, text }: Command): boolean {
  const installs = ['download', 'tool', 'install', 'self-install'].includes(purpose);
  // Another release of npm changes nothing for a linter.
  return (
    Boolean(obstacle) && !/ npm@/.test(text) && (installs || /^\S+ (require|add) .*(stan|psalm|lint|fixer)/.test(text))
  );
}

/** The picked jobs, and after them every job that has a static check which they lack. */
export function addStaticJobs(testJobs: PickedJob[], jobs: JobSteps[]): PickedJob[] {
  const picked = [...testJobs];
  for (const steps of byRank(jobs)) {
    const { job } = steps;
    // The checks after an install that is left out would lack a tool.
    const end = steps.commands.findIndex(isMissingInstall);
    const commands = end < 0 ? steps.commands : steps.commands.slice(0, end);
    if (
      (job.isUnusual && !LINT_JOB.test(nameOf(job))) ||
      isSideJob(steps, picked) ||
      (job.isForOtherSystem && !(isPortable(steps) && (LINT_JOB.test(job.id) || testJobs[0]?.job.isForOtherSystem))) ||
      conflicts(steps, picked) ||
      picked.some((each) => each.job === job)
    )
      continue;
    const taken = picked.flatMap((each) => [...each.checks, ...each.commands.filter(isRootBuild)]);
    // A script that is already a check may call this one.
    const isTaken = (command: Command): boolean =>
      taken.some(
        (other) =>
          identityOf(other) === identityOf(command) ||
          (other.cwd === command.cwd && other.calls.some(({ line }) => line === command.calls[0]?.line)),
      );
    const onlyBuilds = commands.every((each) => each.purpose === 'install' || isRootBuild(each));
    // All that a job for linting checks is of that kind. Any other job gives only the checks that are recognised.
    const isLintJob = LINT_JOB.test(nameOf(job).replaceAll('_', '-'))
      ? commands.some(isStatic)
      : commands.some((each) => isStatic(each) && !each.isGuess) && !commands.some(({ purpose }) => purpose === 'test');
    const isWanted = (each: Command): boolean =>
      isLintJob ? (job.task ? isStatic : isCheck)(each) : isStatic(each) && !each.isGuess;
    const checks = commands.filter(
      (each) => isUsable(each) && (isWanted(each) || (onlyBuilds && isRootBuild(each))) && !isTaken(each),
    );
    if (checks.length > 0) picked.push({ ...steps, checks: uniqueBy(checks, identityOf) });
  }
  return picked;
}
