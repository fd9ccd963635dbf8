// Reads the events that the review workflow receives.

import { z } from 'zod';
import { ObjectId } from '../core/digest.js';
import { parseCommand } from '../core/ledger/command.js';
import { COMMANDS } from '../core/ledger/command-table.js';
import { sameLabel } from '../core/ledger/labels.js';
import { Stop } from '../core/stop.js';
import { pullThread } from '../core/thread.js';
import type { Trigger } from '../state/trigger.js';

export interface ReviewSettings {
  drafts: boolean;
  bots: boolean;
  label: string;
}

const User = z.object({ login: z.string() });

const Payload = z.object({
  action: z.string().optional(),
  sender: User.optional(),
  label: z.object({ name: z.string() }).optional(),
  issue: z.object({ number: z.int(), pull_request: z.unknown().optional() }).optional(),
  pull_request: z.object({ number: z.int() }).optional(),
  changes: z.object({ base: z.unknown().optional() }).optional(),
  comment: z.object({ id: z.int(), body: z.string(), user: User }).optional(),
});

const STARTING_ACTIONS = ['opened', 'reopened', 'synchronize', 'ready_for_review'];

/** The trigger that an event gives the review workflow. Undefined if there is nothing to do. */
export function reviewTriggerOf(name: string, payload: unknown, settings: ReviewSettings): Trigger | undefined {
  const { action = '', sender, label, issue, pull_request, comment, changes } = Payload.parse(payload);
  const { drafts, bots } = settings;
  if (name === 'issue_comment' && action === 'created' && issue?.pull_request && comment) {
    const { id, body, user } = comment;
    const command = parseCommand(body);
    if (!command) return undefined;
    const trigger = { thread: pullThread(issue.number), sender: user.login, comment: id };
    const pass = COMMANDS[command.verb].sidePass;
    if (!pass) return { ...trigger, review: { drafts, bots } };
    const request = { cause: 'command', by: user.login, words: command.words, comment: id, listening: false } as const;
    return pass === 'intake' ? undefined : { ...trigger, side: { pass, request: { ...request, reviewOnly: true } } };
  }
  if (name !== 'pull_request' || !pull_request || !sender) return undefined;
  const thread = pullThread(pull_request.number);
  const review = { drafts, bots, actor: sender.login };
  if (STARTING_ACTIONS.includes(action)) return { thread, review, pushed: action === 'synchronize' };
  if (action === 'edited' && changes?.base) return { thread, review, pushed: true };
  if (action !== 'labeled' || !label || !sameLabel(label.name, settings.label)) return undefined;
  const command = { verb: 'continue', words: '', by: sender.login, evidence: null } as const;
  return { thread, sender: sender.login, command, review: { ...review, label: label.name } };
}

/** The pull request and head commit on which this event's check is shown. */
export function checkedHeadOf(name: string, payload: unknown): { number: number; head: string } {
  const Pull = z.object({ pull_request: z.object({ number: z.int(), head: z.object({ sha: ObjectId }) }) });
  const pull = Pull.safeParse(payload).data?.pull_request;
  if (pull) return { number: pull.number, head: pull.head.sha };
  throw new Stop('usage', `The ${name} event has no pull request to check.`, 'Run this on a `pull_request` event.');
}
