// Declares each command with its flags.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Argument, Command, Option } from 'commander';
import { FailOn } from '../core/review/review-check.js';
import { DOCTOR_PARTS } from '../features/doctor/line.js';
import type { AskRequest } from './ask/index.js';
import type { BacktestRequest } from './backtest/context.js';
import { addBacktestFlags } from './backtest/flags.js';
import type { DoctorRequest } from './doctor.js';
import { parseDollars, parseSince, parseTime } from './flag-values.js';
import type { InitRequest } from './init/index.js';
import { INPUT_KINDS, inspect } from './inspect.js';
import { readModelAccess } from './project/model-access.js';
import type { ProveRequest } from './prove.js';
import type { ReviewRequest } from './review/index.js';
import { addRunFlags, type RunFlags, requestFromFlags } from './run/flags.js';
import { printEnding, type RunRequest, run } from './run/index.js';
import type { StatsRequest } from './stats.js';
import { exitCodeOf } from './terminal/exit-code.js';
import type { Terminal } from './terminal/index.js';

const VARIABLES_HELP = `Reads ANTHROPIC_API_KEY or OPENAI_API_KEY.
For GitHub it reads GH_TOKEN or GITHUB_TOKEN. For GitLab it reads GITLAB_TOKEN, and GITLAB_HOST unless that is gitlab.com.`;

