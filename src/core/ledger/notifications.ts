import { allowsReady } from '../ci/record.js';
import { digestOf } from '../digest.js';
import { codeOf, isSameStop } from '../stop.js';
import { basisKey } from './basis.js';
import type { Ledger, Work } from './ledger.js';
import { PASSES } from './pass-table.js';

/** When a person must act, and who is told so. A plan and an escalation are comments already, and say it themselves. */

/** Leaves out `name[bot]`, a team, and what stands for a terminal or a deleted account. */
const PERSON = /^(?!ghost$)[a-z\d][\w-]{0,38}$/i;

/** Only GitHub's own word for who gave the command gets here. */
export function personToTell({ requester }: Pick<Work, 'requester'>): string | null {
  return PERSON.test(requester) ? requester : null;
}

export interface Notification {
  why: string;
  /** Tells it from others of its kind, and is the same when a step is repeated after a crash. */
  at: string;
}

const occasion = (why: string, ...facts: unknown[]): Notification => ({
  why,
  at: digestOf(JSON.stringify(facts)).slice(0, 12),
});

function atHalt(work: Work, before: Ledger | undefined): Notification | undefined {
  const { halt, escalated, requester } = work;
  const isOwnRejection = halt && codeOf(halt) === 'plan-rejected' && halt.by === requester;
  const wasAtRest = before && (before.owner === null || PASSES[before.owner.pass].isAfterWork);
  const isOld = wasAtRest && isSameStop(before.work.halt, halt);
  if (escalated || isOwnRejection || isOld) return undefined;
  // The same failure in a later pass is news again.
  return occasion('halted', before?.owner?.claim ?? before?.serial);
}

function atCi({ ci, head }: Work): Notification | undefined {
  return ci?.state && ci.state !== 'pending' && !allowsReady(ci.state) ? occasion(`ci-${ci.state}`, head) : undefined;
}

/** `before` is the ledger as the status comment had it when this job began. */
export function notificationFor(
  { owner, work, handled }: Ledger,
  before: Ledger | undefined,
): Notification | undefined {
  // A job may wait half an hour for the click that releases CI.
  if (owner) return work.ci?.state === 'held' && !work.halt ? atCi(work) : undefined;
  switch (work.outcome) {
    case 'awaiting-ci':
      return atCi(work);
    case 'needs-person':
      if (work.delegation && !work.pause) return occasion('needs-person', work.head, work.delegation.verdicts);
      if (before?.owner === null && before.work.outcome === 'needs-person') return undefined;
      if (work.validation?.failure && !work.pause) return occasion('checks', basisKey(work));
      // Somebody who takes the branch over pushes many times. That is one occasion, until a command ends it.
      return occasion(work.pause?.why ?? 'needs-person', work.history, handled);
    case 'halted':
      return atHalt(work, before);
    case 'ready':
      return occasion('ready', work.head);
    default:
      return undefined;
  }
}
