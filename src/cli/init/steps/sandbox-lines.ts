// Writes a picked job's commands as `setup` and `checks` lines, changed where the sandbox differs from CI's machine.

import { posix } from 'node:path';
import type { ProjectFiles } from '../../../features/doctor/project-files.js';
import { shellQuoted } from '../../../text/shell-command.js';
import { isKnown, originOf, type Variables } from '../ci/job.js';
import type { Command } from './commands.js';
import { DATABASE_CLIENT } from './programs.js';
import type { PickedJob } from './rank-jobs.js';
import { withVariables } from './variables.js';

export interface SetupLine {
  run: string;
  origin: string;
  /** Lines with the same key do the same work, so only the first is kept. */
  key: string;
}

export interface CheckLine {
  /** Names for it, best first. */
  names: string[];
  run: string;
  cwd?: string;
  paths?: string[];
  timeout?: string;
  origin: string;
}

/** Variables about CI's logs, caches and machine. */
const CI_VARIABLE =
  /COLOU?R|^(CI|TERM|COLUMNS|HOME|OS|RUSTC_WRAPPER|CARGO_INCREMENTAL|RUST_BACKTRACE|COVERAGE_(FILE|DIR)|DO_NOT_TRACK|UV_SYSTEM_PYTHON|PIP_USER|PLAYWRIGHT_BROWSERS_PATH)$|^(CI|HOMEBREW|GITHUB|GH|RUNNER|ACTIONS|TURBO|NX)_|^MSRV|_ACTION$|CACHE|TELEMETRY|NOLOGO|PROGRESS|SPINNER|VERSION_(CHECK|WARNING)$|NO_WARN|_RETR(Y|IES)$|^(COVERALLS|CICD)_/;
/** If the workflow itself reads such a variable, it is there only to be written once. */
const SHORTHAND =
  /(^|_)(VERSIONS?|VER|SHA\d*|FLAGS|ARGS|COMMAND|CMD|DISTRIBUTION|FEATURES|MATRIX)(_|$)|^(SUFFIX|TARGET|CARGO|[a-z_]+)$/;
const WHOLE_PROJECT_INSTALL = /^((npm|pnpm|yarn|bun|composer|bundle)( (ci|i|install|clean-install|update))?)( -\S+)*$/;
const NEEDS_VENV = /^(pip3? install|uv pip install .*--system)/;
const ACTIVATES_VENV = /activate|VENV/;
const TOX_PLUGIN = /^\[(tool\.tox\.)?gh(-actions)?[\].]/m;
const MAKES_VENV = /^(venv|virtualenv) (?:-\S+ )*(\S+)$/;

const PREPARES = ['install', 'build', 'files', 'other'];

const lineOf = ({ calls }: Command): string => calls[0]?.line ?? '';

