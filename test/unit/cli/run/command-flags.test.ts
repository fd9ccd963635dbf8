import { Command } from 'commander';
import { expect, test } from 'vitest';
import { addCommandFlags, commandFromFlags } from '../../../../src/cli/run/command-flags.ts';

function commandFor(args: string[]) {
  const run = new Command()
    .option('--approve')
    .exitOverride()
    .configureOutput({ outputError: () => undefined });
  return commandFromFlags(addCommandFlags(run).parse(args, { from: 'user' }).opts());
}

test.each([
  [[], 'continue', ''],
  [['--approve'], 'continue', ''],
  [['--plan'], 'plan', ''],
  [['--fix', 'Cover the empty list'], 'fix', 'Cover the empty list'],
  [['--diagnose', 'yes'], 'diagnose', 'yes'],
  [['--restart', '--plan', 'Keep the name'], 'restart', 'Keep the name'],
])('%j gives the command %s', (args, verb, words) => {
  expect(commandFor(args)).toEqual({ verb, words });
});

test.each([[['--fix', '--restart']], [['--plan', '--fix']], [['--diagnose', '--plan']]])('%j is refused', (args) => {
  expect(() => commandFor(args)).toThrow('cannot be used with');
});
