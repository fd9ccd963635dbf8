/**
 * Comments and lines that @-mention a person. These are the only mentions that we write: those in any other text are
 * defused.
 */

import { marker } from '../core/ledger/markers.js';
import type { Notification } from '../core/ledger/notifications.js';
import { blocks } from './markdown.js';
import type { StatusText } from './status-text.js';

const mentionLine = (person: string, headline: string): string =>
  `@${person} **${headline.charAt(0).toUpperCase()}${headline.slice(1)}.**`;

/** Mentions the requester under a comment that already says what to do. */
export function requesterFootnote(person: string | null): string | null {
  return person && `<sub>For @${person}, who started this work.</sub>`;
}

/** Goes at the top of a plan, since a plan is several screens long on a phone. */
export function approvalRequestLine(person: string | null | undefined): string {
  return `${person ? `@${person} ` : ''}**This plan asks for approval.** How to answer is at the end.`;
}

/** A separate comment that mentions the person, since editing the status comment notifies nobody. */
export function mentionComment(
  person: string,
  notification: Notification,
  { headline, why, next }: StatusText<string>,
): string {
  return `${marker('call', { ...notification })}\n${blocks(mentionLine(person, headline), why, `**Next:** ${next}`)}`;
}

/** A comment that is posted when the work ends. Its first line is its marker. */
export interface FinalComment {
  body: string;
  /** Whether it already says what the reader should do next. */
  hasNextStep?: boolean;
}

/** Adds the mention to a final comment, in place of a separate one, so that the person is not notified twice. */
export function withMention(
  { body, hasNextStep }: FinalComment,
  person: string,
  notification: Notification,
  { headline, next }: StatusText<string>,
): string {
  const [mark, ...lines] = body.split('\n');
  const opening = `${mentionLine(person, headline)}${hasNextStep ? '' : ` ${next}`}`;
  return [mark, marker('call', { ...notification }), opening, '', ...lines].join('\n');
}
