// Works out which programs a shell command runs, without running it.

import { lstat, readFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { z } from 'zod';
import { parseJson } from '../../core/packing.js';
import { decodeText } from '../../text/decode.js';
import { parseShellCalls, shellQuoted } from '../../text/shell-command.js';
import { programName, unwrapCommand } from './wrappers.js';

/** One program that a command runs. */
export interface Step {
  /** Its bare name, such as `jest`. */
  program: string;
  args: string[];
  /** The folder that it runs in. */
  folder: string;
  /** It is in a loop or a condition, so it may run any number of times. */
  conditional: boolean;
  /** Its script exits with a saved exit code, so this step may have failed although later steps ran. */
  mayFailUnseen?: boolean;
  /**
   * The separators, such as `--`, that appended arguments need in order to reach this step. Absent if they cannot reach
   * it.
   */
  separators?: string[] | undefined;
}

const MAX_DEPTH = 6;
const MAX_STEPS = 200;
const MAX_SCRIPT_BYTES = 200_000;
const Manifest = z.object({ scripts: z.record(z.string(), z.string()).catch({}) }).catch({ scripts: {} });

/** Shell built-ins and small tools that check nothing. */
const HOUSEKEEPING = /^(?:set|export|unset|echo|printf|true|:|exit|tee|mkdir|rm|rimraf|popd|umask|ulimit)$/;
const SHELLS = /^(?:ba|da|z)?sh$/;
const PACKAGE_MANAGERS = /^(?:npm|pnpm|yarn|bun)$/;
const QUIET = /^(?:-s|--silent|-q|--quiet|--if-present|--loglevel=\w+)$/;

/**
 * Lists the programs that a shell command runs, in order. Package scripts, shell scripts and wrappers such as `npx` are
 * replaced by what they run. A program that decides for itself what to run, such as `make`, stays one step.
 */
export async function resolveSteps(command: string, folder: string): Promise<Step[]> {
  return stepsOfText(command, folder, { depth: 0, budget: { steps: MAX_STEPS } });
}

/** Appends arguments for the command's last step. Returns undefined if they would not reach it. */
export async function withArguments(command: string, folder: string, args: string[]): Promise<string | undefined> {
  const separators = (await resolveSteps(command, folder)).at(-1)?.separators;
  return separators && [command.trimEnd(), ...[...separators, ...args].map(shellQuoted)].join(' ');
}

/** Limits the expansion, since scripts can call each other endlessly. */
interface Limits {
  depth: number;
  budget: { steps: number };
}

const deeper = (limits: Limits): Limits => ({ ...limits, depth: limits.depth + 1 });
const withoutArguments = (steps: Step[]): Step[] => steps.map((step) => ({ ...step, separators: undefined }));

async function stepsOfText(text: string, start: string, limits: Limits): Promise<Step[]> {
  const calls = parseShellCalls(text);
  if (!calls) return [{ program: 'bash', args: [], folder: start, conditional: true }];
  const steps: Step[] = [];
  let folder = start;
  for (const { words, conditional, piped, end } of calls) {
    const [first = '', target = '.'] = words;
    if (first === 'cd' || first === 'pushd') folder = resolve(folder, target);
    else if (!HOUSEKEEPING.test(first)) {
      const expanded = await stepsOfCall(words, folder, limits);
      const takesArguments = !conditional && !piped && text.slice(end).trim() === '';
      for (const step of takesArguments ? expanded : withoutArguments(expanded)) {
        steps.push({ ...step, conditional: step.conditional || conditional });
      }
    }
  }
  const storesExitCode = calls.some(({ words: [first, code = ''] }) => first === 'exit' && /^\$(?!\?)/.test(code));
  return storesExitCode ? steps.map((step) => ({ ...step, mayFailUnseen: true })) : steps;
}

async function stepsOfCall(words: string[], folder: string, limits: Limits): Promise<Step[]> {
  const [first = '', ...args] = words;
  const program = programName(first);
  const itself: Step[] = [{ program, args, folder, conditional: false, separators: [] }];
  if (limits.depth >= MAX_DEPTH || limits.budget.steps-- <= 0) return withoutArguments(itself);
  const inner = unwrapCommand(words);
  if (inner) {
    const steps = await stepsOfCall(inner, folder, limits);
    // Unlike npx, `npm exec` keeps the options that follow the program's name.
    return program === 'npm' && !args.includes('--') ? withoutArguments(steps) : steps;
  }
  if (PACKAGE_MANAGERS.test(program)) return (await stepsOfPackageScript(program, args, folder, limits)) ?? itself;
  return (await stepsOfShellScript(words, folder, limits)) ?? itself;
}

async function stepsOfPackageScript(
  manager: string,
  args: string[],
  folder: string,
  limits: Limits,
): Promise<Step[] | undefined> {
  const words = args.filter((arg, index) => !QUIET.test(arg) || args.slice(0, index).includes('--'));
  const saysRun = /^run(?:-script)?$/.test(words[0] ?? '');
  const [typed = '', ...rest] = words.slice(saysRun ? 1 : 0);
  const name = manager === 'npm' && !saysRun && typed === 't' ? 'test' : typed;
  const isOwnCommand = !saysRun && (manager === 'npm' ? name !== 'test' : manager === 'bun' && name === 'test');
  // An option before `--` is npm's own, and may choose other packages.
  if (isOwnCommand || name.startsWith('-') || (manager === 'npm' && /^-./.test(rest[0] ?? '') && rest[0] !== '--')) {
    return undefined;
  }
  const { scripts } = Manifest.parse(parseJson((await readScript(join(folder, 'package.json'))) ?? ''));
  const script = Object.hasOwn(scripts, name) ? scripts[name] : undefined;
  // The other package managers also run an installed program by its name.
  if (script === undefined) return manager === 'npm' ? undefined : stepsOfCall([name, ...rest], folder, deeper(limits));

  const passed = rest.filter((arg, index) => arg !== '--' || index !== rest.indexOf('--') || manager === 'pnpm');
  const stepsOfScript = (text = ''): Promise<Step[]> => stepsOfText(text, folder, deeper(limits));
  const separators = manager === 'npm' && !rest.includes('--') ? ['--'] : [];
  const main = (await stepsOfScript([script, ...passed.map(shellQuoted)].join(' '))).map((step) => ({
    ...step,
    separators: step.separators && [...separators, ...step.separators],
  }));
  const [before, after] = [await stepsOfScript(scripts[`pre${name}`]), await stepsOfScript(scripts[`post${name}`])];
  return [...withoutArguments(before), ...main, ...withoutArguments(after)];
}

/** Expands `bash -c TEXT`, `sh FILE`, or a repository file whose first line names a shell. */
async function stepsOfShellScript(words: string[], folder: string, limits: Limits): Promise<Step[] | undefined> {
  const [first = '', ...args] = words;
  const operand = args.find((arg, index) => !arg.startsWith('-') && !/^-\w*o$/.test(args[index - 1] ?? ''));
  let text: string | undefined;
  if (SHELLS.test(programName(first)) && operand !== undefined) {
    const isInline = args.slice(0, args.indexOf(operand)).some((arg) => /^-\w*c/.test(arg));
    text = isInline ? operand : await readScript(resolve(folder, operand));
  } else if (/^(?!\/).*\//.test(first) && !/(?:node_modules|vendor|venv)\/|(?:mvn|gradle)w$/.test(first)) {
    const script = await readScript(resolve(folder, first));
    text = /^#!.*\b(?:ba|da|z)?sh\b/.test(script ?? '') ? script : undefined;
  }
  return text === undefined ? undefined : withoutArguments(await stepsOfText(text, folder, deeper(limits)));
}

/** Reads a small regular file. Returns undefined for anything else. */
export async function readScript(file: string): Promise<string | undefined> {
  const stats = await lstat(file).catch(() => undefined);
  return stats?.isFile() && stats.size <= MAX_SCRIPT_BYTES ? decodeText(await readFile(file)) : undefined;
}
