// Sorts one script's commands into what the setup action runs on the machine and what runs in the sandbox.

import type { ProjectFiles } from '../../../features/doctor/project-files.js';
import { shellQuoted } from '../../../text/shell-command.js';
import { type ActionStep, type CiJob, isKnown, type ScriptStep } from '../ci/job.js';
import { packageManagerInstall } from '../conventions/node.js';
import { type Command, commandsOf } from './commands.js';
import { composeTexts } from './containers.js';
import { DATABASE_CLIENT } from './programs.js';
import { isCheck } from './purpose.js';
import { withVariables } from './variables.js';

/** `origin` is set if it comes from another job than the one that has it now. */
export type ToolStep = (ActionStep | { name: string; run: string }) & { origin?: string };

const LOCK_FILES = ['package-lock.json', 'pnpm-lock.yaml', 'yarn.lock', 'bun.lock', 'uv.lock', 'poetry.lock'];
const PLAYWRIGHT_VERSION =
  /(?<![\w-]|@[\w-]+\/)playwright(?:-core)?(?:@(?:npm:)?|"(?:: \{\s*"version": |\s+version = )"|@\S+\s+version:? "?)(\d+\.\d+\.\d+)/;
/** A step with `sudo` that does none of this only tunes CI's machine. */
const INSTALLS_SOMETHING =
  /install|sources\.list\.d|apt-repository|apt(-get)? .*update|\bstart\b|locale-gen|corepack|rustup|gem update|global (add|require)|npm i |^sudo (cp|ln|mv) .* \/(usr|opt)\//;

/** The setup action runs before the project's packages are installed, so it cannot use a program of theirs. */
function outsideSandbox(files: ProjectFiles, step: Command): string {
  const { text, calls, cwd, env } = step;
  const line = (calls.find((call) => call.line.startsWith('playwright install')) ?? calls[0])?.line ?? '';
  // Corepack would download the package manager again in the sandbox.
  if (line.startsWith('corepack'))
    return [cwd, ...files.list()].map((folder) => packageManagerInstall(files.within(folder))).find(Boolean) ?? text;
  if (line.startsWith('playwright')) {
    const locks = LOCK_FILES.flatMap((name) => files.within(cwd).read(name) ?? files.read(name) ?? []);
    return `npx --yes playwright@${PLAYWRIGHT_VERSION.exec(locks.join('\n'))?.[1] ?? 'latest'} ${line.replace(/^\S+ /, '')}`;
  }
  // Runners no longer have the first Compose.
  const compose = text.replace(/^docker-compose /, 'docker compose ');
  // Compose files take their images and ports from variables.
  const used: string[] =
    composeTexts(files, step)
      .join()
      .match(/(?<=\$\{?)\w+/g) ?? [];
  const given = Object.entries(env).filter(([name, value]) => isKnown(value) && used.includes(name));
  const command = given.length > 0 ? withVariables(compose, Object.fromEntries(given)) : compose;
  // In a container, CI is root already.
  if (/^(apt|apt-get|add-apt-repository) /.test(line)) return text.replace(/^(?!sudo)/, 'sudo ');
  if (DATABASE_CLIENT.test(line))
    return `${withVariables(text, Object.fromEntries(Object.entries(env).filter(([name, value]) => /^(PG|MYSQL_)/.test(name) && isKnown(value))))} || true`;
  return cwd === '.' || /^go install .*@| (-g|--global) /.test(line)
    ? command
    : `(cd ${shellQuoted(cwd)} && ${command})`;
}

/** Some commands that are not known belong to the machine, and not to the checkout. */
function withMachineCommands(job: CiJob, commands: Command[]): Command[] {
  const installed = commands.flatMap(({ purpose, text }) => (purpose === 'tool' ? text.split(/[ /@]/) : []));
  // A database that the runner itself starts is reached through a socket, which the sandbox does not have.
  const startsOwn = job.steps.some(
    (step) => 'run' in step && /\b(systemctl start|service \S+ start|init\.d\/\S+ start)/.test(step.run),
  );
  return commands.map((command) => {
    const line = command.purpose === 'other' ? (command.calls[0]?.line ?? '') : '';
    if (startsOwn && DATABASE_CLIENT.test(line)) return { ...command, purpose: 'tool' };
    const [program = '', action = ''] = line.split(' ');
    return installed.includes(program) && action.startsWith('setup') ? { ...command, purpose: 'side' } : command;
  });
}

export function sortScript(
  files: ProjectFiles,
  job: CiJob,
  step: ScriptStep,
): { tools: ToolStep[]; commands: Command[] } {
  const all = withMachineCommands(job, commandsOf(files, step));
  const commands = all
    .filter(({ purpose }) => !['ignore', 'publish', 'tool', 'containers'].includes(purpose))
    // Another job's checks stay that job's.
    .filter((command) => !(step.origin && job.id && isCheck(command)));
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
    // The setup action has no token for `gh`.
    !/^gh /m.test(step.run) &&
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
    ({ purpose, calls }) =>
      purpose === 'containers' || calls.some(({ line }) => INSTALLS_SOMETHING.test(line) || DATABASE_CLIENT.test(line)),
  );
  // A file such as /etc/os-release gives the commands their variables.
  const lines = usable.flatMap((command) => [
    ...command.sourced.filter((line) => / \/etc\//.test(line)),
    outsideSandbox(files, command),
  ]);
  const run = [...new Set(lines)].join('\n');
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
