// Says what a command that is not recognised is for, from its step's name, its job's name and its place in the job.

import { type CiJob, isKnown } from '../ci/job.js';
import { type Command, obstacleTo } from './commands.js';
import { isCheck, type Purpose, purposeByTitle } from './purpose.js';

/** These words mark a command that only handles the results of the tests, or that tests something else. */
const NO_CHECK =
  /cov|(?<!--)report|result|summar|upload|merge|notify|artifact|badge|clean|stop|tear|external|e2e|example|changeset|bench|fuzz|\b(logs?|pack|package|docs?)\b/i;

/** A step that does this fails if its other commands changed a file. By themselves they check nothing. */
const COMPARES_FILES = /\bgit (diff|status .*--porcelain|status --porcelain)/;

const isOpen = ({ purpose, obstacle }: Command): boolean =>
  purpose === 'other' || purpose === 'build' || Boolean(obstacle);

function guessed(command: Command, purpose: Purpose): Command {
  if (command.obstacle || (purpose !== 'test' && COMPARES_FILES.test(command.step.run))) return command;
  const changed = { ...command, purpose, isGuess: true };
  const asksGitHub =
    purpose !== 'test' &&
    Object.entries(command.env).some(([name, value]) => /^(PR|PULL)_/.test(name) && !isKnown(value));
  return { ...changed, obstacle: asksGitHub ? 'needs a value that only CI has' : obstacleTo(changed) };
}

/** If none of the commands is a check, the last one that could be is what their title says. */
function byTitle(commands: Command[], purpose: Purpose | undefined): Command[] {
  const last = commands.some(isCheck) ? undefined : commands.findLast(isOpen);
  const isInstall = last?.purpose === 'build' && /\binstall\b/.test(last.text);
  return commands.map((command) => (purpose && command === last && !isInstall ? guessed(command, purpose) : command));
}

/** The job is in a workflow for linting, and has the name of a program that it runs. */
export const isNamedLinter = ({ file, id }: CiJob, commands: Command[]): boolean =>
  /\/lint(ing|ers?)?\.ya?ml$/.test(file) && commands.some(({ calls }) => calls[0]?.line.split(' ')[0] === id);

/** An unknown program's own words may say what it does, as in `cargo xtask lint`. */
function wordsOf(command: Command | undefined): string {
  const line = command?.purpose === 'other' ? (command.calls[0]?.line ?? '') : '';
  return line.startsWith('test ') ? '' : line.replace(/ -.*/, '').replace(/\.\w+$/, '');
}

/**
 * Every command of a gating job can fail a pull request. One that comes before the first test may prepare it, so it is
 * setup unless a name says otherwise. A later one is a check, and so is one after the first check of a job with no tests.
 */
export function withLikelyPurposes(job: CiJob, all: Command[]): Command[] {
  const isTest = ({ purpose }: Command): boolean => purpose === 'test';
  const bySteps = [...new Set(all.map(({ step }) => step))].flatMap((step) => {
    const own = all.filter((command) => command.step === step);
    const purpose = purposeByTitle(step.name) ?? purposeByTitle(wordsOf(own.findLast(isOpen)));
    return byTitle(own, purpose === 'test' && all.some(isTest) ? undefined : purpose);
  });
  const named = byTitle(
    bySteps,
    purposeByTitle(`${job.id} ${job.task ?? ''}`) ?? (isNamedLinter(job, all) ? 'lint' : undefined),
  );
  const first = named.findIndex(named.some(isTest) ? isTest : isCheck);
  return named.map((command, index) => {
    const { text, step, purpose } = command;
    // The commands of a longer script depend on each other, and a check must stand alone.
    const isAlone =
      !/^(if|for|while|\[)/.test(text) &&
      named.every((other) => other === command || other.step !== step || isCheck(other));
    if (first < 0 || index < first || purpose !== 'other' || !isAlone) return command;
    return guessed(command, NO_CHECK.test(`${step.name ?? ''} ${text}`) ? 'side' : 'check');
  });
}
