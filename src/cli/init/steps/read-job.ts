// Reads one job's steps as tools for the setup action and commands for the sandbox.

import type { ProjectFiles } from '../../../features/doctor/project-files.js';
import type { CiJob } from '../ci/job.js';
import { asToolchain, withActionCommands } from './actions.js';
import { type Command, obstacleTo } from './commands.js';
import { isCheck, isSureTest } from './purpose.js';
import { sortScript, type ToolStep } from './sort-script.js';
import { withLikelyPurposes } from './unknown-commands.js';

export interface JobSteps {
  job: CiJob;
  tools: ToolStep[];
  commands: Command[];
}

const ARCHIVE = /\.(tar|tgz|zip|whl|gem|nupkg)\b|\bdist\/\*/;

/** A job's only tests also run for a pull request from a fork, which gets no secrets. A further test may need them. */
function withoutSecrets(job: CiJob, commands: Command[]): Command[] {
  const tests = commands.filter(({ purpose }) => purpose === 'test');
  if (tests.some(({ obstacle }) => !obstacle)) return commands;
  const canRun = (test: Command): boolean =>
    (isSureTest(test.calls) || Boolean(job.hasMatrix)) && !obstacleTo({ ...test, step: { ...test.step, secrets: [] } });
  return commands.map((each) =>
    each === tests[0] && each.step.secrets?.length && canRun(each) ? { ...each, obstacle: undefined } : each,
  );
}

/** A job that tests what an earlier job built gets that job's installs and builds, and nothing that handles the archives. */
export function readJobSteps(files: ProjectFiles, job: CiJob): JobSteps {
  const own = readSteps(files, job);
  if (!job.preparation) return own;
  const earlier = readSteps(files, { ...job, id: '', steps: job.preparation });
  const prepares = ({ purpose, obstacle }: Command): boolean => ['install', 'build'].includes(purpose) && !obstacle;
  const commands = [...earlier.commands.filter(prepares), ...own.commands].map((command) =>
    ARCHIVE.test(command.text) ? { ...command, obstacle: "needs another job's files" } : command,
  );
  // Such a job tests a published package or compiled files, which would not follow a change.
  const testsPackage =
    earlier.commands.some(({ purpose }) => purpose === 'test') ||
    commands.some((each) => each.purpose === 'test' && each.language !== 'node' && each.language !== 'python') ||
    commands.some(({ purpose, obstacle }) => (obstacle ? purpose !== 'files' : purpose === 'other'));
  return {
    job: testsPackage ? { ...job, obstacle: "needs another job's files" } : job,
    tools: own.tools.length > 0 ? own.tools : earlier.tools,
    commands,
  };
}

/** Why a check cannot run after these commands, since what prepares it is left out. */
function lacks(files: ProjectFiles, command: Command, earlier: Command[]): string | undefined {
  const { text, calls, cwd, step } = command;
  if (!isCheck(command)) return undefined;
  const programs = calls.flatMap(({ line }) => /^[\w-]{4,}/.exec(line) ?? []);
  const downloaded = earlier.flatMap((each) => (each.purpose === 'download' ? each.text.split(/[^\w-]/) : []));
  if (programs.some((name) => downloaded.includes(name) && text.includes(`/${name}`))) return 'follows a download';
  if (!files.has(cwd) && earlier.some((each) => /^(git clone|tar -?\w*x)/.test(each.text)))
    return 'tests other sources than the checkout';
  if (
    earlier.some(
      (each) =>
        each.step === step && each.purpose === 'rewrite' && /^(sed|perl|(yarn|pnpm) (upgrade|up)) /.test(each.text),
    )
  )
    return 'follows an edit of the sources';
  if (command.isGuess && command.purpose !== 'test' && earlier.some((each) => each.step === step && each.obstacle))
    return 'follows a command that is left out';
  const isConfigured = earlier.some(
    ({ calls, obstacle }) => !obstacle && calls.some(({ line }) => /^cmake (?!-E|--build|--install)/.test(line)),
  );
  if (/^ctest\b(?!.* (-S|--build-and-test))/.test(text) && !isConfigured)
    return 'needs a build that was not understood';
  // As `wpt hosts | sudo tee /etc/hosts` prepares `test:wpt`.
  const suite = /^test[:-](\w+)$/.exec(calls[0]?.tasks[0] ?? '')?.[1];
  const asRoot = earlier.filter((each) => each.purpose === 'side' && /\bsudo /.test(each.text));
  return suite && asRoot.some((each) => each.text.split(' ').includes(suite))
    ? 'needs a step that runs as root'
    : undefined;
}

function readSteps(files: ProjectFiles, job: CiJob): JobSteps {
  const parts = withActionCommands(files, job.steps).map((step, _index, steps) =>
    'uses' in step ? { tools: [asToolchain(step, steps) ?? []].flat(), commands: [] } : sortScript(files, job, step),
  );
  const commands = withoutSecrets(
    job,
    withLikelyPurposes(
      job,
      parts.flatMap((part) => part.commands),
    ),
  );
  // A toolchain that is installed after the checks would replace theirs.
  const lastCheck = commands.findLast(isCheck);
  const end = parts.findIndex((part) => part.commands.some(({ step }) => step === lastCheck?.step));
  const needed = end < 0 ? parts : parts.slice(0, end + 1);
  return {
    job,
    tools: needed.flatMap(({ tools }): ToolStep[] => tools),
    commands: commands.map((command, index) => ({
      ...command,
      obstacle: lacks(files, command, commands.slice(0, index)) ?? command.obstacle,
    })),
  };
}
