import type { Config } from '../../core/config/config.js';
import { digestOf } from '../../core/digest.js';
import { decodeIntake } from '../../core/intake/format.js';
import { type IntakeRecord, overridingChanges } from '../../core/intake/rules.js';
import { parseCommand } from '../../core/ledger/command.js';
import { includesLabel } from '../../core/ledger/labels.js';
import { opensWithMarker } from '../../core/ledger/markers.js';
import type { SideRequest } from '../../core/ledger/side-request.js';
import { giveCommand, PULL_REQUEST, phrase, toText } from '../../core/wording.js';
import type { Comment, Forge } from '../../forge/forge.js';
import { type IssueState, marked } from '../../state/issue-state.js';
import { isUnderWay, umbrellaAtWorkOn } from '../../state/umbrella/in-progress.js';

const NOT_FOR_PULLS = phrase`Triage is for issues. For a ${PULL_REQUEST}, ${giveCommand('review')}.`;

export interface LastIntake {
  comment: Comment;
  record: IntakeRecord;
}

export async function lastIntake(forge: Forge, comments: Comment[]): Promise<LastIntake | undefined> {
  const comment = (await marked(forge, comments, 'intake')).at(-1);
  const record = comment && decodeIntake(comment.body);
  return record && { comment, record };
}

export function wordsDigest({ issue, comments }: IssueState): string {
  const remarks = comments.map(({ body }) => body).filter((body) => !opensWithMarker(body) && !parseCommand(body));
  return digestOf(issue.title, issue.body, ...remarks);
}

/** Whether this very request has been answered, as when its event comes twice or its run is repeated. */
export function answers(record: IntakeRecord, request: SideRequest, state: IssueState): boolean {
  if (request.cause !== 'command') return record.digest === wordsDigest(state);
  return request.comment !== null && record.command === request.comment;
}

/** Why this issue must be left alone, if it must. It is asked before the model is, and again before anything is written. */
export async function reasonToStandBack(
  forge: Forge,
  state: IssueState,
  { request, config, earlier }: { request: SideRequest; config: Config; earlier: IntakeRecord | undefined },
): Promise<string | undefined> {
  const { issue, ledger } = state;
  if (issue.isPull) return toText(NOT_FOR_PULLS, forge.wording);
  if (isUnderWay(ledger) || (await umbrellaAtWorkOn(forge, issue)))
    return 'Work on this issue is under way, so triage leaves it alone.';
  if (request.cause === 'command' && issue.open) return undefined;
  if (!issue.open) return `Issue ${issue.number} is closed.`;
  const asked = earlier?.outcome === 'needs-info';
  if (request.cause === 'answer' && !asked) return 'No question of triage is open.';
  // A start takes the label off, so questions that still have it were asked on a later command.
  if (ledger && !(asked && includesLabel(issue.labels, config.labels['needs-info'])))
    return 'A writer has taken this issue up already.';
  for (const { by } of overridingChanges(await forge.changes(issue.number), earlier, config.labels)) {
    // An issue form sets labels in its author's name. After that, only people who are allowed to can.
    if (earlier || (await forge.canWrite(by))) return `${by} has sorted this issue by hand.`;
  }
  return undefined;
}
