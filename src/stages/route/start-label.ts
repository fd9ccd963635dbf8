import type { Services } from '../../context/context.js';
import { bears, START_LABEL, sameLabel } from '../../core/ledger/labels.js';
import { type IssueState, marked, readConfig } from '../../state/issue-state.js';
import type { LabelEvent } from '../../state/trigger.js';

/** Why a label other than our own asks for nothing, if it does not. The sender's write access has been checked. */
export async function whyLabelIsNoWish(
  services: Services,
  state: IssueState,
  { name, set }: LabelEvent,
  sender: string | undefined,
): Promise<string | undefined> {
  if (!set) return sameLabel(state.ledger?.startLabel ?? '', name) ? undefined : 'That label did not start any work.';
  if (!sameLabel((await readConfig(services)).labels['ready-to-code'], name)) return 'That label asks for nothing.';
  if (!bears(state.issue.labels, name)) return 'The label has been taken off again.';
  // A triage that runs on a person's token sets its label in that person's name, and a stranger may have caused it.
  const triages = await marked(services.forge, state.comments, 'intake');
  if (!triages.some(({ author, fields }) => author.login === sender && fields.outcome === 'ready-to-code'))
    return undefined;
  return `Triage sets this label with ${sender}'s token, so it starts nothing. The label \`${START_LABEL}\` does.`;
}
