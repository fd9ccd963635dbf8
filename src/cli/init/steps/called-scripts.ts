// Follows a command into what it calls: scripts in package.json or composer.json, Makefile targets, tasks in
// a Taskfile or TOML, tox and nox sessions, and shell scripts.

import { posix } from 'node:path';
import { parse as parseToml } from 'smol-toml';
import { parse as parseYaml } from 'yaml';
import { z } from 'zod';
import { parseJson } from '../../../core/packing.js';
import type { ProjectFiles } from '../../../features/doctor/project-files.js';
import { parseShellCalls } from '../../../text/shell-command.js';

const MAX_DEPTH = 4;
const MAX_CALLS = 500;
/** What only starts the real program, with its own flags. */
const LAUNCHER =
  /^(\w+=\S*|env|time|exec|command|xvfb-run( -\S+)*|xargs( -\S+)*|cross-env|timeout \S+|(npx|bunx|pnpx|uvx|uv tool run|pipx run|(npm|pnpm|yarn) (exec|dlx))( (--(with|from|python|package|spec)|-p) \S+| -\S+)*|(uv|poetry|pdm|pipenv)( -\S+)* run( --(with(-\w+)?|(only-|no-)?group|extra|python|package|directory|project|env-file|resolution) \S+| -p \S+| -\S+)*|bundle exec|go run(?= \S+@)|(\S*\/)?(python[\d.]*|coverage run)( -[XW] \S+| -[^m\s]\S*)* -[IBbu]*m|(ba|z)?sh( -[eux]+)*(?= [^-])|@?php[\d.]*(?= \S*\/)|(corepack|c8|nyc)(?= (npm|pnpm|yarn))) /;
const TASK_RUNNER =
  /^(npm|pnpm|yarn|bun|turbo|nx|lerna|run-[sp]|npm-run-all|grunt|gulp|composer|g?make|just|task|rake|mage|invoke|poe|hatch|pixi|tox|nox|mise|deno(?= task))( |$)/;
const FLAG_WITH_VALUE = /^(--filter|-F|--cwd|--prefix|--dir|-C|-f|-e|--environment|--workspace|workspace)$/;

const Manifest = z.object({
  scripts: z.record(
    z.string(),
    z.union([z.string(), z.array(z.string()).transform((all) => all.join('\n'))]).catch(''),
  ),
});

const Table = z.record(z.string(), z.unknown());
/** The keys under which Poe, PDM, Hatch, Pixi and mise have a task's commands, or the tasks that it runs. */
const TASK_PARTS = ['depends', 'depends-on', 'cmd', 'shell', 'run', 'ref', 'sequence', 'composite'];

const TaskfileTask = z.object({ deps: z.array(z.unknown()).default([]), cmds: z.array(z.unknown()).default([]) });

export interface Call {
  /** The program's name, without its folder or launcher, and its arguments. */
  line: string;
  /** The scripts or targets that it names. */
  tasks: string[];
  /** A called script runs it only under some condition. */
  isOptional: boolean;
}

function withoutLauncher(line: string): string {
  const rest = line.replace(LAUNCHER, '').replace(/^cargo (--config \S+|--locked|-q|-v) /, 'cargo ');
  return rest === line ? line : withoutLauncher(rest);
}

/** The Makefile and those that it includes, with the variables that name a program put in. */
function readMakefile(files: ProjectFiles): string {
  const main = files.read(files.find('GNUmakefile', 'makefile') ?? 'Makefile') ?? '';
  const included = [...main.matchAll(/^-?include +(\S+)/gm)].map(([, path = '']) => files.read(path) ?? '');
  const text = [main, ...included].join('\n');
  const values = new Map(
    [...text.matchAll(/^(\w+)\s*[?:]?= *(\w[\w ./-]*)$/gm)].map(([, name, value]) => [name, value]),
  );
  return text.replace(/\$[({](\w+)[)}]/g, (whole, name: string) => values.get(name) ?? whole);
}

