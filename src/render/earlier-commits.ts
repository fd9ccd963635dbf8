import type { DroppedCommits } from '../core/ledger/earlier-commits.js';
import type { Work } from '../core/ledger/ledger.js';
import { counted } from './markdown.js';

const DROPPED_BECAUSE: Record<DroppedCommits['why'], string> = {
  code: 'the plan was to be implemented afresh',
  restart: 'the work was restarted',
  'other-item': 'they were made for another item',
  'branch-moved': 'somebody else moved the branch or changed its base',
  expired: 'their artifact has expired, or they were made on another machine',
};

export const droppedCommitsText = ({ why }: DroppedCommits): string =>
  `Commits that had not been published were dropped, because ${DROPPED_BECAUSE[why]}.`;

/** Says what became of an earlier attempt's commits, for the status comment and the report. */
export function earlierCommitsLine({ earlierCommits, droppedCommits, pull }: Work): string | undefined {
  if (earlierCommits && !pull) return '**Earlier commits:** they are kept for the new plan, and will be checked again.';
  return droppedCommits && `**Earlier commits:** they were dropped, because ${DROPPED_BECAUSE[droppedCommits.why]}.`;
}

/** Tells the plan's approver that the implementer starts from an earlier attempt's commits. */
export function keptCommitsBlock(files: number, { diagnosed }: { diagnosed: boolean }): string {
  const use = diagnosed
    ? 'The hypotheses are probed without them, and the implementer then takes from them what serves this plan.'
    : "The implementer starts from them, and they must pass this plan's checks.";
  return `**The earlier attempt's commits are kept** (${counted(files, 'file')}). ${use}`;
}
