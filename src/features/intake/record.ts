// Reads the last triage from its comment, and decides whether another may run.

import type { Config } from '../../core/config/config.js';
import { digestOf } from '../../core/digest.js';
import { decodeIntake } from '../../core/intake/format.js';
import { type IntakeRecord, overridingChanges } from '../../core/intake/rules.js';
import { parseCommand } from '../../core/ledger/command.js';
import { includesLabel } from '../../core/ledger/labels.js';
import { opensWithMarker } from '../../core/ledger/markers.js';
import type { SideRequest } from '../../core/ledger/side-request.js';
import { giveCommand, PULL_REQUEST, phrase, toText } from '../../core/wording.js';
import type { Forge } from '../../forge/forge.js';
import type { Comment } from '../../forge/threads.js';
import { requireTracker } from '../../forge/tracker.js';
import { findOwnComments, type IssueState } from '../../state/issue-state.js';
import { findUmbrellaWorkingOn, isInProgress } from '../../state/umbrella/in-progress.js';

const NOT_FOR_PULLS = phrase`Triage is for issues. For a ${PULL_REQUEST}, ${giveCommand('review')}.`;

export interface LastIntake {
  comment: Comment;
  record: IntakeRecord;
}

export async function readLastIntake(forge: Forge, comments: Comment[]): Promise<LastIntake | undefined> {
  const comment = (await findOwnComments(forge, comments, 'intake')).at(-1);
  const record = comment && decodeIntake(comment.body);
  return record && { comment, record };
}

/** A digest of what people wrote: the title, the body, and the comments other than commands. */
export function issueTextDigest({ issue, comments }: IssueState): string {
  const remarks = comments.map(({ body }) => body).filter((body) => !opensWithMarker(body) && !parseCommand(body));
  return digestOf(issue.title, issue.body, ...remarks);
}

/** Whether `record` already answers this request, as when an event is delivered twice or a run is repeated. */
export function answersRequest(record: IntakeRecord, request: SideRequest, state: IssueState): boolean {
  if (request.cause !== 'command') return record.digest === issueTextDigest(state);
  return request.comment !== null && record.command === request.comment;
}

/**
 * Returns why triage must leave this issue alone, or undefined. It is checked before the model call, and again before
 * anything is written.
 */
export async function findReasonToSkip(
  forge: Forge,
  state: IssueState,
  { request, config, earlier }: { request: SideRequest; config: Config; earlier: IntakeRecord | undefined },
): Promise<string | undefined> {
  const { issue, ledger } = state;
  if (issue.kind === 'pull') return toText(NOT_FOR_PULLS, forge.wording);
  if (isInProgress(ledger) || (await findUmbrellaWorkingOn(forge, issue)))
    return 'Work on this issue is under way, so triage leaves it alone.';
  if (request.cause === 'command' && issue.open) return undefined;
  if (!issue.open) return `Issue ${issue.number} is closed.`;
  const hasOpenQuestions = earlier?.outcome === 'needs-info';
  if (request.cause === 'answer' && !hasOpenQuestions) return 'Triage has no open questions.';
  // Starting the work removes `needs-info`. If the label is there, a later triage command asked the questions.
  if (ledger && !(hasOpenQuestions && includesLabel(issue.labels, config.labels['needs-info'])))
    return 'A maintainer has already started work on this issue.';
  for (const { by } of overridingChanges(
    await requireTracker(forge).listChanges(issue.number),
    earlier,
    config.labels,
  )) {
    // An issue form sets labels in its author's name, so before the first triage only a maintainer's label counts.
    // After it, anyone who changed a label had permission to. That only ever stops a triage.
    if (earlier || (await forge.canWrite(by))) return `${by} has triaged this issue by hand.`;
  }
  return undefined;
}