/** The commands of the tox environments or nox sessions that have this in their name or labels. */
function sessionCommands(files: ProjectFiles, name: string): string[] {
  const text = ['tox.ini', 'tox.toml', 'pyproject.toml', 'noxfile.py'].map((path) => files.read(path) ?? '').join('\n');
  return text.split(/^(?=\[|def |@)/m).flatMap((section) => {
    const names = /^(?:\[(?:testenv:|(?:tool\.tox\.)?env\.)(.*)\]|def (\w+))/.exec(section)?.slice(1).join('');
    const words = `${names} ${/^labels *=(.*(\n[ \t]+.*)*)/m.exec(section)?.[1] ?? ''}`.split(/\W+/);
    if (!names || (names.replaceAll('_', '-') !== name.replaceAll('_', '-') && !words.includes(name))) return [];
    if (/\b(pre[-_]commit|prek)\b|--fix\b/.test(section)) return ['pre-commit run'];
    // Python and TOML give a command as a list of strings.
    const lists = [...section.matchAll(/(?:\.run\(|\[)\s*((?:"[^"\n]*",?\s*)+)/g)].map(([, list = '']) =>
      list.replace(/"|,?\s+/g, (part) => (part === '"' ? '' : ' ')),
    );
    const lines = /^commands *=(.*(?:\n[ \t]+.*)*)/m.exec(section)?.[1]?.split('\n') ?? [];
    return lists.length > 0
      ? lists
      : lines.map((line) =>
          line
            .replace(/\{env_?python\}/, 'python')
            .replace(/\{[^}]*\}/g, '')
            .trim(),
        );
  });
}

function makeRecipe(makefile: string, target: string): string | undefined {
  const rules = makefile.replaceAll('\\\n', ' ').matchAll(/^([^\s:=#][^:=#\n]*):(?!=)([^\n#]*).*((?:\n(?:\t.*)?)*)/gm);
  const [, , needs = '', recipe] = [...rules].find(([, names = '']) => names.split(/\s+/).includes(target)) ?? [];
  const prerequisites = needs.trim() ? `make ${needs}` : '';
  return recipe === undefined
    ? undefined
    : `${prerequisites}${recipe.replace(/^\t[@+-]*/gm, '').replace(/\$\(MAKE\)/g, 'make')}`;
}

/** The tasks in every `tasks` or `scripts` table of a TOML document. */
function tasksIn(value: unknown): Record<string, unknown> {
  const tables = Object.entries(Table.safeParse(value).data ?? {}).map(([key, inner]) =>
    /^(tasks|scripts)$/.test(key) ? Table.safeParse(inner).data : key !== 'project' && tasksIn(inner),
  );
  return Object.assign({}, ...tables);
}

function readToml(files: ProjectFiles, path: string): unknown {
  try {
    return parseToml(files.read(path) ?? '');
  } catch {
    // Its tasks are then known by their names alone.
    return {};
  }
}

/** The commands of a task that is defined in TOML. */
function tomlTask(files: ProjectFiles, name: string): string[] {
  const tasks = tasksIn(
    Object.fromEntries(['pyproject', 'hatch', 'pixi', 'mise'].map((file) => [file, readToml(files, `${file}.toml`)])),
  );
  function commandsIn(task: unknown, isPart: boolean): string[] {
    if (typeof task === 'string') return [isPart && task !== name && Object.hasOwn(tasks, task) ? `poe ${task}` : task];
    const parts = Array.isArray(task) ? task : TASK_PARTS.flatMap((key) => Table.safeParse(task).data?.[key] ?? []);
    return parts.flatMap((part) => commandsIn(part, true));
  }
  return Object.hasOwn(tasks, name) ? commandsIn(tasks[name], false) : [];
}

/** The commands of a task in a Taskfile, after the tasks that it depends on. */
function taskfileTask(files: ProjectFiles, name: string): string[] {
  try {
    const { tasks } = parseYaml(files.read(files.find('Taskfile.yaml') ?? 'Taskfile.yml') ?? '', { logLevel: 'error' });
    const { deps, cmds } = TaskfileTask.parse(tasks[name]);
    return [...deps.map((task) => (typeof task === 'string' ? { task } : task)), ...cmds].flatMap((part) => {
      const { task, cmd = part } = Table.safeParse(part).data ?? {};
      if (typeof task === 'string') return `task ${task}`;
      return typeof cmd === 'string' ? cmd : [];
    });
  } catch {
    // The task is then known by its name alone.
    return [];
  }
}

function follow(files: ProjectFiles, line: string): { tasks: string[]; scripts: string[] } {
  const [program = '', ...args] = line.split(' ');
  // What is left of `pdm run test`.
  if (/^(tests?|lint)$/.test(line)) return { tasks: [line], scripts: tomlTask(files, line) };
  if (!TASK_RUNNER.test(line)) {
    const text = /^[^$]*(\/|\.sh$)/.test(program) ? files.read(program) : undefined;
    if (text === undefined || /(gradlew|mvnw|configure)$/.test(program)) return { tasks: [], scripts: [] };
    const isShell = /^#!.*\b(ba|z)?sh\b/.test(text) || program.endsWith('.sh');
    return { tasks: [posix.parse(program).name], scripts: isShell ? [text] : [] };
  }
  const own = args.slice(0, args.indexOf('--') > 0 ? args.indexOf('--') : undefined);
  if (/^[tn]ox$/.test(program)) {
    const tasks = own
      .flatMap((word) =>
        word
          .replace(/^(-e|--(env|sessions?)=)/, '')
          .replace(/^(?=3\.\d)/, 'py')
          .split(','),
      )
      .filter((word) => /^(?!(run|r|p|run-parallel|true|false|auto)$)[a-z]/i.test(word));
    return { tasks, scripts: tasks.flatMap((name) => sessionCommands(files, name)) };
  }
  const names = own.filter(
    (word, index) =>
      !/^(-|\d|run(-script|-many)?$|task$|workspaces?$|foreach$)|[=$]/.test(word) &&
      !FLAG_WITH_VALUE.test(own[index - 1] ?? ''),
  );
  if (/make$/.test(program)) {
    const makefile = readMakefile(files);
    const targets = names.length > 0 ? names : (/^\w[\w-]*(?= *:(?!=))/m.exec(makefile) ?? []);
    return { tasks: names, scripts: targets.flatMap((target) => makeRecipe(makefile, target) ?? []) };
  }
  if (program === 'just') {
    // A justfile differs from a Makefile in its indentation, and in the parameters before the colon.
    const text = files.read(files.find('Justfile', '.justfile') ?? 'justfile') ?? '';
    const rules = text.replace(/^ +/gm, '\t').replace(/^@?([\w-]+) [^:\n]*:(?!=)/gm, '$1:');
    return { tasks: names, scripts: [makeRecipe(rules, names[0] ?? '')?.replace(/^make /, 'just ') ?? []].flat() };
  }
  const fromTaskfile = program === 'task' ? taskfileTask(files, names[0] ?? 'default') : [];
  if (fromTaskfile.length > 0) return { tasks: names, scripts: fromTaskfile };
  if (/^(poe|hatch|pixi|mise|task)$/.test(program))
    // In `hatch run test:pip list`, the part before the colon is an environment.
    return /:(python|pip)$/.test(names[0] ?? '')
      ? { tasks: [], scripts: [] }
      : { tasks: names, scripts: tomlTask(files, names[0]?.replace(/^.*:/, '') ?? '') };
  const manifest = files.read(program === 'composer' ? 'composer.json' : 'package.json');
  const scripts = Manifest.safeParse(parseJson(manifest ?? '')).data?.scripts ?? {};
  if (!/^(npm|pnpm|yarn|bun|composer)$/.test(program))
    return { tasks: names, scripts: /run-/.test(program) ? names.map((name) => `npm run ${name}`) : [] };
  const [name] = names;
  if (!name) return { tasks: [], scripts: [] };
  const passedOn = args.slice(args.indexOf(name) + 1).filter((word) => word !== '--');
  // These managers run a package's program if no script has the name.
  const script = Object.hasOwn(scripts, name) ? scripts[name] : undefined;
  // In composer.json, `@lint` is another script.
  const called = [script?.replace(/^@(?!php )(composer )?/gm, 'composer ') ?? name, ...passedOn].join(' ');
  // In `yarn turbo lint`, the task is `lint`.
  const tasks = script === undefined && TASK_RUNNER.test(name) ? follow(files, called).tasks : [name];
  return { tasks, scripts: [called] };
}

/** The calls in a command, each followed by the calls that it leads to. */
export function expandCalls(files: ProjectFiles, command: string): Call[] {
  const calls: Call[] = [];
  function visit(script: string, depth: number, isInCondition: boolean): void {
    for (const { words, conditional } of parseShellCalls(script) ?? []) {
      const line = withoutLauncher(words.join(' ').replace(/^\$\{\w+\}(?=\w)|^(\.\/)?bin\/(?=rake )/, ''));
      const { tasks, scripts } = follow(files, line);
      const isOptional = isInCondition || (conditional && depth > 0);
      if (
        calls.push({ line: line.replace(/^\S*\//, '').replace(/^([\w-]+)(@|==)\S+/, '$1'), tasks, isOptional }) >
        MAX_CALLS
      )
        return;
      if (depth < MAX_DEPTH) for (const called of scripts) visit(called, depth + 1, isOptional);
    }
  }
  visit(command, 0, false);
  return calls;
}
