// What each `/fix-issue` command does. The parser, the help text and the flags of `fix-issue run` are made from this table.
import { NO_RECORD, withRetroAsked } from '../retro/rules.js';
import type { Phrase } from '../wording.js';
import type { Command } from './command.js';
import * as rules from './command-rules.js';
import type { Work } from './ledger.js';
import type { SidePass } from './pass-table.js';

export type Verb =
  | 'continue'
  | 'diagnose'
  | 'plan'
  | 'approve'
  | 'reject'
  | 'answer'
  | 'code'
  | 'review'
  | 'fix'
  | 'dismiss'
  | 'restart'
  | 'ask'
  | 'remember'
  | 'triage'
  | 'retro'
  | 'stop'
  | 'help';

/** A flag of `fix-issue run`, named after its verb. */
export interface Flag {
  argument?: string;
  help: string;
  /** Flags that cannot be given with it, as commander names them. If two flags can be combined, the later row wins. */
  conflicts?: string[];
}

interface CommandUsage {
  /** Its row in the help comment. Null keeps it out. */
  help: { argument?: string; text: string } | null;
  /** Whether `budget=`, `base=` and `item=` may follow the verb. */
  takesOptions: boolean;
  /** Its own flag, another flag to suggest in its place, or null if `fix-issue run` cannot give it. */
  flag: Flag | `--${string}` | null;
}

interface CommandEffects {
  /** It also works on a closed issue. If no work was ever recorded there, the reply is `withoutWork`. */
  whenClosed?: { withoutWork?: string };
  /** It cancels the run that owns the work: always, or while there is no pull request. */
  cancelsRun?: 'always' | 'before-pull';
  /** A refusal that can be given at once, without waiting for the run that owns the work to end. */
  refuseAtOnce?(work: Work, command: Command): Phrase | undefined;
  /** It ends this piece of work, and begins another. */
  startsOver?: true;
  /** On an umbrella whose item is done, it begins the next item. */
  takesNextItem?: true;
}

/** A command either changes the work, and `nextStep` then sees what is due, or starts a side pass. */
export type CommandRow = CommandUsage &
  CommandEffects &
  ({ apply: rules.CommandRule; sidePass?: never } | { sidePass: SidePass; apply?: never });

export const COMMANDS: Record<Verb, CommandRow> = {
  continue: {
    help: { text: 'Start or resume the work. Takes `budget=30`, `base=BRANCH` and `item=2`.' },
    takesOptions: true,
    flag: null,
    apply: rules.resume,
    takesNextItem: true,
  },
  diagnose: {
    help: { argument: '[guidance]', text: 'Reproduce the bug before planning.' },
    takesOptions: true,
    flag: {
      argument: '[guidance]',
      help: 'reproduce the bug before planning',
      conflicts: ['plan', 'planFile', 'fix', 'restart'],
    },
    apply: rules.diagnose,
  },
  plan: {
    help: { argument: '[guidance]', text: 'Make a new plan.' },
    takesOptions: true,
    flag: { argument: '[guidance]', help: 'make a new plan' },
    apply: rules.plan,
    cancelsRun: 'before-pull',
    takesNextItem: true,
  },
  approve: {
    help: { argument: '[changes]', text: 'Approve the plan. With `delegate`, Copilot implements it.' },
    takesOptions: false,
    flag: '--approve',
    apply: rules.approve,
    refuseAtOnce: ({ plan }) => (plan?.gate === 'environment' ? rules.USE_ENVIRONMENT_GATE : undefined),
  },
  reject: {
    help: { argument: '[why]', text: 'Reject the plan. With a reason you get a new one.' },
    takesOptions: false,
    flag: null,
    apply: rules.reject,
    cancelsRun: 'before-pull',
  },
  answer: {
    help: { argument: '[number or words]', text: "Answer a model's question. Alone, it takes the recommendation." },
    takesOptions: false,
    flag: {
      argument: '[answer]',
      help: "answer the model's question with an option's number or in words; alone, take its recommendation",
      conflicts: ['diagnose', 'plan', 'fix', 'restart', 'base', 'item'],
    },
    apply: rules.answer,
  },
  code: {
    help: { text: 'Implement the approved plan again from scratch.' },
    takesOptions: true,
    flag: '--restart',
    apply: rules.code,
  },
  review: {
    help: { text: 'Review the change again.' },
    takesOptions: true,
    flag: null,
    apply: rules.review,
  },
  fix: {
    help: { argument: '[instruction]', text: 'Fix findings, CI failures and open review comments.' },
    takesOptions: true,
    flag: { argument: '[instruction]', help: 'ask for a fix on the existing branch', conflicts: ['plan', 'restart'] },
    apply: rules.fix,
  },
  dismiss: {
    help: { argument: 'FILE:LINE', text: 'Dismiss a finding by its location or id, like resolving its thread.' },
    takesOptions: false,
    flag: null,
    apply: rules.dismiss,
  },
  restart: {
    help: { argument: '[guidance]', text: 'Start over on a new branch.' },
    takesOptions: true,
    flag: { help: 'start over on a new branch' },
    apply: rules.restart,
    cancelsRun: 'before-pull',
    startsOver: true,
    takesNextItem: true,
  },
  ask: {
    help: { argument: 'QUESTION', text: 'Answer from the code, its history, the plan and the review.' },
    takesOptions: false,
    flag: null,
    sidePass: 'ask',
  },
  remember: {
    help: { argument: 'TEXT', text: "Propose a note for the team's notes file, which later work goes by." },
    takesOptions: false,
    flag: null,
    sidePass: 'remember',
  },
  triage: {
    help: { argument: '[guidance]', text: 'Label the issue as duplicate, blocked, unclear or ready to code.' },
    takesOptions: false,
    flag: null,
    sidePass: 'intake',
  },
  retro: {
    help: { argument: '[guidance]', text: 'Run a retrospective, and open issues with its proposals.' },
    takesOptions: true,
    flag: null,
    apply: withRetroAsked,
    whenClosed: { withoutWork: NO_RECORD },
  },
  stop: {
    help: { text: 'Cancel the run, and stop all automatic work.' },
    takesOptions: false,
    flag: null,
    apply: rules.stop,
    whenClosed: {},
    cancelsRun: 'always',
  },
  // Also the verb of a comment that could not be parsed.
  help: {
    help: null,
    takesOptions: false,
    flag: null,
    apply: rules.help,
    whenClosed: {},
    refuseAtOnce: rules.help,
  },
};

export const VERBS = Object.keys(COMMANDS) as Verb[];

/** Undefined for a command that has no flag of its own. */
export function ownFlagOf(verb: Verb): Flag | undefined {
  const { flag } = COMMANDS[verb];
  return flag && typeof flag === 'object' ? flag : undefined;
}
