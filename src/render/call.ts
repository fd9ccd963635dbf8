import { marker } from '../core/ledger/markers.js';
import type { Notification } from '../core/ledger/notifications.js';
import { blocks } from './markdown.js';
import type { StatusText } from './standing.js';

/** The only mentions that we write. Those in any other text are defused. */

const lead = (person: string, headline: string): string =>
  `@${person} **${headline.charAt(0).toUpperCase()}${headline.slice(1)}.**`;

/** For a comment that says by itself what is wanted. */
export function forWhom(person: string | null): string | null {
  return person && `<sub>For @${person}, who started this work.</sub>`;
}

/** It stands first, since a plan is several screens long on a phone. */
export function callToApprove(person: string | null | undefined): string {
  return `${person ? `@${person} ` : ''}**This plan asks for approval.** How to answer is at the end.`;
}

/** A comment of its own, since an edit of the status comment notifies nobody. */
export function callComment(
  person: string,
  occasion: Notification,
  { headline, why, next }: StatusText<string>,
): string {
  return `${marker('call', { ...occasion })}\n${blocks(lead(person, headline), why, `**Next:** ${next}`)}`;
}

export interface EndingComment {
  body: string;
  /** It says already what the reader should do next. */
  saysNext?: boolean;
}

/** A marked comment that stands in for the call, so that one ending does not notify twice. */
export function withCall(
  { body, saysNext }: EndingComment,
  person: string,
  occasion: Notification,
  { headline, next }: StatusText<string>,
): string {
  const [mark, ...lines] = body.split('\n');
  const opening = `${lead(person, headline)}${saysNext ? '' : ` ${next}`}`;
  return [mark, marker('call', { ...occasion }), opening, '', ...lines].join('\n');
}
