// Judges a job: whether it is a main one or a side one, and how near it is to what a contributor would call the tests.

import { posix } from 'node:path';
import { nameOf } from '../ci/job.js';
import { actionName, isRustToolchain } from './actions.js';
import { type Command, isNeededSecret } from './commands.js';
import { isCheck, isSureTest, MAIN_TEST_NAME } from './purpose.js';
import type { JobSteps } from './read-job.js';

/** A job, and those of its commands that become checks. */
export interface PickedJob extends JobSteps {
  checks: Command[];
}

/** Folders whose manifests are not the project's own. */
export const SIDE_FOLDER =
  /^(\.\w[\w-]*|docs?|examples?|samples?|demos?|\w+-tests?|tests?(?=\/(?!build))|e2e|fixtures|bench(es|marks?)?|fuzz|vendor|third[-_]party|node_modules|templates?|scripts|tools|contrib|website|www|playground)(\/|$)/i;
/** Words in the name of a job that checks something other than the project as it is usually built. */
const SIDE_JOB =
  /\b(e2e|integration|bench\w*|codspeed|perf\w*|fuzz\w*|docs?|documentation|www|website|examples?|compat\w*|lowest|minimal|min|msrv|minrust|nightly|beta|canary|race|acceptance|valgrind|miri|memray|\w*san|sanitiz\w*|wasm\w*|cross|android|ios|browsers?|release|publish|deploy|preview|smoke|alternative|downstream|third.party|size|codeql|audit|debug|legacy|dist|native|package|packaging|ecosystem|deno|bun|abi|semver|changelog|disabled|no.std)\b/i;
const MAIN_JOB =
  /^((run|unit)[-_]?)?(tests?|unit|pytest|specs?|rspec|phpunit|build|ci|main|linux|ubuntu)([-_](and[-_])?(unit|tests?|linux|ubuntu))?$/i;

export const isUsable = ({ obstacle, cwd, text }: Command): boolean =>
  !obstacle && !SIDE_FOLDER.test(/^(?:npm|pnpm|yarn) .*(?:--dir|--prefix|--cwd|-C)[= ](\S+)/.exec(text)?.[1] ?? cwd);
export const testsOf = ({ commands }: JobSteps): Command[] =>
  commands.filter((each) => each.purpose === 'test' && isUsable(each));
const fileName = ({ job }: JobSteps): string => posix.parse(job.file).name.replace(/^\./, '');

function testsInstalledCopy({ commands }: JobSteps): boolean {
  const install = commands.findIndex(({ purpose }) => purpose === 'self-install');
  return install >= 0 && install < commands.findIndex(({ purpose }) => purpose === 'test');
}

/** Its checks are run by a language's own tools, which work the same on Linux. */
export const isPortable = ({ commands }: JobSteps): boolean =>
  commands.filter(isCheck).every(({ language }) => language);

/** Nix builds through a daemon, which the sandbox cannot reach. */
const usesNix = ({ tools }: JobSteps): boolean => tools.some((step) => 'uses' in step && /\bnix\b/.test(step.uses));
const isOnlyGuessed = (steps: JobSteps): boolean =>
  !MAIN_JOB.test(steps.job.id.replace(/^(tests?)[-_].*/, '$1')) && testsOf(steps).every(({ isGuess }) => isGuess);

export const isSideName = (name: string): boolean =>
  SIDE_JOB.test(
    name
      .replaceAll('_', '-')
      .replace(/continuous-integration| integration$|python-package|-and-(release|publish|deploy)/gi, ''),
  );

/** A workflow's name says nothing about its jobs if one of `picked` is in it too. */
export function isSideJob(steps: JobSteps, picked: JobSteps[] = []): boolean {
  const file = !steps.job.id || picked.some(({ job }) => job.file === steps.job.file) ? '' : fileName(steps);
  // In a workflow for linting, `integration` is short for continuous integration.
  const name = /^lint/.test(fileName(steps)) ? nameOf(steps.job).replace(/^integration$/, '') : nameOf(steps.job);
  return Boolean(steps.job.secrets?.some(isNeededSecret)) || usesNix(steps) || isSideName(`${name} ${file}`);
}

export const isMainJob = (steps: JobSteps): boolean =>
  MAIN_JOB.test(steps.job.id) && !isSideJob(steps) && !steps.job.isForOtherSystem;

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
  const outermost = tests.some(({ cwd }) => cwd === '.') ? tests.filter(({ cwd }) => cwd === '.') : tests;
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
    [job.isUnusual, -5],
    [tests.some(({ step }) => step.secrets?.some(isNeededSecret)), -6],
    [!tests.some(({ calls }) => isSureTest(calls)), -4],
    // A variable may tell the tests to use Docker.
    [tests.some(({ env }) => Object.keys(env).some((name) => /DOCKER/.test(name))), -8],
    [job.paths, -1],
    [MAIN_JOB.test(job.id.replace(/[: ]+/g, '-')) || MAIN_JOB.test(job.caller ?? ''), 3],
    [MAIN_JOB.test(fileName(steps)), 2],
    [outermost.some(({ calls }) => calls[0]?.tasks.some((task) => MAIN_TEST_NAME.test(task))), 2],
    [outermost.some(({ calls }) => calls[0]?.tasks[0] === 'test'), 1],
    [job.hasMatrix, 1],
    [tests.some(({ cwd }) => cwd === '.'), 1],
  ];
  return signs.reduce((sum, [applies, points]) => sum + (applies ? points : 0), 0);
}

export const byRank = (jobs: JobSteps[]): JobSteps[] => [...jobs].sort((a, b) => rank(b) - rank(a));

/** Whether the job would replace a toolchain that is already picked with another make of it, such as another JDK. */
export function conflicts({ tools }: JobSteps, picked: JobSteps[]): boolean {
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

export function uniqueBy<T>(items: T[], key: (item: T) => string): T[] {
  return items.filter((item, index) => items.findIndex((other) => key(other) === key(item)) === index);
}
