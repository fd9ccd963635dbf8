// Picks the jobs to follow: the main test job of each project, and the jobs that add a lint, type or format check.

import { posix } from 'node:path';
import { nameOf } from '../ci/job.js';
import { actionName, isRustToolchain } from './actions.js';
import { type Command, isNeededSecret } from './commands.js';
import { MAIN_TEST_NAME, STATIC_CHECKS } from './purpose.js';
import type { JobSteps } from './read-job.js';

/** A job, and those of its commands that become checks. */
export interface PickedJob extends JobSteps {
  checks: Command[];
}

const MAX_TEST_JOBS = 6;
/** Folders whose manifests are not the project's own. */
export const SIDE_FOLDER =
  /^(docs?|examples?|samples?|demos?|(\w+-)?tests?|e2e|fixtures|bench(es|marks?)?|fuzz|vendor|third[-_]party|node_modules|templates?|scripts|tools|contrib|website|www|playground)(\/|$)/i;
/** Words in the name of a job that checks something other than the project as it is usually built. */
const SIDE_JOB =
  /\b(e2e|integration|bench\w*|codspeed|perf\w*|fuzz\w*|docs?|documentation|www|website|examples?|compat\w*|lowest|minimal|min|msrv|nightly|beta|canary|latest|valgrind|miri|memray|\w*san|sanitiz\w*|wasm\w*|cross|android|ios|browsers?|release|publish|deploy|preview|smoke|alternative|downstream|third.party|size|codeql|audit|debug|legacy|dist|native|disabled|no.std)\b/i;
const MAIN_JOB =
  /^((run|unit)[-_]?)?(tests?|unit|pytest|specs?|rspec|phpunit|build|ci|main|linux|ubuntu)([-_](and[-_])?(unit|tests?|linux|ubuntu))?$/i;

const isStatic = ({ purpose }: Command): boolean => STATIC_CHECKS.some((kind) => kind === purpose);
const isUsable = ({ obstacle, cwd }: Command): boolean => !obstacle && !SIDE_FOLDER.test(cwd);
const testsOf = ({ commands }: JobSteps): Command[] =>
  commands.filter((each) => each.purpose === 'test' && isUsable(each));
const isRootBuild = ({ text, cwd }: Command): boolean => cwd === '.' && /^(npm|pnpm|yarn|bun)( run)? build$/.test(text);
const fileName = ({ job }: JobSteps): string => posix.parse(job.file).name.replace(/^\./, '');

function testsInstalledCopy({ commands }: JobSteps): boolean {
  const install = commands.findIndex(({ purpose }) => purpose === 'self-install');
  return install >= 0 && install < commands.findIndex(({ purpose }) => purpose === 'test');
}

const isSideName = (name: string): boolean =>
  SIDE_JOB.test(
    name.replaceAll('_', '-').replace(/continuous-integration|ubuntu-latest|-and-(release|publish|deploy)/gi, ''),
  );

/** A workflow's name says nothing about its jobs if one of `picked` is in it too. */
export function isSideJob(steps: JobSteps, picked: JobSteps[] = []): boolean {
  const file = picked.some(({ job }) => job.file === steps.job.file) ? '' : fileName(steps);
  return Boolean(steps.job.secrets?.some(isNeededSecret)) || isSideName(`${nameOf(steps.job)} ${file}`);
}

/** It is not the usual test run, by its own name or by what it tests, and starts no service that the usual run might need. */
export const isVariant = (steps: JobSteps): boolean =>
  (isSideName(nameOf(steps.job)) || testsInstalledCopy(steps)) && Object.keys(steps.job.services ?? {}).length === 0;