export function createProgram(
  terminal: Terminal,
  shared: Pick<RunRequest, 'product' | 'environment' | 'cwd'>,
  json: boolean,
): Command {
  const { version } = JSON.parse(readFileSync(join(shared.product, 'package.json'), 'utf8'));
  const cli = new Command('fix-issue')
    .description('Takes an issue to a pull request or merge request that you can trust.')
    .version(version)
    .addHelpText(
      'after',
      '\nTo see it work with no key, run `fix-issue demo`. To set up a repository, run `fix-issue init`.',
    )
    .configureOutput({ outputError: () => undefined })
    .exitOverride();
  const jsonOption = (): Option => new Option('--json', 'print one JSON object on stdout');

  cli
    .command('init')
    .description(
      'set up this repository: its checks and, on GitHub, the workflow, setup action, labels and approval environment',
    )
    .option('-y, --yes', 'answer yes to every question, but run no checks and pay no model')
    .option('--budget <usd>', 'have a model choose the checks from your CI, for at most this much', parseDollars)
    .option('--source <owner/repo[@ref]>', 'the repository that hosts fix-issue (default: where this copy came from)')
    .option('--reviewer <login...>', 'who approves plans (default: you)')
    .addOption(jsonOption())
    .addHelpText(
      'after',
      '\nWith GH_TOKEN or GITHUB_TOKEN it also creates the labels and the environment. It overwrites nothing.',
    )
    .action(async (flags: Omit<InitRequest, keyof typeof shared>) => {
      process.exitCode = await (await import('./init/index.js')).init(terminal, { ...shared, ...flags });
    });

  cli
    .command('doctor')
    .description('find problems with the setup before they cost you a run')
    .addOption(
      new Option('--only <part>', '"checks" tests the sandbox and your checks; "settings" tests the rest').choices(
        DOCTOR_PARTS,
      ),
    )
    .addOption(jsonOption())
    .addHelpText('after', '\nReads the same variables as `run`, and asks each model for one tool call.')
    .action(async (flags: Omit<DoctorRequest, keyof typeof shared>) => {
      process.exitCode = await (await import('./doctor.js')).doctor(terminal, { ...shared, ...flags });
    });

  addRunFlags(cli.command('run'))
    .addOption(jsonOption())
    .addHelpText(
      'after',
      `\n${VARIABLES_HELP}\n` +
        'FIX_ISSUE_MODEL_KEYS holds NAME=key lines for other providers.\n' +
        'FIX_ISSUE_SETUP_ENV holds NAME=value lines that only the configured setup commands receive.\n' +
        'Put the issue first: fix-issue run 12 --fix "Cover the empty list too"',
    )
    .action(async (args: string[], flags: RunFlags) => {
      const models = readModelAccess(shared.environment);
      const ending = await run(terminal, { ...shared, ...requestFromFlags(args, flags), models });
      if (json) printEnding(terminal, ending);
      process.exitCode = exitCodeOf(ending);
    });

  cli
    .command('list')
    .description("show this clone's local work, with the numbers that `run N --local` takes")
    .addOption(jsonOption())
    .action(async () => (await import('./list.js')).list(terminal, { ...shared, json }));

  cli
    .command('ask')
    .description('answer a question from the code and its history; nothing is run or posted')
    .usage('[options] [issue] "question"')
    .argument('<question...>', 'the question, optionally after a number or URL whose plan and review are read too')
    .option('--local', 'the number is that of local work')
    .option('--budget <usd>', 'the most to spend on this question', parseDollars)
    .addOption(jsonOption())
    .addHelpText('after', '\nExample: fix-issue ask 12 "Why does the plan leave the cache alone?"')
    .action(async (args: string[], flags: Omit<AskRequest, keyof typeof shared | 'args'>) => {
      process.exitCode = await (await import('./ask/index.js')).ask(terminal, { ...shared, ...flags, args });
    });

  cli
    .command('stats')
    .description('show what the work has cost and what came of it; uses no model')
    .option(
      '--since <when>',
      'only work that started since a date such as 2026-11-01, or within 12h, 30d or 8w',
      parseSince,
    )
    .option('--local', "count this clone's local work instead")
    .addOption(new Option('--markdown', 'print Markdown with a chart, for an issue or a job summary').conflicts('json'))
    .addOption(jsonOption())
    .addHelpText('after', '\nReads GH_TOKEN, GITHUB_TOKEN or GITLAB_TOKEN. A read-only token is enough.')
    .action(async (flags: Omit<StatsRequest, keyof typeof shared>) =>
      (await import('./stats.js')).stats(terminal, { ...shared, ...flags }),
    );

  cli
    .command('triage')
    .description('label an issue as duplicate, blocked, unclear or ready to code')
    .argument('<issue>', 'a number, a URL or owner/repo#N')
    .argument('[guidance...]', 'what you know that the issue does not say')
    .addOption(jsonOption())
    .action(async (issue: string, guidance: string[]) => {
      const { triage } = await import('./triage.js');
      process.exitCode = await triage(terminal, { ...shared, issue, guidance: guidance.join(' '), json });
    });

  cli
    .command('remember')
    .description("add a note to the team's notes file in this clone; uses no model")
    .argument('<text...>', 'the note; begin with "In PATH:" to limit it to some files')
    .addOption(jsonOption())
    .addHelpText(
      'after',
      '\nExample: fix-issue remember "In src/legacy/: callbacks are fine, since the plugins use them."',
    )
    .action(async (words: string[]) =>
      (await import('./remember.js')).remember(terminal, { ...shared, text: words.join(' '), json }),
    );

  cli
    .command('review')
    .description(
      'review a pull request, a merge request or this branch; exits with 0 only when the review is complete and clean',
    )
    .argument(
      '[pull-request]',
      'a number, a URL, owner/repo#N or group/project!N; without one, the commits of this branch',
    )
    .option('--base <ref>', 'the branch that this one will be merged into (default: the main branch)')
    .option('--lenses <names>', 'comma-separated lenses to run instead of the configured ones')
    .addOption(
      new Option('--fail-on <weight>', 'exit with 1 on a finding of at least this weight')
        .choices(FailOn.options.filter((level) => level !== 'none'))
        .default('must-fix'),
    )
    .option('--budget <usd>', 'the most to spend on this review', parseDollars)
    .addOption(
      new Option('--sandbox <mode>', '"none" runs repro scripts without a sandbox').choices(['required', 'none']),
    )
    .option('--sarif <file>', 'write the findings to this file as SARIF')
    .addOption(jsonOption())
    .addHelpText('after', `\n${VARIABLES_HELP}\nNothing is posted.`)
    .action(async (pull: string | undefined, flags: Omit<ReviewRequest, keyof typeof shared>) => {
      process.exitCode = await (await import('./review/index.js')).review(terminal, { ...shared, ...flags, pull });
    });

  cli
    .command('prove')
    .description("check that this branch's test fails without its fix and passes with it; uses no model")
    .requiredOption('--base <ref>', 'required: the branch that this one will be merged into')
    .requiredOption('--test <command>', "required: the command that runs the test, from the repository's root")
    .option('--test-files <glob...>', 'which files are tests (default: the usual test folders and file names)')
    .addOption(new Option('--red <ref>', 'a commit that has the test but not the fix').conflicts('testFiles'))
    .option('--symptom <text>', 'text that the failing run must print')
    .option('--timeout <time>', 'the time limit for each run (default: 20m)', parseTime)
    .addOption(new Option('--sandbox <mode>', '"none" runs commands without a sandbox').choices(['required', 'none']))
    .addOption(jsonOption())
    .addHelpText('after', '\nExample: fix-issue prove --base main --test "npm test"')
    .action(async (flags: Omit<ProveRequest, keyof typeof shared>) => {
      process.exitCode = await (await import('./prove.js')).prove(terminal, { ...shared, ...flags });
    });

  addBacktestFlags(cli.command('backtest'))
    .addOption(jsonOption())
    .action(async (flags: Omit<BacktestRequest, keyof typeof shared>) => {
      process.exitCode = await (await import('./backtest/index.js')).backtest(terminal, { ...shared, ...flags });
    });

  cli
    .command('inspect')
    .description("show an issue's acceptance criteria, a log's summary, or a configuration with its defaults")
    .addArgument(new Argument('<what>').choices(INPUT_KINDS))
    .argument('<file>', 'a path, or - for standard input')
    .addOption(jsonOption())
    .action((kind: (typeof INPUT_KINDS)[number], file: string) => inspect(terminal, kind, file, json));

  cli
    .command('demo')
    .description('fix a bug in a bundled example repository, with scripted replies')
    .option('--live', 'use the real models; needs ANTHROPIC_API_KEY or OPENAI_API_KEY')
    .action(async ({ live = false }) => {
      process.exitCode = await (await import('./demo/index.js')).demo(terminal, { ...shared, live });
    });
  return cli;
}
