// Names everything that can fail a pull request in CI and that the proposal does not run.

import { codeList } from '../../../features/doctor/line.js';
import type { ProjectFiles } from '../../../features/doctor/project-files.js';
import { cutEnd } from '../../../text/cut.js';
import { collapseWhitespace } from '../../../text/whitespace.js';
import { type Ci, nameOf, originOf } from '../ci/job.js';
import { unknownActions } from './actions.js';
import { type Command, isNeededSecret } from './commands.js';
import { isCheck } from './purpose.js';
import { isSideJob, type PickedJob } from './rank-jobs.js';
import type { JobSteps } from './read-job.js';
import { UNKNOWN_WORD } from './variables.js';

/** Limits that keep the list short enough to read. The rest is counted. */
const MAX_REASONS = 5;
const MAX_NAMES = 12;
const MAX_COMMANDS = 4;

const listOf = (items: string[], max: number): string =>
  `${items.slice(0, max).join(', ')}${items.length > max ? ` and ${items.length - max} more` : ''}`;

const quoted = ({ text }: Command): string =>
  `\`${cutEnd(collapseWhitespace(text).replaceAll(UNKNOWN_WORD, '…'), 70)}\``;

function leftOutOf(files: ProjectFiles, { job, commands, checks }: PickedJob, picked: PickedJob[]): string[] {
  const last = commands.findLastIndex((command) => checks.includes(command));
  const isRun = ({ text, cwd }: Command): boolean =>
    picked.some((each) => each.checks.some((check) => check.text === text && check.cwd === cwd));
  const unused = commands.filter(
    (command, index) =>
      !command.obstacle &&
      !isRun(command) &&
      (isCheck(command) ||
        command.purpose === 'side' ||
        (last >= 0 && index > last && !['files', 'containers'].includes(command.purpose))),
  );
  const isPartOfDownload = ({ purpose, step }: Command): boolean =>
    purpose === 'files' && commands.some((each) => each.step === step && each.purpose === 'download');
  const origin = originOf(job);
  const actions = [...new Set(unknownActions(files, job.steps))];
  return [
    ...commands
      .filter((each) => !isPartOfDownload(each))
      .flatMap((each) => (each.obstacle ? `${quoted(each)} ${each.obstacle} (${origin}).` : [])),
    ...(job.id && unused.length > 0
      ? [`Left to CI: ${listOf([...new Set(unused.map(quoted))], MAX_COMMANDS)} (${origin}).`]
      : []),
    ...checks.flatMap((each) =>
      (each.step.secrets ?? [])
        .filter(isNeededSecret)
        .map((name) => `The secret ${name}, so ${quoted(each)} runs as for a pull request from a fork (${origin}).`),
    ),
    ...(actions.length > 0 ? [`${codeList(actions)} (${origin}). Add to the setup action what the checks need.`] : []),
  ];
}

function reasonAgainst({ job, commands }: JobSteps): string[] {
  if (job.obstacle) return commands.some(isCheck) ? [`The job ${job.obstacle} (${originOf(job)}).`] : [];
  const blocked = commands.findLast(({ obstacle, purpose }) => obstacle && purpose !== 'other');
  return blocked ? [`${quoted(blocked)} ${blocked.obstacle} (${originOf(job)}).`] : [];
}

export function describeLeftOut(files: ProjectFiles, ci: Ci, jobs: JobSteps[], picked: PickedJob[]): string[] {
  const others = jobs.filter(
    ({ job }) => !picked.some((each) => each.job.file === job.file && nameOf(each.job) === nameOf(job)),
  );
  const reasons = others.filter((each) => !isSideJob(each) && !each.job.isForOtherSystem).flatMap(reasonAgainst);
  const named = others
    // A job with nothing to run only finds out what changed, or sums up the others.
    .filter(({ job, commands }) => commands.length > 0 || unknownActions(files, job.steps).length > 0)
    // Those with checks come first. A matrix's job is named once, unless a part of it is followed.
    .toSorted((a, b) => Number(b.commands.some(isCheck)) - Number(a.commands.some(isCheck)))
    .map(({ job }) => {
      const same = picked.filter((each) => each.job.id === job.id);
      if (same.some((each) => each.job.file === job.file)) return cutEnd(nameOf(job), 50);
      return same.length > 0 ? `${job.id} in ${job.file.split('/').at(-1)}` : job.id;
    });
  const names = [...new Set(named)].map((name) => `\`${name}\``);
  const unread = ci.unreadable.map((name) => `\`${name}\``);
  return [
    ...new Set([...picked.flatMap((each) => leftOutOf(files, each, picked)), ...reasons.slice(0, MAX_REASONS)]),
    ...(unread.length > 0 ? [`In another repository, and not read: ${listOf(unread, MAX_COMMANDS)}.`] : []),
    ...(names.length > 0 ? [`These jobs are left to CI: ${listOf(names, MAX_NAMES)}.`] : []),
  ];
}
