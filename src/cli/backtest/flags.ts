import { type Command, Option } from 'commander';
import { countIn, dollarsIn, timeIn } from '../flag-values.js';

const HELP = `
Reads the same variables as \`run\`. GH_TOKEN lets it read the issues that the fixes closed; it writes nothing to GitHub.
Run the same command again to carry on.`;

export function backtestFlags(command: Command): Command {
  const ofHistory = (flags: string, meaning: string): Option => new Option(flags, meaning).conflicts('sweBench');
  return command
    .description("replay this repository's past bugs: what would be fixed, and at what price?")
    .option('--list', 'only find and verify the cases; no model is used')
    .option('--budget <usd>', 'the most to spend on all the cases, over all runs', dollarsIn)
    .option('--case-budget <usd>', "the most for one case (default: the configuration's budget)", dollarsIn)
    .option('--cases <count>', 'how many (default: the newest 10, or every SWE-bench instance)', countIn)
    .addOption(new Option('--case <id...>', 'these commits or instances only').conflicts(['cases', 'from']))
    .addOption(ofHistory('--from <ref>', 'where the search back through the history begins (default: HEAD)'))
    .addOption(ofHistory('--test <command>', "runs the tests; {files} stands for the fix's test files"))
    .option('--setup <command>', 'in place of the configured set-up, or none')
    .addOption(ofHistory('--timeout <time>', 'for each run of the tests (default 20m)').argParser(timeIn))
    .addOption(ofHistory('--recheck', 'try the commits again that an earlier run passed over'))
    .option('--config <file>', 'the configuration to try (default: .github/fix-issue.yml)')
    .option('--compare <file>', 'a second configuration, to try on the same cases')
    .option('--swe-bench <file>', 'take the cases from these SWE-bench instances, as .jsonl or .json')
    .option('--predictions <file>', "where the changes go, for SWE-bench's own harness")
    .option('--state <folder>', 'where the results are kept; a new one starts afresh')
    .addOption(new Option('--sandbox <mode>', '"none" runs commands unconfined').choices(['required', 'none']))
    .addHelpText('after', HELP);
}
