// The root action's first step, which spares the checkout and the setup for an event that `route` would turn away.

import * as core from '@actions/core';
import type { Services } from '../context/context.js';
import { isReplyToFinding } from '../stages/route/reply.js';
import { type Event, triggerOf } from './event.js';
import { booleanInput } from './inputs.js';

/**
 * A workflow's `if` cannot tell a stranger: an event's `author_association` may hide a private member of the
 * organisation. This grants nothing, since `route` checks again.
 */
export async function isIgnored(
  { forge }: Pick<Services, 'forge'>,
  event: Event,
  autoTriage: boolean,
): Promise<boolean> {
  const trigger = triggerOf(event, { autoTriage });
  if (!trigger) return true;
  if ('words' in trigger) return false;
  const { sender, reply, thread } = trigger;
  if (sender && !(await forge.canWrite(sender))) return true;
  return reply?.isCommand === false && !(await isReplyToFinding(forge, thread.number, reply.id));
}

export async function runAdmit(services: Services, event: Event): Promise<void> {
  const ignored = await isIgnored(services, event, booleanInput('auto-triage'));
  if (ignored) core.notice('Nobody with write access has asked fix-issue for anything, so nothing was started.');
  core.setOutput('ignored', ignored);
}
