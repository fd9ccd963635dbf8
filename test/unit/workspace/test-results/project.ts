// A small project in a real repository, whose commands run in a real shell.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { CommandRunner } from '../../../../src/workspace/commands/command-runner.ts';
import { openShell } from '../../../../src/workspace/sandbox/shell.ts';
import { runTests } from '../../../../src/workspace/test-results/index.ts';
import { checkoutAt, type Files, newRepository, PRODUCT, temporaryFolder } from '../clone.ts';

export const BIN = join(PRODUCT, 'node_modules/.bin');

export async function project(files: Files, { sandbox = 'none', variables = {}, readOnly = [] } = {}) {
  const checkout = newRepository({ '.gitignore': 'node_modules\n', ...files });
  const { root } = checkout;
  const environment = { PATH: `${process.env.PATH}:${BIN}`, HOME: temporaryFolder(), ...variables };
  const settings = { hidden: [], hosts: [], install: false, variables: Object.keys(variables) };
  const shell = await openShell({ sandbox, root, environment, readOnly, ...settings });
  onTestFinished(() => shell.close());
  const git = {
    list: async (args) =>
      checkoutAt(root)
        .git(...args)
        .split('\0')
        .filter(Boolean),
  };
  const runner = new CommandRunner({ root, git }, shell, {
    base: 'HEAD',
    logs: temporaryFolder(),
    signal: new AbortController().signal,
  });
  return {
    ...checkout,
    async run(command: string, options = {}) {
      const ran = await runTests(runner, command, options);
      const log = readFileSync(ran.logFile, 'utf8');
      expect(ran.command).toBe(command);
      const { tests } = ran.results;
      /** Each test's outcome by its name. A failure in a hook is `setup`. */
      const outcomes = Object.fromEntries(
        tests.map(({ name, outcome, inSetup }) => [name, inSetup ? 'setup' : outcome]),
      );
      const messageOf = (name: string) => tests.find((test) => test.name.endsWith(name))?.message;
      return { ...ran.results, exitCode: ran.exitCode, log, outcomes, messageOf };
    },
  };
}

export const YES = { is: 'yes' };
export const NONE = { passed: 0, failed: 0, skipped: 0 };
export const no = (words: string) => ({ is: 'no', why: expect.stringContaining(words) });
export const notKnown = (words: string) => ({ is: 'not-known', why: expect.stringContaining(words) });
export const loadFailure = (name: string, words: string) => [{ name, message: expect.stringContaining(words) }];
