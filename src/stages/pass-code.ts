// The code that is particular to each kind of pass. `core/ledger/pass-table.ts` says what each one runs and may spend.

import type { AnyContext, Context, Services } from '../context/context.js';
import type { Ledger, Work } from '../core/ledger/ledger.js';
import type { PassName, SidePass, WorkPass } from '../core/ledger/pass-table.js';
import type { StageName } from '../core/ledger/sequence.js';
import type { Value } from '../core/results/index.js';
import type { LedgerDraft } from '../state/ledger-draft.js';
import type { AdmitSidePass, PreparePass } from '../state/pass-input.js';

/** Every stage after `route`. */
export type LaterStage = Exclude<StageName, 'route'>;

/** An action runs one stage of one pass, so each function is loaded on demand. */
type Lazy<F> = () => Promise<F>;

export type StageCode = { [N in LaterStage]: Lazy<(context: Context<N>) => Promise<Value<N>>> };

interface PassCode {
  /** Runs in place of a stage's usual code. */
  stages?: Partial<StageCode>;
}

interface WorkPassCode extends PassCode {
  /** In `route`: reads what only this pass needs, before the final call of `nextStep`. */
  prepare?: Lazy<PreparePass>;
  /** In `route`, after a run of this pass died: adds what that run had saved to the work. */
  recover?: Lazy<(services: Services, ledger: Ledger) => Promise<Work>>;
  /** In `finalize`: adds this pass's results to the work, in place of `recordJobs`. */
  record?: Lazy<(context: AnyContext, ledger: Ledger) => Work | Promise<Work>>;
  /** In `finalize`: shows the recorded results on the forge, before the next step is chosen. */
  report?: Lazy<(context: AnyContext, draft: LedgerDraft) => Promise<void>>;
}

interface SidePassCode extends PassCode {
  /** In `route`: refuses the request, or gives the pass its input. */
  admit: Lazy<AdmitSidePass>;
}

const keptCommits = async () => (await import('../state/kept-commits.js')).prepareKeptCommits;

export const PASS_CODE: Record<WorkPass, WorkPassCode> & Record<SidePass, SidePassCode> = {
  first: { prepare: keptCommits },
  fix: { prepare: keptCommits },
  review: {},
  reply: {
    prepare: async () => (await import('../state/reply-pass.js')).prepareReplies,
    recover: async () => (await import('../state/reply-pass.js')).recoverSavedAnswers,
    record: async () => (await import('../state/reply-pass.js')).recordReplies,
    stages: {
      'review-lens': async () => (await import('./review/replies.js')).skipLenses,
      triage: async () => (await import('./review/replies.js')).judgeReplies,
    },
  },
  recheck: {
    stages: { validate: async () => (await import('./validate/recheck.js')).recheck },
    record: async () => (await import('./finalize/recheck.js')).recordRecheck,
    report: async () => (await import('./finalize/recheck.js')).reportRecheck,
  },
  'wake-up': {},
  diagnose: {
    prepare: async () => (await import('../features/diagnose/order.js')).prepareDiagnosis,
    stages: {
      implement: async () => (await import('../features/diagnose/reproduce.js')).reproduce,
      validate: async () => (await import('../features/diagnose/verify.js')).verifyReproduction,
    },
  },
  delegate: {
    stages: { publish: async () => (await import('../features/delegate/assign.js')).assignToCopilot },
  },
  retro: {
    prepare: async () => (await import('../features/retro/order.js')).prepareRetro,
    recover: async () => (await import('../features/retro/record.js')).recoverSavedRetro,
    record: async () => (await import('../features/retro/record.js')).recordRetro,
  },
  remember: {
    admit: async () => (await import('../features/remember/admit.js')).admitRemember,
    stages: { publish: async () => (await import('../features/remember/index.js')).remember },
  },
  intake: {
    admit: async () => (await import('../features/intake/admit.js')).admitIntake,
    stages: { classify: async () => (await import('../features/intake/index.js')).intake },
  },
  ask: { admit: async () => (await import('../features/ask/admit.js')).admitAsk },
};

/** For `finalize`, whose route may name any pass. A side pass has none of these functions. */
export function workPassCode(pass: PassName): WorkPassCode {
  return PASS_CODE[pass];
}
