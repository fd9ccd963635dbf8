import type { ProjectFiles } from '../../../features/doctor/project-files.js';
import type { CiJob } from '../ci/job.js';
import type { Command } from './commands.js';
import { isCheck, MAIN_TEST_NAME } from './purpose.js';
import { byRank, conflicts, isSideJob, isSideName, isUsable, type PickedJob, testsOf, uniqueBy } from './rank-jobs.js';
import type { JobSteps } from './read-job.js';

const MAX_TEST_JOBS = 12;

/** The one package of a workspace that the command is for. */
const packageOf = ({ text }: Command): string | undefined =>
  /^(?:npm|pnpm|yarn|cargo) (?:.* )?(?:--workspace=|(?:-w|-p|-F|--filter|--package|workspace)[= ])(\w\S*|@\S+)/.exec(
    text,
  )?.[1];

/** It is a script with a special name, such as `test-failpoints`, and so not all of the tests. */
const isSpecialTest = ({ calls: [call] }: Command): boolean =>
  Boolean(call?.tasks.length) && !call?.tasks.some((task) => MAIN_TEST_NAME.test(task));

export const hasOnlySpecialTests = (steps: JobSteps): boolean => testsOf(steps).every(isSpecialTest);

/** Where no script runs all of the tests, one such as `test:server` runs another part of them. */
function isMissingPart(test: Command, covered: Command[]): boolean {
  const name = test.calls[0]?.tasks[0] ?? '';
  const others = covered.filter(({ cwd }) => cwd === test.cwd);
  return (
    test.language === 'node' &&
    /^tests?[:_-][a-z]+$/.test(name) &&
    !isSideName(name) &&
    others.length > 0 &&
    others.every((other) => isSpecialTest(other) && other.calls.every(({ tasks }) => !tasks.includes(name)))
  );
}

/** A Go folder without a go.mod is part of the module above it, and Cargo can test a whole workspace from its root. */
function isSameProject(files: ProjectFiles, test: Command, other: Command): boolean {
  if (other.cwd !== '.' || test.cwd === '.') return other.cwd === test.cwd;
  const isOwnModule = test.language !== 'go' || files.has(`${test.cwd}/go.mod`);
  return !isOwnModule || /^cargo .*--(workspace|all)( |$)/.test(other.text);
}

/** The best test job of each project, where a project is a language in a folder or package, with every part of it in a matrix. */
export function pickTestJobs(files: ProjectFiles, jobs: JobSteps[]): PickedJob[] {
  const picked: PickedJob[] = [];
  for (const steps of byRank(jobs.filter((each) => testsOf(each).length > 0))) {
    const covered = picked.flatMap(testsOf);
    const isNew = (test: Command): boolean =>
      test.language !== undefined &&
      !covered.some(
        (other) =>
          (other.language ?? test.language) === test.language &&
          isSameProject(files, test, other) &&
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
    const addsScript =
      picked.some(({ job }) => job.file === file) &&
      !steps.job.isUnusual &&
      testsOf(steps).every((test) => isMissingPart(test, covered));
    const addsTests =
      (isAnotherPart || addsScript || testsOf(steps).every(isNew)) &&
      !isSideJob(steps, picked) &&
      !steps.job.isForOtherSystem;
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
