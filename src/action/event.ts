// Turns a GitHub event into a trigger for `route`.

import { z } from 'zod';
import { parseCommand } from '../core/ledger/command.js';
import { COMMANDS } from '../core/ledger/command-table.js';
import { START_LABEL, sameLabel } from '../core/ledger/labels.js';
import { opensWithMarker } from '../core/ledger/markers.js';
import { Stop } from '../core/stop.js';
import { issueThread, pullThread, type Thread } from '../core/thread.js';
import type { DescriptionTrigger, SideTrigger, Trigger } from '../state/trigger.js';
import { REPLY_EVENT, replyTriggerOf } from './reply-event.js';
import { type ReviewSettings, reviewTriggerOf } from './review-event.js';

const User = z.object({ login: z.string(), type: z.string().optional() });
const Numbered = z.object({ number: z.int() });
const Repository = z.object({ id: z.int() });

const Payload = z.object({
  action: z.string().optional(),
  sender: User.optional(),
  label: z.object({ name: z.string() }).optional(),
  issue: Numbered.extend({ pull_request: z.unknown().optional(), user: User.nullish() }).optional(),
  pull_request: Numbered.optional(),
  comment: z.object({ id: z.int(), body: z.string(), user: User }).optional(),
  repository: Repository.optional(),
  changes: z.object({ base: z.unknown().optional() }).optional(),
  workflow_run: z
    .object({ pull_requests: z.array(Numbered.extend({ base: z.object({ repo: Repository }) })) })
    .optional(),
  inputs: z.object({ issue: z.unknown().optional(), words: z.string().nullish() }).nullish(),
});

export interface Event {
  name: string;
  payload: unknown;
}

export function parseNumberInput(name: string, value: unknown): number {
  const number = /^#?(\d{1,9})$/.exec(String(value ?? '').trim())?.[1];
  if (number) return Number(number);
  throw new Stop('usage', `The \`${name}\` input is not a number.`, 'Give just the number, such as 42.');
}

/** An event's `issue` may be a pull request. */
const threadIn = ({ number, pull_request }: { number: number; pull_request?: unknown }): Thread =>
  pull_request ? pullThread(number) : issueThread(number);

const intake = (cause: 'text' | 'answer'): SideTrigger => ({ pass: 'intake', request: { cause } });

/** The trigger that an event gives. Undefined if there is nothing to do. */
export function triggerOf(
  { name, payload }: Event,
  { autoTriage = false, review }: { autoTriage?: boolean; review?: ReviewSettings } = {},
): Trigger | DescriptionTrigger | undefined {
  if (name === REPLY_EVENT) {
    const reply = replyTriggerOf(payload, review !== undefined);
    if (reply?.side) return reply;
    return (
      reply && { ...reply, ...(review ? { review: { drafts: review.drafts, bots: review.bots } } : { relay: true }) }
    );
  }
  if (review) return reviewTriggerOf(name, payload, review);
  const { action, sender, label, issue, pull_request, comment, repository, workflow_run, inputs, changes } =
    Payload.parse(payload);
  const isOurLabel = sameLabel(label?.name ?? '', START_LABEL);
  // No triage for bots' events, since they rewrite their dashboard issues all day.
  const shouldTriage = autoTriage && sender?.type !== 'Bot' && !issue?.pull_request;
  if (name === 'workflow_dispatch') {
    const [issueInput, words] = [`${inputs?.issue ?? ''}`.trim(), inputs?.words?.trim()];
    if (words)
      return {
        words,
        sender: sender?.login ?? '',
        issue: issueInput ? parseNumberInput('issue', issueInput) : undefined,
      };
    if (!issueInput)
      throw new Stop(
        'usage',
        'The dispatch names nothing to work on.',
        'Give a number as `issue`, or a description of the problem as `words`.',
      );
    const number = parseNumberInput('issue', issueInput);
    const thread = issueThread(number);
    // The concurrency group uses this exact text, so `#42` would not queue with the runs for `42`. Dispatch it again.
    return `${inputs?.issue}` === `${number}` ? { thread } : { thread, relay: true };
  }
  if (name === 'issues' && issue) {
    const thread = threadIn(issue);
    if (action === 'closed' || (action === 'unlabeled' && isOurLabel)) return { thread };
    if (action === 'opened' || action === 'edited') return shouldTriage ? { thread, side: intake('text') } : undefined;
    if (action === 'unlabeled' && label) return { thread, label: { name: label.name, set: false } };
    if (action !== 'labeled' || !label || !sender) return undefined;
    const command = { verb: 'continue', words: '', by: sender.login, evidence: null } as const;
    return { thread, sender: sender.login, command, ...(!isOurLabel && { label: { name: label.name, set: true } }) };
  }
  if (name === 'issue_comment' && action === 'created' && issue && comment) {
    const { id, body, user } = comment;
    const command = parseCommand(body);
    const trigger = { thread: threadIn(issue), sender: user.login, comment: id };
    const pass = command && COMMANDS[command.verb].sidePass;
    if (pass) {
      const request = {
        cause: 'command',
        by: user.login,
        words: command.words,
        comment: id,
        listening: autoTriage,
      } as const;
      return { ...trigger, side: { pass, request } };
    }
    if (command) return trigger;
    const mayAnswer = shouldTriage && user.login === issue.user?.login && !opensWithMarker(body);
    return mayAnswer ? { thread: threadIn(issue), side: intake('answer') } : undefined;
  }
  // The list also holds pull requests that forks have opened from our branch into their own repositories.
  const pull = pull_request ?? workflow_run?.pull_requests.find(({ base }) => base.repo.id === repository?.id);
  return (
    pull && {
      thread: pullThread(pull.number),
      relay: true,
      ...((action === 'synchronize' || changes?.base !== undefined) && { pushed: true }),
    }
  );
}

/** The issue or pull request that the event is about, for an action that runs without `route`. */
export function subjectOf({ payload }: Event): Thread | undefined {
  const { issue, pull_request } = Payload.parse(payload);
  return pull_request ? pullThread(pull_request.number) : issue && threadIn(issue);
}
