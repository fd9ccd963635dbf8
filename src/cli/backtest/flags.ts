import { type Command, Option } from 'commander';
import { parseCount, parseDollars, parseTime } from '../flag-values.js';

const HELP = `
Reads the same variables as \`run\`. GH_TOKEN or GITLAB_TOKEN lets it read the issues that the fixes closed; it posts nothing.
Run the same command again to resume.`;

export function addBacktestFlags(command: Command): Command {
  const historyOption = (flags: string, description: string): Option =>
    new Option(flags, description).conflicts('sweBench');
  return command
    .description("replay this repository's past bugs, to see which would be fixed and at what cost")
    .option('--list', 'only find and verify the cases; no model is used')
    .addOption(
      new Option('--review', 'measure the reviewers instead, on the commits that later fixes blame').conflicts([
        'sweBench',
        'predictions',
        'test',
        'timeout',
        'recheck',
      ]),
    )
    .option('--budget <usd>', 'the most to spend on all the cases, across all runs', parseDollars)
    .option('--case-budget <usd>', "the most to spend on one case (default: the configuration's budget)", parseDollars)
    .option(
      '--cases <count>',
      'how many cases to run (default: the newest 10, or every SWE-bench instance)',
      parseCount,
    )
    .addOption(new Option('--case <id...>', 'run only these commits or instances').conflicts(['cases', 'from']))
    .addOption(historyOption('--from <ref>', 'the commit to search back from (default: HEAD)'))
    .addOption(historyOption('--test <command>', "the test command; {files} is replaced by the fix's test files"))
    .option('--setup <command>', 'a setup command to use instead of the configured ones, or none')
    .addOption(
      historyOption('--timeout <time>', 'the time limit for each test run (default: 20m)').argParser(parseTime),
    )
    .addOption(historyOption('--recheck', 'retry the commits that an earlier run skipped'))
    .option('--config <file>', 'the configuration to try (default: fix-issue.yml in .github or .gitlab)')
    .option('--compare <file>', 'a second configuration, to try on the same cases')
    .option('--swe-bench <file>', 'take the cases from these SWE-bench instances, as .jsonl or .json')
    .option('--predictions <file>', "write the changes to this file, for SWE-bench's own harness")
    .option('--state <folder>', 'the folder for the results; use a new one to start over')
    .addOption(new Option('--sandbox <mode>', '"none" runs commands without a sandbox').choices(['required', 'none']))
    .addHelpText('after', HELP);
}
