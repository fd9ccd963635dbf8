// The code that is particular to each kind of pass. `core/ledger/pass-table.ts` says what each one runs and may spend.

import type { AnyContext, Context, Services } from '../context/context.js';
import type { Ledger, Work } from '../core/ledger/ledger.js';
import type { PassName, SidePass, WorkPass } from '../core/ledger/pass-table.js';
import type { StageName } from '../core/ledger/sequence.js';
import type { Value } from '../core/results/index.js';
import { admitAsk } from '../features/ask/admit.js';
import { assignToCopilot } from '../features/delegate/assign.js';
import { prepareDiagnosis } from '../features/diagnose/order.js';
import { reproduce } from '../features/diagnose/reproduce.js';
import { verifyReproduction } from '../features/diagnose/verify.js';
import { admitIntake } from '../features/intake/admit.js';
import { intake } from '../features/intake/index.js';
import { admitRemember } from '../features/remember/admit.js';
import { remember } from '../features/remember/index.js';
import { prepareRetro } from '../features/retro/order.js';
import { recordRetro, recoverSavedRetro } from '../features/retro/record.js';
import { prepareKeptCommits } from '../state/kept-commits.js';
import type { LedgerDraft } from '../state/ledger-draft.js';
import type { AdmitSidePass, PreparePass } from '../state/pass-input.js';
import { prepareReplies, recordReplies, recoverSavedAnswers } from '../state/reply-pass.js';
import { recordRecheck, reportRecheck } from './finalize/recheck.js';
import { judgeReplies, skipLenses } from './review/replies.js';
import { recheck } from './validate/recheck.js';

/** Every stage after `route`. */
export type LaterStage = Exclude<StageName, 'route'>;

export type StageCode = { [N in LaterStage]: (context: Context<N>) => Promise<Value<N>> };

interface PassCode {
  /** Runs in place of a stage's usual code. */
  stages?: Partial<StageCode>;
}

interface WorkPassCode extends PassCode {
  /** In `route`: reads what only this pass needs, before the final call of `nextStep`. */
  prepare?: PreparePass;
  /** In `route`, after a run of this pass died: adds what that run had saved to the work. */
  recover?: (services: Services, ledger: Ledger) => Promise<Work>;
  /** In `finalize`: adds this pass's results to the work, in place of `recordJobs`. */
  record?: (context: AnyContext, ledger: Ledger) => Work | Promise<Work>;
  /** In `finalize`: shows the recorded results on the forge, before the next step is chosen. */
  report?: (context: AnyContext, draft: LedgerDraft) => Promise<void>;
}

interface SidePassCode extends PassCode {
  /** In `route`: refuses the request, or gives the pass its input. */
  admit: AdmitSidePass;
}

export const PASS_CODE: Record<WorkPass, WorkPassCode> & Record<SidePass, SidePassCode> = {
  first: { prepare: prepareKeptCommits },
  fix: { prepare: prepareKeptCommits },
  review: {},
  reply: {
    prepare: prepareReplies,
    recover: recoverSavedAnswers,
    record: recordReplies,
    stages: {
      'review-lens': skipLenses,
      triage: judgeReplies,
    },
  },
  recheck: {
    stages: { validate: recheck },
    record: recordRecheck,
    report: reportRecheck,
  },
  'wake-up': {},
  diagnose: {
    prepare: prepareDiagnosis,
    stages: {
      implement: reproduce,
      validate: verifyReproduction,
    },
  },
  delegate: { stages: { publish: assignToCopilot } },
  retro: {
    prepare: prepareRetro,
    recover: recoverSavedRetro,
    record: recordRetro,
  },
  remember: {
    admit: admitRemember,
    stages: { publish: remember },
  },
  intake: {
    admit: admitIntake,
    stages: { classify: intake },
  },
  ask: { admit: admitAsk },
};

/** For `finalize`, whose route may name any pass. A side pass has none of these functions. */
export function workPassCode(pass: PassName): WorkPassCode {
  return PASS_CODE[pass];
}