function variablesFor(
  files: ProjectFiles,
  { env, text, purpose, calls }: Command,
  { job }: PickedJob,
  exported: string[],
): Variables {
  const scripts = job.steps.map((step) => ('run' in step ? step.run : '')).join('\n');
  const read: string[] =
    `${files.read(job.file)?.replace(/^ *(cache-)?key:.*/gm, '')} ${scripts}`.match(/(?<=env[.:]|\$\{?)\w+/g) ?? [];
  const entries = Object.entries(env).filter(([name, value]) => {
    if (!/^[A-Za-z_]\w*$/.test(name) || !isKnown(value) || value.trim() === '' || value.length > 200) return false;
    if (name === 'PATH') return /^\$PWD[\w./-]*:\$PATH$/.test(value) && purpose !== 'files';
    if (text.includes(`$${name}`) || text.includes(`\${${name}`)) return true;
    // The workflow's shorthand for a command or its flags is already written out in the commands.
    const isShorthand = /(^| )--?\w/.test(value) && scripts.includes(value) && !/(FLAGS|OPTS|OPTIONS)$/.test(name);
    if (
      purpose === 'files' ||
      isShorthand ||
      (SHORTHAND.test(name) &&
        read.includes(name) &&
        !calls.some(({ line }) => new RegExp(`\\$[{(]?${name}\\b`).test(line)))
    )
      return false;
    // A numbered compiler that the job does not install comes with CI's image, and ours may be another.
    if (/^(CC|CXX)$/.test(name) && /-\d+$/.test(value))
      return new RegExp(`install .*-${value.split('-').at(-1)}\\b`).test(scripts);
    return !CI_VARIABLE.test(name) && !exported.includes(name);
  });
  return Object.fromEntries(entries);
}

function adapted(files: ProjectFiles, command: Command, hasVenv: boolean): string {
  const line = lineOf(command);
  // With this flag, tox would test the package as the setup installed it.
  const text = line.startsWith('tox') ? command.text.replace(' --skip-pkg-install', '') : command.text;
  // The setup runs more than once, and by then the folder or the database exists.
  if (/^mkdir (?!.*-p)/.test(text)) return text.replace('mkdir', 'mkdir -p');
  if (command.purpose === 'other' && DATABASE_CLIENT.test(line)) return `${text} || true`;
  if (/^uv pip /.test(line)) return text.replace(' --system', '');
  if (/^pip3? /.test(line)) return text.replace(' --user', '');
  if (/^npm (i|install) (.* )?[^-\s]/.test(line)) return `${text.replace(/ (--save\S*|-D|--no-save)/g, '')} --no-save`;
  // A plugin picks the environments only if it believes that it is on GitHub. Otherwise tox would run all of them.
  const reliesOnPlugin =
    /^tox( run| r)?( -[vpq]+| --[\w-]+(=\S+| true| false)?)*$/.test(line) &&
    ['tox.ini', 'setup.cfg', 'pyproject.toml'].some((name) => TOX_PLUGIN.test(files.read(name) ?? ''));
  if (reliesOnPlugin && !command.env.TOXENV && !command.env.TOX_ENV) return `GITHUB_ACTIONS=true ${text}`;
  return hasVenv && /^flake8/.test(line) ? `${text} --extend-exclude .venv` : text;
}

/** A workflow's `paths` as a check's. GitHub's `**.go` is `**\/*.go` elsewhere. */
function pathsOf({ job: { paths } }: PickedJob): { paths?: string[] } {
  if (!paths || paths.length > 20 || paths.some((glob) => glob.startsWith('!'))) return {};
  return { paths: paths.map((glob) => glob.replace(/\*\*(?=[^/])/g, '**/*')) };
}

/** `exported` names the variables that the setup action already gives to every command. */
export function sandboxLines(
  files: ProjectFiles,
  picked: PickedJob,
  exported: string[],
): { setup: SetupLine[]; checks: CheckLine[] } {
  const origin = originOf(picked.job);
  const usable = picked.commands.filter(({ obstacle }) => !obstacle);
  const [maker] = usable.filter((command) => MAKES_VENV.test(lineOf(command)));
  const venv = maker ? posix.join(maker.cwd, MAKES_VENV.exec(lineOf(maker))?.[2] ?? '') : '.venv';
  // The sandbox cannot write among Python's own packages.
  const hasVenv =
    picked.job.steps.some((step) => 'uses' in step && step.with['activate-environment'] === 'true') ||
    usable.some(
      ({ sourced, calls, env }) =>
        'UV_SYSTEM_PYTHON' in env ||
        sourced.some((line) => ACTIVATES_VENV.test(line)) ||
        calls.some(({ line }) => NEEDS_VENV.test(line)),
    );

  // What a script installs in the sandbox is not on the PATH there.
  const installsGoTools = usable.some(({ calls }) => calls.some(({ line }) => /^go install .*@/.test(line)));

  function written(command: Command, from: string): string {
    const activates = hasVenv && command.purpose !== 'files' && (command.language ?? 'python') === 'python';
    return [
      activates && `source ${shellQuoted(posix.relative(`/${from}`, `/${venv}/bin/activate`))}`,
      installsGoTools && command.purpose !== 'files' && 'export PATH="$PATH:$(go env GOPATH)/bin"',
      command.cwd !== from && `cd ${shellQuoted(posix.relative(`/${from}`, `/${command.cwd}`))}`,
      ...command.sourced.filter((line) => !ACTIVATES_VENV.test(line)),
      withVariables(adapted(files, command, hasVenv), variablesFor(files, command, picked, exported)),
    ]
      .filter(Boolean)
      .join(' && ');
  }

  const last = picked.checks.at(-1);
  const before = usable
    .slice(0, last ? usable.indexOf(last) : undefined)
    .filter((command) => !picked.checks.includes(command));
  const setup = before
    .filter((command) => PREPARES.includes(command.purpose))
    .filter((command) => command !== maker && !(hasVenv && lineOf(command).startsWith('uv venv')))
    .map((command) => {
      const isWhole = command.purpose === 'install' && WHOLE_PROJECT_INSTALL.test(lineOf(command));
      // These variables choose which gems are installed.
      const gems = Object.entries(command.env).filter(([name]) => /^BUNDLE_(GEMFILE|WITH|ONLY)/.test(name));
      const added = before.flatMap(({ text }) => (/^composer require .*--no-update/.test(text) ? text : []));
      // A later job must not replace a settings file that an earlier one put in place.
      const work = isWhole ? `${command.language} ${added}` : command.text.replace(/^cp \S+ (?=\S+\.\w+$)/, 'cp ');
      const key = `${command.cwd} ${work} ${gems}`;
      return { run: written(command, '.'), origin: command.step.origin ?? origin, key };
    });
  if (hasVenv) {
    const hasUv = picked.tools.some((step) => 'uses' in step && step.uses.includes('setup-uv'));
    setup.unshift({
      run: `${hasUv ? 'uv venv --seed --allow-existing' : 'python3 -m venv'} ${shellQuoted(venv)}`,
      origin,
      key: venv,
    });
  }

  const checks = picked.checks.map((command): CheckLine => {
    const earlier = before.filter((each) => usable.indexOf(each) < usable.indexOf(command));
    // A folder that the setup makes cannot be a check's `cwd`.
    const cwd = files.has(command.cwd) ? command.cwd : '.';
    const inSubshell = (each: Command): string => (each.cwd === cwd ? written(each, cwd) : `(${written(each, cwd)})`);
    // No process outlives a command in the sandbox, so each test command starts the servers itself.
    const servers = earlier.filter(({ purpose }) => purpose === 'server' && command.purpose === 'test');
    // These do not compile, and would test the code as it was before an edit.
    const isCompiled = earlier.some(
      (each) =>
        lineOf(each).startsWith('cmake') ||
        (/^g?make\b/.test(lineOf(each)) &&
          each.purpose === 'build' &&
          command.text.startsWith('./') &&
          !command.language),
    );
    const build =
      (isCompiled || /--no-build/.test(command.text)) &&
      command.purpose === 'test' &&
      earlier.findLast(({ purpose }) => purpose === 'build');
    const run = [
      ...servers.map((each) => `${inSubshell(each)} & `),
      servers.length > 0 && 'sleep 5; ',
      build && `${inSubshell(build)} && `,
      written(command, cwd),
    ];
    const label = (command.calls[0]?.tasks[0] ?? lineOf(command).split(' ')[0] ?? '').replace(/\W+/g, '-').slice(0, 30);
    const name = [cwd !== '.' && posix.basename(cwd).slice(0, 20), command.purpose].filter(Boolean).join('-');
    const longName = label.includes(command.purpose) ? label : `${name}-${label}`;
    const filter = picked.checks.some(({ purpose }) => purpose === 'test') ? {} : pathsOf(picked);
    return {
      names: filter.paths ? [longName] : [name, longName],
      run: run.filter(Boolean).join(''),
      ...(cwd !== '.' && { cwd }),
      ...filter,
      origin,
    };
  });
  // This runner downloads PHPUnit when it first starts, from a host that only the setup reaches.
  for (const { text, cwd } of picked.checks.filter(
    (check) => check.cwd === '.' && /^\S*simple-phpunit/.test(check.text),
  ))
    setup.push({ run: `${text.replace(/ .*/, '')} install`, origin, key: `${cwd} simple-phpunit` });
  return { setup, checks };
}
