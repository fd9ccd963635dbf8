import type { Services } from '../context/context.js';
import { isOtherBasis } from '../core/ledger/basis.js';
import { includesLabel, OUTCOME_LABELS } from '../core/ledger/labels.js';
import type { Work } from '../core/ledger/ledger.js';
import { outcomeLabel } from '../core/ledger/outcome-label.js';
import type { Step } from '../core/ledger/step.js';
import { type IssueState, readConfig } from './issue-state.js';
import { mirror } from './labels.js';
import type { Survey } from './survey.js';

/** Leaves the pull request with the outcome label of its head, or with none. */
export async function mirrorOutcome(
  { forge, progress }: Services,
  { pull, situation }: Survey,
  { work, step }: { work: Work; step: Step },
): Promise<void> {
  if (pull?.state !== 'open' || forge.local) return;
  const { config } = situation;
  const name = config.labels['ready-for-merge'];
  let wanted = outcomeLabel(work, step, situation);
  if (wanted === 'ready-for-merge' && !includesLabel(pull.labels, name) && !(await forge.hearsPushes(pull.base))) {
    progress.note(`no ${name} label, since no workflow is known to take it off at every push`);
    wanted = null;
  }
  // The next survey may be of this very reading.
  pull.labels = await mirror(forge, config, pull, { family: OUTCOME_LABELS, wanted });
}

/** Takes off a label that was for another head or base. It needs no claim, so it never waits for a run that is at work. */
export async function clearStaleOutcome(services: Services, named: IssueState, { ledger }: IssueState): Promise<void> {
  const { forge } = services;
  if (!ledger || named.issue.labels.length === 0) return;
  // An event can arrive, or be run again, after its own head was labelled.
  if (!isOtherBasis(await forge.pull(named.issue.number), ledger.work) && !ledger.owner) return;
  await mirror(forge, await readConfig(services), named.issue, { family: OUTCOME_LABELS, wanted: null });
}

/** A push or a change of base that came while the label was being set may have found none to take off. */
export async function clearOvertakenOutcome({ forge }: Services, { pull, situation }: Survey): Promise<void> {
  if (!pull || !situation.branch) return;
  const basis = { head: situation.branch.head, base: pull.base, mergeBase: situation.pull?.mergeBase };
  if (!isOtherBasis(basis, situation.ledger.work)) return;
  await mirror(forge, situation.config, pull, { family: OUTCOME_LABELS, wanted: null });
}
