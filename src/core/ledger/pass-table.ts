// What each kind of pass runs and may spend. `stages/pass-code.ts` names the code that is particular to each.

import { z } from 'zod';
import type { Config } from '../config/config.js';
import type { RoleName } from '../config/models.js';
import { commandName, type Phrase, phrase } from '../wording.js';
import { Job, SEQUENCE, type StageName } from './sequence.js';

/** A pass that claims the ledger, moves the work on, and ends with `finalize`. These names are stored. */
export const WorkPass = z.enum([
  'diagnose',
  'first',
  'fix',
  'recheck',
  'review',
  'reply',
  'wake-up',
  'delegate',
  'retro',
]);
export type WorkPass = z.infer<typeof WorkPass>;

/** A pass that is separate from the work. It has its own budget, leaves the ledger alone, and has no `finalize`. */
export const SidePass = z.enum(['intake', 'ask', 'remember']);
export type SidePass = z.infer<typeof SidePass>;

export const PassName = z.enum([...WorkPass.options, ...SidePass.options]);
export type PassName = z.infer<typeof PassName>;

export type Cap = 'fix-rounds' | 'failed-reviews';

interface PassRow {
  /** Its stages between `route` and `finalize`. Its jobs follow from them, and `nextStep` leaves out those that are done. */
  stages: readonly StageName[];
  /** Other names for its stages, in cost tables and transcripts. */
  shownAs?: Partial<Record<StageName, string>>;
  /** Its commands may show how to exploit a bug, before any model has judged whether that is a vulnerability. */
  mayShowExploit?: true;
}

interface WorkPassRow extends PassRow {
  /** What the status comment says that it is doing. Null where that depends on the job that is running. */
  activity: string | null;
  /** The cap in `limits.ts` that ends a series of these passes. The budget and `caps.passes` also apply. */
  cap: Cap | null;
  /** The part of its first job's allowance that it may spend. All of it, unless this says otherwise. */
  share?: number;
  /** It runs after the work has ended, so closing the issue does not cancel it, and it leaves any halt unchanged. */
  isAfterWork?: true;
  /** It does not move the work on, so it does not count against `caps.passes`, and it leaves any halt unchanged. */
  isAside?: true;
}

interface SidePassRow extends PassRow {
  /** The roles whose keys it needs. */
  roles: RoleName[];
  /** The dollars for one pass, and how many runs a day may start without a maintainer's command. */
  limits(config: Config): { budget: number; daily?: { runs: number; usedUp: Phrase } };
}

const REVIEW = ['review-lens', 'triage'] as const;
const CHANGE = ['implement', 'validate', 'publish', ...REVIEW] as const;

export const PASSES: Record<WorkPass, WorkPassRow> & Record<SidePass, SidePassRow> = {
  first: { stages: ['classify', 'plan', 'approve', ...CHANGE], activity: null, cap: null },
  fix: { stages: CHANGE, activity: null, cap: 'fix-rounds' },
  review: { stages: REVIEW, activity: null, cap: 'failed-reviews' },
  reply: { stages: REVIEW, activity: 'answering a reply', cap: null, shownAs: { triage: 'reply' }, isAside: true },
  recheck: { stages: ['validate'], activity: 'checking the branch again', cap: null },
  'wake-up': { stages: [], activity: null, cap: null },
  diagnose: {
    stages: ['implement', 'validate'],
    activity: 'reproducing the bug',
    cap: null,
    // The plan, the probes and the fix are still to be paid for.
    share: 0.5,
    shownAs: { implement: 'diagnose' },
    mayShowExploit: true,
  },
  delegate: { stages: ['publish'], activity: 'handing the plan to Copilot', cap: null },
  retro: { stages: ['retro'], activity: 'running a retrospective', cap: null, isAfterWork: true },
  intake: {
    stages: ['classify'],
    roles: ['classifier'],
    limits: ({ triage: { budget, 'per-day': runs } }) => ({
      budget,
      daily: {
        runs,
        usedUp: phrase`The ${String(runs)} runs a day of \`triage.per-day\` are used up. ${commandName('triage')} still works.`,
      },
    }),
  },
  ask: { stages: ['ask'], roles: ['planner'], limits: ({ ask: { budget } }) => ({ budget }) },
  remember: { stages: ['publish'], roles: [], limits: () => ({ budget: 0 }) },
};

export const isSidePass = (pass: PassName): pass is SidePass => SidePass.safeParse(pass).success;

/** The stages that a job runs in a pass of that kind. */
export function stagesOf(job: Job, pass: PassName): readonly StageName[] {
  if (job === 'route' || job === 'finalize') return SEQUENCE[job];
  return SEQUENCE[job].filter((stage) => PASSES[pass].stages.includes(stage));
}

/** Every job that a pass of that kind may need between `route` and `finalize`. */
export function jobsOf(pass: PassName): Job[] {
  return Job.options.filter((job) => job !== 'route' && job !== 'finalize' && stagesOf(job, pass).length > 0);
}
