// Sorts one job's steps into what runs outside the sandbox and what runs inside it.

import type { ProjectFiles } from '../../../features/doctor/project-files.js';
import { shellQuoted } from '../../../text/shell-command.js';
import { type ActionStep, type CiJob, isKnown, type ScriptStep } from '../ci/job.js';
import { packageManagerInstall } from '../conventions.js';
import { asToolchain, withActionCommands } from './actions.js';
import { type Command, commandsOf, obstacleTo } from './commands.js';
import { isCheck, isSureTest } from './purpose.js';
import { withLikelyPurposes } from './unknown-commands.js';

export type ToolStep = ActionStep | { name: string; run: string };

export interface JobSteps {
  job: CiJob;
  tools: ToolStep[];
  commands: Command[];
}

const ARCHIVE = /\.(tar|tgz|zip|whl|gem|nupkg)\b|\bdist\/\*/;
const LOCK_FILES = ['package-lock.json', 'pnpm-lock.yaml', 'yarn.lock', 'bun.lock', 'uv.lock', 'poetry.lock'];
const PLAYWRIGHT_VERSION =
  /\bplaywright(?:-core)?(?:@(?:npm:)?|"(?:: \{\s*"version": |\s+version = )"|@\S+\s+version:? "?)(\d+\.\d+\.\d+)/;
/** A step with `sudo` that does none of this only tunes CI's machine. */
const INSTALLS_SOMETHING =
  /install|sources\.list\.d|apt-repository|apt(-get)? .*update|\bstart\b|locale-gen|corepack|rustup|gem update|global (add|require)|npm i |^sudo (cp|ln|mv) .* \/(usr|opt)\//;

/** The setup action runs before the project's packages are installed, so it cannot use a program of theirs. */
function outsideSandbox(files: ProjectFiles, { text, calls, cwd }: Command): string {
  const line = (calls.find((call) => call.line.startsWith('playwright install')) ?? calls[0])?.line ?? '';
  // Corepack would download the package manager again in the sandbox.
  if (line.startsWith('corepack')) return packageManagerInstall(files.within(cwd)) ?? text;
  if (line.startsWith('playwright')) {
    const locks = LOCK_FILES.flatMap((name) => files.within(cwd).read(name) ?? files.read(name) ?? []);
    return `npx --yes playwright@${PLAYWRIGHT_VERSION.exec(locks.join('\n'))?.[1] ?? 'latest'} ${line.replace(/^\S+ /, '')}`;
  }
  // Runners no longer have the first Compose.
  const command = text.replace(/^docker-compose /, 'docker compose ');
  // In a container, CI is root already.
  if (/^(apt|apt-get|add-apt-repository) /.test(line)) return text.replace(/^(?!sudo)/, 'sudo ');
  return cwd === '.' ? command : `(cd ${shellQuoted(cwd)} && ${command})`;
}

function sortScript(files: ProjectFiles, step: ScriptStep): Omit<JobSteps, 'job'> {
  const all = commandsOf(files, step);
  const commands = all
    .filter(({ purpose }) => !['ignore', 'publish', 'tool', 'containers'].includes(purpose))
    // Another job's checks stay that job's.
    .filter((command) => !(step.origin && isCheck(command)));
  const name = step.name && isKnown(step.name) ? step.name : 'Install tools';
  const outside = all.filter(({ purpose }) => purpose === 'tool' || purpose === 'containers');

  // A download takes several commands, which only work together.
  const isDownload = all.some(({ purpose, text }) => purpose === 'download' || text.startsWith('git clone'));
  const parts = isDownload ? ['download', 'other', 'files', 'build', 'self-install'] : ['other', 'files'];
  const installsOnly = commands.every(({ purpose }) => parts.includes(purpose));
  if (
    (isDownload || outside.some(({ obstacle }) => obstacle)) &&
    installsOnly &&
    isKnown(step.run) &&
    /sudo|GITHUB_PATH|\| *(ba)?sh\b/.test(step.run)
  ) {
    const used = Object.entries(step.env ?? {}).filter(([key, value]) => step.run.includes(key) && isKnown(value));
    const run = used.map(([key, value]) => `export ${key}=${shellQuoted(value)}\n`).join('');
    return {
      tools: INSTALLS_SOMETHING.test(step.run) || /PATH|\/bin/.test(step.run) ? [{ name, run: run + step.run }] : [],
      commands: [],
    };
  }
  const usable = outside.filter(({ obstacle }) => !obstacle);
  const matters = usable.some(
    ({ purpose, calls }) => purpose === 'containers' || calls.some(({ line }) => INSTALLS_SOMETHING.test(line)),
  );
  const run = [...new Set(usable.map((command) => outsideSandbox(files, command)))].join('\n');
  const isContainers = usable.some(({ purpose }) => purpose === 'containers');
  return {
    tools: matters ? [{ name: isContainers ? 'Start containers' : name, run }] : [],
    commands: [
      ...outside.filter(({ obstacle, purpose }) => obstacle || purpose === 'containers'),
      ...(matters ? [] : usable).map((each): Command => ({ ...each, purpose: 'side' })),
      ...commands,
    ],
  };
}

/** A job's only tests also run for a pull request from a fork, which gets no secrets. A further test may need them. */
function withoutSecrets(commands: Command[]): Command[] {
  const tests = commands.filter(({ purpose }) => purpose === 'test');
  if (tests.some(({ obstacle }) => !obstacle)) return commands;
  const canRun = (test: Command): boolean =>
    isSureTest(test.calls) && !obstacleTo({ ...test, step: { ...test.step, secrets: [] } });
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

function readSteps(files: ProjectFiles, job: CiJob): JobSteps {
  const parts = withActionCommands(files, job.steps).map((step, _index, steps) =>
    'uses' in step ? { tools: [asToolchain(step, steps) ?? []].flat(), commands: [] } : sortScript(files, step),
  );
  const commands = withoutSecrets(
    withLikelyPurposes(
      job,
      parts.flatMap((part) => part.commands),
    ),
  );
  // A toolchain that is installed after the checks would replace theirs.
  const lastCheck = commands.findLast(isCheck);
  const end = parts.findIndex((part) => part.commands.some(({ step }) => step === lastCheck?.step));
  const needed = end < 0 ? parts : parts.slice(0, end + 1);
  const isConfigured = commands.some(
    ({ calls, obstacle }) => !obstacle && calls.some(({ line }) => /^cmake (?!-E|--build|--install)/.test(line)),
  );
  return {
    job,
    tools: needed.flatMap(({ tools }): ToolStep[] => tools),
    commands: commands.map((command) =>
      /^ctest\b(?!.* (-S|--build-and-test))/.test(command.text) && !isConfigured
        ? { ...command, obstacle: 'needs a build that was not understood' }
        : command,
    ),
  };
}
