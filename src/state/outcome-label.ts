// Sets and removes a pull request's outcome labels, `ready-for-merge` and `requires-manual-review`.

import type { Services } from '../context/context.js';
import { isOtherBasis } from '../core/ledger/basis.js';
import { includesLabel, OUTCOME_LABELS } from '../core/ledger/labels.js';
import type { Work } from '../core/ledger/ledger.js';
import { outcomeLabel } from '../core/ledger/outcome-label.js';
import type { Step } from '../core/ledger/step.js';
import { type IssueState, readConfig } from './issue-state.js';
import { syncLabels } from './labels.js';
import type { Survey } from './survey.js';

/** Gives the pull request the outcome label that its head has earned, if any, and removes the other. */
export async function syncOutcomeLabel(
  { forge, engine, progress }: Services,
  { pull, situation }: Survey,
  { work, step }: { work: Work; step: Step },
): Promise<void> {
  if (pull?.state !== 'open' || !forge.labels) return;
  const { config } = situation;
  const name = config.labels['ready-for-merge'];
  let wanted = outcomeLabel(work, step, situation);
  if (
    wanted === 'ready-for-merge' &&
    !includesLabel(pull.labels, name) &&
    !(await engine?.runsOnEveryPush(pull.base))
  ) {
    // Without an engine no setup would change that, so there is nothing to tell.
    if (engine) progress.note(`no ${name} label, since nothing is known to take it off at every push`);
    wanted = null;
  }
  await syncLabels(forge, config, pull, { family: OUTCOME_LABELS, wanted });
}

/**
 * Removes an outcome label that was for another head or base. This needs no claim, so it never waits for another run.
 */
export async function clearStaleOutcomeLabel(
  services: Services,
  pullState: IssueState,
  { ledger }: IssueState,
): Promise<void> {
  const { forge } = services;
  if (!ledger || pullState.issue.labels.length === 0) return;
  // An event can arrive late, or be re-run, after its own head was labelled. That label is still right.
  if (!isOtherBasis(await forge.readPull(pullState.issue.number), ledger.work) && !ledger.owner) return;
  await syncLabels(forge, await readConfig(services), pullState.issue, { family: OUTCOME_LABELS, wanted: null });
}

/**
 * Removes the label just set if the head or base changed meanwhile. The run for that change may have come too early to
 * find a label to remove.
 */
export async function clearOutcomeLabelIfMoved({ forge }: Services, { pull, situation }: Survey): Promise<void> {
  if (!pull || !situation.branch) return;
  const basis = { head: situation.branch.head, base: pull.base, mergeBase: situation.pull?.mergeBase };
  if (!isOtherBasis(basis, situation.ledger.work)) return;
  await syncLabels(forge, situation.config, pull, { family: OUTCOME_LABELS, wanted: null });
}
