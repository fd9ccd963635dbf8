// Picks the jobs that add a lint, type or format check to the test jobs.

import { posix } from 'node:path';
import { nameOf } from '../ci/job.js';
import type { Command } from './commands.js';
import { isCheck, isStatic, isVagueCheck } from './purpose.js';
import {
  byRank,
  conflicts,
  isPortable,
  isSideJob,
  isUsable,
  type PickedJob,
  SIDE_FOLDER,
  uniqueBy,
} from './rank-jobs.js';
import type { JobSteps } from './read-job.js';
import { isNamedLinter } from './unknown-commands.js';

const LINT_JOB =
  /lint|\b(format\w*|fmt|style|typing|type-?check\w*|static|quality|licen[sc]e|spell\w*)\b|^(checks?|types)$/i;

/** These run a program that the project's own packages provide. */
const FROM_PACKAGES = /^((\.\/)?vendor\/bin\/|bundle exec |npm run |pnpm |yarn )/;

const isRootBuild = ({ text, cwd }: Command): boolean => cwd === '.' && /^(npm|pnpm|yarn|bun)( run)? build$/.test(text);

/** Two commands that differ only in their flags are the same check, unless a flag names other settings or another of the project's crates. */
function identityOf({ cwd, calls, purpose, text }: Command): string {
  const folder = posix.dirname(posix.normalize(/--manifest-path[= ](\S+)/.exec(text)?.[1] ?? '.'));
  const crate = SIDE_FOLDER.test(folder) ? '.' : folder;
  const last = calls.at(-1)?.line ?? '';
  const settings = / --(configuration|project)[= ]\S+\.\S+/.exec(text)?.[0];
  return `${cwd} ${crate} ${settings} ${purpose} ${calls.length > 1 ? last : last.replace(/ -.*/, '')}`;
}

function isMissingInstall({ obstacle, purpose, text }: Command): boolean {
  const installs = ['download', 'tool', 'install', 'self-install'].includes(purpose);
  // Another release of npm changes nothing for a linter.
  return Boolean(obstacle) && !/ npm@/.test(text) && (installs || /^\S+ add .*lint/.test(text));
}

/** The picked jobs, and after them every job that has a static check which they lack. */
export function addStaticJobs(testJobs: PickedJob[], jobs: JobSteps[]): PickedJob[] {
  const picked = [...testJobs];
  for (const steps of byRank(jobs)) {
    const { job } = steps;
    // The checks after an install that is left out would lack a tool.
    // A job that is not for linting has another aim, and its checks may need any command before them.
    const hasLintName = LINT_JOB.test(nameOf(job).replaceAll('_', '-')) || isNamedLinter(job, steps.commands);
    const end = steps.commands.findIndex(
      (each) =>
        isMissingInstall(each) ||
        (!hasLintName && each.purpose === 'rewrite' && !/^(go|cargo|composer) /.test(each.text)),
    );
    const isDownload = steps.commands[end]?.purpose === 'download';
    const commands = steps.commands.filter(
      ({ text }, index) => end < 0 || index < end || (isDownload && FROM_PACKAGES.test(text)),
    );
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
          (!job.id &&
            other.cwd === command.cwd &&
            other.purpose === command.purpose &&
            other.language === command.language) ||
          (other.cwd === command.cwd && other.calls.some(({ line }) => line === command.calls[0]?.line)),
      );
    const onlyBuilds = commands.every((each) => each.purpose === 'install' || isRootBuild(each));
    // All that a job for linting checks is of that kind. Any other job gives only the checks that are recognised.
    const isKnownStatic = (each: Command): boolean => isStatic(each) && !each.isGuess && !isVagueCheck(each.calls);
    const isLintJob = hasLintName
      ? commands.some(isStatic)
      : commands.some(isKnownStatic) && !commands.some(({ purpose }) => purpose === 'test');
    const isWanted = (each: Command): boolean =>
      isLintJob ? (job.task ? isStatic : isCheck)(each) : isKnownStatic(each);
    const checks = commands.filter(
      (each) => isUsable(each) && (isWanted(each) || (onlyBuilds && isRootBuild(each))) && !isTaken(each),
    );
    if (checks.length > 0) picked.push({ ...steps, checks: uniqueBy(checks, identityOf) });
  }
  return picked;
}