/** How likely it is that this is the job that a contributor would call "the tests". */
function rank(steps: JobSteps): number {
  const { job, commands } = steps;
  const tests = testsOf(steps);
  const signs: [unknown, number][] = [
    [job.isForOtherSystem, -20],
    [isSideJob(steps) || testsInstalledCopy(steps), -10],
    [commands.some(({ obstacle, purpose }) => obstacle && purpose !== 'rewrite' && purpose !== 'other'), -3],
    // Bazel downloads as it builds, from hosts that a check cannot reach.
    [tests.some(({ text }) => text.startsWith('bazel')), -8],
    // A project that has CMake too keeps Meson as a second way to build.
    [tests.some(({ text }) => text.startsWith('meson')), -2],
    [job.isOutdated, -3],
    [job.container, -2],
    [job.paths, -1],
    [MAIN_JOB.test(job.id) || MAIN_JOB.test(job.caller ?? ''), 3],
    [MAIN_JOB.test(fileName(steps)), 2],
    [tests.some(({ calls }) => calls[0]?.tasks.some((task) => MAIN_TEST_NAME.test(task))), 2],
    [job.hasMatrix, 1],
    [tests.some(({ cwd }) => cwd === '.'), 1],
  ];
  return signs.reduce((sum, [applies, points]) => sum + (applies ? points : 0), 0);
}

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
  return `${cwd} ${crate} ${purpose} ${calls.map(({ line }) => line.replace(/ -.*/, '')).at(-1)}`;
}

function uniqueBy<T>(items: T[], key: (item: T) => string): T[] {
  return items.filter((item, index) => items.findIndex((other) => key(other) === key(item)) === index);
}

/** The best test job of each project, where a project is a language in a folder, with every part of it in a matrix. */
export function pickTestJobs(jobs: JobSteps[]): PickedJob[] {
  const picked: PickedJob[] = [];
  for (const steps of jobs.filter((each) => testsOf(each).length > 0).sort((a, b) => rank(b) - rank(a))) {
    const covered = picked.flatMap(testsOf);
    const isNew = ({ language, cwd }: Command): boolean =>
      language !== undefined &&
      !covered.some((other) => (other.language ?? language) === language && other.cwd === cwd);
    const { file, id, caller } = steps.job;
    const isAnotherPart =
      picked.some(({ job }) => job.file === file && job.id === id && job.caller === caller) &&
      !testsOf(steps).some(({ cwd, text }) => covered.some((other) => other.cwd === cwd && other.text === text));
    const addsTests =
      (isAnotherPart || testsOf(steps).every(isNew)) && !isSideJob(steps, picked) && !steps.job.isForOtherSystem;
    if (picked.length > 0 && (!addsTests || picked.length === MAX_TEST_JOBS || conflicts(steps, picked))) continue;
    const last = steps.commands.lastIndexOf(testsOf(steps).at(-1) as Command);
    // Several builds after the tests depend on each other, and a check must stand alone.
    const builds = steps.commands.slice(last + 1).filter(({ purpose }) => purpose === 'build');
    const checks = steps.commands.filter(
      (each) =>
        isUsable(each) && (each.purpose === 'test' || isStatic(each) || (builds.length === 1 && each === builds[0])),
    );
    picked.push({ ...steps, checks: uniqueBy(checks, ({ cwd, text }) => `${cwd} ${text}`) });
  }
  return picked;
}

/** The picked jobs, and after them every job that has a static check which they lack. */
export function addStaticJobs(testJobs: PickedJob[], jobs: JobSteps[]): PickedJob[] {
  const picked = [...testJobs];
  for (const steps of [...jobs].sort((a, b) => rank(b) - rank(a))) {
    const { job, commands } = steps;
    if (
      isSideJob(steps, picked) ||
      job.isForOtherSystem ||
      conflicts(steps, picked) ||
      picked.some((each) => each.job === job)
    )
      continue;
    // Its checks would lack a tool.
    if (commands.some(({ obstacle, purpose }) => obstacle && ['download', 'tool', 'install'].includes(purpose)))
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
    const checks = commands.filter(
      (each) => isUsable(each) && (isStatic(each) || (onlyBuilds && isRootBuild(each))) && !isTaken(each),
    );
    if (checks.length > 0) picked.push({ ...steps, checks: uniqueBy(checks, identityOf) });
  }
  return picked;
}
