import type { Services } from '../../context/context.js';
import { includesLabel, START_LABEL, sameLabel } from '../../core/ledger/labels.js';
import { findOwnComments, type IssueState, readConfig } from '../../state/issue-state.js';
import type { LabelEvent } from '../../state/trigger.js';

/** Says why an event for a label other than the start label is ignored, if it is. The sender has write access. */
export async function whyLabelIsIgnored(
  services: Services,
  state: IssueState,
  { name, set }: LabelEvent,
  sender: string | undefined,
): Promise<string | undefined> {
  if (!set) return sameLabel(state.ledger?.startLabel ?? '', name) ? undefined : 'That label did not start any work.';
  if (!sameLabel((await readConfig(services)).labels['ready-to-code'], name))
    return 'That label does not start any work.';
  if (!includesLabel(state.issue.labels, name)) return 'The label has been removed again.';
  // Triage that runs on a personal token sets its label in that person's name, and a stranger may have triggered it.
  const triages = await findOwnComments(services.forge, state.comments, 'intake');
  if (!triages.some(({ author, fields }) => author.login === sender && fields.outcome === 'ready-to-code'))
    return undefined;
  return `Triage sets this label with ${sender}'s token, so it starts nothing. The label \`${START_LABEL}\` does.`;
}
