// Reads the `pull_request_review_comment` event, which both workflows may receive.

import { z } from 'zod';
import { parseCommand } from '../core/ledger/command.js';
import { opensWithMarker } from '../core/ledger/markers.js';
import { isAcknowledgement } from '../core/replies/rules.js';
import { pullThread } from '../core/thread.js';
import type { Trigger } from '../state/trigger.js';

export const REPLY_EVENT = 'pull_request_review_comment';

const Repository = z.object({ id: z.int() });

const Payload = z.object({
  action: z.string(),
  repository: Repository,
  pull_request: z.object({ number: z.int(), head: z.object({ repo: Repository.nullable() }) }),
  comment: z.object({
    id: z.int(),
    in_reply_to_id: z.int().nullish(),
    body: z.string(),
    html_url: z.string(),
    user: z.object({ login: z.string(), type: z.string().optional() }).nullable(),
  }),
});

/** Undefined unless a person has written a command, or a reply that may need an answer. `route` checks who, and in which thread. */
export function replyTriggerOf(payload: unknown, reviewOnly = false): Trigger | undefined {
  const { action, repository, pull_request: pull, comment } = Payload.parse(payload);
  const { id, body, user } = comment;
  // On a fork's pull request this run has no secrets and cannot write, so the reply waits for the next run.
  if (action !== 'created' || pull.head.repo?.id !== repository.id) return undefined;
  if (!user || user.type === 'Bot' || opensWithMarker(body) || isAcknowledgement(body)) return undefined;
  const trigger = { thread: pullThread(pull.number), sender: user.login };
  const command = parseCommand(body);
  if (!command && !comment.in_reply_to_id) return undefined;
  if (command?.verb !== 'remember') return { ...trigger, reply: { id, isCommand: Boolean(command) } };
  // It claims nothing and runs none of the change's code, so this run does it without a dispatch.
  const asked = { cause: 'command', by: user.login, words: command.words, comment: null, listening: false } as const;
  const request = { ...asked, threadReply: { id, url: comment.html_url }, reviewOnly };
  return { ...trigger, side: { pass: 'remember', request } };
}
