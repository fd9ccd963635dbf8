// Decides when a person must act, and whom to mention. A plan, a question and an escalation need no notification, because they are
// comments already.

import { allowsReady } from '../ci/record.js';
import { digestOf } from '../digest.js';
import { codeOf, isSameStop } from '../stop.js';
import { basisKey } from './basis.js';
import type { Ledger, Work } from './ledger.js';
import { PASSES } from './pass-table.js';

/** Matches a person's login, but not `name[bot]`, a team, or the placeholder for a terminal or a deleted account. */
const PERSON = /^(?!ghost$)[a-z\d][\w-]{0,38}$/i;

/**
 * The login to mention, if the requester is a person. It is safe to mention, since it comes from GitHub and never from
 * text.
 */
export function personToMention({ requester }: Pick<Work, 'requester'>): string | null {
  return PERSON.test(requester) ? requester : null;
}

export interface Notification {
  why: string;
  /** An id that differs between notifications of one kind, and stays the same when a step is repeated after a crash. */
  at: string;
}

const newNotification = (why: string, ...facts: unknown[]): Notification => ({
  why,
  at: digestOf(JSON.stringify(facts)).slice(0, 12),
});

function haltNotification(work: Work, before: Ledger | undefined): Notification | undefined {
  const { halt, escalated, requester } = work;
  const isOwnRejection = halt && codeOf(halt) === 'plan-rejected' && halt.by === requester;
  const pass = before?.owner && PASSES[before.owner.pass];
  const wasIdle = before && (!pass || pass.isAfterWork || pass.isAside);
  const isOld = wasIdle && isSameStop(before.work.halt, halt);
  if (escalated || halt?.code === 'question' || isOwnRejection || isOld) return undefined;
  // The same failure in a later pass is notified again.
  return newNotification('halted', before?.owner?.claim ?? before?.serial);
}

function ciNotification({ ci, head }: Work): Notification | undefined {
  return ci?.state && ci.state !== 'pending' && !allowsReady(ci.state)
    ? newNotification(`ci-${ci.state}`, head)
    : undefined;
}

/** The notification that is due, if any. `before` is the ledger as it was stored when this job began. */
export function notificationFor(
  { owner, work, handled }: Ledger,
  before: Ledger | undefined,
): Notification | undefined {
  // Held CI is notified during the pass, because a job may wait half an hour for the click that releases it.
  if (owner) return work.ci?.state === 'held' && !work.halt ? ciNotification(work) : undefined;
  switch (work.outcome) {
    case 'awaiting-ci':
      return ciNotification(work);
    case 'needs-person':
      if (work.delegation && !work.pause) return newNotification('needs-person', work.head, work.delegation.verdicts);
      if (before?.owner === null && before.work.outcome === 'needs-person') return undefined;
      // This pass only resolved the thread of a finding that a maintainer has just dismissed.
      if (before?.owner?.pass === 'reply' && before.work.replies?.toResolve) return undefined;
      if (work.validation?.failure && !work.pause) return newNotification('checks', basisKey(work));
      // Someone who takes over the branch pushes many times. That gets one notification, until a command ends the
      // pause.
      return newNotification(work.pause?.why ?? 'needs-person', work.history, handled);
    case 'halted':
      return haltNotification(work, before);
    case 'ready':
      return newNotification('ready', work.head);
    default:
      return undefined;
  }
}
