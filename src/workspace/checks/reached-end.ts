// Decides whether a failed command still did all its work: its last program must be seen to start and to finish. Only
// then can its failures be compared with those on the base.

import { posix, resolve } from 'node:path';
import { isTestFile } from '../../core/checks/test-files.js';
import type { Answer, TestResults } from '../../core/checks/test-results.js';
import { cutEnd } from '../../text/cut.js';
import type { Diagnostics } from '../../text/log/diagnostics.js';
import { runnerOf, type TestRun } from '../test-results/index.js';
import { notKnown } from '../test-results/runner.js';
import { runsTasks } from '../test-results/runners.js';
import { readScript, type Step } from '../test-results/steps.js';
import { readLastRecipeSteps } from './make-recipe.js';

interface Linter {
  command: RegExp;
  /** Matches a diagnostic or a summary line that only this tool prints. */
  signature?: RegExp;
  /** It always checks all its files before it fails, and prints no total. */
  alwaysFinishes?: boolean;
}

const COMPILER = /^(?:gcc|g\+\+|cc|c\+\+|clang(?:\+\+)?)(?: |$)/;
const LINTERS: Linter[] = [
  { command: /^(?:tsc|vue-tsc|tsgo)\b(?!.* (?:-b|--build)\b)/, signature: /\berror TS\d+/, alwaysFinishes: true },
  { command: /^eslint\b/, signature: /^✖ \d+ problems?/ },
  { command: /^prettier\b/, signature: /: \[warn\]$/, alwaysFinishes: true },
  { command: /^ruff format\b/, signature: /: Would reformat:$/, alwaysFinishes: true },
  { command: /^ruff\b/, signature: /^Found \d+ errors?\.$/ },
  { command: /^mypy\b/, signature: /\(checked \d+ source/ },
  { command: /^(?:flake8|pycodestyle|pyflakes|pylint|standard|cargo fmt|go vet)\b/, alwaysFinishes: true },
  { command: COMPILER, alwaysFinishes: true },
];

const INTERPRETER = /^(?:node\d*|tsx|ts-node|deno|python[\d.]*|ruby|php|perl)$/;
const STARTS_PROGRAMS =
  /child_process|\bexeca\b|\bsubprocess\b|\b(?:system|popen|passthru|shell_exec)\b|\bOpen3\b|Deno\.Command/;
/** More programs that run other programs, besides the task runners that `runsTasks` knows. */
const OTHER_TASK_RUNNERS =
  /^(?:cargo (?:make|xtask|run)|go run|xargs|find|parallel|pre-commit|lefthook|gulp|grunt|wireit)\b/;
const BUILD_TASK = /\b(?:build|compile|install|ci|generate|clean|sync)\b/;

const commandLineOf = ({ program, args }: Step): string => [program, ...args].join(' ');
const linterOf = (step: Step): Linter | undefined => LINTERS.find(({ command }) => command.test(commandLineOf(step)));
const quoted = (step: Step): string => `\`${cutEnd(commandLineOf(step), 80)}\``;

function scriptOf({ program, args }: Step): string | undefined {
  if (INTERPRETER.test(program)) return args.find((arg) => /^[^-].*\.\w+$/.test(arg));
  return /\.\w+$/.test(program) ? program : undefined;
}

/** Whether the step may start other programs, in which case it could have stopped after any of them. */
async function runsOtherPrograms(step: Step): Promise<boolean> {
  if (runnerOf(step)) return false;
  if (runsTasks(step) || OTHER_TASK_RUNNERS.test(commandLineOf(step))) return true;
  const script = scriptOf(step);
  if (script === undefined) return INTERPRETER.test(step.program) && STARTS_PROGRAMS.test(step.args.join(' '));
  if (/[._-](?:test|spec)\.|^test_/.test(posix.basename(script))) return false;
  const source = await readScript(resolve(step.folder, script));
  return source === undefined || STARTS_PROGRAMS.test(source);
}

export async function checkReachedEnd(run: TestRun, diagnostics: Diagnostics): Promise<Answer> {
  const { results, logFile } = run;
  if (results.runners.length > 0 && results.finished.is === 'no') return asSentence(results.finished);
  if (diagnostics.cutShort && diagnostics.list.some(({ isWarning }) => !isWarning)) {
    return { is: 'no', why: `It stopped before it had checked or shown everything ("${diagnostics.cutShort}").` };
  }
  let { steps } = run;
  const make = steps.at(-1);
  if (make && /^g?make$/.test(make.program) && !make.conditional) {
    const recipe = await readLastRecipeSteps(make, logFile);
    if (!recipe)
      return notKnown(`${quoted(make)} stops at the first command that fails, so later ones may not have run.`);
    steps = [...steps.slice(0, -1), ...recipe];
  }

  const [earlier, last] = [steps.slice(0, -1), steps.at(-1)];
  if (!last)
    return results.runners.length === 0 && totalMatches(diagnostics) ? { is: 'yes' } : asSentence(results.finished);
  if (last.conditional) return notKnown(`${quoted(last)} is in a loop or a condition, so it may not have run in full.`);
  if (await runsOtherPrograms(last)) {
    return notKnown(`${quoted(last)} runs other programs, and may have stopped at the first that failed.`);
  }
  const unchecked = earlier.find((step) => step.mayFailUnseen && !runnerOf(step) && !linterOf(step));
  if (unchecked)
    return notKnown(`The script goes on when a command fails, so ${quoted(unchecked)} may have failed too.`);
  const isTesting =
    runnerOf(last) !== undefined || !diagnostics.list.some(({ isWarning }) => !isWarning || !results.counts?.failed);
  const started = isTesting ? testsStarted(last, earlier, results) : linterStarted(last, earlier, results, diagnostics);
  if (!started) return notKnown(`An earlier command failed, or may have, so ${quoted(last)} was not seen to run.`);
  if (isTesting || (results.runners.length > 0 && results.finished.is !== 'yes')) return asSentence(results.finished);
  if (COMPILER.test(commandLineOf(last)) && !last.args.some((arg) => /^-(?:[cSE]|fsyntax-only)$/.test(arg))) {
    return notKnown(`${quoted(last)} stopped before it linked the program.`);
  }
  return linterFinished(last, diagnostics)
    ? { is: 'yes' }
    : notKnown(`${quoted(last)} printed no total that matches its diagnostics, so it may have left some out.`);
}

function asSentence(answer: Answer): Answer {
  if (answer.is === 'yes') return answer;
  return { ...answer, why: `The test run was not seen to reach its end: ${answer.why.replace(/\.$/, '')}.` };
}

/** Whether the last step's tests started: there must be a run for every step that could have produced one. */
function testsStarted(last: Step, earlier: Step[], { runners, runs }: TestResults): boolean {
  if (earlier.length === 0) return true;
  const runner = runnerOf(last);
  if (runner && !runners.includes(runner)) return false;
  const mayRunTests = (step: Step): boolean => {
    const script = scriptOf(step);
    return runnerOf(step) !== undefined || (script !== undefined && (!runner || isTestFile(script)));
  };
  const isUncountable = (step: Step): boolean =>
    runsTasks(step) ? !BUILD_TASK.test(step.args.join(' ')) : step.conditional && mayRunTests(step);
  return !earlier.some(isUncountable) && runs > earlier.filter(mayRunTests).length;
}

/** Whether the last step started: the earlier steps were tests that passed, or the log has this linter's signature. */
function linterStarted(last: Step, earlier: Step[], results: TestResults, { list, totals }: Diagnostics): boolean {
  const testsPassed =
    results.counts?.failed === 0 && results.loadFailures.length === 0 && results.runs >= earlier.length;
  if (earlier.length === 0 || (earlier.every(runnerOf) && testsPassed)) return true;
  const linter = linterOf(last);
  if (!linter?.signature || earlier.some((step) => step.program === last.program || runsTasks(step))) return false;
  return [...list, ...totals].some(({ text }) => linter.signature?.test(text));
}

function linterFinished(last: Step, diagnostics: Diagnostics): boolean {
  if (linterOf(last)?.alwaysFinishes) return true;
  // A project's own script rarely prints a total. Errors in several files show that it continued after the first.
  const files = new Set(diagnostics.list.flatMap(({ file, isWarning }) => (isWarning ? [] : file)));
  const isOwnScript = scriptOf(last) !== undefined && diagnostics.totals.length === 0;
  return totalMatches(diagnostics) || (isOwnScript && files.size > 1);
}

/** Whether the tool printed a total that matches the diagnostics that we read. */
function totalMatches({ list, totals }: Diagnostics): boolean {
  const errors = list.filter(({ isWarning }) => !isWarning).length;
  return totals.some(({ count }) => count === list.length || count === errors);
}
