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
import type { Forge, Issue } from '../forge/forge.js';
import { type IssueState, marked } from './issue-state.js';

/** Leaves the wanted label, or none, of one family, and returns all the labels. It makes no request where nothing differs. */
export async function mirror(
  forge: Forge,
  { labels: names }: Config,
  issue: Pick<Issue, 'number' | 'labels'>,
  state: { family: readonly LabelKey[]; wanted: LabelKey | null },
): Promise<string[]> {
  const { add, remove } = labelChanges(issue.labels, names, state);
  for (const label of remove) await forge.setLabel(issue.number, label, false);
  const kept = issue.labels.filter((label) => !remove.includes(label));
  if (!add) return kept;
  // The workflow knows a label that has its usual name without any mark.
  await forge.ensureLabel(names[add], { ...LABEL_STYLES[add], ...(sameLabel(names[add], add) && { mark: undefined }) });
  await forge.setLabel(issue.number, names[add], true);
  return [...kept, names[add]];
}

/** Until triage has seen an issue, or its label has started the work, a `feature` there is the repository's own word. */
async function isSorted(forge: Forge, state: IssueState, { startLabel }: Ledger): Promise<boolean> {
  return startLabel !== undefined || (await marked(forge, state.comments, 'intake')).length > 0;
}

/** A writer who starts the work has overruled whatever it was waiting for. */
export async function clearWaiting(forge: Forge, config: Config, state: IssueState, ledger: Ledger): Promise<void> {
  const family = TRIAGE_LABELS.filter((key) => key !== 'ready-to-code');
  if (await isSorted(forge, state, ledger)) await mirror(forge, config, state.issue, { family, wanted: null });
}

export async function mirrorEscalation(
  forge: Forge,
  config: Config,
  { state, ledger, escalated }: { state: IssueState; ledger: Ledger; escalated: boolean },
): Promise<void> {
  const wanted = escalated ? 'escalation' : null;
  const family = escalated && (await isSorted(forge, state, ledger)) ? ISSUE_LABELS : (['escalation'] as const);
  if (!state.issue.isPull) await mirror(forge, config, state.issue, { family, wanted });
  const pull = ledger.work.pull?.number;
  if (pull) await mirror(forge, config, await forge.issue(pull), { family: PULL_LABELS, wanted });
}
