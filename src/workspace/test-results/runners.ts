// The list of supported test runners, and the rules for which of them a command may start.

import type { TestRunner } from './runner.js';
import { cargo } from './runners/cargo.js';
import { ctest } from './runners/ctest.js';
import { dotnet } from './runners/dotnet.js';
import { exunit } from './runners/exunit.js';
import { go } from './runners/go.js';
import { gradle } from './runners/gradle.js';
import { jest } from './runners/jest.js';
import { maven } from './runners/maven.js';
import { minitest } from './runners/minitest.js';
import { mocha } from './runners/mocha.js';
import { nodeTest } from './runners/node-test.js';
import { phpunit } from './runners/phpunit.js';
import { pytest } from './runners/pytest.js';
import { rspec } from './runners/rspec.js';
import { tap } from './runners/tap.js';
import { unittest } from './runners/unittest.js';
import { vitest } from './runners/vitest.js';
import type { Step } from './steps.js';

export const RUNNERS: TestRunner[] = [
  nodeTest,
  jest,
  vitest,
  mocha,
  pytest,
  unittest,
  cargo,
  go,
  maven,
  gradle,
  dotnet,
  rspec,
  minitest,
  phpunit,
  exunit,
  ctest,
  tap,
];

/** Programs that run the project's tasks, and so may start any runner. */
const TASK_RUNNERS =
  /^(?:g?make|just|task|mage|tox|nox|invoke|poe|hatch|pdm|rake|composer|turbo|nx|lerna|npm|pnpm|yarn|bun|npm-run-all|run-[sp]|concurrently|(?:ba|da|z)?sh|.*\.sh)$/;
/** Programs that run a script, which may print anything. */
const INTERPRETERS = /^(?:node\d*|tsx|ts-node|deno|python[\d.]*|ruby|php|perl|elixir|java|.*\.\w+)$/;
/** Commands that print the same errors as a build of the tests, but run no tests. */
const ONLY_BUILDS =
  /^(?:cargo (?:\+\S+ )?(?:build|check|clippy|fmt|doc)|go (?:build|vet)|dotnet (?:build|format|restore)|mix (?:compile|format|credo)|mvn[wd]?|gradlew?)\b/;

const commandLineOf = ({ program, args }: Step): string => [program, ...args].join(' ');

export const startsRunner = (runner: TestRunner, step: Step): boolean => runner.command.test(commandLineOf(step));

/** The name of the supported test runner that a step starts, if any. */
export const runnerOf = (step: Step): string | undefined => RUNNERS.find((runner) => startsRunner(runner, step))?.name;

const isTestStep = (step: Step): boolean => runnerOf(step) !== undefined;

export const runsTasks = (step: Step): boolean => TASK_RUNNERS.test(step.program) && !isTestStep(step);

/**
 * Whether the command may start a runner that its steps do not show. If not, another runner's lines in the log are a
 * test's output.
 */
export function mayHideRunner(steps: Step[]): boolean {
  if (!steps.some(isTestStep))
    return steps.length === 0 || !steps.every((step) => ONLY_BUILDS.test(commandLineOf(step)));
  return steps.some((step) => runsTasks(step) || (INTERPRETERS.test(step.program) && !isTestStep(step)));
}
