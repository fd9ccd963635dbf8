// Runs commands on a clone as a stage does, through the workspace.
import { readFileSync } from 'node:fs';
import { Config } from '../../../src/core/config/config.ts';
import type { CommandRunner } from '../../../src/workspace/commands/command-runner.ts';
import type { WorkspaceOptions } from '../../../src/workspace/workspace.ts';
import { type Checkout, GIT_ONLY, temporaryFolder, workspaceOn } from './clone.ts';

interface Options extends Partial<WorkspaceOptions> {
  base?: string;
  head?: string;
  config?: object;
  approvedSetup?: string[];
}

/** Returns the warnings that the workspace gave. `run` returns a command's output. */
export async function inSandbox(
  clone: Checkout,
  { head = clone.git('rev-parse', 'HEAD'), base = head, config = {}, approvedSetup, ...options }: Options,
  work: (run: (command: string) => Promise<string>, runner: CommandRunner) => Promise<unknown>,
): Promise<string[]> {
  const warnings: string[] = [];
  const environment = { ...GIT_ONLY, HOME: temporaryFolder(), ...options.environment };
  const workspace = workspaceOn(clone, { ...options, environment, warn: (line) => warnings.push(line) });
  const { signal } = new AbortController();
  await workspace.withSandbox({ head, base, config: Config.parse(config), approvedSetup, signal }, (runner) =>
    work(async (command) => readFileSync((await runner.run(command)).logFile, 'utf8'), runner),
  );
  return warnings;
}
