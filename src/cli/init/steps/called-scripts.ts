// Follows a command into what it calls: scripts in package.json or composer.json, Makefile targets, Poe tasks
// and shell scripts.

import { posix } from 'node:path';
import { parse as parseToml } from 'smol-toml';
import { z } from 'zod';
import { parseJson } from '../../../core/packing.js';
import type { ProjectFiles } from '../../../features/doctor/project-files.js';
import { parseShellCalls } from '../../../text/shell-command.js';

const MAX_DEPTH = 4;
const MAX_CALLS = 500;
/** What only starts the real program, with its own flags. */
const LAUNCHER =
  /^(\w+=\S*|env|time|exec|command|xvfb-run( -\S+)*|xargs( -\S+)*|cross-env|timeout \S+|(npx|bunx|pnpx|uvx|uv tool run|pipx run|(npm|pnpm|yarn) (exec|dlx))( (--(with|from|python|package|spec)|-p) \S+| -\S+)*|(uv|poetry|pdm|pipenv)( -\S+)* run( --(with(-\w+)?|(only-|no-)?group|extra|python|package|directory|project|env-file|resolution) \S+| -p \S+| -\S+)*|bundle exec|(\S*\/)?(python[\d.]*|coverage run)( -[XW] \S+| -[^m\s]\S*)* -[IBbu]*m|(ba|z)?sh( -[eux]+)*(?= [^-])|@?php(?= \S*\/)|corepack(?= (pnpm|yarn))) /;
const TASK_RUNNER =
  /^(npm|pnpm|yarn|bun|turbo|nx|lerna|run-[sp]|npm-run-all|grunt|gulp|composer|g?make|just|task|rake|mage|invoke|poe|hatch|tox|nox|mise|deno(?= task))( |$)/;
const FLAG_WITH_VALUE = /^(--filter|-F|--cwd|--prefix|--dir|-C|-f|--workspace|workspace)$/;

const Manifest = z.object({
  scripts: z.record(
    z.string(),
    z.union([z.string(), z.array(z.string()).transform((all) => all.join('\n'))]).catch(''),
  ),
});

const PoeProject = z.object({ tool: z.object({ poe: z.object({ tasks: z.record(z.string(), z.unknown()) }) }) });
const PoeTask = z
  .object({ cmd: z.string(), shell: z.string(), ref: z.string(), sequence: z.array(z.unknown()) })
  .partial();

export interface Call {
  /** The program's name, without its folder or launcher, and its arguments. */
  line: string;
  /** The scripts or targets that it names. */
  tasks: string[];
}

function withoutLauncher(line: string): string {
  const rest = line.replace(LAUNCHER, '');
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

/** Whether a tox environment or nox session of this name runs something that rewrites files. */
function sessionRewrites(files: ProjectFiles, name: string): boolean {
  const text = ['tox.ini', 'tox.toml', 'pyproject.toml', 'noxfile.py'].map((path) => files.read(path) ?? '').join('\n');
  return text.split(/^(?=\[|def |@)/m).some((section) => {
    const names = /^(?:\[(?:testenv:|(?:tool\.tox\.)?env\.)(.*)\]|def (\w+))/.exec(section)?.slice(1).join('');
    return names?.split(/[^\w]+/).includes(name) && /\b(pre[-_]commit|prek)\b|--fix\b/.test(section);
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

/** The commands of a Poe task. In a sequence, a plain string names another task. */
function poeCommands(task: unknown): string[] {
  if (typeof task === 'string') return [task];
  if (Array.isArray(task)) return task.flatMap((item) => poeCommands(typeof item === 'string' ? { ref: item } : item));
  const { cmd, shell, ref, sequence } = PoeTask.safeParse(task).data ?? {};
  return sequence ? poeCommands(sequence) : [cmd ?? shell ?? (ref && `poe ${ref}`) ?? []].flat();
}

function poeTasks(files: ProjectFiles): Record<string, unknown> {
  try {
    return PoeProject.parse(parseToml(files.read('pyproject.toml') ?? '')).tool.poe.tasks;
  } catch {
    // The task is then known by its name alone.
    return {};
  }
}

function follow(files: ProjectFiles, line: string): { tasks: string[]; scripts: string[] } {
  const [program = '', ...args] = line.split(' ');
  // What is left of `pdm run test`.
  if (/^(tests?|lint)$/.test(line)) return { tasks: [line], scripts: [] };
  if (!TASK_RUNNER.test(line)) {
    const text = /^[^$]*(\/|\.sh$)/.test(program) ? files.read(program) : undefined;
    if (text === undefined || /(gradlew|mvnw|configure)$/.test(program)) return { tasks: [], scripts: [] };
    const isShell = /^#!.*\b(ba|z)?sh\b/.test(text) || program.endsWith('.sh');
    return { tasks: [posix.parse(program).name], scripts: isShell ? [text] : [] };
  }
  const own = args.slice(0, args.includes('--') ? args.indexOf('--') : undefined);
  if (/^[tn]ox$/.test(program)) {
    const tasks = own
      .flatMap((word) => word.replace(/^(-e|--\w+=)/, '').split(','))
      .filter((word) => /^(?!run$)[a-z]/i.test(word));
    return { tasks, scripts: tasks.some((name) => sessionRewrites(files, name)) ? ['pre-commit run'] : [] };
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
  if (program === 'poe') return { tasks: names, scripts: poeCommands(poeTasks(files)[names[0] ?? '']) };
  const manifest = files.read(program === 'composer' ? 'composer.json' : 'package.json');
  const scripts = Manifest.safeParse(parseJson(manifest ?? '')).data?.scripts ?? {};
  if (!/^(npm|pnpm|yarn|bun|composer)$/.test(program))
    return { tasks: names, scripts: /run-/.test(program) ? names.map((name) => `npm run ${name}`) : [] };
  const [name] = names;
  if (!name) return { tasks: [], scripts: [] };
  const passedOn = args.slice(args.indexOf(name) + 1).filter((word) => word !== '--');
  // These managers run a package's program if no script has the name.
  const script = Object.hasOwn(scripts, name) ? scripts[name] : undefined;
  return { tasks: [name], scripts: [[script ?? name, ...passedOn].join(' ')] };
}

/** The calls in a command, each followed by the calls that it leads to. */
export function expandCalls(files: ProjectFiles, command: string): Call[] {
  const calls: Call[] = [];
  function visit(script: string, depth: number): void {
    for (const { words } of parseShellCalls(script) ?? []) {
      const line = withoutLauncher(words.join(' ').replace(/^\$\{\w+\}(?=\w)/, ''));
      const { tasks, scripts } = follow(files, line);
      if (calls.push({ line: line.replace(/^\S*\//, ''), tasks }) > MAX_CALLS) return;
      if (depth < MAX_DEPTH) for (const called of scripts) visit(called, depth + 1);
    }
  }
  visit(command, 0);
  return calls;
}
