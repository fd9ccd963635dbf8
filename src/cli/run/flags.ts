// The argument and flags of `fix-issue run`, and the request that they make.
import { type Command, Option } from 'commander';
import { PublishTarget } from '../../core/diagnose/schema.js';
import { parseDollars, parseItem } from '../flag-values.js';
import { addCommandFlags, type CommandFlags, commandFromFlags } from './command-flags.js';
import type { RunRequest } from './index.js';

export interface RunFlags extends CommandFlags {
  approve?: boolean;
  budget?: number;
  base?: string;
  item?: string;
  sandbox?: 'none' | 'required';
  land?: PublishTarget;
  post?: boolean;
  notAVulnerability?: boolean;
  planFile?: string;
  local?: boolean;
  github?: boolean;
  gitlab?: boolean;
}

export function addRunFlags(command: Command): Command {
  command
    .description('plan, implement, validate and review a fix; run it again to resume')
    .argument(
      '[issue...]',
      "a number, a URL, owner/repo#N, !N on GitLab, a failed run's URL, a plan file, or a description of the problem; without one, you are asked",
    )
    .option('--approve', 'approve the plan, and find or open the issue, without asking')
    .option('--github', 'find or open an issue on GitHub for the description without asking')
    .addOption(new Option('--gitlab', 'the same on GitLab, where `--approve` alone keeps it local').conflicts('github'))
    .addOption(
      new Option(
        '--local',
        'work on a local branch, and post nothing; with a number, resume that local work',
      ).conflicts(['github', 'gitlab']),
    )
    .addOption(new Option('--plan-file <path>', 'use this file as the plan').conflicts('fix'))
    .option('--budget <usd>', 'the most to spend on this work, across all runs', parseDollars)
    .option('--base <branch>', 'the branch to start from')
    .option('--item <item>', 'for an issue that lists several items: a position in the list, "#N", or all', parseItem)
    .addOption(new Option('--sandbox <mode>', '"none" runs commands without a sandbox').choices(['required', 'none']));
  return addCommandFlags(command)
    .addOption(
      new Option('--land <where>', 'publish a diagnosed fix as a draft or ready for review, or keep it local').choices(
        PublishTarget.options,
      ),
    )
    .option('--post', 'post the diagnosis on the issue without asking')
    .option('--not-a-vulnerability', 'resume work that was stopped as a suspected vulnerability');
}

export function requestFromFlags(
  args: string[],
  flags: RunFlags,
): Omit<RunRequest, 'product' | 'environment' | 'cwd' | 'models'> {
  const { base, item, budget, notAVulnerability } = flags;
  return {
    argument: args.length > 0 ? args.join(' ') : undefined,
    planPath: flags.planFile,
    destination: (['local', 'github', 'gitlab'] as const).find((name) => flags[name]),
    approve: flags.approve ?? false,
    command: { ...commandFromFlags(flags), base, item, budget, cleared: notAVulnerability },
    land: flags.land,
    post: flags.post,
    overrides: flags.sandbox ? { sandbox: flags.sandbox } : {},
  };
}
