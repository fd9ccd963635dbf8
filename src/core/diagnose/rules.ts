// The rules for a diagnosis: when one is due, and what its passes record in the ledger.

import { cutEnd } from '../../text/cut.js';
import type { Config } from '../config/config.js';
import type { Command } from '../ledger/command.js';
import type { Work } from '../ledger/ledger.js';
import { withoutPlan } from '../ledger/work.js';
import type { Change, Validation } from '../results/index.js';
import { newStopRecord, type StopRecord } from '../stop.js';
import { giveCommand, phrase } from '../wording.js';
import { isRefutedInFull } from './hypotheses.js';
import type { Bisection, Reproduction } from './reproduction.js';
import { type Diagnosis, newDiagnosis } from './schema.js';

const MAX_LISTS = 3;
const MAX_ALLOWED = 6;

export function isDiagnosisDue({ diagnosis, plan, guidance }: Work, config: Config): boolean {
  if (plan) return false;
  if (!diagnosis) return config.diagnose && guidance.length === 0;
  return diagnosis.found === null || diagnosis.found.outcome === 'no-loop';
}

/** Whether the work has a loop, on which its plan and its pull request are built. */
export const hasLoop = ({ diagnosis }: Work): boolean => diagnosis?.found?.outcome === 'loop';

/** The work after `/fix-issue diagnose`. A "yes" allows the commands that the last diagnosis asked for. */
export function withDiagnosisAsked(work: Work, { words, evidence }: Command): Work {
  const { diagnosis } = work;
  // At a terminal, repeating the command continues the diagnosis.
  const isUnderWay = diagnosis && (diagnosis.found === null || hasLoop(work));
  if (evidence?.kind === 'terminal' && isUnderWay && (!words || words === diagnosis.guidance)) return work;
  const asked = diagnosis?.found?.outcome === 'no-loop' && /^yes\b/i.test(words) ? diagnosis.found.need.commands : [];
  const allowed = [...new Set([...(diagnosis?.allowed ?? []), ...asked])].slice(-MAX_ALLOWED);
  const fresh = newDiagnosis({ attempt: diagnosis?.attempt ?? 0, guidance: words, allowed });
  return withoutPlan({ ...work, diagnosis: fresh });
}

/** Skips the diagnosis, for when a maintainer asks for a plan while there is no loop. */
export function withDiagnosisWaived(work: Work, config: Config): Work {
  if (!isDiagnosisDue(withoutPlan(work), config)) return work;
  return { ...work, diagnosis: { ...(work.diagnosis ?? newDiagnosis()), found: { outcome: 'skipped' } } };
}

function summariseBisection(bisection: Bisection): string {
  if ('failed' in bisection) return `not found from ${bisection.good}: ${bisection.failed}`;
  return `${bisection.firstBad} (${cutEnd(bisection.subject, 200)}), bisected from ${bisection.good}`;
}

function haltFor(reproduction: Reproduction): StopRecord | null {
  if (reproduction.outcome !== 'no-loop') return null;
  const { kind, ask, commands } = reproduction.need;
  const remedy =
    kind === 'permission' && commands.length > 0
      ? phrase`To allow ${commands.map((command) => `\`${command}\``).join(' and ')} in the sandbox, ${giveCommand('diagnose', { words: 'yes' })}.`
      : phrase`When that is there, ${giveCommand('diagnose')}.`;
  const message = `The bug could not be reproduced, so no theory was formed. ${ask}`;
  return newStopRecord(
    'context',
    message,
    phrase`${remedy} For a plan without a reproduction, ${giveCommand('plan')}.`,
  );
}

/** Records the result of a diagnose pass. `patch` is where people can fetch the failing test. */
export function withReproduction(work: Work, found: NonNullable<Validation['diagnosed']>, patch: string | null): Work {
  const { reproduction, record } = found;
  const before = work.diagnosis ?? newDiagnosis({ attempt: 0 });
  const summary: Diagnosis['found'] =
    reproduction.outcome === 'loop'
      ? {
          outcome: 'loop',
          symptom: reproduction.symptom,
          run: reproduction.loop.run,
          rate: reproduction.loop.rate,
          minimal: reproduction.minimal,
          bisection: reproduction.bisection && summariseBisection(reproduction.bisection),
          leftAlone: reproduction.leftAlone,
          record,
          patch,
        }
      : reproduction;
  const diagnosis = { ...before, attempt: before.attempt + 1, found: summary };
  return { ...withoutPlan(work), diagnosis, halt: haltFor(reproduction) ?? work.halt };
}

/**
 * Records the probes' results. If every hypothesis is refuted, the plan is dropped, so that the next pass makes a new
 * one.
 */
export function withProbes(work: Work, { probed, leftovers, submission }: Change): Work {
  if (!probed && !leftovers) return work;
  const before = work.diagnosis ?? newDiagnosis({ attempt: 0 });
  const tidied = { ...before, leftovers: leftovers?.slice(0, 10) ?? before.leftovers };
  if (!probed) return { ...work, diagnosis: tidied };
  const lists = [...before.lists.filter(({ revision }) => revision !== probed.revision), probed].slice(-MAX_LISTS);
  const explanation = { rootCause: submission?.rootCause ?? null, leftAlone: submission?.leftOut ?? null };
  const diagnosis = { ...tidied, ...explanation, lists };
  return { ...(isRefutedInFull(probed.hypotheses) ? withoutPlan(work) : work), diagnosis };
}
