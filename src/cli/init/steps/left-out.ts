// Names everything that can fail a pull request in CI and that the proposal does not run.

import { codeList } from '../../../features/doctor/line.js';
import type { ProjectFiles } from '../../../features/doctor/project-files.js';
import { cutEnd } from '../../../text/cut.js';
import { collapseWhitespace } from '../../../text/whitespace.js';
import { type Ci, nameOf, originOf } from '../ci/job.js';
import { unknownActions } from './actions.js';
import { type Command, isNeededSecret } from './commands.js';
import { isSideJob, type PickedJob } from './pick-jobs.js';
import { isCheck } from './purpose.js';
import type { JobSteps } from './read-job.js';
import { UNKNOWN_WORD } from './variables.js';

/** The jobs that are not followed are all named, but only so many with a reason. */
const MAX_REASONS = 8;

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
  const origin = originOf(job);
  return [
    ...commands.flatMap((each) => (each.obstacle ? `${quoted(each)} ${each.obstacle} (${origin}).` : [])),
    ...(job.id && unused.length > 0 ? [`Left to CI: ${unused.map(quoted).join(', ')} (${origin}).`] : []),
    ...checks.flatMap((each) =>
      (each.step.secrets ?? [])
        .filter(isNeededSecret)
        .map((name) => `The secret ${name}, so ${quoted(each)} runs as for a pull request from a fork (${origin}).`),
    ),
    ...unknownActions(files, job.steps).map(
      (name) => `The action \`${name}\` (${origin}). If the checks need it, add it to the setup action.`,
    ),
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
  const names = others.map(({ job }) =>
    picked.some((each) => nameOf(each.job) === nameOf(job))
      ? `${nameOf(job)} in ${job.file.split('/').at(-1)}`
      : nameOf(job),
  );
  return [
    ...new Set([...picked.flatMap((each) => leftOutOf(files, each, picked)), ...reasons.slice(0, MAX_REASONS)]),
    ...ci.unreadable.map((name) => `\`${name}\` is in another repository, and was not read.`),
    ...(names.length > 0 ? [`These jobs are left to CI: ${codeList([...new Set(names)])}.`] : []),
  ];
}
