// The command line's entry point: runs the command, and prints errors that it did not handle.
import { CommanderError } from 'commander';
import { Stop, stopRecord } from '../core/stop.js';
import { createProgram } from './program.js';
import { printEnding } from './run/index.js';
import { exitCodeOf } from './terminal/exit-code.js';
import { Terminal } from './terminal/index.js';
import { jsonWithoutResult } from './terminal/json-error.js';

function usageStop({ code, message }: CommanderError): Stop {
  // No command was given, and commander has already printed the help.
  if (code === 'commander.help') return new Stop('usage', 'Name a command.', '');
  const text = message.replace(/^error: /, '').replace(/\s+/g, ' ');
  return new Stop('usage', /[.)]$/.test(text) ? text : `${text}.`, 'See `--help`.');
}

/** Runs the command in `process.argv`. `product` is the folder where fix-issue is installed. */
export async function runCli(product: string): Promise<void> {
  const environment = process.env;
  const json = process.argv.includes('--json');
  const terminal = new Terminal(environment, json);
  // Keep working if the output is closed, for example by `head` or by closing the terminal.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined);
  let command = 'run';
  try {
    await createProgram(terminal, { product, environment, cwd: process.cwd() }, json)
      .hook('preSubcommand', (_cli, subcommand) => {
        command = subcommand.name();
      })
      .parseAsync();
  } catch (error) {
    const isUsageError = error instanceof CommanderError;
    if (isUsageError && error.exitCode === 0) return;
    const ending = {
      conclusion: undefined,
      note: '',
      stop: stopRecord(isUsageError ? usageStop(error) : error),
    };
    terminal.error(ending.stop);
    if (json && command === 'run') printEnding(terminal, ending);
    else if (json) terminal.print(jsonWithoutResult(terminal, command, ending.stop));
    process.exitCode = exitCodeOf(ending);
  } finally {
    terminal.close();
  }
}
