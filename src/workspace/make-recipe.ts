import { createReadStream } from 'node:fs';
import { resolve } from 'node:path';
import { readLines } from '../text/log/lines.js';
import { runnerOf } from './test-results/index.js';
import { readScript, type Step, stepsOf } from './test-results/steps.js';

const FAILED_RECIPE = /^g?make(?:\[\d+\])?: \*\*\* \[(?<file>[^:\]]+):(?<line>\d+): (?<target>[^\]]+)\]/;
const FAILS_FAST = /^(?:-[xbf]|--?(?:bail|fail-?fast|maxfail|max-failures|stop-on)\S*)$/;
const VARIABLE = /\$[({](\w+)[)}]/g;

/**
 * The steps of the last line of make's goal, if make says that this line is the only one that failed. All before it has
 * then run. Undefined when make stopped anywhere else, or the Makefile is too clever to tell.
 */
export async function stepsOfLastRecipeLine({ args, folder }: Step, logFile: string): Promise<Step[] | undefined> {
  const failures: Record<string, string | undefined>[] = [];
  await readLines(createReadStream(logFile), 1000, (text) => {
    const failure = FAILED_RECIPE.exec(text)?.groups;
    if (failure && failures.length < 2) failures.push(failure);
  });
  const [{ file = '', line, target } = {}, another] = failures;
  const goals = args.filter((arg) => !/^-|=/.test(arg));
  if (another || goals.length !== 1 || goals[0] !== target) return undefined;

  const makefile = (await readScript(resolve(folder, file))) ?? '';
  const lines = makefile.split(/\r?\n/);
  const rules = lines.flatMap((text, index) =>
    text.split(/:(?!=)/, 2)[0]?.trim() === target && text.includes(':') ? index : [],
  );
  const [rule] = rules;
  if (rule === undefined || rules.length > 1 || /^\.ONESHELL\b/m.test(makefile)) return undefined;
  const recipe = lines.slice(rule + 1, Number(line));
  const next = lines.slice(Number(line)).find((text) => !/^\s*(?:#|$)/.test(text)) ?? '';
  const isPlain = recipe.length > 0 && recipe.every((text) => text.startsWith('\t') && !text.endsWith('\\'));
  if (!isPlain || /^(?:\t|\s*(?:if|else|endif))/.test(next)) return undefined;

  const expand = (whole: string, name: string): string =>
    new RegExp(`^${name}\\s*[:?]?=\\s*(.*)$`, 'm').exec(makefile)?.[1] ?? whole;
  const command = (recipe.at(-1) as string).replace(/^[\s@+]+/, '').replace(VARIABLE, expand);
  const steps = await stepsOf(command.replaceAll('$$', '$'), folder);
  // The runners' results were read without these arguments, and earlier lines may have added runs of their own.
  const mayStop = steps.some((step) => step.args.some((arg) => FAILS_FAST.test(arg)));
  return mayStop || steps.filter(runnerOf).length > 1 ? undefined : steps;
}
