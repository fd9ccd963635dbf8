// Keeps the labels on issues and pull requests in line with the ledger.

import type { Config } from '../core/config/config.js';
import {
  ISSUE_LABELS,
  LABEL_STYLES,
  type LabelKey,
  labelChanges,
  PULL_LABELS,
  sameLabel,
  TRIAGE_LABELS,
} from '../core/ledger/labels.js';
import type { Ledger } from '../core/ledger/ledger.js';
import { pullThread, type Thread } from '../core/thread.js';
import type { Forge } from '../forge/forge.js';
import { findOwnComments, type IssueState } from './issue-state.js';

/**
 * Sets the wanted label, if any, and removes the others of its family. It makes no request if nothing has to change.
 */
export async function syncLabels(
  { labels }: Forge,
  { labels: names }: Config,
  thread: Thread & { labels: string[] },
  target: { family: readonly LabelKey[]; wanted: LabelKey | null },
): Promise<void> {
  if (!labels) return;
  const { add, remove } = labelChanges(thread.labels, names, target);
  for (const label of remove) await labels.set(thread, label, false);
  if (!add) return;
  // The workflow recognises a label by its default name, so only a renamed one needs a mark in its description.
  await labels.ensure(names[add], { ...LABEL_STYLES[add], ...(sameLabel(names[add], add) && { mark: undefined }) });
  await labels.set(thread, names[add], true);
}

/**
 * Whether the issue's triage labels are ours to change. Until it has been triaged, or started with a triage label, a
 * label such as `feature` is the repository's own.
 */
async function ownsTriageLabels(forge: Forge, state: IssueState, { startLabel }: Ledger): Promise<boolean> {
  return startLabel !== undefined || (await findOwnComments(forge, state.comments, 'intake')).length > 0;
}

/** Removes triage labels such as `blocked`, since a maintainer who starts the work has overruled them. */
export async function clearWaitingLabels(
  forge: Forge,
  config: Config,
  state: IssueState,
  ledger: Ledger,
): Promise<void> {
  const family = TRIAGE_LABELS.filter((key) => key !== 'ready-to-code');
  if (await ownsTriageLabels(forge, state, ledger))
    await syncLabels(forge, config, state.issue, { family, wanted: null });
}

/** Sets or removes the escalation label on the issue and its pull request. */
export async function syncEscalationLabel(
  forge: Forge,
  config: Config,
  { state, ledger, escalated }: { state: IssueState; ledger: Ledger; escalated: boolean },
): Promise<void> {
  if (!forge.labels) return;
  const wanted = escalated ? 'escalation' : null;
  const family = escalated && (await ownsTriageLabels(forge, state, ledger)) ? ISSUE_LABELS : (['escalation'] as const);
  if (state.issue.kind === 'issue') await syncLabels(forge, config, state.issue, { family, wanted });
  const pull = ledger.work.pull?.number;
  if (pull) await syncLabels(forge, config, await forge.readIssue(pullThread(pull)), { family: PULL_LABELS, wanted });
}
