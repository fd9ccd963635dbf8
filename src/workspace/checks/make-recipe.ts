// Reads a Makefile to find out whether a failed `make` had reached its last command.

import { resolve } from 'node:path';
import { fileChunks } from '../../text/file-chunks.js';
import { readLines } from '../../text/log/lines.js';
import { runnerOf } from '../test-results/index.js';
import { readScript, resolveSteps, type Step } from '../test-results/steps.js';

const FAILED_RECIPE = /^g?make(?:\[\d+\])?: \*\*\* \[(?<file>[^:\]]+):(?<line>\d+): (?<target>[^\]]+)\]/;
const FAILS_FAST = /^(?:-[xbf]|--?(?:bail|fail-?fast|maxfail|max-failures|stop-on)\S*)$/;
const RULE = /^(?<targets>[^\s#:=][^#:=]*):(?![:=])(?<prerequisites>[^#]*)/;
const VARIABLE = /\$[({](\w+)[)}]/g;

/**
 * If make reports that only the last recipe line of its goals failed, returns that line's steps. Everything before it
 * has then run. Returns undefined if make stopped anywhere else, or if the Makefile is too complex to tell.
 */
export async function readLastRecipeSteps({ args, folder }: Step, logFile: string): Promise<Step[] | undefined> {
  const failures: Record<string, string | undefined>[] = [];
  await readLines(fileChunks(logFile), 1000, (text) => {
    const failure = FAILED_RECIPE.exec(text)?.groups;
    if (failure && failures.length < 2) failures.push(failure);
  });
  const [{ file = '', line, target } = {}, another] = failures;
  if (another || target === undefined || args.some((arg) => /^(?:-C|--directory)/.test(arg))) return undefined;

  const makefile = (await readScript(resolve(folder, file))) ?? '';
  const lines = makefile.split(/\r?\n/);
  if (lastTarget(args, lines) !== target) return undefined;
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
  const steps = await resolveSteps(command.replaceAll('$$', '$'), folder);
  // Test results were read without knowing these arguments, and earlier recipe lines may have added runs of their own.
  const mayStop = steps.some((step) => step.args.some((arg) => FAILS_FAST.test(arg)));
  return mayStop || steps.filter(runnerOf).length > 1 ? undefined : steps;
}

/** The target whose recipe make runs last. Undefined if that cannot be told from the Makefile alone. */
function lastTarget(args: string[], lines: string[]): string | undefined {
  const rules = lines.flatMap((text, index) => {
    const { targets, prerequisites = '' } = RULE.exec(text)?.groups ?? {};
    const hasRecipe = lines.slice(index + 1).find((next) => !/^\s*(?:#|$)/.test(next))?.[0] === '\t';
    return targets ? { targets: wordsOf(targets), prerequisites: wordsOf(prerequisites), hasRecipe } : [];
  });
  const rulesOf = (name: string) => rules.filter(({ targets }) => targets.includes(name));
  const goals = args.filter((arg) => !/^-|=|^\d+$/.test(arg));
  if (goals.length === 1 && rulesOf(goals[0] as string).some(({ hasRecipe }) => hasRecipe)) return goals[0];

  const isParallel = args.some((arg) => /^(?:-\w*j|--jobs)/.test(arg));
  if (isParallel || lines.some((text) => /^(?:[-s]?include|ifn?(?:eq|def)|MAKEFLAGS|\.DEFAULT_GOAL)\b/.test(text))) {
    return undefined;
  }
  const defaultGoal = rules.flatMap(({ targets }) => targets).find((name) => !/^\.|%/.test(name));
  const seen = new Set<string>();
  /** The targets that may have work to do, in the order that make runs them. */
  const orderOf = (name: string): string[] => {
    if (seen.has(name)) return [];
    seen.add(name);
    const own = rulesOf(name);
    const onlyGroups = own.length === 1 && !own[0]?.hasRecipe;
    return [...own.flatMap(({ prerequisites }) => prerequisites).flatMap(orderOf), ...(onlyGroups ? [] : [name])];
  };
  const order = (goals.length > 0 ? goals : [defaultGoal ?? '']).flatMap(orderOf);
  return [...seen].some((name) => /[$\\;]/.test(name)) ? undefined : order.at(-1);
}

const wordsOf = (text: string): string[] => text.match(/[^\s|]+/g) ?? [];
